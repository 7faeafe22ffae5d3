//! Paints the studio's sky into a cube map.

use glam::{UVec2, Vec3};

use crate::gpu::{Bindings, Recorder, groups_for_pixels, kernels, uniform};

const SIDE: u32 = 512;

pub(super) fn paint(device: &wgpu::Device, queue: &wgpu::Queue, to_sun: Vec3) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("floe sky"),
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 6 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba16Float,
        usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    let [kernel] = kernels(device, "studio/sky", ["paint_sky"]);
    let mut encoder = device.create_command_encoder(&Default::default());
    // The faces are stacked along y in the dispatch.
    let groups = groups_for_pixels(UVec2::new(SIDE, 6 * SIDE));
    let (sun, faces) = (uniform(device, &to_sun.extend(0.0)), texture.create_view(&Default::default()));
    Recorder::new(device, &mut encoder, None).compute("sky").run(
        &kernel,
        groups,
        Bindings::default().set("to_sun", &sun).set("faces", &faces),
    );
    queue.submit([encoder.finish()]);
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::Cube),
        ..Default::default()
    })
}
