//! Decides from tick to tick what to try the ice against: blasts, loads and its own weight.

use std::collections::BTreeMap;

use glam::Vec3;

use super::{
    Ice, Piece,
    breaking::{Order, Overhang},
    loads::Loads,
};
use crate::{
    config::Config,
    geometry::{Bounds, Pose, Scale, Shape},
    key::PieceId,
    settings::Settings,
};

/// Sound in ice, m/s. A blast cracks it where the stress of its wave, `ρ c v`, passes the strength.
const SOUND_SPEED: f32 = 3200.0;

/// A force under this share of what a square spacing bears is not tried. A rod one particle thick might break under it.
const NEGLIGIBLE: f32 = 0.02;

/// Anchored ice is weighed this many ticks after it changes, and an overhang is sounded for water as often.
const WEIGHING_TICKS: u64 = 30;

#[derive(Clone, Debug, Default)]
pub struct Strains {
    pub loads: Loads,
    /// The tick at which each piece that has changed is to be weighed.
    pub unweighed: BTreeMap<PieceId, u64>,
    pub overhangs: BTreeMap<PieceId, Overhang>,
    /// The strength over the weight of ice, m, when the pieces were last weighed.
    pub weighed_at: f32,
}

impl Piece {
    /// A position, in its frame.
    pub(crate) fn place_of(&self, position: Vec3) -> Vec3 {
        self.pose().rotation.conjugate() * (position - self.pose().position)
    }
}

impl Ice {
    pub fn blast(&mut self, (position, reach, speed): (Vec3, f32, f32), settings: &Settings, scale: Scale) {
        let hit = |piece: Piece| {
            let (place, bounds) = (piece.place_of(position), piece.data.bounds);
            let solid = settings.substance(piece.data.members.liquid_at(scale.to_units(place), scale));
            let radius = reach * (1.0 - solid.ice_strength / (solid.ice_density * SOUND_SPEED * speed.abs()));
            let nearest = place.clamp(scale.to_metres(bounds.min), scale.to_metres(bounds.max));
            (nearest.distance(place) < radius).then_some(Order::Blast {
                piece: piece.id,
                place,
                radius,
                speed,
                reach,
            })
        };
        let orders: Vec<_> = self.all(scale).filter_map(hit).collect();
        self.orders.extend(orders);
    }

    pub fn shatter(&mut self, shape: &Shape, pose: Pose, scale: Scale) {
        let (turn, (min, max)) = (pose.rotation.normalize().conjugate(), shape.bounds(pose));
        let hit = |piece: Piece| {
            let holds = |place| {
                shape.contains(turn * (piece.pose().transform(scale.to_metres(place)) - pose.position))
            };
            let ids = piece
                .bounds()
                .meets(scale.bounds(min, max))
                .then(|| piece.data.ids_where(Bounds::ALL, scale, |member| holds(member.place)))?;
            (!ids.is_empty()).then_some(Order::Shatter { piece: piece.id, ids })
        };
        let orders: Vec<_> = self.all(scale).filter_map(hit).collect();
        self.orders.extend(orders);
    }

    /// Orders the trials that are due in this tick.
    pub fn order_trials(&mut self, tick: u64, settings: &Settings, config: &Config) {
        let (Self { strains, orders, table, .. }, spacing) = (self, config.spacing());
        let [weakest, _] = settings.range(settings.liquid_set(), |it| it.ice_strength);
        strains.loads.end_tick(
            NEGLIGIBLE * weakest * spacing * spacing,
            (spacing, config.tick_seconds),
            orders,
        );
        let [height, _] = settings.range(settings.liquid_set(), |it| {
            it.ice_strength / (it.ice_density * settings.gravity.length())
        });
        if std::mem::replace(&mut strains.weighed_at, height) != height {
            table.pieces.keys().for_each(|&piece| strains.note_change(piece, tick));
        }
        for (piece, _) in strains.unweighed.extract_if(.., |_, due| *due <= tick) {
            strains.overhangs.remove(&piece);
            // A rod one particle thick is the weakest that a piece of its size could be.
            let may_sag = |size: Vec3| 3.0 * size.element_sum().powi(2) > height * spacing;
            let data = table.pieces.get(&piece).filter(|data| data.slot().is_none());
            orders.extend(
                data.filter(|data| may_sag(config.scale.to_metres(data.bounds.size())))
                    .map(|_| Order::Weigh { piece }),
            );
        }
    }

    /// The overhang to look for water at in this tick, if any: its piece, and the ball that would hold some.
    pub fn sounding(&self, tick: u64, scale: Scale) -> Option<(PieceId, Shape, Pose)> {
        let turn = tick % WEIGHING_TICKS.max(self.strains.overhangs.len() as u64);
        let (&id, overhang) = self.strains.overhangs.iter().nth(turn as usize)?;
        let ball = Shape::Sphere { radius: overhang.thickness + 3.0 * scale.spacing() };
        Some((id, ball, self.piece(id, scale)?.pose().transform(overhang.place).into()))
    }

    /// Breaks an overhang that a sounding has found dry.
    pub fn drop_overhang(&mut self, piece: PieceId) {
        let blast =
            |Overhang { place, radius, .. }| Order::Blast { piece, place, radius, speed: 0.0, reach: radius };
        self.orders.extend(self.strains.overhangs.remove(&piece).map(blast));
    }
}

impl Strains {
    pub fn note_change(&mut self, piece: PieceId, tick: u64) {
        self.unweighed.entry(piece).or_insert(tick + WEIGHING_TICKS);
    }

    pub fn is_finite(&self) -> bool {
        self.loads.0.iter().all(|load| (load.place * load.force * load.tried.0 * load.tried.1).is_finite())
            && self
                .overhangs
                .values()
                .all(|overhang| (overhang.place * overhang.radius * overhang.thickness).is_finite())
    }
}
