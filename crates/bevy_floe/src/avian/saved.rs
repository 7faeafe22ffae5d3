//! Avian's moving bodies in a snapshot of the main water. Ice is in it already.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{
    entities::key::{WaterKey, key_of},
    ice::IcePiece,
    resuming::{Resuming, SavedBody},
    simulation::{Floe, per_water::PerWater},
    snapshots::Transfer,
};

pub(super) fn save_bodies(
    floe: Res<Floe>,
    mut transfer: ResMut<Transfer>,
    bodies: Query<
        (Entity, Option<&WaterKey>, &RigidBody, &Position, &Rotation, &LinearVelocity, &AngularVelocity),
        Without<IcePiece>,
    >,
) {
    if !floe.is_save_due() {
        return;
    }
    let moving = bodies.iter().filter(|(_, _, kind, ..)| !kind.is_static());
    let saved = moving.map(|(entity, key, _, position, rotation, velocity, spin)| {
        let body =
            SavedBody { position: position.0, rotation: rotation.0, velocity: velocity.0, spin: spin.0 };
        (key_of(entity, key), body)
    });
    transfer.bodies = saved.collect();
}

/// Puts each body in its place when it is found, and keeps it there for as long as the water waits.
pub(super) fn restore_bodies(
    floe: Res<Floe>,
    mut resumings: ResMut<PerWater<Option<Resuming>>>,
    mut bodies: Query<(
        Entity,
        Option<&WaterKey>,
        &mut Position,
        &mut Rotation,
        &mut LinearVelocity,
        &mut AngularVelocity,
        &mut Transform,
        Has<ChildOf>,
    )>,
) {
    let resuming = resumings.of(floe.id()).as_mut();
    let Some(resuming) = resuming.filter(|it| it.generation == floe.lifecycle().generation()) else { return };
    for (entity, key, mut position, mut rotation, mut velocity, mut spin, mut transform, is_child) in
        &mut bodies
    {
        let Some((saved, is_found)) = resuming.bodies.get_mut(&key_of(entity, key)) else { continue };
        if std::mem::replace(is_found, true) && !floe.is_held_back() {
            continue;
        }
        (position.0, rotation.0, velocity.0, spin.0) =
            (saved.position, saved.rotation, saved.velocity, saved.spin);
        // Avian would do this too, but only at the end of the next tick.
        if !is_child {
            (transform.translation, transform.rotation) = (saved.position, saved.rotation);
        }
    }
}
