//! The studio's pictures in a host's texture, and on a device that refuses a kernel.

use floe::Gpu;
use floe_render::studio::{Camera, Shot, Studio};
use floe_render::{Error, ParticleSource};
use glam::{Vec3, vec3};

use crate::water::{SPACING, pool};

fn shown(gpu: &Gpu, shot: &Shot, format: wgpu::TextureFormat) -> Vec<u8> {
    let (device, size) = (gpu.device(), wgpu::Extent3d { width: 64, height: 48, depth_or_array_layers: 1 });
    let target = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    Studio::new(device, gpu.queue(), 7, 5).unwrap().show(shot, 0.0, &target).unwrap();
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 256 * 48,
        usage,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        target.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        size,
    );
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., Result::unwrap);
    gpu.queue().submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    buffer.get_mapped_range(..).to_vec()
}

fn camera() -> Camera {
    Camera::perspective(vec3(0.9, 1.4, 2.0), Vec3::ZERO, 40.0)
}

#[test]
fn a_picture_that_is_shown_is_the_one_that_is_read_back() {
    let (gpu, particles) = (Gpu::open_at_default_limits().unwrap(), pool());
    let shot = Shot::new(camera(), ParticleSource::Slice(&particles), SPACING);
    let mut studio = Studio::new(gpu.device(), gpu.queue(), 64, 48).unwrap();
    let wanted = studio.draw(&shot).unwrap();
    for format in [wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Rgba8UnormSrgb] {
        let apart = shown(&gpu, &shot, format).iter().zip(&wanted).map(|(a, &b)| a.abs_diff(b)).max();
        assert!(apart <= Some(2), "{format:?} differs by {apart:?}");
    }
}

#[test]
fn a_kernel_that_is_refused_is_named() {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let limits = wgpu::Limits { max_storage_buffers_per_shader_stage: 5, ..Default::default() };
    let (gpu, particles) = (pollster::block_on(Gpu::request(&adapter, limits)).unwrap(), pool());
    let mut studio = Studio::new(gpu.device(), gpu.queue(), 64, 48).unwrap();
    let refusal = studio.draw(&Shot::new(camera(), ParticleSource::Slice(&particles), SPACING)).err();
    assert!(matches!(&refusal, Some(Error::Kernel { name, .. }) if !name.is_empty()), "{refusal:?}");
}
