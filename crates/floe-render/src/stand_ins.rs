//! Empty stand-ins for the maps that a frame may not have.

use glam::UVec2;

use crate::field::Field;
use crate::gpu::{Bindings, Scratch, linear_sampler, texture};

/// With the sampler.
pub(crate) fn stand_ins(device: &wgpu::Device) -> Bindings {
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let blank = wgpu::TextureDescriptor {
        label: Some("floe no sky map"),
        size: wgpu::Extent3d { width: 1, height: 1, depth_or_array_layers: 6 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let cube = device.create_texture(&blank);
    let dimension = Some(wgpu::TextureViewDimension::Cube);
    let shadows = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("floe no shadows"),
        size: wgpu::Extent3d::default(),
        format: wgpu::TextureFormat::Depth32Float,
        ..blank
    });
    let layers = wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2Array),
        ..Default::default()
    };
    let nothing = texture(device, "floe nothing", UVec2::ONE, format, 1, wgpu::TextureUsages::empty());
    let no_layers = Scratch::default().layers(device, ("floe no layers", 0), UVec2::ONE, 2);
    let mut bindings = Field::none(device);
    bindings
        .set("host_shadows", &shadows.create_view(&layers))
        .set("bilinear", &linear_sampler(device))
        .set("sky_map", &cube.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() }))
        .set("sun_media", &no_layers)
        .set("far_sun_media", &no_layers);
    for name in ["dyes", "far_sun_map", "flow", "scene_depth", "steam", "sun_map", "sunken", "wetness"] {
        bindings.set(name, &nothing);
    }
    bindings
}
