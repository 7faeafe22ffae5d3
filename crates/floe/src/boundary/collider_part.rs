//! A collider as kernels see it.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3, Vec3A};

use crate::geometry::{Primitive, Scale};

/// One primitive of a collider, with its motion. A shapeless one is a branch of the BVH, or the frame of
/// a free piece of ice.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ColliderPart {
    /// The first node of the BVH after this one's children.
    pub skip: u32,
    pub flags: u32,
    /// The index of the body that moves it, or [`Self::NO_BODY`].
    pub body: u32,
    /// Where the samples of its volume start in the store, if it is free and solid; else zero.
    pub samples: u32,
    pub shape: Primitive,
    /// Of the pivot.
    pub velocity: Vec3,
    /// One over its body's radius.
    pub inverse_radius: f32,
    /// rad/s.
    pub spin: Vec3,
    /// Its body's; zero if water cannot move it.
    pub inverse_mass: f32,
    /// Its body's, about each of the shape's own axes.
    pub inverse_inertia: Vec3,
    /// °C, if it [heats](Self::HEATS).
    pub temperature: f32,
}

impl ColliderPart {
    /// The two lowest flags are the start of a rank: a crushed particle enters the collider of the lowest.
    pub const FIXED: u32 = 1;
    pub const THIN: u32 = 2;
    pub const RANK: u32 = Self::FIXED | Self::THIN;
    pub const OPEN_TOP: u32 = 4;
    /// Water's impulses on it are summed.
    pub const FREE: u32 = 8;
    /// It belongs to a free body that a pause holds.
    pub const PAUSED: u32 = 64;
    /// It was not there in the last tick.
    pub const NEW: u32 = 128;
    pub const HEATS: u32 = 1 << 8;
    /// Ice does not freeze fast to it.
    pub const SHEDS_ICE: u32 = 1 << 9;

    pub const NO_BODY: u32 = u32::MAX;

    /// With no flags, body or motion.
    pub fn inert(shape: Primitive) -> Self {
        Self { shape, body: Self::NO_BODY, ..Self::zeroed() }
    }

    /// Whether it has any of these flags.
    #[inline(always)]
    pub fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    pub fn is_moving(&self) -> bool {
        self.body != Self::NO_BODY
    }

    /// Whether a face of it may curve toward a particle, which the face's plane then does not guard.
    #[inline]
    pub fn may_be_concave(&self) -> bool {
        self.shape.kind == Primitive::MESH || self.is_round_container()
    }

    #[inline]
    pub fn is_round_container(&self) -> bool {
        self.has(Self::THIN) && matches!(self.shape.kind, Primitive::CYLINDER | Primitive::CAPSULE)
    }

    /// The velocity of its point that lies `arm` from the pivot.
    #[inline(always)]
    pub fn velocity_at(&self, arm: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(arm)
    }

    /// Where a point of its own frame is.
    #[inline(always)]
    pub fn position_of(&self, point: Vec3, scale: Scale) -> IVec3 {
        scale.moved(self.shape.pivot, self.shape.rotation * (point + self.shape.offset))
    }

    /// Calls `found` with the distance and direction from each face near a point in its own frame.
    /// The distance is negative inside a solid. Beyond `within` it is only a lower bound.
    #[inline(always)]
    pub fn faces(&self, point: Vec3A, within: f32, mut found: impl FnMut(f32, Vec3A)) {
        if self.flags & Self::THIN == 0 {
            let (distance, normal) = self.shape.outer_surface(point.into());
            return found(distance, normal.into());
        }
        let mut sheet = |nearest: Vec3A, inward: Vec3A| {
            let distance = point.distance(nearest);
            found(distance, if distance > 1e-5 { (point - nearest) / distance } else { inward });
        };
        let (size, has_lid) = (Vec3A::from(self.shape.size), self.flags & Self::OPEN_TOP == 0);
        let outward = || point.with_y(0.0).normalize_or(Vec3A::X);
        match self.shape.kind {
            Primitive::BOX => {
                let (inside, below, above) =
                    (point.clamp(-size, size), (point + size).abs(), (point - size).abs());
                let above = if has_lid { above } else { above.with_y(f32::MAX) };
                let (is_below, is_above) =
                    (below.cmplt(Vec3A::splat(within)), above.cmplt(Vec3A::splat(within)));
                let mut walls = is_below.bitmask() | is_above.bitmask() << 3;
                while walls != 0 {
                    let wall = walls.trailing_zeros() as usize;
                    let (axis, side) = (Vec3A::AXES[wall % 3], if wall < 3 { -1.0 } else { 1.0 });
                    sheet(inside * (1.0 - axis) + size * axis * side, -axis * side);
                    walls &= walls - 1;
                }
                let far = Vec3A::select(is_below, Vec3A::MAX, below).min(Vec3A::select(
                    is_above,
                    Vec3A::MAX,
                    above,
                ));
                found(far.min_element(), Vec3A::Y);
            }
            Primitive::CYLINDER => {
                sheet((outward() * size.x).with_y(point.y.clamp(-size.y, size.y)), -outward());
                let on_disc = point.with_y(0.0).clamp_length_max(size.x);
                sheet(on_disc.with_y(-size.y), Vec3A::Y);
                if has_lid {
                    sheet(on_disc.with_y(size.y), Vec3A::NEG_Y);
                }
            }
            _ => {
                let spine = Vec3A::Y * point.y.clamp(-size.y, size.y);
                let past_rim = !has_lid && point.y > size.y;
                let away = if past_rim { outward() } else { (point - spine).normalize_or(Vec3A::X) };
                sheet(spine + away * size.x, -away);
            }
        }
    }
}
