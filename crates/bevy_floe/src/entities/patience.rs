//! How long the water waits for something that is not there yet.

use std::time::Duration;

use bevy::{asset::UntypedAssetId, ecs::system::SystemParam, prelude::*};

use super::shape::WaterShape;
use crate::messages::Faults;

/// Unless an asset is still loading.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

/// The wait for one entity, or for a snapshot's level.
#[derive(Default)]
pub(crate) struct Wait {
    /// The real time since which nothing has been on its way.
    since: Option<Duration>,
    is_over: bool,
}

impl Wait {
    /// Whether to wait on at this real time. The first time that the answer is no, it calls `give_up`.
    pub fn lasts(&mut self, now: Duration, give_up: impl FnOnce()) -> bool {
        let lasts = now - *self.since.get_or_insert(now) < PATIENCE;
        if !lasts && !std::mem::replace(&mut self.is_over, true) {
            give_up();
        }
        lasts
    }
}

#[derive(SystemParam)]
pub(crate) struct Patience<'w, 's> {
    time: Res<'w, Time<Real>>,
    server: Option<Res<'w, AssetServer>>,
    children: Query<'w, 's, &'static Children>,
    assets: Query<'w, 's, AnyOf<(&'static Mesh3d, &'static WorldAssetRoot, &'static WaterShape)>>,
}

impl Patience<'_, '_> {
    /// Whether the water should wait on. `advice` is for when it gives up.
    pub fn lasts(&self, entity: Entity, wait: &mut Wait, advice: &str, faults: &mut Faults) -> bool {
        if self.is_loading(entity) {
            *wait = Wait::default();
        }
        wait.lasts(self.time.elapsed(), || {
            faults.report(Some(entity), format!("it has had no shape for {PATIENCE:?}; {advice}"));
        })
    }

    fn is_loading(&self, entity: Entity) -> bool {
        let Some(server) = &self.server else { return false };
        let is_loading = |id: UntypedAssetId| {
            server
                .get_load_states(id)
                .is_some_and(|(own, _, all)| own.is_loading() || own.is_loaded() && all.is_loading())
        };
        self.assets.iter_many(self.children.iter_descendants(entity).chain([entity])).any(
            |(mesh, root, shape)| {
                mesh.is_some_and(|mesh| is_loading(mesh.id().into()))
                    || root.is_some_and(|root| is_loading(root.id().into()))
                    || matches!(shape, Some(WaterShape::Mesh(mesh)) if is_loading(mesh.id().into()))
            },
        )
    }
}
