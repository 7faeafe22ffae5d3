//! Moves the origin of all waters, with all that the plugin remembers of places.

use bevy::{
    ecs::{entity_disabling::Disabled, query::Allow},
    prelude::*,
};
use floe::Piece;

use crate::{
    config::WaterSettings,
    entities::{collider_sync::Colliders, placement::Placement},
    extra::Extra,
    ice::{IcePiece, Pieces, Thawed},
    messages::Faults,
    overrides::Overrides,
    resuming::Resuming,
    simulation::{Floe, per_water::PerWater},
};

/// Keeps the origin near the player of a large world.
pub trait ShiftWaterOrigin {
    /// Takes `to`, in m, off every position in all waters, and moves the entities of their ice. Do the same to your own
    /// `Transform`s and Avian's `Position`s in the same system. No collider is swept, and no water wakes.
    ///
    /// A water that would be [out of reach](floe::World::shift_origin) stays behind with a
    /// [`WaterError`](crate::WaterError), and so do all while a scene plays.
    fn shift_water_origin(&mut self, to: Vec3);
}

impl ShiftWaterOrigin for Commands<'_, '_> {
    fn shift_water_origin(&mut self, to: Vec3) {
        self.run_system_cached_with(shift, to);
    }
}

/// A piece of ice has followed the origin.
#[derive(Event, Clone, Copy)]
pub(crate) struct IceShifted {
    #[cfg_attr(not(feature = "avian"), allow(dead_code, reason = "only Avian has more to move"))]
    pub piece: Entity,
    /// Where the water had it before, m.
    was: Vec3,
    to: Vec3,
}

impl IceShifted {
    /// A game that moves all its entities has moved this one already.
    pub fn apply(&self, position: &mut Vec3) {
        if position.distance(self.was) < position.distance(self.was - self.to) {
            *position -= self.to;
        }
    }
}

fn shift(
    In(to): In<Vec3>,
    (mut main, mut settings): (ResMut<Floe>, ResMut<WaterSettings>),
    mut extras: Query<(&mut Extra<Floe>, &mut Extra<WaterSettings>), Allow<Disabled>>,
    (mut colliders, mut resumings): (ResMut<PerWater<Colliders>>, ResMut<PerWater<Option<Resuming>>>),
    mut placed: Query<&mut Placement, Allow<Disabled>>,
    mut pieces: ResMut<PerWater<Pieces>>,
    mut ice: Query<(&mut IcePiece, &mut Transform), Allow<Disabled>>,
    thawed: Query<Entity, With<Thawed>>,
    overrides: Res<Overrides>,
    mut commands: Commands,
    mut faults: Faults,
) {
    if !to.is_finite() {
        return faults.report(None, format!("the origin cannot be shifted to {to}, which is not finite"));
    }
    if overrides.scene().is_some() {
        return faults.report(None, "the origin cannot be shifted while a `WaterScene` plays");
    }
    let extras = extras.iter_mut().map(|(floe, own)| (&mut floe.into_inner().0, &mut own.into_inner().0));
    let mut have_all_followed = true;
    for (floe, settings) in [(&mut *main, &mut *settings)].into_iter().chain(extras) {
        let before: Vec<Piece> = floe.world().ice_pieces().collect();
        if faults.check(floe.entity(), floe.shift_origin(to)).is_none() {
            have_all_followed = false;
            continue;
        }
        settings.kill_height.iter_mut().for_each(|height| *height -= to.y);
        colliders.of(floe.id()).shift(to);
        resumings.of(floe.id()).iter_mut().for_each(|resuming| resuming.shift(to));
        for piece in floe.world().ice_pieces() {
            let Some(entity) = pieces.of(floe.id()).entity(piece.id()) else { continue };
            let Ok((mut known, mut transform)) = ice.get_mut(entity) else { continue };
            let was = before.iter().find(|old| old.id() == piece.id()).unwrap_or(&known).pose().position;
            let shifted = IceShifted { piece: entity, was, to };
            shifted.apply(&mut transform.translation);
            commands.trigger(shifted);
            // Its shape is the same, so it needs no new collider.
            known.bypass_change_detection().renew(piece);
        }
    }
    for mut placement in &mut placed {
        placement.bypass_change_detection().shift(to);
        if !have_all_followed {
            placement.set_changed();
        }
    }
    thawed.iter().for_each(|entity| commands.entity(entity).try_despawn());
}
