//! Slopes: ground that is cut along a line, and chutes.

use bevy::prelude::*;

use super::{
    noise::{Dice, ramp},
    sculpt::Sculpt,
    terrain::{BANK, COURSE, FRONT, Terrain, bond, dressed_stone},
};
use crate::game::level::{CHUTE_THICKNESS, Incline, LANE, Slope};

/// How thick the stones are that pave a slope, in metres.
const PAVING: f32 = 0.16;

/// Gives each vertex from the `first` on a new height.
fn reshape(sculpt: &mut Sculpt, first: usize, height: impl Fn(Vec3) -> f32) {
    for vertex in &mut sculpt.vertices[first..] {
        vertex.point.y = height(vertex.point);
    }
}

impl Terrain<'_> {
    pub fn slope(&mut self, slope: Slope) {
        match slope {
            Slope::Rock(incline) => self.hillside(incline),
            Slope::Masonry(incline) => self.paved_ramp(incline),
            Slope::Timber(incline) => {
                let down = -incline.along().perp() * CHUTE_THICKNESS / 2.0;
                self.planking(incline.left + down, incline.right + down, CHUTE_THICKNESS);
                self.trestle(incline.left, incline.right, CHUTE_THICKNESS);
            }
        }
    }

    fn wedge_core(&mut self, incline: Incline, back: f32) {
        let (area, first) = (incline.bounds(), self.model.unlit.vertices.len());
        self.core(Rect { min: area.min + vec2(0.05, -0.15), max: area.max - 0.05 }, back, FRONT - 0.12);
        reshape(&mut self.model.unlit, first, |point| point.y.min(incline.height_at(point.x) - 0.14));
    }

    fn hillside(&mut self, incline: Incline) {
        let (palette, area, floor) = (*self.palette, incline.bounds(), self.level.bounds.min.y);
        let mut dice = Dice::at(area.max);
        self.wedge_core(incline, BANK + 0.2);
        for cell in bond(area, 0.5, 0.8) {
            if cell.min.y > incline.height_at(cell.min.x).max(incline.height_at(cell.max.x)) {
                continue;
            }
            let tone = palette.rock[0].lerp(palette.rock[1], dice.between(0.0, 1.0));
            let paint = |point: Vec3, normal: Vec3| {
                let gloom = vec3(0.16, 0.24, 0.36).lerp(Vec3::ONE, ramp(floor - 0.5, floor + 2.6, point.y));
                palette.weathered(tone, point, normal, 0.6) * gloom * (0.75 + 0.25 * normal.y)
            };
            let fit = |point: Vec3| {
                let x = point.x.clamp(area.min.x - 0.04, area.max.x + 0.04);
                vec3(x, point.y.min(incline.height_at(x) - 0.03), point.z)
            };
            let radii = (cell.half_size() * dice.between(1.25, 1.55)).extend(0.48);
            self.model.stone.boulder(
                cell.center().extend(FRONT - 0.2 + dice.within(0.08)),
                radii,
                fit,
                paint,
            );
        }
        // Level turf, sheared to fit.
        let firsts = [&self.model.stone, &self.model.soft].map(|sculpt| sculpt.vertices.len());
        self.turf(area);
        for (sculpt, first) in [&mut self.model.stone, &mut self.model.soft].into_iter().zip(firsts) {
            reshape(sculpt, first, |point| point.y - area.max.y + incline.height_at(point.x));
        }
    }

    fn paved_ramp(&mut self, incline: Incline) {
        let (palette, area, floor) = (*self.palette, incline.bounds(), self.level.bounds.min.y);
        self.wedge_core(incline, -LANE - 0.3);
        let lay = |stones: &mut Sculpt, middle: Vec2, size: Vec2, turn: f32, proud: f32| {
            for row in 0..3 {
                let centre = middle.extend(FRONT - 0.28 + proud - row as f32 * 0.55);
                let gloom = vec3(0.3, 0.38, 0.5).lerp(Vec3::ONE, ramp(floor - 0.3, floor + 1.8, centre.y));
                let paint = dressed_stone(&palette, centre, 0.05);
                let place = Transform::from_translation(centre).with_rotation(Quat::from_rotation_z(turn));
                stones.block(place, (size - 0.008).extend(0.56), 0.016, |p, n| paint(p, n) * gloom);
            }
        };
        let (stones, along) = (&mut self.model.stone, incline.along());
        let first = stones.vertices.len();
        for stone in bond(area, COURSE, 0.5) {
            if stone.min.y < incline.height_at(stone.min.x).max(incline.height_at(stone.max.x)) {
                lay(stones, stone.center(), stone.size(), 0.0, 0.0);
            }
        }
        reshape(stones, first, |point| point.y.min(incline.height_at(point.x) - PAVING / 2.0));
        let length = incline.left.distance(incline.right);
        let slabs = (length / 0.45).ceil();
        for slab in 0..slabs as u32 {
            let top = incline.left.lerp(incline.right, (slab as f32 + 0.5) / slabs);
            lay(
                stones,
                top - along.perp() * PAVING / 2.0,
                vec2(length / slabs, PAVING),
                along.to_angle(),
                0.06,
            );
        }
    }
}
