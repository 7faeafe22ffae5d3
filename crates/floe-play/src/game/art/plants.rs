//! Grass, ferns, ivy, bushes and trees.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;

use super::{
    model::Model,
    noise::{Dice, mottle, noise, ramp},
    palette::{Palette, rgb},
    sculpt::{Sculpt, Sprite, Vertex, plain},
};

pub fn tuft(soft: &mut Sculpt, palette: &Palette, root: Vec3, height: f32) {
    let mut dice = Dice::at(root.xz());
    let green = if palette.is_snowy() { rgb(0xc9b48a) } else { palette.cover_at(root) };
    let normal = vec3(0.0, 0.9, 0.44);
    for _ in 0..6 {
        let foot = root + dice.in_cube() * vec3(0.07, 0.0, 0.05);
        let (up, lean) = (Vec3::Y * height * dice.between(0.5, 1.2), Vec3::X * height * dice.within(0.55));
        let tip = green * dice.between(1.1, 1.8);
        let at = |t: f32, side: f32| {
            Vertex::flat(foot + up * t + lean * t * t + Vec3::X * side, normal, (green * 0.6).lerp(tip, t))
        };
        soft.fan([at(0.0, -0.012), at(0.0, 0.012), at(0.55, 0.009), at(1.0, 0.0), at(0.55, -0.009)]);
    }
}

pub fn flower(soft: &mut Sculpt, palette: &Palette, root: Vec3) {
    let mut dice = Dice::at(root.xz());
    let head = root + vec3(dice.within(0.05), dice.between(0.14, 0.3), 0.0);
    soft.leaf(root, head - root, Vec3::X * 0.014, Vec3::Z, palette.cover[0]);
    for petal in 0..5 {
        let out = Vec2::from_angle(petal as f32 * TAU / 5.0 + root.x) * 0.042;
        let (length, width) = (vec3(out.x, out.y * 0.8, 0.01), out.perp().extend(0.0) * 0.7);
        soft.leaf(head, length, width, vec3(0.0, 0.6, 0.8), palette.blossom);
    }
}

pub fn fern(soft: &mut Sculpt, palette: &Palette, root: Vec3, size: f32) {
    let mut dice = Dice::at(root.xz());
    for frond in 0..7 {
        let out = vec3((frond as f32 - 3.0) * 0.3 + dice.within(0.12), 0.0, dice.within(0.4)) * size;
        let rise = size * dice.between(1.3, 1.8);
        let spine =
            |t: f32| root + out * t + Vec3::Y * rise * t * (1.0 - t * (0.35 + 0.4 * out.length() / size));
        let color = palette.leaves[0].lerp(palette.leaves[1], dice.between(0.25, 0.9));
        for pair in 2..12 {
            let t = pair as f32 / 12.0;
            let ahead = (spine(t + 0.05) - spine(t)).normalize();
            let reach = size * 0.24 * (t * PI).sin().max(0.3) * (1.25 - t * 0.6);
            for side in [-1.0, 1.0] {
                let length = (ahead.cross(Vec3::Z) * side + ahead * 0.5) * reach;
                soft.leaf(
                    spine(t),
                    length,
                    ahead * size * 0.085,
                    vec3(0.0, 0.8, 0.6),
                    color * (0.6 + t * 0.6),
                );
            }
        }
    }
}

/// A strand that hangs from `top`.
pub fn ivy(soft: &mut Sculpt, palette: &Palette, top: Vec3, length: f32) {
    let mut dice = Dice::at(top.xy());
    if palette.is_snowy() {
        for _ in 0..4 {
            let root = Transform::from_translation(top + Vec3::X * dice.within(0.2));
            let outline = [(0.0, -length * dice.between(0.1, 0.4)), (0.016, -0.05), (0.03, 0.03)];
            soft.lathe(root, 5, &outline, plain(rgb(0xc4e6ff)));
        }
        return;
    }
    for drop in dice.along(0.0, length, 0.028) {
        let sway = (noise(vec2(top.x * 9.0, drop * 2.5)) - 0.5) * 0.3 * drop.min(1.0);
        let spread = 0.1 * (1.0 - drop / length);
        let stalk = top + vec3(sway + dice.within(spread), -drop, dice.between(0.0, 0.05));
        let out = Vec2::from_angle(-PI / 2.0 + dice.within(1.3)) * dice.between(0.07, 0.12);
        let color = palette.leaves[0].lerp(palette.leaves[1], dice.between(0.0, 0.9));
        let normal = (vec3(0.0, 0.5, 1.0) + dice.in_cube() * 0.4).normalize();
        soft.leaf(stalk, out.extend(0.03), out.perp().extend(0.0) * 0.8, normal, color);
    }
}

/// A cloud of leaves, each `leaf` metres long, round a dark heart.
pub fn foliage(soft: &mut Sculpt, palette: &Palette, centre: Vec3, radii: Vec3, leaf: f32) {
    let mut dice = Dice::at(centre.xy() + centre.z);
    let tone = dice.between(0.65, 1.05);
    let green = |light: f32| palette.leaves[0].lerp(palette.leaves[1], (light * tone).clamp(0.0, 1.0));
    soft.ball(centre, radii * 0.68, |_, normal: Vec3| green(normal.y * 0.3) * 0.6);
    for _ in 0..(radii.x * radii.y / (leaf * leaf) * 17.0) as u32 {
        let mut out = dice.direction();
        out.z = out.z.abs() * 1.2 - 0.2;
        let stalk = centre + out * radii * dice.between(0.66, 1.0);
        let way = (out.xy() + dice.in_cube().xy() * 0.9 - Vec2::Y * 0.35).normalize_or(Vec2::X) * leaf;
        let color = green(out.y * 0.5 + 0.4 + dice.within(0.25));
        let normal = (out + dice.in_cube() * 0.35 + Vec3::Y * 0.3).normalize_or(Vec3::Y);
        let width = way.perp().extend(dice.within(leaf * 0.5)) * 0.6;
        soft.leaf(stalk, way.extend(dice.within(leaf * 0.5)), width, normal, color);
    }
}

/// An old broadleaf tree with buttress roots, about `height` to the middle of its crown.
pub fn tree(model: &mut Model, palette: &Palette, root: Vec3, height: f32, leaf: f32) {
    let mut dice = Dice::at(root.xz());
    let (girth, lean, phase) = (height * 0.085, dice.within(0.14) * height, dice.within(PI));
    let trunk =
        |t: f32| root + vec3(lean * t + (t * 5.0 + phase).sin() * height * 0.05 * t.sqrt(), height * t, 0.0);
    let bark = |point: Vec3, normal: Vec3| {
        let brown = rgb(0x4c3a30).lerp(rgb(0x8a6c4c), mottle(point * vec3(5.0, 0.8, 5.0)));
        palette.weathered(brown, point, normal, 0.9 * ramp(root.y + height * 0.5, root.y, point.y))
    };
    // The trunk is a rope of strands, which fan out below into roots.
    for strand in 0..6 {
        let path = |t: f32| {
            let t = t * t * 0.6 + t * 0.4;
            let (sin, cos) = (strand as f32 * TAU / 6.0 + t * 3.2).sin_cos();
            let out = girth * (0.55 - 0.3 * t + 1.9 * (-t * 14.0).exp());
            (trunk(t) + vec3(cos * out, -0.15 * girth - 0.1, sin * out), girth * (0.55 - 0.28 * t))
        };
        model.wood.tube(uvec2(16, 6), path, bark);
    }
    for branch in 0..7 {
        let fork = trunk(0.52 + 0.07 * branch as f32);
        let side = if branch % 2 == 0 { 1.0 } else { -1.0 };
        let span = height * dice.between(0.35, 0.62) * (1.0 - 0.09 * branch as f32);
        let reach = vec3(side * span, height * dice.between(0.1, 0.25), dice.within(0.16) * height);
        let bough = |t: f32| fork + reach * t + Vec3::Y * (t * 5.0).sin() * span * 0.09;
        model.wood.tube(uvec2(8, 6), |t| (bough(t), girth * 0.42 * (1.05 - t)), bark);
        for t in [0.55, 0.8, 1.05] {
            let radii = vec3(1.0, 0.56, 0.8) * height * dice.between(0.13, 0.2);
            let centre = bough(t) + dice.in_cube() * height * 0.05 + Vec3::Y * radii.y * 0.6;
            foliage(&mut model.soft, palette, centre, radii, leaf);
        }
    }
}

/// A fir of `tiers` whorls of drooping boughs.
pub fn fir(model: &mut Model, palette: &Palette, root: Vec3, height: f32, tiers: u32) {
    let mut dice = Dice::at(root.xz());
    model.wood.tube(
        uvec2(1, 6),
        |t| (root + Vec3::Y * height * t, height * 0.03 * (1.0 - t)),
        plain(rgb(0x4c3a30)),
    );
    let dark = if palette.is_snowy() { palette.leaves[0] } else { rgb(0x1c4a3c) };
    let light = if palette.is_snowy() { palette.cover[1] } else { rgb(0x4c8048) };
    for tier in 0..tiers {
        let t = (tier + 1) as f32 / tiers as f32;
        let reach = height * (0.27 * (1.0 - t) + 0.035);
        let boughs = 6 + tiers;
        for bough in 0..boughs {
            let out = Vec2::from_angle(((bough as f32 + dice.within(0.5)) / boughs as f32 * 1.3 - 0.15) * PI);
            let fork = root + Vec3::Y * height * (0.22 + 0.78 * t + dice.within(0.02));
            let length = vec3(out.x, -dice.between(0.55, 0.9), out.y) * reach * dice.between(0.8, 1.15)
                - Vec3::Y * height * 0.05;
            let width = vec3(-out.y, out.x * -0.6, out.x) * reach * 5.0 / boughs as f32;
            let normal = vec3(out.x, 0.9, out.y).normalize();
            let at = |along: f32, across: f32, color: Vec3| {
                let sag = Vec3::Y * reach * 0.3 * along * (along - 1.0);
                Vertex::flat(fork + length * along + width * across + sag, normal, color)
            };
            let lit = dark.lerp(light, dice.between(0.3, 1.0));
            model.soft.fan([
                at(0.0, 0.0, dark * 0.4),
                at(0.7, 0.5, lit),
                at(1.0, 0.0, lit),
                at(0.7, -0.5, dark),
            ]);
        }
    }
}

/// A clump of glowing toadstools, the tallest `size` high.
pub fn mushrooms(model: &mut Model, palette: &Palette, root: Vec3, size: f32) {
    let mut dice = Dice::at(root.xz());
    let cap = if dice.chance(0.5) { rgb(0x30c8e0) } else { rgb(0xc060f0) };
    for (offset, scale) in [(0.0, 1.0), (-0.42, 0.6), (0.38, 0.45), (0.62, 0.27), (-0.2, 0.3)] {
        let (foot, tall) = (root + vec3(offset, 0.0, 0.35 * (1.0 - scale)) * size, size * scale);
        let lean = offset * 0.5 + dice.within(0.15);
        let stem = |t: f32| (foot + vec3(lean * t * t, t, 0.0) * tall, tall * (0.085 - 0.035 * t));
        model.soft.tube(uvec2(4, 6), stem, plain(rgb(0xe8e0d0)));
        let top = Transform::from_translation(stem(1.0).0)
            .with_rotation(Quat::from_rotation_z(-lean))
            .with_scale(Vec3::splat(tall));
        let outline = [(0.0, -0.04), (0.38, -0.08), (0.36, 0.02), (0.26, 0.13), (0.12, 0.19), (0.0, 0.2)];
        model
            .unlit
            .lathe(top, 12, &outline, |_, normal: Vec3| cap * (0.22 + 1.7 * (1.0 - normal.y.abs()).powi(3)));
        for _ in 0..7 {
            let spot =
                (dice.direction().abs() * vec3(dice.within(1.0).signum(), 1.0, 1.0)) * vec3(0.35, 0.2, 0.35);
            model.unlit.ball(top * spot, Vec3::splat(tall * 0.025), plain(cap + 1.0));
        }
    }
    let heart = root + vec3(0.0, 0.8, 0.5) * size;
    model.halo.sprite(Sprite::Glow, heart, Vec2::X * size * 1.6, cap * 0.4 * palette.lamps);
}
