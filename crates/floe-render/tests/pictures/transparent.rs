//! The host's transparent things, in the water and in front of it.

use floe_render::Frame;
use glam::{Vec3, vec3};
use wgpu::TextureFormat::{Depth32Float, Rgba16Float};

use crate::host::{Eye, GPU, Host, Image, SIZE, attachment};
use crate::water::pool;

/// Draws a half-transparent green sheet over the left of the picture, at a clip depth.
fn pane(clip: f32, samples: u32) -> impl Fn(wgpu::RenderPass) {
    let source = format!(
        "@vertex fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {{
            return vec4(-4.0 * f32(index & 1u), 2.0 * f32(index & 2u) - 1.0, {clip:?}, 1.0);
        }}
        @fragment fn green() -> @location(0) vec4<f32> {{ return vec4(0.0, 1.0, 0.0, 0.5); }}"
    );
    let module = GPU.0.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let target =
        wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..Rgba16Float.into() };
    let pipeline = GPU.0.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: Depth32Float,
            depth_write_enabled: Some(false),
            depth_compare: Some(wgpu::CompareFunction::LessEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(target)],
        }),
        multiview_mask: None,
        cache: None,
    });
    move |mut pass| {
        pass.set_pipeline(&pipeline);
        pass.draw(0..3, 0..1);
    }
}

#[test]
fn a_transparent_thing_shows_only_if_it_is_in_the_water() {
    let mut host = Host::new();
    let eye = Eye::orthographic(Vec3::Y * 3.0, Vec3::ZERO, 1.2);
    let [left, right] = [0.4, -0.4].map(|x| eye.pixel_of(vec3(x, 0.0, 0.1)));
    for samples in [1, 4] {
        host.depth = attachment(SIZE, Depth32Float, samples);
        host.samples = (samples > 1).then(|| attachment(SIZE, Rgba16Float, samples));
        let plain = host.picture(&pool(), eye);
        // One over the water is the host's to draw afterwards, and one under the floor is hidden.
        for (height, shows) in [(0.15, true), (0.6, false), (-0.2, false)] {
            let mut encoder = GPU.0.create_command_encoder(&Default::default());
            host.draw_scene(&mut encoder, eye);
            let frame = Frame::new(eye.camera(), &host.lighting, &host.color, &host.depth);
            let frame = host.samples.as_ref().map_or(frame, |samples| frame.multisampled(samples));
            let draw = pane((3.0 - height) / 30.0, samples);
            host.renderer.draw_with_transparent(&mut encoder, &mut host.canvas, &frame, draw).unwrap();
            GPU.1.submit([encoder.finish()]);
            let picture = Image::read(&host.color);
            let through = (-host.look.material.absorption.y * 0.15).exp();
            let expected =
                if shows { 0.5 * plain.around(left) + 0.5 * through * Vec3::Y } else { plain.around(left) };
            assert!(
                picture.around(left).abs_diff_eq(expected, 0.04),
                "{} at {height} m, and not {expected}",
                picture.around(left)
            );
            assert!(picture.around(right).abs_diff_eq(plain.around(right), 1e-3));
        }
    }
}
