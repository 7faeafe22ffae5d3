//! Where to cut a part whose hull fits badly.

use glam::{Mat3, Vec3};

use crate::ice::surface::Probe;

#[derive(Clone, Copy)]
pub struct Cut {
    pub through: Vec3,
    pub normal: Vec3,
    /// Whether it lies in a flat face of the ice, which the part behind must not stick out of.
    pub is_facet: bool,
}

/// About `count` of the items, spread over them without falling into step with a lattice's rows.
pub fn sample<T: Copy>(items: &[T], count: usize) -> impl Iterator<Item = T> + Clone {
    let stride = items.len().div_ceil(count).max(1);
    items
        .chunks(stride)
        .enumerate()
        .map(|(k, run)| run[(k.wrapping_mul(0x9e37_79b9) >> 16 & 0xffff) % run.len()])
}

impl Cut {
    pub fn height(&self, place: Vec3) -> f32 {
        self.normal.dot(place - self.through)
    }

    /// Along a flat face that the hull has buried, such as the print of a crate.
    pub fn along_facet(probes: &[Probe], buried: &[Probe]) -> Option<Self> {
        let lies_in = |cut: &Self, probe: &Probe| {
            probe.normal.dot(cut.normal) > 0.985 && cut.height(probe.place).abs() < 0.25
        };
        let tangent = |probe: Probe| Self { through: probe.place, normal: probe.normal, is_facet: true };
        let voters: Vec<Probe> = sample(buried, 256).collect();
        let votes = |cut: &Self| voters.iter().filter(|probe| lies_in(cut, probe)).count();
        let mut cut = sample(buried, 24).map(tangent).max_by_key(votes)?;
        let mut area = 0;
        for _ in 0..2 {
            let flat = probes.iter().filter(|probe| lies_in(&cut, probe));
            area = flat.clone().count();
            let through = mean(flat.clone().map(|probe| probe.place))?;
            cut = Self {
                through,
                normal: flat.map(|probe| probe.normal).sum::<Vec3>().try_normalize()?,
                ..cut
            };
        }
        // A curved face has a flat spot too, but far more of it leans a little away from that.
        let leans =
            |probe: &&Probe| probe.normal.dot(cut.normal) > 0.87 && cut.height(probe.place).abs() < 2.0;
        let is_flat = area >= 4 && 5 * area >= 2 * probes.iter().filter(leans).count();
        is_flat.then_some(cut)
    }

    /// Along the flattest side of a pocket, which is too small for the smoothed surface to show a flat face.
    pub fn along_pocket(probes: &[Probe], walls: &[Probe]) -> Option<Self> {
        let about = |middle: Probe| {
            let is_near = move |probe: &&Probe| {
                probe.normal.dot(middle.normal) > 0.8 && probe.place.distance_squared(middle.place) < 9.0
            };
            probes.iter().filter(is_near)
        };
        let mut middle = sample(walls, 32).max_by_key(|&probe| about(probe).count())?;
        for _ in 0..3 {
            let normal = about(middle).map(|probe| probe.normal).sum::<Vec3>().try_normalize()?;
            middle = Probe { place: mean(about(middle).map(|probe| probe.place))?, normal };
        }
        let height = |probe: &&Probe| middle.normal.dot(probe.place - middle.place);
        let lowest = about(middle).min_by(|a, b| height(a).total_cmp(&height(b)))?;
        Some(Self { through: lowest.place, normal: middle.normal, is_facet: true })
    }

    /// Across the way that the buried surface curls most, or else the part is longest, near its worst place.
    pub fn across(points: &[Vec3], buried: &[Probe], worst: Vec3) -> Self {
        let spread = covariance(sample(points, 512).map(|point| (point, point)));
        let curl = covariance(sample(buried, 512).map(|probe| (probe.place, -probe.normal)));
        let size = (spread.x_axis.x + spread.y_axis.y + spread.z_axis.z).sqrt().max(1.0);
        let normal = main_axis(curl + curl.transpose() + spread * (0.2 / size));
        let mut cut = Self { through: worst, normal, is_facet: false };
        let heights = points.iter().map(|&point| cut.height(point));
        let (min, max) = heights.fold((f32::MAX, f32::MIN), |(min, max), at| (min.min(at), max.max(at)));
        // Shaving off slivers would use up the parts.
        let margin = 0.25 * (max - min);
        cut.through += normal * 0.0_f32.max(min + margin).min(max - margin);
        cut
    }
}

fn mean(mut places: impl Iterator<Item = Vec3>) -> Option<Vec3> {
    let first = places.next()?;
    let (sum, count) =
        places.fold((Vec3::ZERO, 1.0), |(sum, count), place| (sum + (place - first), count + 1.0));
    Some(first + sum / count)
}

fn covariance(pairs: impl Iterator<Item = (Vec3, Vec3)> + Clone) -> Mat3 {
    let means = mean(pairs.clone().map(|pair| pair.0)).zip(mean(pairs.clone().map(|pair| pair.1)));
    let Some((mean_a, mean_b)) = means else { return Mat3::ZERO };
    let product = |a: Vec3, b: Vec3| Mat3::from_cols(a * b.x, a * b.y, a * b.z);
    pairs.clone().map(|(a, b)| product(a - mean_a, b - mean_b)).sum::<Mat3>() / pairs.count() as f32
}

/// The eigenvector of a symmetric matrix's highest eigenvalue, by repeated squaring.
fn main_axis(matrix: Mat3) -> Vec3 {
    let norm = |matrix: Mat3| matrix.to_cols_array().iter().map(|entry| entry * entry).sum::<f32>().sqrt();
    let mut power = matrix + Mat3::IDENTITY * (norm(matrix) + 1e-6);
    for _ in 0..10 {
        power /= norm(power);
        power *= power;
    }
    let columns = [power.x_axis, power.y_axis, power.z_axis].into_iter();
    columns.fold(Vec3::ZERO, |a, b| if b.length() > a.length() { b } else { a }).normalize_or(Vec3::X)
}
