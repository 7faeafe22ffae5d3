//! The hero: a small wizard in a tall hat, posed afresh each frame.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::prelude::*;

use super::{
    model::{Model, Workshop},
    palette::{BRASS, CRIMSON, DARK_OAK, FROST, rgb},
    props::shard,
    sculpt::plain,
};
use crate::game::{
    hero::{Controls, Hero, RUN_SPEED, Stance},
    progress::{Attempt, FAREWELL},
    spells,
};

const SKIN: u32 = 0xf5c09a;
const FELT: u32 = 0x3c3488;
const WOOL: u32 = 0xffc23c;
const HIP: f32 = 0.27;
const SCARF_LINK: f32 = 0.065;

/// The figure faces +x, with its left side toward -z. Each part turns about its own origin.
#[derive(Clone, Copy, Component)]
pub enum Part {
    Whole,
    Torso,
    Head,
    HatTip,
    /// On the side of z that has this sign.
    Leg(f32),
    FreeArm,
    StaffArm,
    Staff,
}

/// The crystal that spells come from.
#[derive(Component)]
pub struct StaffTip;

#[derive(Component)]
pub struct Collar;

/// One link of the scarf.
#[derive(Component, Default)]
pub struct Scarf {
    index: usize,
    end: Vec3,
}

/// What the pose remembers between frames.
#[derive(Default)]
pub struct Motion {
    /// Radians through the walk cycle.
    stride: f32,
    faces_left: bool,
    squash: f32,
    fall: f32,
}

/// The feet, between the last two ticks.
pub fn drawn_feet(hero: &Hero, fixed: &Time<Fixed>) -> Vec2 {
    hero.last_feet.lerp(hero.feet, fixed.overstep_fraction())
}

fn made(shape: impl FnOnce(&mut Model)) -> Model {
    let mut model = Model::default();
    shape(&mut model);
    model
}

fn torso(model: &mut Model) {
    let (place, red) = (Transform::IDENTITY, rgb(CRIMSON));
    let coat =
        [(0.0, -0.06), (0.2, -0.08), (0.165, 0.02), (0.125, 0.12), (0.125, 0.22), (0.09, 0.3), (0.0, 0.32)];
    model
        .soft
        .lathe(place, 16, &coat, |point: Vec3, _| red * (0.85 + 0.2 * (point.z.atan2(point.x) * 4.0).cos()));
    model.soft.ring(Vec3::Y * -0.075, Vec3::Y, 0.195, 0.012, rgb(BRASS));
    model.soft.ring(Vec3::Y * 0.1, Vec3::Y, 0.128, 0.018, rgb(DARK_OAK));
    model.metal.ball(vec3(0.14, 0.1, 0.0), vec3(0.015, 0.03, 0.035), plain(rgb(BRASS)));
    model.soft.ring(Vec3::Y * 0.3, Vec3::Y, 0.085, 0.04, rgb(WOOL));
    let satchel = Transform::from_xyz(-0.16, 0.15, 0.0);
    model.wood.block(satchel, vec3(0.11, 0.17, 0.17), 0.02, plain(rgb(0x9a6238)));
}

fn hat_spine(t: f32) -> (Vec3, f32) {
    (vec3(-0.015 - 0.04 * t * t, 0.19 + 0.17 * t, 0.0), 0.135 - 0.07 * t)
}

fn head(model: &mut Model) {
    // The face has a light of its own, or the brim would hide it.
    let complexion = |_, normal: Vec3| rgb(SKIN) * (0.5 + 0.25 * normal.x - 0.12 * normal.y);
    model.unlit.ball(vec3(0.01, 0.11, 0.0), vec3(0.125, 0.115, 0.125), complexion);
    model.unlit.ball(vec3(0.135, 0.09, 0.0), Vec3::splat(0.027), plain(rgb(0xe08a70) * 0.8));
    model.soft.ball(vec3(-0.04, 0.11, 0.0), vec3(0.11, 0.11, 0.135), plain(rgb(0x8a4420)));
    for side in [-1.0, 1.0] {
        model.unlit.ball(vec3(0.108, 0.125, side * 0.06), vec3(0.015, 0.024, 0.016), plain(rgb(0x141428)));
    }
    let brim = Transform::from_xyz(-0.01, 0.19, 0.0).with_rotation(Quat::from_rotation_z(0.24));
    model.soft.lathe(
        brim,
        18,
        &[(0.0, -0.005), (0.255, -0.02), (0.25, 0.0), (0.13, 0.025)],
        plain(rgb(FELT)),
    );
    model.soft.tube(uvec2(5, 14), hat_spine, plain(rgb(FELT)));
    model.soft.ring(vec3(-0.02, 0.228, 0.0), brim.rotation * Vec3::Y, 0.118, 0.022, rgb(WOOL));
}

fn hat_tip(model: &mut Model) {
    let curl = |t: f32| (vec3(-0.2 * t * t, 0.22 * t - 0.13 * t * t, 0.0), 0.062 * (1.0 - t) + 0.006);
    model.soft.ball(Vec3::ZERO, Vec3::splat(0.064), plain(rgb(FELT)));
    model.soft.tube(uvec2(8, 10), curl, plain(rgb(FELT)));
    model.unlit.ball(curl(1.0).0, Vec3::splat(0.022), plain(rgb(WOOL) * 2.5));
}

fn leg(model: &mut Model) {
    model.soft.rod(Vec3::ZERO, Vec3::Y * -0.18, 0.036, rgb(0x2a2c44));
    model.soft.tube(uvec2(1, 8), |t| (Vec3::Y * (-0.15 - 0.1 * t), 0.052 - 0.01 * t), plain(rgb(DARK_OAK)));
    model.soft.ball(vec3(0.03, 0.035 - HIP, 0.0), vec3(0.082, 0.04, 0.048), plain(rgb(DARK_OAK)));
}

fn arm(model: &mut Model) {
    model.soft.ball(Vec3::ZERO, Vec3::splat(0.042), plain(rgb(CRIMSON)));
    model.soft.tube(uvec2(2, 8), |t| (Vec3::Y * -0.17 * t, 0.04 + 0.018 * t), plain(rgb(CRIMSON)));
    model.soft.ring(Vec3::Y * -0.17, Vec3::Y, 0.05, 0.01, rgb(BRASS));
    model.soft.ball(Vec3::Y * -0.2, Vec3::splat(0.038), plain(rgb(SKIN)));
}

fn staff(model: &mut Model) {
    let shaft = |t: f32| (vec3((t * 11.0).sin() * 0.01, t * 0.78 - 0.33, 0.0), 0.012 + 0.007 * t);
    model.wood.tube(uvec2(12, 6), shaft, plain(rgb(0xb08050)));
    model.metal.ring(Vec3::Y * 0.51, Vec3::Z, 0.07, 0.011, rgb(BRASS));
    shard(
        &mut model.unlit,
        Transform::from_xyz(0.0, 0.44, 0.0).with_scale(vec3(0.24, 0.18, 0.24)),
        rgb(FROST) * 4.0,
    );
}

pub fn spawn(mut workshop: Workshop) {
    let whole = workshop.spawn(Model::default(), Part::Whole);
    let mut join = |shape: fn(&mut Model), part: Part, parent: Entity, at: Vec3| {
        workshop.spawn(made(shape), (part, ChildOf(parent), Transform::from_translation(at)))
    };
    let body = join(torso, Part::Torso, whole, Vec3::Y * HIP);
    let neck = join(head, Part::Head, body, Vec3::Y * 0.3);
    join(hat_tip, Part::HatTip, neck, hat_spine(1.0).0);
    for side in [-1.0, 1.0] {
        join(leg, Part::Leg(side), whole, vec3(0.0, HIP, side * 0.065));
    }
    join(arm, Part::FreeArm, body, vec3(0.0, 0.24, 0.135));
    let shoulder = join(arm, Part::StaffArm, body, vec3(0.02, 0.24, -0.135));
    let hand = join(staff, Part::Staff, shoulder, Vec3::Y * -0.2);
    workshop.commands.spawn((StaffTip, ChildOf(hand), Transform::from_xyz(0.0, 0.53, 0.0)));
    workshop.commands.spawn((Collar, ChildOf(body), Transform::from_xyz(-0.1, 0.31, 0.05)));
    for index in 0..7 {
        let stripe = plain(rgb(if index % 3 == 2 { 0xfff4e0 } else { WOOL }));
        let link = made(|model| {
            model.soft.beam(Vec3::X * -0.01, Vec3::X * (SCARF_LINK + 0.01), vec2(0.06, 0.03), stripe)
        });
        workshop.spawn(link, Scarf { index, ..default() });
    }
}

pub fn animate(
    (time, fixed): (Res<Time>, Res<Time<Fixed>>),
    (controls, attempt): (Res<Controls>, Res<Attempt>),
    hero: Single<&Hero>,
    mut parts: Query<(&Part, &mut Transform)>,
    mut motion: Local<Motion>,
) {
    let (dt, clock, feet) = (time.delta_secs(), time.elapsed_secs(), drawn_feet(&hero, &fixed));
    let aim = controls.spell.map(|_| spells::target(feet, controls.aim) - feet - Vec2::Y * 0.5);
    let heading = aim.map_or(controls.run, |aim| aim.x);
    if heading.abs() > 0.05 {
        motion.faces_left = heading < 0.0;
    }
    let pace = (hero.velocity.x.abs() / RUN_SPEED).min(1.0);
    motion.stride += dt * if hero.stance == Stance::Swimming { 9.0 } else { 17.0 * pace.sqrt() };
    if hero.is_grounded() {
        motion.squash = motion.squash.max(motion.fall * 0.045).min(0.3);
    }
    motion.fall = -hero.velocity.y;
    motion.squash *= (-10.0 * dt).exp();

    let (swing, breath) = (motion.stride.sin(), (clock * 2.2).sin());
    let rise = (hero.velocity.y / 5.0).clamp(-1.0, 1.0);
    // Angles about z: a limb that hangs swings forward as its angle grows.
    let (lean, legs, free_arm, staff_arm) = match hero.stance {
        Stance::Standing => {
            (-0.22 * pace, swing * 1.05 * pace.sqrt(), -swing * pace + 0.1, 0.9 + swing * 0.3 * pace)
        }
        Stance::Pushing => (-0.42, swing * 0.7, 1.9, 1.7),
        Stance::Airborne => (-0.12, 0.55 + 0.25 * rise, -1.5 + 0.7 * rise, 1.5 - 0.4 * rise),
        Stance::Swimming => (-0.35, swing * 0.7, 1.7 + swing * 0.8, 2.0 - swing * 0.4),
    };
    let elevation = aim.map(|aim| aim.y.atan2(aim.x.abs()));
    let staff_arm = elevation.map_or(staff_arm, |elevation| FRAC_PI_2 + 0.3 + elevation * 0.6);
    let staff_tilt = elevation.map_or(-0.12 - 0.3 * pace, |elevation| elevation * 0.6 - 0.85);

    for (part, mut place) in &mut parts {
        let angle = match *part {
            Part::Whole => {
                let bounce = if hero.is_grounded() { swing.abs() * 0.045 * pace } else { 0.0 };
                let stretch =
                    if hero.stance == Stance::Airborne { rise.abs() * 0.08 } else { 0.0 } - motion.squash;
                let gone = (attempt.leaving / FAREWELL).min(0.99);
                place.translation = feet.extend(-0.6 * gone) + Vec3::Y * (bounce + 0.6 * gone);
                place.scale = vec3(1.0 - stretch * 0.6, 1.0 + stretch, 1.0 - stretch * 0.6) * (1.0 - gone);
                // A little toward the camera, so that the face is seen.
                let yaw = if motion.faces_left { 0.45 - PI } else { -0.45 };
                place.rotation.smooth_nudge(&Quat::from_rotation_y(yaw), 16.0, dt);
                continue;
            }
            Part::Torso => lean + breath * 0.02,
            Part::Head => -lean * 0.7 + elevation.unwrap_or(0.0) * 0.3 - breath * 0.03,
            Part::HatTip => {
                pace * 0.35 + rise * 0.5 + (motion.stride * 2.0).cos() * 0.25 * pace + breath * 0.08
            }
            Part::Leg(side) => side * legs + lean * 0.4,
            Part::FreeArm => elevation.map_or(free_arm, |_| -0.9),
            Part::StaffArm => staff_arm,
            Part::Staff => staff_tilt - staff_arm - lean,
        };
        place.rotation.smooth_nudge(&Quat::from_rotation_z(angle), 28.0, dt);
    }
}

/// Each link follows the one before it, and is blown back by a fluttering wind.
pub fn trail_scarf(
    time: Res<Time>,
    collar: Single<Entity, With<Collar>>,
    mut world: ParamSet<(TransformHelper, Query<(&mut Scarf, &mut Transform)>)>,
) -> Result {
    let collar = world.p0().compute_global_transform(*collar)?;
    let (mut start, size) = (collar.translation(), collar.scale().y);
    for (mut link, mut place) in world.p1().iter_mut().sort_by_key::<&Scarf, _>(|link| link.index) {
        let flutter = (time.elapsed_secs() * 9.0 - link.index as f32 * 0.9).sin();
        let wind = collar.left() * 1.0 + Vec3::Y * (flutter * 0.55 - 0.6);
        let way = (link.end + wind * time.delta_secs() * 1.4 - start).normalize_or(Vec3::NEG_Y);
        link.end = start + way * SCARF_LINK * size;
        *place = Transform::from_translation(start)
            .with_rotation(Quat::from_rotation_arc(Vec3::X, way))
            .with_scale(Vec3::splat(size));
        start = link.end;
    }
    Ok(())
}
