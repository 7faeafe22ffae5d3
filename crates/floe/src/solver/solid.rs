//! A collider or zone as the kernels see it, and the nearest points of its surface.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Quat, Vec2, Vec3, Vec3Swizzles};

use super::{Bounds, Scale};
use crate::{Pose, Shape};

/// A collider's part, a zone, or a branch of the tree that holds colliders' parts.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Solid {
    /// With `high`, the box outside which it can be ignored during this tick.
    pub low: IVec3,
    /// The first entry of the tree after this one's children.
    pub skip: u32,
    pub high: IVec3,
    pub kind: u32,
    pub rotation: Quat,
    /// The point that it turns about: for part of a free body, the centre of mass.
    pub pivot: IVec3,
    pub flags: u32,
    /// From the pivot to the shape's origin, in the shape's frame.
    pub offset: Vec3,
    /// The index of the body that moves it, or [`Solid::NO_BODY`].
    pub body: u32,
    /// Half the size of a box; for round shapes, the radius in x and half the straight height in y.
    pub size: Vec3,
    /// Where a baked mesh starts.
    pub mesh: u32,
    /// Of the pivot.
    pub velocity: Vec3,
    /// One over its body's [`reach`](super::Body::reach).
    pub leverage: f32,
    /// rad/s.
    pub spin: Vec3,
    /// Its body's; zero if water cannot move it.
    pub inverse_mass: f32,
    /// Its body's, about each of the shape's own axes.
    pub inverse_inertia: Vec3,
    /// Which of the meshes in use it is; only the host reads this.
    pub padding: u32,
    /// What it does besides being in the way; see [`zones`](super::zones).
    pub effect: [f32; 4],
}

impl Solid {
    pub const BOX: u32 = 0;
    pub const CYLINDER: u32 = 1;
    /// A sphere is a capsule of no height.
    pub const CAPSULE: u32 = 2;
    pub const MESH: u32 = 3;
    pub const BRANCH: u32 = 7;

    /// The two lowest flags are a rank: when solids crush a particle, it gives way to the higher
    /// last. A wall of no thickness ranks first, as nothing could bring back what has passed it.
    pub const FIXED: u32 = 1;
    pub const THIN: u32 = 2;
    pub const RANK: u32 = Self::FIXED | Self::THIN;
    pub const OPEN_TOP: u32 = 4;
    /// Water's impulses on it are summed.
    pub const FREE: u32 = 8;
    /// It is free and light, so the [film](super::film) under it is measured.
    pub const BUOYANT: u32 = 16;
    /// The film acts on it.
    pub const LIFTING: u32 = 32;
    /// It belongs to a free body that a pause holds.
    pub const MOORED: u32 = 64;

    pub const NO_BODY: u32 = u32::MAX;

    /// Its origin is the middle of the shape's box. `Meshes::parts` completes a mesh, and takes a
    /// compound apart.
    pub fn new(shape: &Shape, pose: Pose, scale: Scale) -> Self {
        let (kind, size) = match *shape {
            Shape::Cuboid { size } => (Self::BOX, size / 2.0),
            Shape::Sphere { radius } => (Self::CAPSULE, Vec3::new(radius, 0.0, radius)),
            Shape::Cylinder { radius, height } => (Self::CYLINDER, Vec3::new(radius, height / 2.0, radius)),
            Shape::Capsule { radius, height } => (Self::CAPSULE, Vec3::new(radius, height / 2.0, radius)),
            Shape::Mesh(ref mesh) => (Self::MESH, mesh.local_box().1),
            Shape::Compound(_) => (Self::BOX, shape.local_box().1),
        };
        let (low, high) = shape.bounds(pose);
        let rotation = pose.rotation.normalize();
        Self {
            kind,
            rotation,
            pivot: scale
                .to_units(pose.position)
                .saturating_add(scale.to_units(rotation * shape.local_box().0)),
            flags: Self::FIXED,
            size: size / scale.spacing(),
            ..Self::branch(scale.bounds(low, high))
        }
    }

    pub fn branch(Bounds { low, high }: Bounds) -> Self {
        Self { low, high, kind: Self::BRANCH, body: Self::NO_BODY, ..Self::zeroed() }
    }

    pub fn hollowed(self, open_top: bool) -> Self {
        Self { flags: self.flags | Self::THIN | if open_top { Self::OPEN_TOP } else { 0 }, ..self }
    }

    /// Whether a face of it may curve toward a particle, which the face's plane then does not guard.
    #[inline]
    pub fn may_be_concave(&self) -> bool {
        self.kind == Self::MESH || self.is_round_container()
    }

    #[inline]
    pub fn is_round_container(&self) -> bool {
        self.flags & Self::THIN != 0 && matches!(self.kind, Self::CYLINDER | Self::CAPSULE)
    }

    /// Whether it is a container with no opening, and not a mesh.
    #[inline]
    pub fn is_sealed(&self) -> bool {
        self.flags & (Self::THIN | Self::OPEN_TOP) == Self::THIN && self.kind != Self::MESH
    }

    #[inline(always)]
    pub fn bounds(&self) -> Bounds {
        Bounds { low: self.low, high: self.high }
    }

    pub fn within(self, Bounds { low, high }: Bounds) -> Self {
        Self { low, high, ..self }
    }

    /// How far the middle of the filled shape, which is not a mesh, is from its surface.
    pub fn depth(&self) -> f32 {
        if self.kind == Self::CAPSULE { self.size.x } else { self.size.min_element() }
    }

    /// The same shape, which is not a mesh, with its surface further in by less than its depth.
    pub fn shrunk(self, by: f32) -> Self {
        Self {
            size: self.size - Vec3::new(by, if self.kind == Self::CAPSULE { 0.0 } else { by }, by),
            ..self
        }
    }

    /// The velocity of its point that lies `arm` from the pivot.
    #[inline(always)]
    pub fn velocity_at(&self, arm: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(arm)
    }

    /// The point that lies `arm` from the pivot, in the shape's own frame.
    #[inline(always)]
    pub fn own_point(&self, arm: Vec3) -> Vec3 {
        self.rotation.conjugate() * arm - self.offset
    }

    /// Whether a point in its own frame is inside the filled shape, which is not a mesh.
    #[inline]
    pub fn contains(&self, point: Vec3) -> bool {
        self.outer_surface(point).0 < 0.0
    }

    /// Calls `found` with the distance and direction from each face near a point in its own frame.
    /// The distance is negative inside a solid. Beyond `within` it is only a lower bound.
    #[inline(always)]
    pub fn faces(&self, point: Vec3, within: f32, mut found: impl FnMut(f32, Vec3)) {
        if self.flags & Self::THIN == 0 {
            let (distance, normal) = self.outer_surface(point);
            return found(distance, normal);
        }
        let mut sheet = |nearest: Vec3, inward: Vec3| {
            let distance = point.distance(nearest);
            found(distance, if distance > 1e-5 { (point - nearest) / distance } else { inward });
        };
        let (size, has_lid) = (self.size, self.flags & Self::OPEN_TOP == 0);
        let outward = || point.with_y(0.0).normalize_or(Vec3::X);
        match self.kind {
            Self::BOX => {
                let (inside, below, above) =
                    (point.clamp(-size, size), (point + size).abs(), (point - size).abs());
                let above = if has_lid { above } else { above.with_y(f32::MAX) };
                let (is_below, is_above) =
                    (below.cmplt(Vec3::splat(within)), above.cmplt(Vec3::splat(within)));
                let mut walls = is_below.bitmask() | is_above.bitmask() << 3;
                while walls != 0 {
                    let wall = walls.trailing_zeros() as usize;
                    let (axis, side) = (Vec3::AXES[wall % 3], if wall < 3 { -1.0 } else { 1.0 });
                    sheet(inside * (1.0 - axis) + size * axis * side, -axis * side);
                    walls &= walls - 1;
                }
                let far =
                    Vec3::select(is_below, Vec3::MAX, below).min(Vec3::select(is_above, Vec3::MAX, above));
                found(far.min_element(), Vec3::Y);
            }
            Self::CYLINDER => {
                sheet((outward() * size.x).with_y(point.y.clamp(-size.y, size.y)), -outward());
                let on_disc = point.with_y(0.0).clamp_length_max(size.x);
                sheet(on_disc.with_y(-size.y), Vec3::Y);
                if has_lid {
                    sheet(on_disc.with_y(size.y), Vec3::NEG_Y);
                }
            }
            _ => {
                let spine = Vec3::Y * point.y.clamp(-size.y, size.y);
                let past_rim = !has_lid && point.y > size.y;
                let away = if past_rim { outward() } else { (point - spine).normalize_or(Vec3::X) };
                sheet(spine + away * size.x, -away);
            }
        }
    }

    /// The signed distance from the filled shape, and its gradient.
    #[inline(always)]
    pub fn outer_surface(&self, point: Vec3) -> (f32, Vec3) {
        match self.kind {
            Self::BOX => {
                let (distance, direction) = corner(point.abs() - self.size);
                (distance, direction.copysign(point))
            }
            Self::CYLINDER => {
                let beyond = Vec2::new(point.xz().length(), point.y.abs()) - self.size.xy();
                let (distance, direction) = corner(beyond.extend(f32::MIN));
                let outward = point.with_y(0.0).normalize_or(Vec3::X);
                (distance, (outward * direction.x).with_y(direction.y.copysign(point.y)))
            }
            _ => {
                let away = point - Vec3::Y * point.y.clamp(-self.size.y, self.size.y);
                (away.length() - self.size.x, away.normalize_or(Vec3::Y))
            }
        }
    }
}

/// The signed distance from the all-negative octant, and its gradient.
#[inline(always)]
fn corner(point: Vec3) -> (f32, Vec3) {
    let outside = point.max(Vec3::ZERO);
    if outside.length_squared() > 1e-12 {
        return (outside.length(), outside / outside.length());
    }
    let deepest = point.max_element();
    let axis = if point.y == deepest {
        Vec3::Y
    } else if point.x == deepest {
        Vec3::X
    } else {
        Vec3::Z
    };
    (deepest, axis)
}
