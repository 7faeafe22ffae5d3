//! Turns the water's push on free bodies and ice into messages.

use bevy::prelude::*;
use floe::BodyId;

use crate::{
    entities::{collider_sync::Colliders, key::WaterKey},
    ice::{self, Pieces},
    messages::WaterImpulse,
    overrides::Overrides,
    schedules::{Phase, Run},
    simulation::Floe,
};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Run::Receive, pass_on_impulses.in_set(Phase::Hear).after(ice::follow_events));
}

fn pass_on_impulses(
    mut floe: ResMut<Floe>,
    colliders: Res<Colliders>,
    pieces: Res<Pieces>,
    overrides: Res<Overrides>,
    unplaced: Query<(Entity, &WaterKey)>,
    mut impulses: MessageWriter<WaterImpulse>,
) {
    if overrides.scene_moves_bodies() {
        return;
    }
    let generation = floe.lifecycle().generation();
    for impulse in floe.world_mut().take_impulses() {
        let entity = match impulse.body {
            BodyId::Collider(key) => match colliders.entity(key) {
                Some((entity, set_in)) if set_in == generation => Some(entity),
                // Straight after a restore, the key may have passed to an entity that is not yet set.
                stale => {
                    let named = unplaced.iter().find(|(_, own)| key == (**own).into());
                    named.map(|(entity, _)| entity).or(stale.map(|(entity, _)| entity))
                }
            },
            BodyId::Ice(id) => pieces.entity(id),
            _ => None,
        };
        let Some(entity) = entity else { continue };

        impulses.write(WaterImpulse { entity, linear: impulse.linear, angular: impulse.angular });
    }
}
