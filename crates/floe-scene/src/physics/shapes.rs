//! The shapes with which solids meet each other.

use super::convert::to_vector;
use super::mass;
use crate::Model;
use crate::object::Collider;
use floe::Shape;
use glam::Vec3;
use rapier3d::math::{Pose, Vector};
use rapier3d::prelude::{ColliderBuilder, SharedShape, TriMeshFlags};
use std::collections::hash_map::{Entry, HashMap};

/// To the water a container's wall has no thickness, but bodies need some not to slip through. In spacings.
const WALL: f32 = 0.25;

/// Makes Rapier's shapes. Instances of a mesh share one.
pub(super) struct Shapes {
    wall: f32,
    /// By the mesh's id, and whether it is a free solid.
    meshes: HashMap<(u64, bool), SharedShape>,
}

impl Shapes {
    pub fn new(spacing: f32) -> Self {
        Self { wall: WALL * spacing, meshes: HashMap::new() }
    }

    /// `None` for a mesh whose triangles have no area.
    pub fn collider(&mut self, shape: &Shape, keys: &Collider) -> Option<ColliderBuilder> {
        let is_free = keys.body.is_some();
        let shared = match (shape, keys.hollow) {
            (&Shape::Cuboid { size }, true) => self.walls(size / 2.0, keys.open_top),
            (&Shape::Cuboid { size }, false) => cuboid(size / 2.0),
            (&Shape::Sphere { radius }, false) => SharedShape::ball(radius),
            (&Shape::Cylinder { radius, height }, false) => SharedShape::cylinder(height / 2.0, radius),
            (&Shape::Capsule { radius, height }, false) => SharedShape::capsule_y(height / 2.0, radius),
            (Shape::Mesh(mesh), hollow) => {
                let is_free_solid = is_free && !hollow;
                match self.meshes.entry((mesh.id(), is_free_solid)) {
                    Entry::Occupied(shared) => shared.get().clone(),
                    Entry::Vacant(slot) => {
                        let model = Model::surface(shape, false)?;
                        let is_lumpy = is_free_solid && mass::is_closed(&model);
                        slot.insert(if is_lumpy { lumps(&model) } else { sheet(&model)? }).clone()
                    }
                }
            }
            _ => sheet(&Model::surface(shape, keys.open_top)?)?,
        };
        let skin = if is_free && shared.as_trimesh().is_some() { self.wall } else { 0.0 };
        Some(ColliderBuilder::new(shared).contact_skin(skin))
    }

    /// Slabs around the inside of a box.
    fn walls(&self, half: Vec3, open_top: bool) -> SharedShape {
        let sides = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let slabs = sides.filter(|&side| !(open_top && side == Vec3::Y)).map(|side| {
            let thin = side.cmpne(Vec3::ZERO);
            let half_size = Vec3::select(thin, Vec3::splat(self.wall / 2.0), half + self.wall);
            (Pose::from_translation(to_vector(side * (half + self.wall / 2.0))), cuboid(half_size))
        });
        SharedShape::compound(slabs.collect())
    }
}

/// The parts of a compound with their poses in it, or any other shape alone.
pub(super) fn parts(shape: &Shape) -> Vec<(Shape, floe::Pose)> {
    let mut parts = Vec::new();
    shape.for_each_part(floe::Pose::IDENTITY, |part, pose| parts.push((part.clone(), pose)));
    parts
}

fn cuboid(half: Vec3) -> SharedShape {
    SharedShape::cuboid(half.x, half.y, half.z)
}

pub(super) fn points(vertices: &[Vec3]) -> Vec<Vector> {
    vertices.iter().copied().map(to_vector).collect()
}

/// Triangles that are met from both sides.
fn sheet(model: &Model) -> Option<SharedShape> {
    let has_area = |corners: &&[u32; 3]| model.area_vector(**corners) != Vec3::ZERO;
    let triangles = model.triangles().iter().filter(has_area).copied().collect();
    let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED | TriMeshFlags::DELETE_DUPLICATE_TRIANGLES;
    SharedShape::trimesh_with_flags(points(model.vertices()), triangles, flags).ok()
}

/// Convex parts that fill a closed model, since a sheet does not push out what has got inside it.
fn lumps(model: &Model) -> SharedShape {
    SharedShape::convex_decomposition(&points(model.vertices()), model.triangles())
}
