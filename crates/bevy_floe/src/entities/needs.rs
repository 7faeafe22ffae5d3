//! Which waters need an entity's shape. A terrain that only a coarse lake meets is not baked for a fine fountain.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    attributes::WaterSum,
    colliders::{Solid, WaterCollider},
    placement::Placement,
    queries::Surrounded,
    water::{Water, WaterEmitter},
    zones::{Heat, WaterDrain, WaterForce, WaterPause},
};
use crate::simulation::Floe;

#[derive(SystemParam)]
pub(super) struct Needs<'w, 's> {
    solids: Query<'w, 's, AnyOf<(&'static Solid, &'static WaterCollider)>>,
    zones: Query<'w, 's, (), Or<(With<WaterDrain>, With<Heat>, With<WaterForce>, With<WaterPause>)>>,
    owned: Query<'w, 's, (), Or<(With<Water>, With<WaterEmitter>, With<Surrounded>, With<WaterSum>)>>,
}

impl Needs<'_, '_> {
    pub fn is_needed(&self, entity: Entity, placement: &Placement, floe: &Floe) -> bool {
        let layers = floe.world().settings().layers;
        let meets = |(solid, own)| {
            let solid = Solid::of(solid, own);
            solid.is_member_of(layers) && solid.options.layers & layers != 0
        };
        self.solids.get(entity).is_ok_and(meets)
            || placement.is_in(floe.entity(), true) && self.zones.contains(entity)
            || placement.is_in(floe.entity(), false) && self.owned.contains(entity)
    }
}
