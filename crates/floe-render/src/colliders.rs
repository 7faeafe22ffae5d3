//! The host's colliders, on the device.

use floe::{Collider, ColliderTree, Key};

use crate::Error;
use crate::error::require_within;
use crate::gpu::{Bindings, buffer_with, largest_buffer};

#[derive(Default)]
pub(crate) struct Colliders {
    list: Vec<(Key, Collider)>,
    tree: ColliderTree,
    /// With the spacing that they were built for.
    nodes: Option<(f32, wgpu::Buffer)>,
    /// With their generation and length.
    meshes: Option<((u64, usize), wgpu::Buffer)>,
}

impl Colliders {
    pub fn set(&mut self, colliders: &[(Key, Collider)]) {
        if self.list != colliders {
            (self.list, self.nodes) = (colliders.to_vec(), None);
        }
    }

    /// Gives `floe_colliders` and `floe_meshes`.
    pub fn bindings(&mut self, device: &wgpu::Device, spacing: f32) -> Result<Bindings, Error> {
        let upload = |name, bytes: &[u8]| {
            require_within(name, bytes.len() as u64, largest_buffer(device))?;
            // A binding must hold at least one element.
            Ok(buffer_with(
                device,
                name,
                wgpu::BufferUsages::STORAGE,
                if bytes.is_empty() { &[0; 16] } else { bytes },
            ))
        };
        let nodes = match self.nodes.take().filter(|(built_for, _)| *built_for == spacing) {
            Some((_, nodes)) => nodes,
            None => {
                self.tree.build(&self.list, spacing).map_err(|cause| Error::Collider(cause.to_string()))?;
                upload("the colliders' size in bytes", self.tree.nodes())?
            }
        };
        let (bytes, generation) = self.tree.meshes();
        let version = (generation, bytes.len());
        let meshes = match self.meshes.take().filter(|(uploaded, _)| *uploaded == version) {
            Some((_, meshes)) => meshes,
            None => upload("the size of the colliders' meshes in bytes", bytes)?,
        };
        let mut bindings = Bindings::default();
        bindings.set("floe_colliders", &nodes).set("floe_meshes", &meshes);
        (self.nodes, self.meshes) = (Some((spacing, nodes)), Some((version, meshes)));
        Ok(bindings)
    }
}
