//! The forces that a host's contacts put on pieces of ice.

use glam::Vec3;

use super::breaking::Order;
use crate::key::{Key, PieceId};

/// Ice and what strikes it give way for about this long, s. So a blow counts the same at any tick.
pub const BLOW_SECONDS: f32 = 0.03;

/// Contacts within this many spacings are one load.
const NEAR: f32 = 4.0;

/// A load is tried again when it has grown by this factor, or has moved that far.
const GROWTH: f32 = 1.2;

/// In its piece's frame, and in SI units.
#[derive(Clone, Debug)]
pub struct Load {
    pub piece: PieceId,
    pub place: Vec3,
    pub force: Vec3,
    /// The free body that presses there, and its radius.
    pub body: Option<(Key, f32)>,
    /// Where it was last tried, and its size then.
    pub tried: (Vec3, f32),
}

#[derive(Clone, Debug, Default)]
pub struct Loads(pub Vec<Load>);

impl Loads {
    /// Adds a tick's impulse. `body` is asked only about a load that is new.
    pub fn add(
        &mut self,
        (piece, place, impulse): (PieceId, Vec3, Vec3),
        (spacing, tick_seconds): (f32, f32),
        body: impl FnOnce() -> Option<(Key, f32)>,
    ) {
        let force = impulse * ((1.0 - kept(tick_seconds)) / tick_seconds);
        let is_same = |load: &&mut Load| {
            load.piece == piece && load.place.distance(place) < NEAR * spacing && load.force.dot(force) >= 0.0
        };
        match self.0.iter_mut().find(is_same) {
            Some(load) => {
                load.place = load
                    .place
                    .lerp(place, force.length() / (force.length() + load.force.length()).max(1e-20));
                load.force += force;
            }
            None => self.0.push(Load { piece, place, force, body: body(), tried: (place, 0.0) }),
        }
    }

    /// Orders a trial of each that is new or has grown, and lets all fade by a tick. Those under `negligible` N break nothing.
    pub fn end_tick(
        &mut self,
        negligible: f32,
        (spacing, tick_seconds): (f32, f32),
        orders: &mut Vec<Order>,
    ) {
        self.0.retain_mut(|Load { piece, place, force, body, tried }| {
            let size = force.length();
            if size > negligible && (size > GROWTH * tried.1 || place.distance(tried.0) > NEAR * spacing) {
                orders.push(Order::Load { piece: *piece, place: *place, force: *force, body: *body });
                *tried = (*place, size);
            }
            *force *= kept(tick_seconds);
            size > negligible / 8.0
        });
    }

    /// Has those on a piece that has changed tried again.
    pub fn retry(&mut self, changed: &[PieceId]) {
        self.0.iter_mut().filter(|load| changed.contains(&load.piece)).for_each(|load| load.tried.1 = 0.0);
    }
}

fn kept(tick_seconds: f32) -> f32 {
    (-tick_seconds / BLOW_SECONDS).exp()
}
