//! How drains and sources of heat look.

use bevy::prelude::*;

use super::{
    model::Model,
    noise::{Dice, mottle},
    palette::{FLAME, FROST, IRON, Palette, rgb},
    props::shard,
    sculpt::plain,
};
use crate::game::level::{LANE, Level};

pub fn fixtures(model: &mut Model, palette: &Palette, level: &Level) {
    for drain in &level.drains {
        grating(model, *drain.area);
    }
    for source in &level.heat {
        let (area, is_hot) = (*source.area, *source.temperature > 0.0);
        if is_hot {
            coals(model, area);
        } else {
            rime(model, area);
        }
        let light = if is_hot { rgb(FLAME) * 0.6 } else { rgb(FROST) * 0.3 };
        model.lamp(vec3(area.center().x, area.min.y + 0.2, -LANE + 0.1), light * palette.lamps);
    }
}

/// A dark culvert in the back wall, and a grate in the floor before it.
fn grating(model: &mut Model, area: Rect) {
    let (iron, back) = (rgb(IRON) * 2.5, -LANE + 0.05);
    let dark = plain(Vec3::splat(0.004));
    let mouth = Transform::from_translation(area.center().extend(back - 0.03));
    model.unlit.block(mouth, area.size().extend(0.04), 0.002, dark);
    let sump = Transform::from_xyz(area.center().x, area.min.y, 0.06);
    model.unlit.block(sump, vec3(area.width(), 0.03, 2.0 * LANE + 0.12), 0.002, dark);
    let gaps = (area.width() / 0.12).ceil();
    for bar in 0..=gaps as u32 {
        let foot = vec3(area.min.x.lerp(area.max.x, bar as f32 / gaps), area.min.y + 0.02, back);
        model.metal.rod(foot, foot.with_y(area.max.y), 0.018, iron);
        model.metal.rod(foot, foot.with_z(LANE + 0.13), 0.018, iron);
    }
    for (y, z) in [(area.max.y, back), (area.min.y + 0.01, LANE + 0.13)] {
        model.metal.beam(
            vec3(area.min.x - 0.04, y, z),
            vec3(area.max.x + 0.04, y, z),
            Vec2::splat(0.06),
            plain(iron),
        );
    }
}

fn coals(model: &mut Model, area: Rect) {
    let mut dice = Dice::at(area.min);
    let glow = |point: Vec3, _| rgb(0x200806).lerp(rgb(0xff5a14) * 3.0, mottle(point * 22.0).powi(3));
    for x in dice.along(area.min.x, area.max.x, 0.025) {
        let size = dice.between(0.04, 0.08);
        model.unlit.ball(vec3(x, area.min.y, dice.within(LANE)), vec3(1.2, 0.8, 1.0) * size, glow);
    }
}

fn rime(model: &mut Model, area: Rect) {
    let mut dice = Dice::at(area.min);
    for x in dice.along(area.min.x, area.max.x, 0.09) {
        let place = Transform::from_xyz(x, area.min.y - 0.02, -LANE + dice.between(0.05, 0.2))
            .with_rotation(Quat::from_rotation_z(dice.within(0.5)))
            .with_scale(Vec3::splat(dice.between(0.18, 0.5)));
        shard(&mut model.unlit, place, rgb(0x70c4ff));
    }
}
