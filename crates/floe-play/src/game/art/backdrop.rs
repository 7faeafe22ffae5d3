//! The land behind the level, in layers that fade into the mist.
//!
//! Its light and mist are painted into its vertices, so that it costs next to nothing to draw.

use std::f32::consts::PI;

use bevy::prelude::*;

use super::{
    model::Model,
    noise::{Dice, fractal, mottle, noise, ramp},
    palette::{FLAME, Palette, rgb},
    plants,
    sculpt::{Sculpt, Sprite, Vertex, plain},
    surface::Finish,
    textures,
};
use crate::game::level::{Level, Mood};

/// The sky's distance behind the lane, and the slopes that it covers.
const SKY: f32 = 150.0;
const SKY_SLOPES: Rect = Rect { min: vec2(-0.95, -0.62), max: vec2(0.95, 0.33) };

pub struct Backdrop<'a> {
    palette: &'a Palette,
    /// The camera's usual place.
    eye: Vec3,
    /// How far the camera strays to each side of it.
    travel: f32,
    dice: Dice,
    model: Model,
}

impl<'a> Backdrop<'a> {
    pub fn new(level: &Level, palette: &'a Palette) -> Self {
        let eye = vec3(level.bounds.center().x, level.start.y.midpoint(level.exit.y) + 1.9, 11.5);
        Self {
            palette,
            eye,
            travel: level.bounds.half_size().x,
            dice: Dice::at(*level.exit),
            model: default(),
        }
    }

    pub fn land(mut self) -> Model {
        self.wood(6.5, -4.2);
        self.aqueduct(19.0);
        self.ridge(13.0, -7.4, 3.0);
        self.ridge(28.0, -8.5, 3.6);
        self.ridge(44.0, -7.5, 4.0);
        self.castle(self.eye + vec3(-self.palette.orb.x.signum() * 9.0 - 3.0, -4.5, -62.0));
        self.ridge(70.0, -6.0, 3.6);
        self.shafts();
        self.model
    }

    /// The width to each side that the camera can see at a depth.
    fn span(&self, depth: f32) -> (f32, f32) {
        let half = self.travel + (depth + 4.0) * 0.68;
        (self.eye.x - half, self.eye.x + half)
    }

    /// Lights a layer, and sinks it in mist that thickens below the height `mist_top`.
    fn bake(&mut self, layer: Model, mist_top: f32) {
        let palette = self.palette;
        let to_orb = vec3(palette.orb.x.signum() * 0.75, 0.6, 0.25).normalize();
        for mut sculpt in [layer.stone, layer.wood, layer.soft] {
            for vertex in &mut sculpt.vertices {
                let sight = vertex.point - self.eye;
                let light = palette.shade * (0.75 + 0.3 * vertex.normal.y)
                    + palette.sun * 0.6 * ramp(0.1, 1.0, vertex.normal.dot(to_orb));
                let drift = noise(vertex.point.xy() * vec2(0.15, 0.4)) * 1.5;
                let low = ramp(mist_top + drift, mist_top - 3.0 + vertex.point.z * 0.07, vertex.point.y);
                let clear = (vertex.point.z / 58.0).exp().min(1.0) * (1.0 - low * 0.9);
                vertex.color = palette.air(sight.xy() / -sight.z).lerp(vertex.color * light, clear);
            }
            self.model.unlit.append(sculpt);
        }
        self.model.unlit.append(layer.unlit);
    }

    /// A rolling hill whose crest lies about `height` over the eye. Returns the crest's height at each x.
    fn hill(&self, layer: &mut Model, depth: f32, height: f32) -> impl Fn(f32) -> f32 + use<> {
        let ((left, right), base, palette) = (self.span(depth), self.eye.y + height, self.palette);
        let swell = 2.0 + depth * 0.13;
        let crest = move |x: f32| base + (fractal(vec2(x / (swell * 2.2), depth), 3) - 0.5) * swell;
        let shape = |at: Vec2| {
            let (x, drop) = (left.lerp(right, at.x), (1.0 - at.y).powi(2) * (10.0 + depth * 0.6));
            vec3(x, crest(x) - drop, -depth + drop.min(3.0) * 0.4 + noise(vec2(x, drop)) * 0.5)
        };
        layer.stone.surface(uvec2(90, 10), Vec2::ONE, shape, |point, _| palette.cover_at(point * 0.3) * 0.5);
        crest
    }

    /// Tall trees and undergrowth, just behind the level.
    fn wood(&mut self, depth: f32, height: f32) {
        let (mut layer, palette, (left, right)) = (Model::default(), self.palette, self.span(depth));
        let crest = self.hill(&mut layer, depth, height);
        for x in self.dice.along(left, right, 7.5) {
            // A clearing, through which the sky shows over the middle of the level.
            if (-4.5..7.0).contains(&(x - self.eye.x)) {
                continue;
            }
            let root = vec3(x, crest(x) - 0.3, -depth + self.dice.within(1.0));
            if palette.is_snowy() {
                plants::fir(&mut layer, palette, root, self.dice.between(5.0, 7.5), 14);
            } else {
                plants::tree(&mut layer, palette, root, self.dice.between(6.8, 8.0), 0.27);
            }
        }
        for x in self.dice.along(left, right, 0.8) {
            let (root, size) =
                (vec3(x, crest(x), -depth + self.dice.between(0.0, 1.2)), self.dice.between(0.5, 1.0));
            plants::foliage(&mut layer.soft, palette, root, vec3(1.3, 0.9, 1.0) * size, 0.24);
        }
        self.bake(layer, self.eye.y + height);
    }

    /// A hill of firs.
    fn ridge(&mut self, depth: f32, height: f32, trees: f32) {
        let (mut layer, (left, right)) = (Model::default(), self.span(depth));
        let crest = self.hill(&mut layer, depth, height);
        for x in self.dice.along(left, right, 0.55 + depth * 0.008) {
            let tall = trees * self.dice.between(0.6, 1.2) * (0.4 + noise(vec2(x * 0.2, depth)));
            let root = vec3(x, crest(x) - tall * 0.3, -depth + self.dice.between(0.0, 1.5));
            plants::fir(&mut layer, self.palette, root, tall, if depth < 20.0 { 8 } else { 5 });
        }
        self.bake(layer, self.eye.y + height + 0.8);
    }

    /// Tall arches across the valley, some fallen, with water spilling from the breaks.
    fn aqueduct(&mut self, depth: f32) {
        const BAY: f32 = 3.1;
        const OPENING: f32 = 1.15;
        let (mut layer, palette, (left, right)) = (Model::default(), self.palette, self.span(depth));
        let deck = self.eye.y - 2.0;
        let spring = deck - 0.65 - OPENING;
        let stone = |point: Vec3, normal: Vec3| {
            palette.weathered(
                palette.stone[0].lerp(palette.stone[1], mottle(point * 2.0)) * 0.7,
                point,
                normal,
                0.7,
            )
        };
        for bay in 0..((right - left) / BAY) as u32 {
            let x = left + bay as f32 * BAY;
            for course in 0..14 {
                let place = Transform::from_xyz(x, spring + 0.4 - course as f32 * 0.9, -depth);
                let wide = BAY - 2.0 * OPENING + if course % 4 == 1 { 0.22 } else { course as f32 * 0.015 };
                layer.stone.block(place, vec3(wide, 0.94, 0.6 + wide), 0.03, stone);
            }
            if bay % 7 == 4 {
                self.cascade(vec3(x + 0.25, deck - 0.1, -depth + 0.9));
                continue;
            }
            let middle = x + BAY / 2.0;
            let soffit = |t: f32| {
                let across = (t - 0.5) * BAY;
                vec2(middle + across, spring + (OPENING * OPENING - across * across).max(0.0).sqrt())
            };
            let face = |at: Vec2| soffit(at.x).with_y(soffit(at.x).y.lerp(deck, at.y)).extend(-depth + 0.6);
            layer.stone.surface(uvec2(24, 3), Vec2::ONE, face, stone);
            let under = |at: Vec2| soffit(at.x).extend(-depth - 0.6 + at.y * 1.2);
            layer.stone.surface(uvec2(24, 1), Vec2::ONE, under, stone);
            layer.stone.block(
                Transform::from_xyz(middle, deck, -depth),
                vec3(BAY + 0.2, 0.22, 1.6),
                0.04,
                stone,
            );
            for x in self.dice.along(x, x + BAY, 1.3) {
                let radii = vec3(0.7, 0.35, 0.5) * self.dice.between(0.5, 1.1);
                plants::foliage(&mut layer.soft, palette, vec3(x, deck + 0.1, -depth + 0.7), radii, 0.22);
            }
        }
        self.bake(layer, deck - 2.5);
    }

    fn cascade(&mut self, lip: Vec3) {
        let light = self.palette.horizon * 0.35;
        self.model.halo.grid(uvec2(8, 12), |corner| {
            let (across, fall) = (corner.x as f32 / 4.0 - 1.0, corner.y as f32 / 12.0);
            let point = lip + vec3(fall.sqrt() * 0.9 + across * (0.15 + fall * 0.4), -fall * 7.0, 0.0);
            let streak = noise(vec2(corner.x as f32 * 1.7, fall * 3.0)) + 0.3;
            beam_vertex(point, light * streak * (1.0 - across.abs().powi(3)) * (1.0 - fall))
        });
    }

    /// Towers with lit windows, on a crag.
    fn castle(&mut self, foot: Vec3) {
        let (mut layer, palette) = (Model::default(), self.palette);
        for (x, y, size) in [(0.0, -5.0, 5.5), (-4.5, -8.0, 5.0), (4.0, -9.0, 5.5), (0.0, -14.0, 9.0)] {
            layer.stone.boulder(
                foot + vec3(x, y, -3.0),
                Vec3::splat(size),
                |point| point,
                plain(palette.rock[0]),
            );
        }
        for (x, radius, tall) in [
            (0.0, 1.0, 7.0),
            (-1.9, 0.7, 4.6),
            (1.7, 0.8, 5.2),
            (3.4, 0.55, 2.8),
            (-3.5, 0.6, 2.4),
            (0.8, 0.35, 8.6),
        ] {
            let base = foot + vec3(x, 0.0, -radius);
            let place = Transform::from_translation(base).with_scale(vec3(radius, 1.0, radius));
            let shaft = [(1.15, -3.0), (1.0, tall - 0.9), (1.25, tall - 0.6), (1.25, tall)];
            layer.stone.lathe(place, 10, &shaft, plain(palette.stone[0]));
            let roof = [(1.55, tall), (0.7, tall + radius * 1.2), (0.0, tall + radius * 3.2)];
            layer.stone.lathe(place, 10, &roof, plain(rgb(0x40406a)));
            for y in self.dice.along(0.8, tall - 1.0, 1.7) {
                let sill = base + vec3(self.dice.within(radius * 0.4), y, radius * 1.2);
                let light = palette.horizon * 0.5 + rgb(FLAME) * palette.lamps * 1.5;
                layer.unlit.ball(sill, vec3(0.09, 0.2, 0.05), plain(light));
            }
        }
        let curtain = Transform::from_translation(foot + vec3(0.0, 0.0, -1.0));
        layer.stone.block(curtain, vec3(7.0, 3.4, 1.0), 0.05, plain(palette.stone[0]));
        self.bake(layer, foot.y - 1.0);
    }

    /// Beams of light that slant down between the trees.
    fn shafts(&mut self) {
        let (left, right) = self.span(0.0);
        let fall = vec3(-self.palette.to_sun.x * 0.8, -1.0, 0.0) * 9.0;
        for x in self.dice.along(left - 3.0, right, 2.6) {
            let (top, wide) = (vec3(x, self.eye.y + 3.5, -3.2), self.dice.between(0.15, 0.6));
            let light = self.palette.glow * self.dice.between(0.05, 0.13);
            self.model.halo.grid(uvec2(4, 4), |corner| {
                let (across, down) = (corner.x as f32 / 2.0 - 1.0, corner.y as f32 / 4.0);
                let point = top + fall * down + Vec3::X * across * wide * (1.0 + down);
                beam_vertex(point, light * (across * PI / 2.0).cos().powi(2) * (1.0 - down).powf(1.5))
            });
        }
    }

    /// A sheet far behind everything, and the picture for it: clouds, mountains, and the sun or moon.
    pub fn sky(&self) -> (Mesh, Image) {
        let slope = |uv: Vec2| SKY_SLOPES.min + SKY_SLOPES.size() * uv;
        let mut sheet = Sculpt::default();
        // The picture's edges are drawn out far, to fill a window of any shape.
        sheet.grid(UVec2::splat(3), |corner| {
            let at = Vec2::from(corner.to_array().map(|line| [-10.0, 0.0, 1.0, 11.0][line as usize]));
            let point = self.eye + slope(at).extend(-1.0) * SKY;
            let uv = at.clamp(Vec2::splat(0.002), Vec2::splat(0.998));
            Vertex { uv, ..Vertex::flat(point, Vec3::Z, Vec3::splat(2.0)) }
        });
        (
            sheet.into_mesh(Finish::Painted),
            textures::painting(uvec2(1024, 512), |uv| sky_light(self.palette, slope(uv)) / 2.0),
        )
    }

    /// The sun or moon, and at night the stars.
    pub fn heavens(&self) -> Model {
        let (mut model, mut dice, palette) = (Model::default(), Dice::default(), self.palette);
        let far = |slope: Vec2| self.eye + slope.extend(-1.0) * (SKY - 5.0);
        let face = |point: Vec3| {
            let seas = if palette.mood == Mood::Night {
                ramp(0.65, 0.35, fractal(point.xy() * 0.6, 3))
            } else {
                0.0
            };
            (palette.glow + 0.6) * (2.9 - 1.5 * seas)
        };
        if matches!(palette.mood, Mood::Night | Mood::Sunset) {
            model.unlit.grid(uvec2(40, 8), |corner| {
                let out = Vec2::from_angle(corner.x as f32 * PI / 20.0) * corner.y as f32 / 8.0;
                let point = far(palette.orb + out * 0.022);
                Vertex::flat(point, Vec3::Z, face(point))
            });
        }
        for _ in 0..if palette.mood == Mood::Night { 400 } else { 0 } {
            let slope = vec2(dice.within(0.9), dice.between(0.06, 0.3));
            model.halo.sprite(
                Sprite::Glow,
                far(slope),
                Vec2::X * dice.between(0.2, 0.5),
                Vec3::splat(slope.y * 14.0),
            );
        }
        model
    }
}

/// A corner of a sheet of light, which samples the bright middle of the glow sprite.
fn beam_vertex(point: Vec3, light: Vec3) -> Vertex {
    Vertex { uv: vec2(0.125, 0.5), ..Vertex::flat(point, Vec3::Z, light) }
}

fn sky_light(palette: &Palette, slope: Vec2) -> Vec3 {
    let air = palette.air(slope);
    if slope.y < -0.08 {
        return air;
    }
    let billow = |slope: Vec2| fractal(slope * vec2(6.0, 26.0) + 11.0, 4);
    let thickness = billow(slope);
    let lit = ramp(-0.06, 0.1, thickness - billow(slope + (palette.orb - slope).normalize_or_zero() * 0.012));
    let cloud = air.lerp(palette.zenith, 0.35).lerp(palette.glow.lerp(palette.horizon, 0.5) * 1.15, lit);
    let mut light = air.lerp(cloud, 0.75 * ramp(0.48, 0.68, thickness) * ramp(0.0, 0.08, slope.y));
    for (range, tall, solid) in [(1.0, 0.11, 0.3), (2.0, 0.06, 0.45)] {
        let ridge = 1.0 - (2.0 * fractal(vec2(slope.x * 4.0 * range, range * 9.0), 5) - 1.0).abs();
        // The peaks make way for the sun.
        let peak =
            ridge.powi(3) * tall * (0.35 + 0.65 * ramp(0.0, 0.3, (slope.x - palette.orb.x).abs())) - 0.015;
        if slope.y < peak + 0.002 {
            let gully = fractal(vec2(slope.x * 50.0 + slope.y * 40.0, slope.y * 35.0), 3);
            let snow = ramp(0.045, 0.06, slope.y + (gully - 0.5) * 0.07);
            let rock = palette
                .valley
                .lerp(palette.zenith, 0.5)
                .lerp(palette.horizon.lerp(palette.glow, 0.25) * (1.0 + gully), snow);
            let cover = ramp(0.002, -0.001, slope.y - peak);
            light = light.lerp(air.lerp(rock, solid * 1.4 * ramp(-0.07, 0.05, slope.y)), cover);
        }
    }
    light
}
