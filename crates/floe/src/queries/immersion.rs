//! How deep a shape is in the water that it can see around it.
//!
//! A grid of columns stands over the shape, and those of its rim stand in that water. Their tops give the level for as
//! long as it is beside the shape. Further down, the pressure does, so that neither depth nor a ceiling matters.

use glam::{UVec2, Vec3};

use super::{
    Immersion, Layout, Probe,
    probe::{HEAD_SCALE, LENGTH_SCALE, RIM, RIM_WORDS},
};
use crate::{
    config::Conditions,
    geometry::{Pose, Shape},
};

/// The level that pressure tells of is averaged over about this long, s. With less, deep water rings in it; with more, it
/// lags a flood.
const LEVEL_MEMORY: f32 = 0.3;

/// The probe for a shape between two corners, in m. `own` is its [mark](crate::boundary::colliders::mark).
pub fn ask((min, max): (Vec3, Vec3), own: u32, spacing: f32) -> (Layout, Shape, Pose, Probe) {
    let across = (max - min).max(Vec3::splat(4.0 * spacing)) * RIM as f32 / (RIM - 2) as f32;
    let size = across.with_y(max.y - min.y + spacing);
    let layout = Layout::Immersion { height: (max.y - min.y).max(1e-6), bottom: Some(min.y) };
    let probe = Probe { kind: Probe::IMMERSION, own, ..Probe::heights(UVec2::splat(RIM)) };
    (layout, Shape::Cuboid { size }, min.midpoint(max).with_y(min.y + size.y / 2.0).into(), probe)
}

/// The shape's `bottom` and `height` are in m, and `velocity_unit` is the m/s in a unit of a velocity's sum. `surface` is
/// the world's y of the level that pressure has told of, for as long as the shape has been covered, and the seconds that it is a mean of.
pub fn decode(
    words: &[i32],
    (bottom, height): (f32, f32),
    surface: &mut Option<(f32, f32)>,
    Conditions { spacing, tick_seconds, .. }: Conditions,
    velocity_unit: f32,
) -> Immersion {
    let (tops, flows) = words.split_at(2 * (RIM * RIM) as usize);
    let level = rim_level(tops) as f32 / LENGTH_SCALE * spacing;
    let sum = |word: usize| {
        flows.iter().skip(word).step_by(RIM_WORDS as usize).map(|&part| part as f32).sum::<f32>()
    };
    let [count, x, y, z, heads] = std::array::from_fn(sum);
    let depth = level.min(height);
    // A plunge raises the pressure, so that counts only once the shape is covered. It starts at the middle of the top layer.
    let covered = (1.5 + (level - height) / spacing).clamp(0.0, 1.0);
    let told = bottom + (heads / count.max(1.0) / HEAD_SCALE + 0.5) * spacing;
    let (mean, age) = surface.unwrap_or_default();
    let age = (age + tick_seconds).min(LEVEL_MEMORY).max(tick_seconds);
    *surface = (covered > 0.0 && count > 0.0 && level > 0.0)
        .then_some((mean + (told - mean) * tick_seconds / age, age));
    let above = surface.map_or(0.0, |(mean, _)| mean - bottom - level).max(0.0);
    let trust = (2.0 * above / spacing - 0.5).clamp(0.0, covered);
    Immersion {
        liquid: (level > 0.0).then_some(0),
        depth,
        share: depth / height,
        full_depth: level + above * trust,
        current: if level > 0.0 { Vec3::new(x, y, z) * velocity_unit / count.max(1.0) } else { Vec3::ZERO },
    }
}

/// The median of the wet columns on the rim. Dry ones are left out, since they may be in a wall.
fn rim_level(tops: &[i32]) -> i32 {
    let is_rim = |at: usize| [0, RIM as usize - 1].contains(&at);
    let mut rim: [i32; (RIM * RIM) as usize] = std::array::from_fn(|column| {
        if is_rim(column % RIM as usize) || is_rim(column / RIM as usize) { tops[2 * column] } else { 0 }
    });
    rim.sort_unstable();
    let wet = &rim[rim.partition_point(|&word| word <= 0)..];
    if wet.len() < 3 { 0 } else { wet[wet.len() / 2] }
}
