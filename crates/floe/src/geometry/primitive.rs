//! One placed shape as kernels see it, and its signed distance.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Quat, Vec2, Vec3, Vec3A, Vec3Swizzles};

use super::{Bounds, Pose, Scale, Shape};

/// A box, cylinder, capsule or mesh in the world. Colliders and zones are made of these.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Primitive {
    /// With `max`, the box outside which it can be ignored during this tick.
    pub min: IVec3,
    pub kind: u32,
    pub max: IVec3,
    /// Where a mesh's words start in the [store](super::MeshStore).
    pub mesh: u32,
    pub rotation: Quat,
    /// The point that it turns about: for part of a free body, the centre of mass.
    pub pivot: IVec3,
    /// A number that the zones of one compound share, or the parts of one collider.
    pub group: u32,
    /// From the pivot to the shape's origin, in the shape's frame.
    pub offset: Vec3,
    pub padding_b: u32,
    /// Half the size of a box; for round shapes, the radius in x and half the straight height in y.
    pub size: Vec3,
    pub padding_c: u32,
}

impl Primitive {
    pub const BOX: u32 = 0;
    pub const CYLINDER: u32 = 1;
    /// A sphere is a capsule of no height.
    pub const CAPSULE: u32 = 2;
    pub const MESH: u32 = 3;
    /// It has bounds and a frame, and no surface.
    pub const SHAPELESS: u32 = 7;

    /// Its origin is the middle of the shape's box. The store completes a mesh, and takes a compound apart.
    pub(super) fn new(shape: &Shape, pose: Pose, scale: Scale) -> Self {
        let (kind, size) = match *shape {
            Shape::Cuboid { size } => (Self::BOX, size / 2.0),
            Shape::Sphere { radius } => (Self::CAPSULE, Vec3::new(radius, 0.0, radius)),
            Shape::Cylinder { radius, height } => (Self::CYLINDER, Vec3::new(radius, height / 2.0, radius)),
            Shape::Capsule { radius, height } => (Self::CAPSULE, Vec3::new(radius, height / 2.0, radius)),
            Shape::Mesh(ref mesh) => (Self::MESH, mesh.local_box().1),
            Shape::Compound(_) => (Self::BOX, shape.local_box().1),
        };
        let (min, max) = shape.bounds(pose);
        let rotation = pose.rotation.normalize();
        Self {
            kind,
            rotation,
            pivot: scale
                .to_units(pose.position)
                .saturating_add(scale.to_units(rotation * shape.local_box().0)),
            size: size / scale.spacing(),
            ..Self::shapeless(scale.bounds(min, max))
        }
    }

    pub fn shapeless(Bounds { min, max }: Bounds) -> Self {
        Self { min, max, kind: Self::SHAPELESS, ..Self::zeroed() }
    }

    #[inline(always)]
    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.min, max: self.max }
    }

    pub fn with_bounds(self, Bounds { min, max }: Bounds) -> Self {
        Self { min, max, ..self }
    }

    /// Moves its pivot without moving its shape.
    pub fn with_pivot(self, pivot: IVec3, scale: Scale) -> Self {
        let offset = self.offset + self.rotation.conjugate() * scale.between(pivot, self.pivot);
        Self { pivot, offset, ..self }
    }

    /// How far the middle of the filled shape, or of a mesh's box, is from its surface.
    pub fn depth(&self) -> f32 {
        if self.kind == Self::CAPSULE { self.size.x } else { self.size.min_element() }
    }

    /// The point that lies `arm` from the pivot, in the shape's own frame.
    #[inline(always)]
    pub fn local_point(&self, arm: Vec3A) -> Vec3A {
        self.rotation.conjugate() * arm - Vec3A::from(self.offset)
    }

    /// A position, in the shape's own frame.
    #[inline(always)]
    pub fn point_at(&self, position: IVec3, scale: Scale) -> Vec3 {
        self.local_point(scale.between(self.pivot, position).into()).into()
    }

    /// Whether a point in its own frame is inside the filled shape, which is not a mesh.
    #[inline]
    pub fn contains(&self, point: Vec3) -> bool {
        self.outer_surface(point).0 < 0.0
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
