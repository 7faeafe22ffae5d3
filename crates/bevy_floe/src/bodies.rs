//! The entities that the water knows as bodies.

use bevy::{ecs::system::SystemParam, prelude::*};
use floe::BodyId;

use crate::{
    entities::{collider_sync::Colliders, key::WaterKey},
    ice::Pieces,
    simulation::{Floe, per_water::PerWater},
};

#[derive(SystemParam)]
pub(crate) struct Bodies<'w, 's> {
    colliders: Res<'w, PerWater<Colliders>>,
    pieces: Res<'w, PerWater<Pieces>>,
    unplaced: Query<'w, 's, (Entity, &'static WaterKey)>,
}

impl Bodies<'_, '_> {
    pub fn entity(&self, body: BodyId, floe: &Floe) -> Option<Entity> {
        match body {
            BodyId::Collider(key) => {
                match self.colliders.get(floe.id()).and_then(|known| known.entity(key)) {
                    Some((entity, set_in)) if set_in == floe.lifecycle().generation() => Some(entity),
                    // Straight after a restore, the key may have passed to an entity that is not yet set.
                    stale => {
                        let named = self.unplaced.iter().find(|(_, own)| key == (**own).into());
                        named.map(|(entity, _)| entity).or(stale.map(|(entity, _)| entity))
                    }
                }
            }
            BodyId::Ice(id) => self.pieces.get(floe.id())?.entity(id),
            _ => None,
        }
    }
}
