//! The ground and the walls: rock, masonry and timber, and what grows on them.

use std::f32::consts::PI;

use bevy::prelude::*;

use super::{
    model::Model,
    noise::{Dice, mottle, noise, ramp},
    palette::{DARK_OAK, IRON, OAK, Palette, ROPE, rgb},
    plants,
    sculpt::{Paint, plain},
};
use crate::game::level::{Ground, LANE, Level, Wall};

/// The z of the ground's face, just before the water's.
pub const FRONT: f32 = LANE + 0.07;
/// How far a bank of rock reaches behind the lane.
pub const BANK: f32 = -2.3;
pub const COURSE: f32 = 0.27;

pub struct Terrain<'a> {
    pub model: &'a mut Model,
    pub palette: &'a Palette,
    pub level: &'a Level,
}

/// Fresh or old oak, with the tone of the place.
pub fn timber(code: u32, place: Vec3) -> impl Paint + Copy {
    plain(rgb(code) * Dice::at(place.xy() + place.z).between(0.7, 1.15))
}

/// One stone's colour, with its stains and moss.
pub fn dressed_stone(palette: &Palette, centre: Vec3, growth: f32) -> impl Paint + use<> {
    let (palette, mut dice) = (*palette, Dice::at(centre.xy() + centre.z));
    let tone = palette.stone[0].lerp(palette.stone[1], dice.between(0.0, 1.0)) * dice.between(0.75, 1.1);
    move |point: Vec3, normal: Vec3| {
        let damp = ramp(0.5, 0.9, mottle(point * vec3(1.3, 0.5, 1.0)));
        palette.weathered(tone * Vec3::ONE.lerp(vec3(0.5, 0.62, 0.55), damp), point, normal, growth)
    }
}

/// The wedges over a round-headed opening, and its jambs, with their faces at `front`.
pub fn arch(model: &mut Model, palette: &Palette, opening: Rect, front: f32) {
    let radius = opening.width() / 2.0;
    let spring = vec3(opening.center().x, opening.max.y - radius, front - 0.25);
    let wedges = (PI * radius / 0.19) as u32 | 1;
    for wedge in 0..wedges {
        let turn = Quat::from_rotation_z((wedge as f32 + 0.5) / wedges as f32 * PI);
        let long = if wedge == wedges / 2 { 0.38 } else { 0.28 };
        let centre = spring + turn * Vec3::X * (radius + long / 2.0 - 0.03);
        let size = vec3(long, PI * (radius + 0.16) / wedges as f32, 0.22 + long);
        let place = Transform::from_translation(centre).with_rotation(turn);
        model.stone.block(place, size, 0.014, dressed_stone(palette, centre, 0.5));
    }
    let courses = ((spring.y - opening.min.y) / COURSE).round().max(1.0);
    let tall = (spring.y - opening.min.y).max(0.05) / courses;
    for course in 0..courses as u32 {
        for side in [-1.0, 1.0] {
            let wide = if course % 2 == 0 { 0.24 } else { 0.33 };
            let centre =
                spring + vec3(side * (radius + wide / 2.0 - 0.03), -tall * (course as f32 + 0.5), 0.0);
            let paint = dressed_stone(palette, centre, 0.4);
            model.stone.block(Transform::from_translation(centre), vec3(wide, tall, 0.5), 0.014, paint);
        }
    }
}

/// The stones of `area`, in courses about `course` high.
pub fn bond(area: Rect, course: f32, length: f32) -> Vec<Rect> {
    let mut dice = Dice::at(area.min);
    let courses = (area.height() / course).round().max(1.0);
    let mut stones = Vec::new();
    for row in 0..courses as u32 {
        let [low, high] = [row, row + 1].map(|row| area.min.y + area.height() * row as f32 / courses);
        let mut joints = vec![area.min.x];
        joints.extend(dice.along(area.min.x + length * 0.4, area.max.x - length * 0.4, length));
        joints.push(area.max.x);
        stones.extend(joints.windows(2).map(|ends| Rect::new(ends[0], low, ends[1], high)));
    }
    stones
}

impl Terrain<'_> {
    pub fn build(&mut self) {
        for &ground in &self.level.ground {
            match ground {
                Ground::Rock(area) => self.rock(*area),
                Ground::Masonry(area) => self.masonry(*area),
                Ground::Timber(area) => self.timber(*area),
            }
        }
        for &slope in &self.level.slopes {
            self.slope(slope);
        }
        for wall in &self.level.walls {
            self.wall(wall);
        }
    }

    fn is_buried(&self, point: Vec2) -> bool {
        self.level.ground.iter().any(|ground| ground.area().contains(point))
            || self.level.slopes.iter().any(|slope| slope.buries(point))
    }

    fn is_walled(&self, point: Vec2) -> bool {
        self.level.walls.iter().any(|wall| wall.area.contains(point))
    }

    fn is_flooded(&self, point: Vec2) -> bool {
        self.level.water.iter().any(|pool| pool.area.contains(point))
    }

    /// The dark behind the joints.
    pub fn core(&mut self, area: Rect, back: f32, front: f32) {
        let place = Transform::from_translation(area.center().extend(back.midpoint(front)));
        let size = area.size().max(Vec2::splat(0.02)).extend(front - back);
        self.model.unlit.block(place, size, 0.002, plain(self.palette.shade * 0.03));
    }

    fn rock(&mut self, area: Rect) {
        let (palette, floor) = (*self.palette, self.level.bounds.min.y);
        let mut dice = Dice::at(area.max);
        self.core(area.inflate(-0.12), BANK + 0.2, FRONT - 0.12);
        for cell in bond(area, 0.62, 1.0) {
            let tone = palette.rock[0].lerp(palette.rock[1], dice.between(0.0, 1.0));
            let paint = |point: Vec3, normal: Vec3| {
                let gloom = vec3(0.16, 0.24, 0.36).lerp(Vec3::ONE, ramp(floor - 0.5, floor + 2.6, point.y));
                palette.weathered(tone, point, normal, 0.6) * gloom * (0.75 + 0.25 * normal.y)
            };
            let fit =
                |point: Vec3| point.xy().clamp(area.min - 0.04, area.max + vec2(0.04, -0.02)).extend(point.z);
            let beside = [-1.0, 1.0].map(|side| cell.center() + Vec2::X * side * (cell.width() / 2.0 + 0.1));
            let rows = if beside.iter().all(|&point| self.is_buried(point)) { 1 } else { 5 };
            for row in 0..rows {
                let bulge = ((area.max.y - cell.center().y) * 0.12).min(0.25) + dice.within(0.1);
                let centre = (cell.center() + dice.in_cube().xy() * 0.1)
                    .extend(FRONT - 0.2 + bulge - row as f32 * 0.65);
                let radii = (cell.half_size() * dice.between(1.2, 1.55)).extend(0.48);
                self.model.stone.boulder(centre, radii, fit, paint);
            }
        }
        if area.min.y < floor {
            for x in dice.along(area.min.x, area.max.x, 1.1) {
                self.undergrowth(vec3(x, floor + 0.3, dice.between(1.4, 2.2)), dice.between(0.35, 0.65));
            }
        }
        if !self.is_buried(vec2(area.center().x, area.max.y + 0.05)) || area.width() > 6.0 {
            self.turf(area);
        }
    }

    /// Dark plants before the foot of the cliff, which frame the picture.
    fn undergrowth(&mut self, root: Vec3, size: f32) {
        let shaded =
            Palette { leaves: self.palette.leaves.map(|leaf| leaf * vec3(0.06, 0.11, 0.2)), ..*self.palette };
        plants::foliage(&mut self.model.soft, &shaded, root, vec3(1.5, 1.0, 0.8) * size, 0.16);
        plants::fern(&mut self.model.soft, &shaded, root + vec3(size, 0.1, 0.3), size * 1.5);
    }

    /// The top of a bank: a level path, a lip that hangs over the face, and a thicket behind.
    pub fn turf(&mut self, area: Rect) {
        let (palette, top) = (*self.palette, area.max.y);
        let open = |x: f32| !self.is_buried(vec2(x, top + 0.05));
        let mut dice = Dice::at(area.min);
        let (tufts, hangers, thicket) = (
            dice.along(area.min.x, area.max.x, if palette.is_snowy() { 0.25 } else { 0.014 }),
            dice.along(area.min.x, area.max.x, 0.4),
            dice.along(area.min.x + 0.3, area.max.x - 0.3, 0.42),
        );
        let [tufts, hangers, thicket] =
            [tufts, hangers, thicket].map(|places| Vec::from_iter(places.into_iter().filter(|&x| open(x))));
        if tufts.is_empty() {
            return;
        }
        let shape = |at: Vec2| {
            let x = (area.min.x - 0.05).lerp(area.max.x + 0.05, at.x);
            let lip = ramp(0.22, 0.0, at.y);
            let z = (FRONT + 0.2 + noise(vec2(x * 2.5, top)) * 0.14)
                .lerp(BANK, ((at.y - 0.07) / 0.93).abs().powf(1.5));
            let end = ramp(0.14, 0.0, (x - area.min.x).min(area.max.x - x) + 0.05);
            vec3(x, top + 0.01 - lip * lip * (0.07 + 0.2 * noise(vec2(x * 3.7, 3.0))) - end * 0.07, z)
        };
        let paint = |point: Vec3, _| {
            let trodden = ramp(0.42, 0.15, point.z.abs() + (mottle(point * 3.0) - 0.5) * 0.5);
            palette.cover_at(point).lerp(rgb(0xa88a5c), if palette.is_snowy() { 0.0 } else { trodden * 0.8 })
        };
        let sheet = if palette.is_snowy() { &mut self.model.soft } else { &mut self.model.stone };
        sheet.surface(uvec2((area.width() * 10.0) as u32 + 2, 18), vec2(area.width(), 3.0), shape, paint);

        let soft = &mut self.model.soft;
        for x in tufts {
            let before = dice.chance(0.35);
            let z = if before { dice.between(0.4, FRONT + 0.15) } else { dice.between(-1.7, -0.35) };
            let height = (0.06 + 0.2 * noise(vec2(x * 1.3, z))) * if before { 0.7 } else { 1.3 };
            plants::tuft(soft, &palette, vec3(x, top - 0.02, z), height);
            if dice.chance(0.16 * ramp(0.4, 0.8, noise(vec2(x, 5.0)))) {
                plants::flower(soft, &palette, vec3(x, top - if before { 0.08 } else { 0.0 }, z));
            }
        }
        for x in hangers {
            let length = dice.between(0.2, 1.3).min(area.height());
            plants::ivy(soft, &palette, vec3(x, top - 0.08, FRONT + 0.3), length);
        }
        for x in thicket {
            let (root, size) = (vec3(x, top, dice.between(BANK + 0.2, -1.2)), dice.between(0.25, 0.55));
            if dice.chance(0.25) {
                let paint = |point, normal| palette.weathered(palette.rock[1], point, normal, 0.9);
                self.model.stone.boulder(root, vec3(1.2, 1.0, 1.0) * size, |point| point, paint);
            } else if dice.chance(0.45) {
                plants::fern(&mut self.model.soft, &palette, root + Vec3::Z * 0.4, size * 1.3);
            } else {
                let radii = vec3(1.3, 1.0, 0.9) * size;
                plants::foliage(&mut self.model.soft, &palette, root + Vec3::Y * size * 0.4, radii, 0.11);
            }
        }
    }

    fn masonry(&mut self, area: Rect) {
        let (palette, floor) = (*self.palette, self.level.bounds.min.y);
        let mut dice = Dice::at(area.max);
        self.core(area.inflate(-0.05), -LANE - 0.3, FRONT - 0.06);
        for stone in bond(area, COURSE, 0.5) {
            let bare = |way: Vec2| {
                let beyond = |along: f32| {
                    stone.center() + way * (stone.half_size() + 0.04) + way.perp() * stone.half_size() * along
                };
                !(self.is_buried(beyond(-0.9)) && self.is_buried(beyond(0.9)))
            };
            let (coping, edge) = (bare(Vec2::Y), [Vec2::X, Vec2::NEG_X, Vec2::NEG_Y].into_iter().any(bare));
            let dry = coping && !self.is_flooded(vec2(stone.center().x, stone.max.y + 0.05));
            for row in 0..if coping || edge { 3 } else { 1 } {
                let proud = if coping { 0.04 } else { dice.within(0.022) };
                let centre = stone.center().extend(FRONT - 0.28 + proud - row as f32 * 0.55);
                let paint =
                    dressed_stone(&palette, centre, if dry && palette.is_snowy() { 1.0 } else { 0.05 });
                let gloom = vec3(0.3, 0.38, 0.5).lerp(Vec3::ONE, ramp(floor - 0.3, floor + 1.8, centre.y));
                let size = (stone.size() - 0.008).extend(0.56);
                self.model
                    .stone
                    .block(Transform::from_translation(centre), size, 0.016, |p, n| paint(p, n) * gloom);
            }
            if dry && dice.chance(0.45) {
                let top = vec3(stone.center().x, stone.max.y - 0.05, FRONT + 0.06);
                plants::ivy(&mut self.model.soft, &palette, top, dice.between(0.3, 1.0).min(area.height()));
            }
        }
    }

    fn wall(&mut self, wall: &Wall) {
        let (palette, area) = (*self.palette, *wall.area);
        let mut dice = Dice::at(area.max);
        // The top crumbles toward its ends, but stays whole over arches and under other walls.
        let crest = |terrain: &Self, x: f32| {
            let inward = (x - area.min.x).min(area.max.x - x);
            let sound = terrain.is_walled(vec2(x, area.max.y + 0.05))
                || wall.arches.iter().any(|arch| (x - arch.center().x).abs() < arch.width() * 0.4);
            let loss = noise(vec2(x * 1.4, area.max.y)) * 0.35 + ramp(0.9, 0.0, inward) * 0.45;
            area.max.y - if sound || area.height() < 2.0 { 0.0 } else { loss }
        };
        for mut stone in bond(area, COURSE * 0.85, 0.42) {
            let middle = stone.center();
            for arch in &wall.arches {
                let radius = arch.width() / 2.0;
                let rise = (middle.y - (arch.max.y - radius)).max(0.0);
                let gap = ((radius + 0.1).powi(2) - rise * rise).max(0.0).sqrt();
                if gap > 0.0 && middle.y > arch.min.y {
                    if middle.x < arch.center().x {
                        stone.max.x = stone.max.x.min(arch.center().x - gap);
                    } else {
                        stone.min.x = stone.min.x.max(arch.center().x + gap);
                    }
                }
            }

            let crest = crest(self, middle.x);
            if stone.width() < 0.06 || middle.y > crest {
                continue;
            }
            let topmost =
                middle.y + stone.height() > crest && !self.is_walled(vec2(middle.x, area.max.y + 0.05));
            let centre = stone.center().extend(-LANE - 0.23 + dice.within(0.02));
            let paint = dressed_stone(&palette, centre, if topmost { 1.1 } else { 0.3 });
            let size = (stone.size() + 0.012).extend(0.44);
            // Darker and cooler than the ground, so that it does not look like something to stand on.
            let recede = vec3(0.52, 0.58, 0.66);
            self.model
                .stone
                .block(Transform::from_translation(centre), size, 0.015, |p, n| paint(p, n) * recede);
            let top = vec3(centre.x, stone.max.y, -LANE + 0.02);
            if topmost && !palette.is_snowy() {
                plants::tuft(&mut self.model.soft, &palette, top - Vec3::Z * 0.1, 0.17);
                if dice.chance(0.3) {
                    plants::foliage(
                        &mut self.model.soft,
                        &palette,
                        top - Vec3::Z * 0.2,
                        vec3(0.32, 0.17, 0.25),
                        0.1,
                    );
                }
            }
            if topmost && dice.chance(0.6) {
                plants::ivy(
                    &mut self.model.soft,
                    &palette,
                    top,
                    dice.between(0.2, 0.55) * area.height().min(2.5),
                );
            }
        }
        for opening in &wall.arches {
            arch(self.model, &palette, **opening, -LANE + 0.05);
        }
    }

    fn timber(&mut self, area: Rect) {
        let standing = area.height() > area.width();
        let (from, to, thick) = if standing {
            (vec2(area.center().x, area.min.y), vec2(area.center().x, area.max.y), area.width())
        } else {
            (vec2(area.min.x, area.center().y), vec2(area.max.x, area.center().y), area.height())
        };
        self.planking(from, to, thick);
        if !standing {
            self.trestle(vec2(area.min.x, area.max.y), area.max, area.height());
        }
    }

    /// Boards on two beams, whose middle line runs between two points.
    pub fn planking(&mut self, from: Vec2, to: Vec2, thick: f32) {
        let (along, planks) = ((to - from).normalize(), (from.distance(to) / 0.2).round().max(1.0));
        let wood = &mut self.model.wood;
        for plank in 0..planks as u32 {
            let centre = (from.lerp(to, (plank as f32 + 0.5) / planks)
                + along.perp() * (thick / 2.0 - 0.025))
                .extend(0.0);
            let turn = Quat::from_rotation_z(along.to_angle()) * Quat::from_rotation_y(PI / 2.0);
            let size =
                vec3(2.0 * FRONT + 0.1 + 0.1 * mottle(centre * 9.0), 0.05, from.distance(to) / planks - 0.01);
            wood.block(
                Transform::from_translation(centre).with_rotation(turn),
                size,
                0.006,
                timber(OAK, centre),
            );
        }
        for z in [FRONT - 0.04, -LANE] {
            let [from, to] = [from, to].map(|end| (end - along.perp() * 0.025).extend(z));
            wood.beam(from, to, vec2(thick - 0.03, 0.12), timber(DARK_OAK, from));
        }
        for end in [from + along * 0.12, from.midpoint(to), to - along * 0.12] {
            let bolt = (end - along.perp() * 0.025).extend(FRONT + 0.025);
            self.model.metal.ball(bolt, Vec3::splat(0.026), plain(rgb(IRON)));
        }
    }

    /// The posts, braces and hand rope behind a deck, whose top runs between two points.
    pub fn trestle(&mut self, left: Vec2, right: Vec2, thick: f32) {
        let along = (right - left).normalize();
        let ends = [left + along * 0.14, right - along * 0.14].map(|end| end.extend(-LANE + 0.02));
        for (end, inward) in ends.into_iter().zip([1.0, -1.0]) {
            let foot = end.with_y(self.level.bounds.min.y - 1.5);
            let wood = &mut self.model.wood;
            wood.beam(foot, end + Vec3::Y * 0.5, Vec2::splat(0.12), timber(DARK_OAK, end));
            let brace = end + (along * inward * 0.5 - Vec2::Y * thick).extend(0.0);
            wood.beam(end - Vec3::Y * 0.7, brace, Vec2::splat(0.08), timber(DARK_OAK, brace));
        }
        let rope = |t: f32| (ends[0].lerp(ends[1], t) + vec3(0.0, 0.43 - 0.6 * t * (1.0 - t), 0.06), 0.014);
        self.model.soft.tube(uvec2(12, 5), rope, plain(rgb(ROPE)));
    }
}
