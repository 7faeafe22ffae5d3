//! The water as a mesh, for any material.

use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::NoFrustumCulling,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
    render::{Extract, mesh::allocator::MeshAllocator, renderer::RenderContext},
};
use floe_render::{Error, Renderer, SurfaceMesh, View};

use super::extract::{AllShown, Shown};
use crate::ForWater;

/// What WebGPU's default limits allow in one buffer.
const MAX_QUADS: u32 = 1_398_101;

/// Draws the liquids of the main water, or of the one in a [`ForWater`], as this entity's mesh and with its material.
///
/// The mesh is made on the GPU in each frame. It has positions and normals, in the world, so leave the entity at the
/// origin. Floe still draws the ice, spray and steam.
///
/// ```
/// use bevy::prelude::*;
/// use bevy_floe::prelude::*;
///
/// fn gold(mut commands: Commands, mut materials: ResMut<Assets<StandardMaterial>>) {
///     let gold = StandardMaterial { metallic: 1.0, ..Color::srgb(1.0, 0.8, 0.3).into() };
///     commands.spawn((WaterMesh::default(), MeshMaterial3d(materials.add(gold))));
/// }
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Mesh3d, NoFrustumCulling)]
#[non_exhaustive]
pub struct WaterMesh {
    /// Room for this many quads, from 1 to 1,398,101. A square spacing of surface takes four to seven, and a
    /// surface that needs more has holes. All are drawn in every frame.
    pub max_quads: u32,
    /// The centre and radius of the ball whose water is meshed, m. `None` follows the water.
    pub area: Option<(Vec3, f32)>,
}

impl Default for WaterMesh {
    fn default() -> Self {
        Self::with_room_for(300_000)
    }
}

impl WaterMesh {
    /// With room for this many quads.
    pub fn with_room_for(max_quads: u32) -> Self {
        Self { max_quads, area: None }
    }
}

/// The quads that an entity's mesh was made with.
#[derive(Component, PartialEq)]
pub(super) struct Room(u32);

pub(super) fn make_room(
    mut wanted: Query<(Entity, &WaterMesh, &mut Mesh3d, Option<&Room>), Changed<WaterMesh>>,
    mut removed: RemovedComponents<WaterMesh>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut commands: Commands,
) {
    for entity in removed.read().filter(|&entity| !wanted.contains(entity)) {
        _ = commands.get_entity(entity).map(|mut it| _ = it.try_remove::<(Room, Mesh3d)>());
    }
    for (entity, &WaterMesh { max_quads, .. }, mut mesh, room) in &mut wanted {
        if !(1..=MAX_QUADS).contains(&max_quads) {
            error!("a WaterMesh's max_quads must be from 1 to {MAX_QUADS}, but is {max_quads}");
        } else if room != Some(&Room(max_quads)) {
            let zeros = vec![Vec3::ZERO; 4 * max_quads as usize];
            let empty = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
                .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, zeros.clone())
                .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, zeros)
                .with_inserted_indices(Indices::U32(SurfaceMesh::indices_for(max_quads).collect()));
            mesh.0 = meshes.add(empty);
            commands.entity(entity).insert(Room(max_quads));
        }
    }
}

/// A mesh that a water fills.
#[derive(Clone, Copy)]
pub(super) struct Meshed {
    id: AssetId<Mesh>,
    quads: u32,
    area: Option<(Vec3, f32)>,
}

pub(super) fn extract(
    meshes: Extract<Query<(&WaterMesh, &Room, &Mesh3d, Option<&ForWater>)>>,
    mut all: ResMut<AllShown>,
) {
    for (wanted, room, mesh, owner) in &meshes {
        for shown in all.iter_mut().filter(|shown| shown.entity == ForWater::water(owner.copied())) {
            shown.meshes.push(Meshed { id: mesh.id(), quads: room.0, area: wanted.area });
            if shown.look.view == View::Surface {
                shown.look.view = View::Mesh;
            }
        }
    }
}

/// The buffers that a water's meshes are made in, each with its quads.
#[derive(Default)]
pub(super) struct Meshes(Vec<(u32, SurfaceMesh)>);

impl Meshes {
    /// Without a renderer, they are emptied.
    pub fn fill(
        &mut self,
        mut renderer: Option<&mut Renderer>,
        shown: &Shown,
        allocator: &MeshAllocator,
        context: &mut RenderContext,
    ) -> Result<(), Error> {
        self.0.retain(|(quads, _)| shown.meshes.iter().any(|it| it.quads == *quads));
        for meshed in &shown.meshes {
            let Some(slice) = allocator.mesh_vertex_slice(&meshed.id) else { continue };
            let start = u64::from(slice.range.start) * SurfaceMesh::VERTEX_BYTES;
            let bytes = 4 * u64::from(meshed.quads) * SurfaceMesh::VERTEX_BYTES;
            let Some((renderer, (centre, radius))) = renderer.as_mut().zip(meshed.area.or(shown.extent))
            else {
                context.command_encoder().clear_buffer(slice.buffer, start, Some(bytes));
                continue;
            };
            let index = self.0.iter().position(|(quads, _)| *quads == meshed.quads).unwrap_or(self.0.len());
            if index == self.0.len() {
                self.0.push((
                    meshed.quads,
                    SurfaceMesh::new(context.render_device().wgpu_device(), meshed.quads)?,
                ));
            }
            let (mesh, encoder) = (&self.0[index].1, context.command_encoder());
            renderer.mesh(encoder, mesh, centre, radius)?;
            encoder.copy_buffer_to_buffer(mesh.vertices(), 0, slice.buffer, start, bytes);
        }
        Ok(())
    }
}
