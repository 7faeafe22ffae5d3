//! The host's lighting as the shaders read it.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use crate::gpu::{Recorder, buffer_with};
use crate::sun::{SunView, SunWindows};
use crate::{Environment, FogFalloff, Lighting, SunShadows};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Lights {
    sun_windows: SunWindows,
    sky_map_from_world: Mat4,
    to_sun: Vec3,
    padding: f32,
    sun: Vec3,
    point_light_count: u32,
    ambient: Vec3,
    sky_map_intensity: f32,
    fog_color: Vec3,
    fog_density: f32,
    zenith: Vec3,
    sun_share_in_alpha: u32,
    horizon: Vec3,
    reflected_height: f32,
    ground: Vec3,
    ambient_from_map: f32,
    fog_curve: Vec4,
    point_lights: [[Vec4; 2]; Lighting::MOST_POINT_LIGHTS],
    cascades_from_point: [Mat4; SunShadows::MOST_CASCADES],
    cascade_layers: [u32; SunShadows::MOST_CASCADES],
    cascade_texels: [f32; SunShadows::MOST_CASCADES],
    cascade_order: [f32; SunShadows::MOST_CASCADES],
}

impl Lights {
    pub fn new(lighting: &Lighting, eye: Vec3, sun_view: Option<SunView>, sun_share_in_alpha: bool) -> Self {
        let mut lights = Self {
            sun_windows: sun_view.map_or(SunWindows::zeroed(), |view| view.windows(eye)),
            to_sun: lighting.to_sun.normalize(),
            sun: lighting.sun,
            point_light_count: lighting.point_lights.len() as u32,
            ambient: lighting.ambient,
            fog_color: lighting.fog_color,
            fog_density: lighting.fog_density,
            fog_curve: match lighting.fog_falloff {
                FogFalloff::Exponential => Vec3::ZERO,
                FogFalloff::ExponentialSquared => Vec3::X,
                FogFalloff::Linear { start } => Vec3::new(0.0, 1.0, start),
            }
            .extend(lighting.fog_opacity),
            reflected_height: lighting.reflected_height,
            sun_share_in_alpha: sun_share_in_alpha.into(),
            ..Self::zeroed()
        };
        match lighting.environment {
            Environment::CubeMap { intensity, map_from_world, .. } => {
                (lights.sky_map_intensity, lights.sky_map_from_world) =
                    (intensity, Mat4::from_mat3(map_from_world));
                lights.ambient_from_map = lighting.ambient_from_map * intensity;
            }
            Environment::Gradient { zenith, horizon, ground } => {
                lights.sky_map_intensity = -1.0;
                (lights.zenith, lights.horizon, lights.ground) = (zenith, horizon, ground);
            }
        }
        for (slot, light) in lights.point_lights.iter_mut().zip(&lighting.point_lights) {
            *slot = [(light.position - eye).extend(0.0), light.color.extend(0.0)];
        }
        if let Some(SunShadows { view, cascades }) = &lighting.sun_shadows {
            for (index, &(layer, clip_from_world)) in cascades.iter().enumerate() {
                let clip_per_metre = clip_from_world.row(0).truncate().length();
                lights.cascades_from_point[index] = clip_from_world * Mat4::from_translation(eye);
                lights.cascade_layers[index] = layer;
                lights.cascade_texels[index] = 2.0 / (clip_per_metre * view.texture().width() as f32);
                lights.cascade_order[index] = clip_from_world.row(2).truncate().dot(lights.to_sun).signum();
            }
        }
        lights
    }

    /// Their uniform, with the sun's windows replaced by any that the device has `fitted`.
    pub fn upload(&self, recorder: &mut Recorder, fitted: Option<wgpu::Buffer>) -> wgpu::Buffer {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let buffer = buffer_with(recorder.device, "floe lights", usage, bytemuck::bytes_of(self));
        if let Some(fitted) = fitted {
            let offset = std::mem::offset_of!(Self, sun_windows) as u64;
            recorder.encoder.copy_buffer_to_buffer(&fitted, 0, &buffer, offset, fitted.size());
        }
        buffer
    }
}

#[cfg(test)]
#[test]
fn layout_matches_the_shader() {
    crate::gpu::testing::assert_layout!(
        "shade/lights",
        "Lights",
        Lights {
            sun_windows,
            sky_map_from_world,
            to_sun,
            sun,
            point_light_count,
            ambient,
            sky_map_intensity,
            fog_color,
            fog_density,
            zenith,
            sun_share_in_alpha,
            horizon,
            reflected_height,
            ground,
            ambient_from_map,
            fog_curve,
            point_lights,
            cascades_from_point,
            cascade_layers,
            cascade_texels,
            cascade_order,
        }
    );
}
