//! The liquid's surface as triangles, for a host's own material.

use glam::UVec2;

use super::Field;
use crate::Error;
use crate::error::{require, require_within};
use crate::gpu::{Bindings, Recorder, buffer_with, kernels, largest_buffer, storage_buffer};

/// Buffers that [`Renderer::mesh`](crate::Renderer::mesh) fills with the surface of all the liquids.
///
/// It is a list of quads, each with four vertices of its own. Those that are not in use have no area, so a host
/// always draws all the indices. A square spacing of surface takes four to seven quads.
#[derive(Clone, Debug)]
pub struct SurfaceMesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    needed: wgpu::Buffer,
}

impl SurfaceMesh {
    /// The size of a vertex: a position in the world, m, and a unit normal, as three `f32` each.
    pub const VERTEX_BYTES: u64 = 24;

    /// With room for this many quads.
    pub fn new(device: &wgpu::Device, max_quads: u32) -> Result<Self, Error> {
        require(max_quads > 0, "the mesh's quads", "at least 1", max_quads)?;
        require_within(
            "the mesh's quads",
            max_quads.into(),
            largest_buffer(device) / (4 * Self::VERTEX_BYTES),
        )?;
        let usage = wgpu::BufferUsages::VERTEX
            | wgpu::BufferUsages::STORAGE
            | wgpu::BufferUsages::COPY_SRC
            | wgpu::BufferUsages::COPY_DST;
        let indices = Vec::from_iter(Self::indices_for(max_quads));
        Ok(Self {
            vertices: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("floe mesh"),
                size: 4 * Self::VERTEX_BYTES * u64::from(max_quads),
                usage,
                mapped_at_creation: false,
            }),
            indices: buffer_with(
                device,
                "floe mesh indices",
                wgpu::BufferUsages::INDEX,
                bytemuck::cast_slice(&indices),
            ),
            needed: storage_buffer(device, "floe mesh quads", 4),
        })
    }

    /// The indices of a list of triangles for so many quads, counter-clockwise as seen from outside.
    pub fn indices_for(quads: u32) -> impl Iterator<Item = u32> {
        (0..quads).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad + corner))
    }

    /// It has `VERTEX` and `COPY_SRC` usage.
    pub fn vertices(&self) -> &wgpu::Buffer {
        &self.vertices
    }

    /// `Uint32`, with `INDEX` usage. They never change.
    pub fn indices(&self) -> &wgpu::Buffer {
        &self.indices
    }

    /// One `u32`, with `COPY_SRC` usage: how many quads the last surface has. With more than there is room for,
    /// it has holes.
    pub fn quads_needed(&self) -> &wgpu::Buffer {
        &self.needed
    }
}

impl Field {
    /// Fills a mesh from the last field.
    pub fn make_mesh(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, mesh: &SurfaceMesh) {
        let kernel = self.make_quads.get_or_insert_with(|| {
            let [kernel] = kernels(recorder.device, "field/mesh", ["make_quads"]);
            kernel
        });
        recorder.clear(&mesh.vertices, mesh.vertices.size());
        recorder.clear(&mesh.needed, 4);
        bindings.set("vertices", &mesh.vertices).set("quad_count", &mesh.needed);
        recorder.compute("mesh").run(kernel, UVec2::new(self.max_bricks, 1), bindings);
    }
}
