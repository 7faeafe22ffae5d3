//! Cuts a region of ice into floes, as Voronoi cells. Lengths are in spacings.

use glam::Vec3;

use super::rows::Rows;

/// A floe has about this many particles or more. With fewer, most of the ice would be cracks.
const USUAL_FLOE: usize = 100;

/// Floes are at least this wide, and a region is at most this many floes across.
const NARROWEST: f32 = 5.0;
const MOST_ACROSS: f32 = 6.0;

/// The particles in a crack this wide melt. Their neighbours' collision shapes would otherwise overlap, and jam.
const CRACK: f32 = 0.7;

/// A crack at the region's edge takes the particles this near to the ice that stays.
const EDGE: f32 = 1.2;

/// The floe of each of the `broken` particles, or none if it is in a crack. Those that stay `intact` need only be the near ones.
pub fn floes(broken: &[Vec3], intact: &[Vec3]) -> Vec<Option<u32>> {
    let (min, max) =
        broken.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &point| (min.min(point), max.max(point)));
    let widths =
        std::iter::successors(Some(NARROWEST.max((max - min).max_element() / MOST_ACROSS)), |width| {
            Some(width * 1.2)
        });
    let seeds = widths
        .map(|width| seeds(broken, width))
        .find(|seeds| seeds.len() <= (broken.len() / USUAL_FLOE).max(1));
    let (seeds, intact) = (seeds.unwrap_or_default(), Rows::new(intact, EDGE));
    let floe = |&point: &Vec3| {
        let (floe, nearest) =
            (0..).zip(&seeds).min_by_key(|(_, seed)| seed.distance_squared(point).to_bits())?;
        let is_clear = |seed: &Vec3| {
            seed == nearest
                || (seed.midpoint(*nearest) - point).dot((seed - nearest).normalize()) > CRACK / 2.0
        };
        (seeds.iter().all(is_clear) && !intact.any_near(point)).then_some(floe)
    };
    broken.iter().map(floe).collect()
}

/// Points that are at least a width apart. Since they lie in the ice, a sheet's cracks run straight through it.
fn seeds(points: &[Vec3], width: f32) -> Vec<Vec3> {
    let mut seeds: Vec<Vec3> = Vec::new();
    // The golden ratio's multiples visit the points in no order.
    for point in (0..points.len().min(4096))
        .map(|k| points[((k as f64 * 0.618_033_988_7 + 0.5).fract() * points.len() as f64) as usize])
    {
        if seeds.iter().all(|seed| seed.distance(point) >= width) {
            seeds.push(point);
        }
    }
    seeds
}
