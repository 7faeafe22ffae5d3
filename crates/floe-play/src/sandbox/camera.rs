//! The orbiting camera, and the light.

use std::f32::consts::FRAC_PI_2;

use bevy::{
    camera::{Hdr, ScalingMode},
    input::mouse::{AccumulatedMouseScroll, MouseScrollUnit},
    light::{
        CascadeShadowConfig, CascadeShadowConfigBuilder,
        cluster::{ClusterConfig, GlobalClusterSettings},
    },
    prelude::*,
    render::renderer::RenderAdapterInfo,
};
use bevy_egui::input::EguiWantsInput;
use bevy_floe::prelude::*;
use floe_scene::Lens;

use super::{
    Hand, Turn,
    panel::COVERED,
    scene::{OpenScene, Opened},
};
use crate::quality::Quality;

/// Radians for each pixel that the mouse moves.
const TURN_RATE: f32 = 0.005;

pub fn plugin(quality: Option<Quality>) -> impl Plugin {
    move |app: &mut App| {
        let spawn = move |commands: Commands, look: ResMut<WaterLook>, adapter: Res<RenderAdapterInfo>| {
            spawn(commands, look, quality.unwrap_or(Quality::for_adapter(&adapter)));
        };
        app.insert_resource(ClearColor(Color::srgb(0.3, 0.38, 0.49)))
            .insert_resource(GlobalAmbientLight {
                color: Color::srgb(0.8, 0.89, 1.0),
                brightness: 420.0,
                ..default()
            })
            .add_systems(Startup, (spawn, skip_clusters))
            .add_systems(Update, (frame, steer, place).chain().in_set(Turn::Listen));
    }
}

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Orbit {
    pub target: Vec3,
    /// m.
    pub distance: f32,
    /// Radians.
    yaw: f32,
    pitch: f32,
    /// The height that the picture covers at the target, over the distance.
    spread: f32,
    is_orthographic: bool,
    /// Where the target is in the picture, from the middle, in picture heights.
    shift: Vec2,
}

fn spawn(mut commands: Commands, mut look: ResMut<WaterLook>, quality: Quality) {
    look.quality = quality.into();
    look.sky =
        Some([Color::srgb(0.45, 0.62, 0.9), Color::srgb(0.82, 0.88, 0.95), Color::srgb(0.25, 0.3, 0.36)]);
    let orbit = Orbit {
        target: Vec3::ZERO,
        distance: 5.0,
        yaw: 0.0,
        pitch: 0.0,
        spread: 1.0,
        is_orthographic: false,
        shift: Vec2::ZERO,
    };
    commands.spawn((
        Camera3d::default(),
        Hdr,
        ClusterConfig::Single,
        if quality == Quality::Low { Msaa::Off } else { Msaa::Sample4 },
        orbit,
    ));
    commands.spawn((
        DirectionalLight { illuminance: 4200.0, shadow_maps_enabled: quality != Quality::Low, ..default() },
        Transform::from_xyz(-0.5, 0.9, 0.25).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}

/// There are no lamps to sort, and a software driver takes long to find that out.
fn skip_clusters(mut clusters: ResMut<GlobalClusterSettings>) {
    clusters.gpu_clustering = None;
}

/// Takes the scene's own view when it opens, and when F is pressed.
fn frame(
    mut opened: MessageReader<Opened>,
    (keys, egui): (Res<ButtonInput<KeyCode>>, Res<EguiWantsInput>),
    (open, mut hand): (Res<OpenScene>, ResMut<Hand>),
    window: Single<&Window>,
    mut orbit: Single<&mut Orbit>,
) {
    let is_new = opened.read().count() > 0;
    if !is_new && (!keys.just_pressed(KeyCode::KeyF) || egui.wants_keyboard_input()) {
        return;
    }
    let camera = open.source.scene.camera(window.width() / window.height().max(1.0));
    let (arm, distance) = (camera.position - camera.target, camera.position.distance(camera.target));
    let (spread, is_orthographic) = match camera.lens {
        Lens::Perspective { fov } => (2.0 * (fov.to_radians() / 2.0).tan(), false),
        Lens::Orthographic { height } => (height / distance, true),
    };
    let (yaw, pitch) = (arm.x.atan2(arm.z), -arm.y.atan2(arm.xz().length()));
    // Aside, and a little further back than the scene's camera, since the overlay covers part of the window.
    let shift = COVERED / 2.0 / window.height().max(COVERED.x);
    **orbit =
        Orbit { target: camera.target, distance: 1.2 * distance, yaw, pitch, spread, is_orthographic, shift };
    if is_new {
        hand.radius = (0.055 * spread * distance).max(2.0 * open.source.scene.spacing());
    }
}

fn steer(
    (buttons, keys, egui): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>, Res<EguiWantsInput>),
    scroll: Res<AccumulatedMouseScroll>,
    window: Single<&Window>,
    mut orbit: Single<&mut Orbit>,
    (mut last, mut is_steering): (Local<Option<Vec2>>, Local<bool>),
) {
    let cursor = window.cursor_position();
    let moved = cursor.zip(std::mem::replace(&mut *last, cursor)).map_or(Vec2::ZERO, |(now, was)| now - was);
    let steering = [MouseButton::Right, MouseButton::Middle];
    if buttons.any_just_pressed(steering) {
        *is_steering = !egui.is_pointer_over_area();
    } else if *is_steering && buttons.any_pressed(steering) && moved != Vec2::ZERO {
        if buttons.pressed(MouseButton::Middle) || keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight])
        {
            let step = orbit.rotation() * vec3(-moved.x, moved.y, 0.0) * orbit.spread * orbit.distance;
            orbit.target += step / window.height().max(1.0);
        } else {
            orbit.yaw -= moved.x * TURN_RATE;
            orbit.pitch = (orbit.pitch - moved.y * TURN_RATE).clamp(-FRAC_PI_2, FRAC_PI_2);
        }
    }
    if scroll.delta.y != 0.0 && !egui.is_pointer_over_area() {
        let lines = scroll.delta.y * if scroll.unit == MouseScrollUnit::Pixel { 0.02 } else { 1.0 };
        orbit.distance = (orbit.distance * 0.9_f32.powf(lines)).clamp(0.01, 5000.0);
    }
}

impl Orbit {
    fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }
}

fn place(
    camera: Single<(&Orbit, &mut Transform, &mut Projection), Changed<Orbit>>,
    mut cascades: Single<&mut CascadeShadowConfig>,
) {
    let (&orbit, mut transform, mut projection) = camera.into_inner();
    let Orbit { target, distance, spread, .. } = orbit;
    *transform = Transform::from_translation(
        target + orbit.rotation() * (-orbit.shift * spread).extend(1.0) * distance,
    )
    .with_rotation(orbit.rotation());
    let (near, far) = (0.02 * distance, 50.0 * distance);
    *projection = if orbit.is_orthographic {
        let scaling_mode = ScalingMode::FixedVertical { viewport_height: spread * distance };
        OrthographicProjection { scaling_mode, far, ..OrthographicProjection::default_3d() }.into()
    } else {
        let near_clip_plane = vec4(0.0, 0.0, -1.0, -near);
        PerspectiveProjection { fov: 2.0 * (spread / 2.0).atan(), near, far, near_clip_plane, ..default() }
            .into()
    };
    let (minimum_distance, maximum_distance) = (near, 2.2 * distance);
    **cascades =
        CascadeShadowConfigBuilder { num_cascades: 1, minimum_distance, maximum_distance, ..default() }
            .build();
}
