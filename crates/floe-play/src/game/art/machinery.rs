//! How levers, taps, gates, wheels, crates, rafts and boulders look.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bevy::prelude::*;

use super::{
    model::{Model, Workshop},
    noise::mottle,
    palette::{BRASS, CRIMSON, DARK_OAK, IRON, OAK, Palette, ROPE, rgb},
    sculpt::plain,
    terrain::{dressed_stone, timber},
};
use crate::game::{
    level::{LANE, Level},
    machines::{DRUM, Drives, Gate, Lever, Linked, PADDLES, WHEEL_WIDTH, Wheel, bore},
    stage::Cargo,
};

/// Where a lever pivots, from its place on the lane.
const PIVOT: Vec3 = vec3(0.0, 0.14, -0.36);

#[derive(Component)]
pub struct Handle;

/// The parts that never move.
pub fn fixtures(model: &mut Model, palette: &Palette, level: &Level) {
    for lever in &level.levers {
        let pivot = lever.at.extend(0.0) + PIVOT;
        let base = Transform::from_translation(pivot - Vec3::Y * 0.07);
        model.stone.block(base, vec3(0.4, 0.16, 0.26), 0.015, dressed_stone(palette, pivot, 0.2));
        model.metal.ring(pivot, Vec3::Z, 0.11, 0.035, rgb(BRASS));
    }
    for tap in &level.taps {
        spout(model, tap.at.extend(0.0), bore(*tap.flow) + 0.01);
    }
    for gate in &level.gates {
        let (x, top) = (gate.area.center().x, gate.area.max.y + *gate.lift + 0.3);
        for side in [-1.0, 1.0] {
            let foot = vec3(x + side * (gate.area.width() / 2.0 + 0.07), gate.area.min.y, -LANE - 0.02);
            model.wood.beam(foot, foot.with_y(top), Vec2::splat(0.13), timber(DARK_OAK, foot));
        }
        let head = vec3(x, top, -LANE);
        model.wood.beam(head - Vec3::X * 0.4, head + Vec3::X * 0.4, Vec2::splat(0.16), timber(OAK, head));
        model.metal.ring(head + Vec3::Z * 0.12, Vec3::Z, 0.13, 0.035, rgb(BRASS));
        // A rope shows what works the gate.
        let levers = level.levers.iter().map(|lever| (&lever.name, lever.at.extend(0.0) + PIVOT));
        let wheels = level.wheels.iter().map(|wheel| (&wheel.name, wheel.at.extend(-LANE + 0.05)));
        let lamps = level.lamps.iter().map(|lamp| (&lamp.name, lamp_boss(*lamp.area)));
        for (_, drive) in levers.chain(wheels).chain(lamps).filter(|(name, _)| **name == gate.worked_by) {
            let rope = |t: f32| (drive.lerp(head + Vec3::Z * 0.12, t) - Vec3::Y * 0.8 * t * (1.0 - t), 0.017);
            model.soft.tube(uvec2(16, 5), rope, plain(rgb(ROPE)));
        }
    }
    for raft in level.rafts.iter().filter(|raft| raft.moored) {
        for x in [raft.area.min.x + 0.3, raft.area.max.x - 0.3] {
            let foot = vec3(x, raft.area.min.y - 1.0, -LANE + 0.08);
            model.wood.rod(foot, foot + Vec3::Y * 2.8, 0.05, rgb(OAK));
            model.metal.ball(foot + Vec3::Y * 2.8, Vec3::splat(0.07), plain(rgb(BRASS)));
        }
    }
    for lamp in &level.lamps {
        cresset(model, *lamp.area);
    }
    for wheel in &level.wheels {
        model.metal.rod(wheel.at.extend(-LANE - 0.4), wheel.at.extend(LANE), 0.06, rgb(IRON));
    }
}

/// The middle of the emblem behind a lamp.
fn lamp_boss(basin: Rect) -> Vec3 {
    vec3(basin.center().x, basin.max.y + 0.45, -LANE + 0.08)
}

/// A brass rim round a lamp's basin, and a brass sun behind it.
fn cresset(model: &mut Model, basin: Rect) {
    let (brass, boss) = (rgb(BRASS), lamp_boss(basin));
    let rim = [
        basin.min.with_y(basin.max.y + 0.1),
        basin.min,
        basin.max.with_y(basin.min.y),
        basin.max + Vec2::Y * 0.1,
    ]
    .map(|corner| corner.extend(LANE + 0.13));
    for ends in rim.windows(2) {
        model.metal.beam(ends[0], ends[1], Vec2::splat(0.07), plain(brass));
    }
    for corner in rim {
        model.metal.ball(corner, Vec3::splat(0.065), plain(brass));
    }
    model.metal.ball(boss, vec3(0.13, 0.13, 0.05), plain(brass));
    for ray in 0..12 {
        let place =
            Transform::from_translation(boss).with_rotation(Quat::from_rotation_z(ray as f32 * TAU / 12.0));
        let tip = if ray % 2 == 0 { 0.33 } else { 0.26 };
        model.metal.lathe(place, 4, &[(0.0, 0.14), (0.035, 0.17), (0.0, tip)], plain(brass));
    }
}

/// A great copper pipe that comes out of the wall, runs along it, and turns down to `mouth`.
fn spout(model: &mut Model, mouth: Vec3, radius: f32) {
    let copper = |point: Vec3, _| rgb(0xc87848).lerp(rgb(0x4aa088), mottle(point * 5.0).powi(3));
    let (bend, bore) = (radius * 1.2, radius * 0.72);
    let neck = mouth + vec3(-bend, bend + 0.1, 0.0);
    let elbow = |t: f32| {
        let (sin, cos) = (((t - 0.1) / 0.9).max(0.0) * FRAC_PI_2).sin_cos();
        (mouth + Vec3::Y * t.min(0.1) + vec3(cos - 1.0, sin, 0.0) * bend, radius.lerp(bore, sin))
    };
    model.metal.tube(uvec2(12, 18), elbow, copper);
    let knee = neck - Vec3::X * 0.6;
    model.metal.tube(uvec2(4, 18), |t| (neck.lerp(knee, t), bore), copper);
    let inward = |t: f32| {
        let (sin, cos) = (t * FRAC_PI_2).sin_cos();
        (knee + vec3(-sin * 0.35, 0.0, (cos - 1.0) * (LANE + 0.05)), bore)
    };
    model.metal.tube(uvec2(10, 18), inward, copper);
    model.metal.ring(mouth, Vec3::Y, radius, 0.03, rgb(BRASS));
    for flange in [neck, knee] {
        model.metal.ring(flange, Vec3::X, bore + 0.01, 0.04, rgb(IRON));
    }
    let hub = neck.midpoint(knee) + Vec3::Z * (bore + 0.1);
    model.metal.rod(hub.with_z(0.0), hub, 0.04, rgb(BRASS));
    model.metal.ring(hub, Vec3::Z, 0.19, 0.026, rgb(CRIMSON));
    for spoke in 0..3 {
        let across = Vec2::from_angle(spoke as f32 * TAU / 6.0).extend(0.0) * 0.19;
        model.metal.rod(hub - across, hub + across, 0.016, rgb(CRIMSON));
    }
}

/// Gives each new machine and piece of cargo its model.
pub fn dress(
    mut workshop: Workshop,
    levers: Query<(Entity, &Linked), Added<Lever>>,
    gates: Query<(Entity, &Gate), Added<Gate>>,
    wheels: Query<(Entity, &Wheel), Added<Wheel>>,
    cargo: Query<(Entity, &Cargo), Added<Cargo>>,
) {
    let mut attach = |entity: Entity, model: Model| {
        workshop.commands.entity(entity).insert(Visibility::default());
        workshop.spawn(model, ChildOf(entity))
    };
    for (entity, gate) in &gates {
        attach(entity, if gate.barred { portcullis(gate.shut.size()) } else { sluice(gate.shut.size()) });
    }
    for (entity, Wheel { radius, .. }) in &wheels {
        attach(entity, wheel(*radius));
    }
    for (entity, cargo) in &cargo {
        let model = match *cargo {
            Cargo::Crate(size) => wooden_crate(size),
            Cargo::Raft(size) => raft(size),
            Cargo::Boulder(radius) => boulder(radius),
        };
        attach(entity, model);
    }
    let handles = Vec::from_iter(levers.iter().map(|(entity, _)| attach(entity, handle())));
    for entity in handles {
        workshop.commands.entity(entity).insert((Handle, Transform::from_translation(PIVOT)));
    }
}

pub fn throw_handles(
    drives: Res<Drives>,
    levers: Query<&Linked>,
    mut handles: Query<(&ChildOf, &mut Transform), With<Handle>>,
) {
    for (lever, mut place) in &mut handles {
        if let Ok(link) = levers.get(lever.parent()) {
            place.rotation = Quat::from_rotation_z(0.6 - 1.2 * drives[link.0].travel);
        }
    }
}

fn handle() -> Model {
    let mut model = Model::default();
    model.metal.rod(Vec3::ZERO, Vec3::Y * 0.78, 0.026, rgb(BRASS));
    model.unlit.ball(Vec3::Y * 0.8, Vec3::splat(0.062), |_, normal: Vec3| rgb(0xff4030) * (1.4 + normal.y));
    model
}

fn sluice(size: Vec2) -> Model {
    let mut model = Model::default();
    let boards = (size.y / 0.26).round().max(1.0);
    for board in 0..boards as u32 {
        let centre = Vec3::Y * size.y * ((board as f32 + 0.5) / boards - 0.5);
        let place = Transform::from_translation(centre).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
        model.wood.block(place, vec3(2.0 * LANE + 0.08, size.y / boards, size.x), 0.01, timber(OAK, centre));
        model.metal.ball(centre + Vec3::Z * (LANE + 0.06), Vec3::splat(0.028), plain(rgb(BRASS)));
    }
    for z in [LANE + 0.04, 0.0] {
        let end = vec3(0.0, size.y / 2.0, z);
        let wide = if z > 0.0 { 0.09 } else { size.x + 0.02 };
        model.metal.beam(end.with_y(-end.y), end, vec2(wide, 0.05), plain(rgb(IRON)));
    }
    model
}

fn portcullis(size: Vec2) -> Model {
    let mut model = Model::default();
    let (iron, half) = (rgb(IRON) * 2.0, size / 2.0);
    // Two grilles, so that it reads as bars from the side too.
    for x in [-half.x, half.x] {
        for bar in 0..6 {
            let place = Transform::from_xyz(x, 0.0, (bar as f32 / 2.5 - 1.0) * LANE);
            let spear = [(0.0, -half.y), (0.045, 0.14 - half.y), (0.022, 0.18 - half.y), (0.022, half.y)];
            model.metal.lathe(place, 6, &spear, plain(iron));
        }
    }
    for rail in 0..4 {
        let centre = Vec3::Y * size.y * (rail as f32 * 0.25 - 0.3);
        let place = Transform::from_translation(centre).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
        model.wood.block(place, vec3(2.0 * LANE + 0.1, 0.09, size.x + 0.08), 0.008, timber(OAK, centre));
    }
    model
}

fn wheel(radius: f32) -> Model {
    let mut model = Model::default();
    let out = |turns: f32| Vec2::from_angle(turns * TAU).extend(0.0);
    let face = Vec3::Z * WHEEL_WIDTH / 2.0;
    model.wood.rod(-face, face, radius * DRUM, rgb(DARK_OAK));
    let lid = Transform::from_translation(face).with_rotation(Quat::from_rotation_x(FRAC_PI_2));
    model.wood.lathe(lid, 16, &[(radius * DRUM, 0.0), (0.0, 0.02)], plain(rgb(DARK_OAK)));
    model.metal.ring(face, Vec3::Z, radius * DRUM, 0.025, rgb(IRON));
    model.metal.ball(face + Vec3::Z * 0.06, vec3(0.12, 0.12, 0.08), plain(rgb(BRASS)));
    for paddle in 0..PADDLES {
        let way = out(paddle as f32 / PADDLES as f32);
        model.wood.beam(way * radius * DRUM, way * radius, vec2(0.06, WHEEL_WIDTH), timber(OAK, way));
        for side in [face + Vec3::Z * 0.04, -face] {
            model.wood.beam(side, side + way * radius, vec2(0.08, 0.06), timber(OAK, way + side));
            model.metal.ball(
                side + way * radius * 0.86 + Vec3::Z * 0.05,
                Vec3::splat(0.025),
                plain(rgb(BRASS)),
            );
            for half in [0.0, 0.5] {
                let [from, to] = [-0.02, 0.52]
                    .map(|end| side + out((paddle as f32 + half + end) / PADDLES as f32) * radius * 0.86);
                model.wood.beam(from, to, vec2(0.11, 0.09), timber(DARK_OAK, from));
            }
        }
    }
    model
}

fn wooden_crate(size: Vec3) -> Model {
    let mut model = Model::default();
    for board in 0..4 {
        let centre = Vec3::Y * (size.y - 0.04) * (board as f32 - 1.5) / 4.0;
        let board = (size - 0.04) * vec3(1.0, 0.25, 1.0);
        model.wood.block(Transform::from_translation(centre), board, 0.006, timber(OAK, centre));
    }
    let half = size / 2.0 - 0.035;
    let corners = [vec3(-1.0, -1.0, 1.0), vec3(1.0, -1.0, 1.0), Vec3::ONE, vec3(-1.0, 1.0, 1.0)]
        .map(|sign| sign * half);
    let behind = |corner: Vec3| corner.with_z(-corner.z);
    for (index, &corner) in corners.iter().enumerate() {
        let next = corners[(index + 1) % 4];
        for (from, to) in [(corner, next), (corner, behind(corner)), (behind(corner), behind(next))] {
            model.wood.beam(from, to, Vec2::splat(0.07), timber(DARK_OAK, from));
        }
        model.metal.block(Transform::from_translation(corner), Vec3::splat(0.085), 0.008, plain(rgb(BRASS)));
    }
    model.wood.beam(corners[0], corners[2], vec2(0.07, 0.055), timber(DARK_OAK, half));
    model
}

/// A ball of stone in iron hoops, which show it roll.
fn boulder(radius: f32) -> Model {
    let mut model = Model::default();
    let shape = |at: Vec2| {
        let ((sin, cos), (ring, down)) = ((at.x * TAU).sin_cos(), (at.y * PI).sin_cos());
        let out = vec3(-ring * sin, -down, -ring * cos);
        out * radius * (0.95 + 0.07 * mottle(out * 3.0))
    };
    let paint = |point: Vec3, _| rgb(0x6f6a68).lerp(rgb(0xb8a88e), mottle(point * 6.0));
    model.stone.surface(uvec2(32, 20), vec2(TAU, PI) * radius, shape, paint);
    for axis in [Vec3::X, Vec3::Y] {
        model.metal.ring(Vec3::ZERO, axis, radius * 0.98, radius * 0.06, rgb(IRON));
    }
    model.metal.ball(Vec3::Z * radius, vec3(0.2, 0.2, 0.1) * radius, plain(rgb(BRASS)));
    model
}

fn raft(size: Vec3) -> Model {
    let mut model = Model::default();
    let (logs, half) = ((size.x / size.y).round().clamp(1.0, 40.0), size / 2.0);
    for log in 0..logs as u32 {
        let centre = Vec3::X * size.x * ((log as f32 + 0.5) / logs - 0.5) - Vec3::Y * 0.015;
        let place = Transform::from_translation(centre)
            .with_rotation(Quat::from_rotation_x(FRAC_PI_2))
            .with_scale(vec3(half.x / logs, half.z + 0.08, half.y - 0.015));
        model.wood.lathe(
            place,
            12,
            &[(1.0, -1.0), (1.02, 0.0), (1.0, 0.97), (0.88, 1.0)],
            timber(DARK_OAK, centre),
        );
        model.wood.lathe(place, 12, &[(0.88, 1.0), (0.0, 1.01)], timber(0xe0b478, centre));
        model.soft.ring(centre + Vec3::Z * half.z * 0.85, Vec3::Z, half.y, 0.016, rgb(ROPE));
    }
    for plank in 0..4 {
        let end = vec3(half.x, half.y - 0.02, size.z * (plank as f32 - 1.5) / 4.6);
        model.wood.beam(end.with_x(-end.x), end, vec2(0.04, size.z / 4.8), timber(OAK, end));
    }
    model
}
