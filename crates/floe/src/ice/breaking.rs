//! What is to break or go, and the worker's verdict on it.

use glam::{IVec3, Vec3};

use super::{
    gather::LabellingJob,
    members::Member,
    stress::{Cells, Failure},
    table::PieceData,
};
use crate::key::{Key, PieceId};

/// A hole has at least this radius, in spacings, and this many times that of the body which made it.
const SMALLEST_HOLE: f32 = 4.0;
const HOLE_PER_BODY: f32 = 2.0;

/// A harder blow makes a wider hole, up to this many times.
const MAX_WIDENING: f32 = 2.0;

/// Work for the next labelling. Places are in the piece's frame, and all are in SI units.
#[derive(Clone, Debug)]
pub enum Order {
    Remove {
        piece: PieceId,
    },
    /// The particles of these ids, which are in order, break into floes.
    Shatter {
        piece: PieceId,
        ids: Vec<u32>,
    },
    /// The ice in a ball breaks. It is thrown outward with a `speed` at the middle, which fades to nothing at `reach`.
    Blast {
        piece: PieceId,
        place: Vec3,
        radius: f32,
        speed: f32,
        reach: f32,
    },
    /// It breaks if it cannot bear a force, which may be that of a free body of some radius.
    Load {
        piece: PieceId,
        place: Vec3,
        force: Vec3,
        body: Option<(Key, f32)>,
    },
    /// Finds whether it has an [`Overhang`].
    Weigh {
        piece: PieceId,
    },
}

impl Order {
    pub fn piece(&self) -> PieceId {
        let (Self::Remove { piece }
        | Self::Shatter { piece, .. }
        | Self::Blast { piece, .. }
        | Self::Load { piece, .. }
        | Self::Weigh { piece }) = self;
        *piece
    }

    pub fn is_finite(&self) -> bool {
        match *self {
            Self::Blast { place, radius, speed, reach, .. } => (place * radius * speed * reach).is_finite(),
            Self::Load { place, force, body, .. } => {
                (place * force * body.map_or(0.0, |(_, radius)| radius)).is_finite()
            }
            _ => true,
        }
    }
}

/// Where ice has cracked into floes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct IceBreak {
    /// The piece that broke. Its largest part keeps that name.
    pub piece: PieceId,
    /// The middle of what broke, m.
    pub position: Vec3,
    /// How far that reaches from there, m.
    pub radius: f32,
}

/// Ice that cannot bear its own weight, unless water does. Lengths are in m.
#[derive(Clone, Copy, Debug)]
pub struct Overhang {
    /// In its piece's frame.
    pub place: Vec3,
    pub radius: f32,
    pub thickness: f32,
}

/// A region of one piece that is to break.
pub struct Fracture<'a> {
    pub piece: PieceId,
    /// In order.
    pub ids: Vec<u32>,
    pub order: &'a Order,
}

#[derive(Default)]
pub struct Verdicts<'a> {
    pub fractures: Vec<Fracture<'a>>,
    pub overhangs: Vec<(PieceId, Overhang)>,
    /// The part of a body's force that the ice did not bear, N.
    pub unborne: Vec<(Key, Vec3)>,
}

impl LabellingJob {
    pub fn judge(&self) -> Verdicts<'_> {
        let (spacing, mut verdicts) = (self.scale.spacing(), Verdicts::default());
        let per_newton = |liquid: u8| (self.solids.strength(liquid) * spacing * spacing).recip();
        for order in &self.orders {
            let (piece, Some(data)) = (order.piece(), self.table.pieces.get(&order.piece())) else {
                continue;
            };
            let ids = match *order {
                Order::Remove { .. } => continue,
                Order::Shatter { ref ids, .. } => ids.clone(),
                Order::Blast { place, radius, .. } => self.within(data, place, radius),
                Order::Load { place, force, body, .. } => {
                    let failure = Cells::new(&data.members, self.scale).under_load(
                        place / spacing,
                        force * per_newton(data.members.liquid_at(self.scale.to_units(place), self.scale)),
                        data.slot().is_some(),
                    );
                    let Some(Failure { middle, radius, overload, .. }) = failure else { continue };
                    let turn = self.frame(data.support).rotation;
                    verdicts
                        .unborne
                        .extend(body.map(|(key, _)| (key, turn * force * (1.0 - overload.recip()))));
                    let radius = (radius * overload.sqrt().min(MAX_WIDENING)).max(SMALLEST_HOLE) * spacing;
                    self.within(
                        data,
                        middle * spacing,
                        radius.max(body.map_or(0.0, |(_, radius)| HOLE_PER_BODY * radius)),
                    )
                }
                Order::Weigh { .. } => {
                    let liquid = data.members.liquid(self.scale);
                    let failure = Cells::new(&data.members, self.scale)
                        .under_own_weight(self.gravity * self.solids.mass(liquid) * per_newton(liquid));
                    verdicts.overhangs.extend(failure.map(
                        |Failure { middle, radius, thickness, .. }| {
                            (
                                piece,
                                Overhang {
                                    place: middle * spacing,
                                    radius: radius * spacing,
                                    thickness: thickness * spacing,
                                },
                            )
                        },
                    ));
                    continue;
                }
            };
            verdicts.fractures.extend((!ids.is_empty()).then_some(Fracture { piece, ids, order }));
        }
        verdicts
    }

    fn within(&self, data: &PieceData, place: Vec3, radius: f32) -> Vec<u32> {
        let distance = |member: &Member| {
            (self.scale.between(IVec3::ZERO, member.place) * self.scale.spacing()).distance(place)
        };
        data.ids_where(self.scale.bounds(place - radius, place + radius), self.scale, |member| {
            distance(member) <= radius
        })
    }
}
