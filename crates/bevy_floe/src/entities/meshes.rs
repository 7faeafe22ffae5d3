//! Bevy's meshes as Floe's, and one bake for all that have the same triangles.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bevy::{
    mesh::PrimitiveTopology,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use floe::{Compound, Shape};

pub(super) const ON_GPU_ONLY: &str =
    "its mesh is only on the GPU; give the mesh `RenderAssetUsages::MAIN_WORLD` too";

/// Triangles from any number of meshes.
#[derive(Clone, Default)]
pub(super) struct Soup {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Soup {
    /// Lines and points add nothing.
    pub fn add(&mut self, mesh: &Mesh, positions: Vec<Vec3>) -> Result<(), &'static str> {
        let first = self.vertices.len() as u32;
        let corners: Vec<u32> = match mesh.try_indices_option().map_err(|_| ON_GPU_ONLY)? {
            Some(indices) => indices.iter().map(|index| first.saturating_add(index as u32)).collect(),
            None => (first..first + positions.len() as u32).collect(),
        };
        match mesh.primitive_topology() {
            PrimitiveTopology::TriangleList => self.triangles.extend(corners.as_chunks::<3>().0),
            PrimitiveTopology::TriangleStrip => self.triangles.extend(corners.array_windows::<3>()),
            _ => {}
        }
        self.vertices.extend(positions);
        Ok(())
    }

    pub fn to_shape(&self) -> floe::Result<Shape> {
        floe::Mesh::new(self.vertices.clone(), self.triangles.clone()).map(Shape::Mesh)
    }
}

/// The meshes in use, by a hash of their triangles. Clones share them.
#[derive(Clone, Default)]
pub(super) struct MeshCache(Arc<Mutex<HashMap<u64, floe::Mesh>>>);

impl MeshCache {
    fn known(&self) -> MutexGuard<'_, HashMap<u64, floe::Mesh>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The same shape, made of meshes that may be baked already.
    pub fn share(&self, shape: &Shape) -> floe::Result<Shape> {
        match shape {
            Shape::Mesh(mesh) => {
                let mut hasher = DefaultHasher::new();
                mesh.vertices()
                    .iter()
                    .for_each(|vertex| vertex.to_array().map(f32::to_bits).hash(&mut hasher));
                mesh.triangles().hash(&mut hasher);
                Ok(Shape::Mesh(self.known().entry(hasher.finish()).or_insert_with(|| mesh.clone()).clone()))
            }
            Shape::Compound(compound) => {
                let parts = compound.parts().iter().map(|(part, pose)| Ok((self.share(part)?, *pose)));
                Compound::new(parts.collect::<floe::Result<Vec<_>>>()?).map(Shape::Compound)
            }
            plain => Ok(plain.clone()),
        }
    }

    /// Forgets the meshes that are in none of these shapes.
    pub fn keep<'a>(&self, shapes: impl Iterator<Item = &'a Shape>) {
        let mut used = HashSet::new();
        for shape in shapes {
            shape.for_each_part(floe::Pose::IDENTITY, |part, _| {
                if let Shape::Mesh(mesh) = part {
                    used.insert(mesh.id());
                }
            });
        }
        self.known().retain(|_, mesh| used.contains(&mesh.id()));
    }
}
