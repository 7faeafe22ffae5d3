//! A map of how wet the floor is, for the backdrop.

use floe::custom::Map;
use glam::{Mat4, Vec3};
use wgpu::util::DeviceExt;

use crate::error::{Error, require, require_within};

/// Solids are wet within this many spacings of the map's plane.
const REACH: f32 = 0.6;

pub(super) struct Wetness {
    pub texture: wgpu::TextureView,
    /// Takes a world point to where the map spans -0.5 to 0.5 along x and z, and its reach along y.
    pub map_from_world: Mat4,
}

impl Wetness {
    /// Without a map, all is dry.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        map: Option<&Map>,
        spacing: f32,
    ) -> Result<Self, Error> {
        let (mut texels, mut cells, mut map_from_world) = (vec![0], [1; 3], Mat4::IDENTITY);
        if let Some(map) = map {
            let grid = map.grid();
            require(grid.is_plane(), "the wetness map", "a plane", grid.cells())?;
            let widest = device.limits().max_texture_dimension_2d;
            require_within("the wetness map's side", grid.cells().max_element().into(), widest.into())?;
            texels = map.values().iter().step_by(map.width()).map(|wet| (255.0 * wet + 0.5) as u8).collect();
            cells = grid.cells().to_array();
            let size = Vec3::new(grid.size().x, 2.0 * REACH * spacing, grid.size().y);
            map_from_world = Mat4::from_scale(size.recip())
                * Mat4::from_rotation_translation(grid.pose().rotation, grid.pose().position).inverse();
        }
        let descriptor = wgpu::TextureDescriptor {
            label: Some("floe wetness"),
            size: wgpu::Extent3d { width: cells[0], height: cells[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let texture = device.create_texture_with_data(queue, &descriptor, Default::default(), &texels);
        Ok(Self { texture: texture.create_view(&Default::default()), map_from_world })
    }
}
