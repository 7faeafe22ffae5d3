//! Dropping crates, and dragging any free body.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_floe::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Hand, Tool, Turn};

/// How quickly a dragged body closes on the hand, 1/s.
const PULL: f32 = 12.0;

/// A crate that has fallen this far under the lowest solid is gone, m.
const FALL_ALLOWED: f32 = 25.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (drop_crate, grab, forget_fallen).in_set(Turn::Act))
        .add_systems(FixedUpdate, drag);
}

/// A crate that the player has dropped.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crate {
    number: u32,
    /// m.
    pub side: f32,
    /// kg/m³.
    density: f32,
}

impl Crate {
    pub(super) fn body(self, at: Transform) -> impl Bundle {
        let collider = Collider::cuboid(self.side, self.side, self.side);
        (self, at, WaterKey::new(self.number), RigidBody::Dynamic, collider, ColliderDensity(self.density))
    }

    pub(super) fn is_sound(&self) -> bool {
        (1e-3..=1e3).contains(&self.side) && (1.0..=1e5).contains(&self.density)
    }
}

/// On the body that is being dragged: from the hand to its middle.
#[derive(Component)]
struct Held(Vec3);

fn drop_crate(mut commands: Commands, hand: Res<Hand>, crates: Query<&Crate>, mut was_pressed: Local<bool>) {
    let is_new = !std::mem::replace(&mut *was_pressed, hand.is_pressed) && hand.is_pressed;
    if let Some(point) = hand.using(Tool::Crate).filter(|_| is_new) {
        let number = crates.iter().map(|it| it.number.wrapping_add(1)).max().unwrap_or(0);
        let new = Crate { number, side: 1.6 * hand.radius, density: hand.crate_density };
        let tilt = Quat::from_euler(EulerRot::YXZ, 0.9 * number as f32, 0.2, 0.1);
        commands.spawn(
            new.body(Transform::from_translation(point + Vec3::Y * 1.8 * new.side).with_rotation(tilt)),
        );
    }
}

fn grab(mut commands: Commands, hand: Res<Hand>, held: Query<Entity, With<Held>>, bodies: Query<&Position>) {
    let wanted = hand.using(Tool::Drag).zip(hand.body);
    for entity in held.iter().filter(|&entity| wanted.is_none_or(|(_, body)| body != entity)) {
        commands.entity(entity).try_remove::<Held>();
    }
    if let Some((point, body)) = wanted.filter(|&(_, body)| !held.contains(body))
        && let Ok(position) = bodies.get(body)
    {
        commands.entity(body).try_insert(Held(position.0 - point));
    }
}

/// By velocity, so that the body still meets walls, and flies on when it is let go.
fn drag(hand: Res<Hand>, mut held: Query<(&Held, &Position, &mut LinearVelocity, &mut AngularVelocity)>) {
    let Some(point) = hand.point else { return };
    for (held, position, mut velocity, mut spin) in &mut held {
        velocity.0 = ((point + held.0 - position.0) * PULL).clamp_length_max(hand.top_speed());
        spin.0 *= 0.8;
    }
}

fn forget_fallen(
    mut commands: Commands,
    crates: Query<(Entity, &Transform), With<Crate>>,
    solids: Query<&ColliderAabb, Without<Crate>>,
) {
    let lowest = solids.iter().map(|bounds| bounds.min.y).fold(0.0, f32::min);
    for (entity, _) in crates.iter().filter(|(_, at)| at.translation.y < lowest - FALL_ALLOWED) {
        commands.entity(entity).try_despawn();
    }
}
