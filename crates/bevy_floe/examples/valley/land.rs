//! The shape of the valley, and where its water lies. A spot is an x and a z; the river runs toward +z. Lengths are in m.

use bevy::prelude::*;

/// Half the size of the part that has a collider.
pub const HALF: Vec2 = vec2(27.0, 42.0);

/// The z of the waterfall.
pub const CLIFF: f32 = -27.0;

/// Each pond's middle and radius. Banks are over 3 m wide, so that no pond keeps another awake.
pub const PONDS: [(Vec2, f32); 14] = [
    (vec2(-8.0, 30.0), 4.6),
    (vec2(8.6, 27.0), 4.8),
    (vec2(-6.6, 17.5), 3.6),
    (vec2(11.0, 15.0), 4.2),
    (vec2(-8.2, 5.0), 5.2),
    (vec2(7.2, -6.2), 3.6),
    (vec2(-10.5, -7.5), 4.4),
    (vec2(9.0, -16.5), 3.4),
    (vec2(-10.5, -18.0), 3.0),
    (vec2(-17.0, 21.0), 3.4),
    (vec2(-19.5, 10.5), 3.0),
    (vec2(18.0, -9.0), 3.8),
    (vec2(20.0, 23.0), 3.2),
    (vec2(-20.0, -1.5), 3.0),
];
const POND_DEPTH: f32 = 1.35;

/// Where the river starts and ends along z, and where the brook starts along x.
const RIVER: [f32; 2] = [-38.0, 38.0];
const BROOK: f32 = 21.0;

pub fn smooth(from: f32, to: f32, value: f32) -> f32 {
    SmoothStepCurve.sample_clamped((value - from) / (to - from))
}

/// From 0 to 1.
pub fn random(a: i32, b: i32) -> f32 {
    let mix = |n: u32| (n ^ n >> 15).wrapping_mul(0x2c1b_3c6d);
    (mix(mix(mix(a as u32).wrapping_add(b as u32).wrapping_add(0x9e37_79b9))) >> 8) as f32 / (1 << 24) as f32
}

/// From -1 to 1, with bumps about `size` apart.
pub fn noise(spot: Vec2, size: f32) -> f32 {
    let scaled = Vec2::from_angle(size).rotate(spot / size);
    let (cell, part) = (scaled.floor().as_ivec2(), scaled.fract_gl().map(|it| smooth(0.0, 1.0, it)));
    let row = |z| random(cell.x, z).lerp(random(cell.x + 1, z), part.x);
    2.0 * row(cell.y).lerp(row(cell.y + 1), part.y) - 1.0
}

/// The x of the river's middle.
pub fn river(z: f32) -> f32 {
    2.0 * ((z - CLIFF) / 5.4 * smooth(0.0, 12.0, z - CLIFF)).sin()
}

/// The z of the brook's middle.
fn brook(x: f32) -> f32 {
    3.6 + 0.9 * (x / 2.6).sin()
}

/// The valley's floor, without its bumps.
fn floor(spot: Vec2) -> f32 {
    let wide = spot.x.abs();
    let ledge = CLIFF + smooth(2.0, 6.0, wide) * (0.9 * noise(spot, 2.3) + 0.008 * wide.min(25.0).powi(2));
    // In two steps: the first churns the water, so that the second falls white.
    let step = |z: f32| smooth(z + 0.12 * wide, z - 0.6, spot.y);
    let cliff = 3.8 * step(ledge) + 2.8 * step(ledge - 4.0);
    cliff - 0.03 * spot.y.clamp(-50.0, 40.0) + 0.05 * (wide - 2.0).clamp(0.0, 30.0)
}

fn hills(spot: Vec2) -> f32 {
    let out = ((spot.abs() - vec2(19.0, 36.0)).max(Vec2::ZERO).length() + 2.0 * noise(spot, 11.0)).max(0.0);
    let ridges =
        0.5 - noise(spot, 43.0).abs() + 0.4 * (0.5 - noise(spot, 17.0).abs()) + 0.08 * noise(spot, 6.0);
    let mountains = smooth(0.0, 90.0, out) * (22.0 + 24.0 * ridges) + 4.0 * smooth(0.0, 14.0, out);
    floor(spot) + mountains + 0.3 * noise(spot, 4.1) + 0.07 * noise(spot, 1.3)
}

/// A body of water, as seen from a spot.
struct Shore {
    /// How far outside it the spot is.
    gap: f32,
    level: f32,
    depth: f32,
    rim: f32,
    /// m/s.
    velocity: Vec3,
}

impl Shore {
    /// A bowl with a rim. It is steep at the waterline, where a film of water would creep for long.
    fn ground(&self) -> f32 {
        let rise = if self.gap < 0.0 { -self.depth } else { self.rim };
        self.level + rise * (1.0 - (-0.9 * self.gap / rise).exp())
    }
}

/// The brook, the river, and the ponds that are near.
fn shores(spot: Vec2) -> impl Iterator<Item = Shore> {
    let surface = |spot: Vec2| floor(spot) - 0.45;
    let (x, z) = (spot.x.clamp(river(brook(0.0)), BROOK), spot.y.clamp(RIVER[0], RIVER[1]));
    let (on_brook, on_river) = (vec2(x, brook(x)), vec2(river(z), z));
    let basin = smooth(3.5, 1.0, (z - CLIFF - 2.6).abs()) * smooth(CLIFF - 0.3, CLIFF + 0.5, z);
    let streams = [
        Shore {
            gap: spot.distance(on_brook) - 0.55,
            level: surface(on_brook),
            depth: 0.4,
            rim: 0.4,
            velocity: vec3(-1.4, 0.0, 0.0),
        },
        Shore {
            gap: spot.distance(on_river) - 1.4 - 1.6 * basin,
            level: surface(on_river),
            depth: 0.6 + 0.5 * basin,
            rim: 0.5 + 0.5 * smooth(CLIFF + 1.0, CLIFF - 1.0, z),
            velocity: vec3(0.0, 0.0, 2.0 * (1.0 - basin)),
        },
    ];
    let near = PONDS.into_iter().filter(move |&(middle, radius)| spot.distance(middle) < 1.2 * radius + 4.0);
    streams.into_iter().chain(near.map(move |(middle, radius)| {
        let angle = (spot - middle).to_angle();
        let outline = 1.0 + 0.11 * (2.0 * angle + middle.y).sin() + 0.07 * (3.0 * angle + middle.x).sin();
        let gap = spot.distance(middle) - radius * outline;
        Shore { gap, level: floor(middle) - 0.15, depth: POND_DEPTH, rim: 0.25, velocity: Vec3::ZERO }
    }))
}

fn nearest_shore(spot: Vec2) -> Shore {
    shores(spot).min_by(|a, b| a.gap.total_cmp(&b.gap)).expect("there are streams")
}

pub fn height(spot: Vec2) -> f32 {
    // The nearest shore all but decides, so that each rim holds whatever lies beside it.
    let (mut sum, mut weights, mut gap) = (0.0, f32::MIN_POSITIVE, f32::MAX);
    for shore in shores(spot).filter(|shore| shore.gap < 3.5) {
        let weight = (-4.0 * shore.gap).exp() * smooth(3.5, 3.0, shore.gap);
        (sum, weights, gap) = (sum + weight * shore.ground(), weights + weight, gap.min(shore.gap));
    }
    hills(spot).lerp(sum / weights, smooth(3.0, 0.8, gap))
}

pub fn ground(spot: Vec2) -> Vec3 {
    vec3(spot.x, height(spot), spot.y)
}

/// How far the nearest water is; negative within it.
pub fn to_water(spot: Vec2) -> f32 {
    nearest_shore(spot).gap
}

/// The height of the water's surface at the start and its velocity in m/s, where there is any.
pub fn water(spot: Vec2) -> Option<(f32, Vec3)> {
    Some(nearest_shore(spot)).filter(|shore| shore.gap < 0.0).map(|shore| (shore.level, shore.velocity))
}

/// The place of each, its velocity in m/s, and its flow in m³/s.
pub fn springs() -> [(Vec3, Vec3, f32); 2] {
    let above = |spot| ground(spot) + Vec3::Y * 0.45;
    [
        (above(vec2(0.0, RIVER[0] + 0.5)), Vec3::Z * 2.4, 2.0),
        (above(vec2(BROOK - 0.5, brook(BROOK - 0.5))), Vec3::X * -1.4, 0.3),
    ]
}

/// Where the river goes underground.
pub fn sink() -> Vec3 {
    ground(vec2(river(RIVER[1]), RIVER[1]))
}
