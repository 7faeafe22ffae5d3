//! The camera, which tours the valley until a key takes over, and the crates that it throws.

use std::{
    collections::VecDeque,
    f32::consts::{PI, TAU},
};

use avian3d::prelude::*;
use bevy::{anti_alias::fxaa::Fxaa, camera::Hdr, prelude::*};

use crate::{
    land::{self, smooth},
    scenery::SKY,
};

/// Up one bank and down the other, s.
const TOUR: f32 = 80.0;

/// When in the tour a crate is thrown, s, and into which pond.
const THROWS: [(f32, usize); 2] = [(18.0, 5), (58.0, 4)];

/// Above the ground, m. It is higher than a person's, to see into the ponds.
const EYE: f32 = 4.0;

const MAX_CRATES: usize = 12;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, (steer, tour, stand).chain());
}

#[derive(Component, Default)]
struct Walker {
    spot: Vec2,
    yaw: f32,
    pitch: f32,
    is_steered: bool,
}

fn spawn(mut commands: Commands) {
    let fog =
        DistanceFog { color: SKY[1], falloff: FogFalloff::Exponential { density: 0.0012 }, ..default() };
    let lens = Projection::from(PerspectiveProjection { fov: 1.0, ..default() });
    commands.spawn((
        Camera3d::default(),
        Hdr,
        Msaa::Off,
        Fxaa::default(),
        lens,
        fog,
        Walker::default(),
        Transform::from_xyz(0.0, EYE, 0.0),
    ));
}

fn steer(
    camera: Single<(&mut Walker, &Transform)>,
    (keys, time): (Res<ButtonInput<KeyCode>>, Res<Time<Real>>),
    mut commands: Commands,
) {
    use KeyCode::*;
    let (mut walker, eye) = camera.into_inner();
    let axis = |less, more| {
        f32::from(i8::from(keys.pressed(more)) - i8::from(keys.pressed(less))) * time.delta_secs()
    };
    let (step, turn) = (
        vec2(axis(KeyA, KeyD), axis(KeyW, KeyS)),
        vec2(axis(ArrowRight, ArrowLeft), axis(ArrowDown, ArrowUp)),
    );
    walker.is_steered =
        (walker.is_steered || step != Vec2::ZERO || turn != Vec2::ZERO) && !keys.pressed(KeyT);
    (walker.yaw, walker.pitch) = (walker.yaw + 1.6 * turn.x, (walker.pitch + turn.y).clamp(-1.4, 1.4));
    walker.spot =
        (walker.spot + 5.0 * Vec2::from_angle(-walker.yaw).rotate(step)).clamp(-land::HALF, land::HALF);
    if keys.just_pressed(Space) {
        commands.run_system_cached_with(throw, (hand(eye), 8.0 * eye.forward() + 4.0 * Vec3::Y));
    }
}

/// It keeps the water's time, which stands still while that loads and settles.
fn tour(
    camera: Single<(&mut Walker, &Transform)>,
    floe: Res<bevy_floe::Floe>,
    time: Res<Time>,
    mut seconds: Local<f32>,
    mut commands: Commands,
) {
    let (mut walker, eye) = camera.into_inner();
    if walker.is_steered {
        return;
    }
    let before = *seconds;
    *seconds = (before + if floe.world().tick() > 0 { time.delta_secs() } else { 0.0 }) % TOUR;
    let (share, round) = (*seconds / TOUR, Vec2::from_angle(TAU * *seconds / TOUR));
    let z = 8.5 + 24.5 * round.x;
    walker.spot = vec2(0.6 * land::river(z) + 3.4 * round.y, z);
    walker.yaw = PI * (smooth(0.52, 0.64, share) + smooth(0.9, 1.0, share)) + 0.3 * (3.0 * TAU * share).sin();
    walker.pitch = -0.2 + 0.14 * smooth(0.15, 0.0, (share - 0.48).abs());
    for (_, pond) in THROWS.into_iter().filter(|(at, _)| (before..*seconds).contains(at)) {
        let (way, flight) = (land::ground(land::PONDS[pond].0) + Vec3::Y - hand(eye), 1.4);
        let velocity = way / flight - 0.5 * flight * Gravity::default().0;
        commands.run_system_cached_with(throw, (hand(eye), velocity));
    }
}

fn stand(camera: Single<(&Walker, &mut Transform)>, time: Res<Time<Real>>) {
    let (walker, mut eye) = camera.into_inner();
    let mut place = land::ground(walker.spot) + Vec3::Y * EYE;
    place.y =
        eye.translation.y.lerp(place.y, 1.0 - (-1.5 * time.delta_secs()).exp()).max(place.y - 0.6 * EYE);
    (eye.translation, eye.rotation) = (place, Quat::from_euler(EulerRot::YXZ, walker.yaw, walker.pitch, 0.0));
}

/// Far enough ahead that a crate does not fill the view.
fn hand(eye: &Transform) -> Vec3 {
    eye.transform_point(vec3(0.0, -1.6, -3.0))
}

/// From a place in m, at a velocity in m/s. It is plain Avian: the pond that it lands in wakes by itself.
fn throw(
    In((from, velocity)): In<(Vec3, Vec3)>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut thrown: Local<VecDeque<Entity>>,
    mut commands: Commands,
) {
    if thrown.len() == MAX_CRATES {
        thrown.pop_front().into_iter().for_each(|oldest| commands.entity(oldest).despawn());
    }
    let shape = Cuboid::new(0.8, 0.55, 0.8);
    let body = (RigidBody::Dynamic, Collider::from(shape), ColliderDensity(550.0), TransformInterpolation);
    let look = (Mesh3d(meshes.add(shape)), MeshMaterial3d(materials.add(Color::srgb(0.66, 0.42, 0.2))));
    let motion = (LinearVelocity(velocity), AngularVelocity(vec3(2.0, 1.0, 0.5)));
    thrown.push_back(commands.spawn((body, look, motion, Transform::from_translation(from))).id());
}
