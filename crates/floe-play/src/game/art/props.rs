//! Things that stand behind the lane: lamps, banners, crystals, shrines and the exit.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;

use super::{
    model::Model,
    noise::{Dice, ramp},
    palette::{BRASS, CRIMSON, DARK_OAK, FLAME, FROST, IRON, Palette, rgb},
    plants,
    sculpt::{Sculpt, Sprite, Vertex, plain},
    terrain::{arch, dressed_stone, timber},
};
use crate::game::level::{LANE, Prop};

pub fn prop(model: &mut Model, palette: &Palette, prop: Prop) {
    match prop {
        Prop::Lantern(at) => lamp_post(model, palette, at.extend(-LANE - 0.1)),
        Prop::Sconce(at) => {
            let hook = at.extend(-LANE + 0.25) + Vec3::Y * 0.25;
            model.metal.rod(hook.with_z(-LANE - 0.1), hook, 0.016, rgb(IRON));
            model.metal.rod(hook + vec3(0.0, 0.2, -0.3), hook, 0.012, rgb(IRON));
            lantern(model, palette, hook);
        }
        Prop::Banner(at) => banner(model, at.extend(-LANE + 0.12)),
        Prop::Tree(at) if palette.is_snowy() => plants::fir(model, palette, at.extend(-1.6), 3.8, 14),
        Prop::Tree(at) => plants::tree(model, palette, at.extend(-1.6), 3.5, 0.13),
        Prop::Mushrooms(at) => plants::mushrooms(model, palette, at.extend(-LANE - 0.25), 0.6),
        Prop::Crystals(at) => crystals(model, palette, at.extend(-LANE - 0.2)),
    }
}

/// A six-sided lantern that hangs from `hook`.
fn lantern(model: &mut Model, palette: &Palette, hook: Vec3) {
    let heart = hook - Vec3::Y * 0.25;
    let (place, iron) = (Transform::from_translation(heart), rgb(IRON));
    model.metal.rod(hook, heart + Vec3::Y * 0.15, 0.008, iron);
    model.metal.lathe(place, 6, &[(0.0, 0.085), (0.125, 0.09), (0.05, 0.15), (0.0, 0.2)], plain(iron));
    model.metal.lathe(place, 6, &[(0.0, -0.16), (0.03, -0.12), (0.078, -0.1), (0.0, -0.095)], plain(iron));
    let glass = |point: Vec3, _| rgb(FLAME).lerp(Vec3::ONE, 0.12) * (7.0 - 45.0 * (point.y - heart.y).abs());
    model.unlit.lathe(place, 6, &[(0.06, -0.1), (0.075, 0.0), (0.088, 0.09)], glass);
    for side in 0..6 {
        let out = Quat::from_rotation_y(side as f32 * TAU / 6.0) * Vec3::Z;
        model.metal.rod(
            heart + out * 0.066 - Vec3::Y * 0.1,
            heart + out * 0.094 + Vec3::Y * 0.09,
            0.007,
            iron,
        );
    }
    model.lamp(heart, rgb(FLAME) * palette.lamps * 0.9);
}

fn lamp_post(model: &mut Model, palette: &Palette, foot: Vec3) {
    let crook = |t: f32| {
        let (rise, turn) = (t.min(0.6) / 0.6, (t - 0.6).max(0.0) / 0.4 * PI * 0.9);
        let bend = vec3(1.0 - turn.cos(), turn.sin(), 0.0) * 0.19;
        (foot + vec3(-0.05 * (rise * PI).sin(), rise * 1.45, 0.0) + bend, 0.045 - 0.028 * t)
    };
    model.wood.tube(uvec2(20, 7), crook, timber(DARK_OAK, foot));
    model.stone.boulder(foot, vec3(0.15, 0.12, 0.14), |point| point, dressed_stone(palette, foot, 0.8));
    lantern(model, palette, crook(1.0).0);
}

fn banner(model: &mut Model, top: Vec3) {
    model.metal.rod(top - Vec3::X * 0.3, top + Vec3::X * 0.3, 0.016, rgb(BRASS));
    let cloth = |at: Vec2| {
        let across = at.x - 0.5;
        let fold = (across * 14.0 + at.y * 2.0).sin() * 0.025 * (1.2 - at.y);
        top + vec3(across * 0.48, (at.y - 1.0) * (1.1 - across.abs() * 0.45), fold)
    };
    let hem = |point: Vec3, _| rgb(if (point.x - top.x).abs() > 0.21 { BRASS } else { CRIMSON });
    model.soft.surface(uvec2(14, 8), Vec2::ONE, cloth, hem);
    for arm in 0..6 {
        let out = Vec2::from_angle((arm as f32 + 0.5) * TAU / 6.0) * 0.15;
        let heart = top + vec3(0.0, -0.45, 0.04);
        model.soft.leaf(heart, out.extend(0.0), out.perp().extend(0.0) * 0.35, Vec3::Z, rgb(BRASS));
    }
}

/// A glowing six-sided shard, one unit long.
pub fn shard(unlit: &mut Sculpt, place: Transform, light: Vec3) {
    for side in 0..6 {
        let corner = |turn: i32, radius: f32, y: f32, glow: f32| {
            let point = Quat::from_rotation_y((side + turn) as f32 * TAU / 6.0) * vec3(radius, y, 0.0);
            let facet = [0.5, 0.9, 0.6, 1.3, 0.75, 0.4][side as usize];
            Vertex::flat(place * point, Vec3::Z, light * glow * facet)
        };
        unlit.fan([
            corner(0, 0.06, 0.0, 0.2),
            corner(1, 0.06, 0.0, 0.2),
            corner(1, 0.16, 0.7, 0.9),
            corner(0, 0.16, 0.7, 0.9),
        ]);
        unlit.fan([corner(0, 0.16, 0.7, 1.3), corner(1, 0.16, 0.7, 1.3), corner(0, 0.0, 1.0, 3.0)]);
    }
}

fn crystals(model: &mut Model, palette: &Palette, root: Vec3) {
    let mut dice = Dice::at(root.xy());
    for (lean, long) in [(0.1, 0.85), (-0.45, 0.55), (0.6, 0.5), (-0.9, 0.33), (1.05, 0.3), (-0.1, 0.3)] {
        let place = Transform::from_translation(root + vec3(-lean * 0.14, -0.03, 0.3 - long * 0.3))
            .with_rotation(Quat::from_rotation_z(lean) * Quat::from_rotation_y(dice.within(PI)))
            .with_scale(Vec3::splat(long));
        shard(&mut model.unlit, place, rgb(0x50b4ff));
    }
    model.lamp(root + Vec3::Y * 0.4, rgb(FROST) * palette.lamps * 0.35);
}

/// The height of the flame over a shrine's foot.
pub const SHRINE_FLAME: Vec3 = vec3(0.0, 0.68, -LANE + 0.05);

/// A checkpoint: a bowl on a pedestal.
pub fn shrine(model: &mut Model, palette: &Palette, at: Vec2) {
    let foot = at.extend(SHRINE_FLAME.z);
    let pedestal =
        [(0.2, 0.0), (0.2, 0.07), (0.12, 0.11), (0.08, 0.2), (0.075, 0.42), (0.12, 0.5), (0.0, 0.5)];
    model.stone.lathe(Transform::from_translation(foot), 8, &pedestal, dressed_stone(palette, foot, 0.4));
    let bowl = [(0.05, 0.5), (0.15, 0.55), (0.19, 0.64), (0.16, 0.63), (0.0, 0.57)];
    model.metal.lathe(Transform::from_translation(foot), 12, &bowl, plain(rgb(BRASS)));
}

/// The exit: an arch full of golden light.
pub fn portal(model: &mut Model, palette: &Palette, at: Vec2) {
    let opening = Rect::new(at.x - 0.48, at.y, at.x + 0.48, at.y + 1.55);
    arch(model, palette, opening, -LANE + 0.1);
    let heart = at.extend(-LANE - 0.2) + Vec3::Y * 0.65;
    model.unlit.grid(uvec2(12, 16), |corner| {
        let across = corner.x as f32 / 6.0 - 1.0;
        let tall = 1.07 + 0.52 * (1.0 - across * across).sqrt();
        let point = vec3(at.x + across * 0.52, at.y + tall * corner.y as f32 / 16.0, heart.z);
        let core = ramp(0.62, 0.0, ((point - heart) * vec3(1.0, 0.6, 0.0)).length());
        Vertex::flat(point, Vec3::Z, (rgb(0xe06a18) * 0.8).lerp(rgb(0xffe0a0) * 3.5, core * core))
    });
    model.halo.sprite(Sprite::Sigil, heart + vec3(0.0, 0.35, 0.05), Vec2::X * 0.4, rgb(0xffe0a0) * 2.0);
    model.lamp(heart + Vec3::Z * 0.4, rgb(0xffc060) * (0.5 + palette.lamps * 0.5));
    for (x, y, length) in [(-0.62, 1.3, 0.9), (-0.4, 1.65, 0.4), (0.2, 1.8, 0.25), (0.6, 1.4, 0.6)] {
        plants::ivy(&mut model.soft, palette, (at + vec2(x, y)).extend(-LANE + 0.14), length);
    }
}
