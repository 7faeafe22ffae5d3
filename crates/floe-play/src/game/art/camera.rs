//! The following camera, the light, and what each quality draws.

use std::time::Duration;

use bevy::{
    camera::ShadowLodOrigin,
    light::{
        CascadeShadowConfigBuilder, DirectionalLightShadowMap,
        cluster::{ClusterConfig, ClusterFarZMode, ClusterZConfig, GlobalClusterSettings},
    },
    prelude::*,
    render::view::NoIndirectDrawing,
};
use bevy_floe::prelude::*;

use super::{
    figure::drawn_feet,
    film,
    palette::{Palette, color},
};
use crate::{
    game::{hero::Hero, level::Level, progress::Attempt},
    quality::Quality,
};

/// From the bottom of the picture to its top, in radians.
const FIELD_OF_VIEW: f32 = 0.52;
/// How far the camera looks down, as a slope: enough to see the top of the water.
const TILT: f32 = 0.15;
/// The illuminance in lux, or luminance in cd/m², that Bevy's default exposure shows as 1.
const WHITE: f32 = 1000.0;

/// The place on the lane that the camera looks at.
#[derive(Component, Default)]
pub struct Gaze(pub Vec2);

pub fn spawn(
    mut commands: Commands,
    mut time: ResMut<Time<Virtual>>,
    mut clusters: ResMut<GlobalClusterSettings>,
) {
    // A handful of lamps is quicker to sort on the CPU.
    clusters.gpu_clustering = None;
    // On a slow machine the game slows down, rather than falling ever further behind.
    time.set_max_delta(Duration::from_millis(100));
    commands.spawn((
        Camera3d::default(),
        // The sky covers every pixel.
        Camera { clear_color: ClearColorConfig::None, ..default() },
        Projection::Perspective(PerspectiveProjection { fov: FIELD_OF_VIEW, near: 1.0, ..default() }),
        Gaze::default(),
        ShadowLodOrigin,
        film::camera(),
        // The material finds its lamps by screen tile alone.
        ClusterConfig::XYZ {
            dimensions: uvec3(20, 12, 1),
            z_config: ClusterZConfig { first_slice_depth: 30.0, far_z_mode: ClusterFarZMode::Constant(30.0) },
            dynamic_resizing: true,
        },
        NoIndirectDrawing,
    ));
    let cascades = CascadeShadowConfigBuilder {
        num_cascades: 1,
        minimum_distance: 7.5,
        maximum_distance: 18.5,
        ..default()
    };
    commands.spawn((DirectionalLight { shadow_maps_enabled: true, ..default() }, cascades.build()));
}

pub fn light(
    (palette, level): (Res<Palette>, Res<Level>),
    mut ambient: ResMut<GlobalAmbientLight>,
    mut water: ResMut<WaterLook>,
    sun: Single<(&mut DirectionalLight, &mut Transform)>,
) {
    let (mut sun, mut place) = sun.into_inner();
    (sun.color, sun.illuminance) = (color(palette.sun), WHITE * std::f32::consts::PI);
    place.look_to(-palette.to_sun, Vec3::Y);
    (ambient.color, ambient.brightness) = (color(palette.shade), WHITE);
    water.sky = Some([palette.zenith, palette.horizon.lerp(palette.glow, 0.4), palette.valley].map(color));
    // A little cloudy, so that it stands out from the stone, and not so foamy that it hides the ice.
    water.material.scattering = vec3(0.035, 0.2, 0.26);
    water.material.foam = 0.4;
    let preset = |liquid: &floe::Liquid| floe_render::Material::preset(level.preset_of(&liquid.name));
    water.liquids = std::array::from_fn(|index| level.other_liquids.get(index).and_then(preset));
}

pub fn apply_quality(
    quality: Res<Quality>,
    mut water: ResMut<WaterLook>,
    mut shadow_map: ResMut<DirectionalLightShadowMap>,
) {
    water.quality = (*quality).into();
    shadow_map.size = if *quality == Quality::High { 2048 } else { 1024 };
}

pub fn follow(
    (time, fixed): (Res<Time>, Res<Time<Fixed>>),
    (level, attempt): (Res<Level>, Res<Attempt>),
    hero: Single<&Hero>,
    camera: Single<(&mut Gaze, &mut Transform, &Projection)>,
) {
    let (mut gaze, mut place, projection) = camera.into_inner();
    let Projection::Perspective(lens) = projection else { return };
    // A narrow window shows more height, not less width.
    let half_height = *level.view_height / 2.0 * (1.6 / lens.aspect_ratio).clamp(1.0, 1.4);
    let (feet, centre) = (drawn_feet(&hero, &fixed), level.bounds.center());
    let ahead = (level.exit.x - feet.x).clamp(-1.2, 1.2);
    // The camera rises and falls only a little, unless the hero would leave the picture.
    let slack = (half_height - 1.2).max(0.0);
    let height = (centre.y - 0.3).lerp(feet.y + 0.3, 0.2).clamp(feet.y + 0.3 - slack, feet.y + 0.3 + slack);
    let wanted = vec2(feet.x + ahead, height);
    let room = (level.bounds.half_size() - vec2(lens.aspect_ratio, 1.0) * half_height).max(Vec2::ZERO);
    let wanted = wanted.clamp(centre - room, centre + room);
    if attempt.life < 0.1 {
        gaze.0 = wanted;
    }
    gaze.0.smooth_nudge(&wanted, 3.5, time.delta_secs());
    let (target, distance) = (gaze.0.extend(0.0), half_height / (FIELD_OF_VIEW / 2.0).tan());
    *place =
        Transform::from_translation(target + vec3(0.0, TILT, 1.0) * distance).looking_at(target, Vec3::Y);
}
