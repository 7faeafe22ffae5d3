//! Convex parts for a free piece: its points are cut by planes until each part's hull fits.
//! Lengths are in spacings.

mod cut;
mod hull;
#[cfg(test)]
mod tests;

use glam::Vec3;
use rayon::prelude::*;

use super::{rows::Rows, surface::Probe};
use cut::{Cut, sample};
use hull::{Hull, RADIUS};

/// A shape that would need more parts is followed less closely instead.
const MAX_PARTS: usize = 128;

/// How far a hull may be from the surface.
const TOLERANCE: f32 = 0.8;

/// The same for a flat face in a hollow, where a body may be lying.
const FACET_TOLERANCE: f32 = 0.2;

/// A place on a hull that is farther than this from every point is in the air.
const AIR: f32 = 1.6;

/// Sets of at most 48 points, none flat, whose convex hulls together follow the points' surface.
pub fn convex_parts(points: &[Vec3], probes: Vec<Probe>) -> Vec<Vec<Vec3>> {
    if points.is_empty() {
        return Vec::new();
    }
    let ice = Rows::new(points, AIR);
    let mut open = vec![Part::new(ice.points.clone(), probes, &ice)];
    let mut done = Vec::new();
    while !open.is_empty() {
        // The worst are cut first, in case the parts run out.
        open.sort_by(|a, b| b.error().total_cmp(&a.error()));
        let room = MAX_PARTS - done.len() - open.len();
        let flawed = open.partition_point(|part| part.flaw.is_some());
        done.extend(open.drain(flawed.min(room)..));
        open = open.into_par_iter().flat_map(|part| part.split(&ice)).collect();
    }
    done.into_par_iter().map(Part::into_vertices).collect()
}

struct Part {
    points: Vec<Vec3>,
    /// The piece's surface within this part's cuts.
    probes: Vec<Probe>,
    /// Covers only a sample of the points, if that was enough to show a flaw.
    hull: Hull,
    /// How far the hull is from the surface, and the cut that should mend it.
    flaw: Option<(f32, Cut)>,
}

impl Part {
    fn new(points: Vec<Vec3>, probes: Vec<Probe>, ice: &Rows) -> Self {
        let mut part = Self { hull: Hull::new(points[0]), points, probes, flaw: None };
        part.hull.grow(extremes(&part.points));
        if part.points.len() > 1024 {
            part.hull.grow(sample(&part.points, 256));
            part.flaw = part.find_hollow(ice);
        }
        if part.flaw.is_none() {
            let gap = part.hull.grow(part.points.iter().copied());
            let middle = part.points[part.points.len() / 2];
            let too_round = || (gap > TOLERANCE).then(|| (gap, Cut::across(&part.points, &[], middle)));
            part.flaw = part.find_hollow(ice).or_else(|| part.find_bridge(ice)).or_else(too_round);
        }
        let divides = |cut: &Cut, side| part.points.iter().any(|&point| (cut.height(point) > 0.0) == side);
        part.flaw = part.flaw.filter(|(_, cut)| divides(cut, false) && divides(cut, true));
        part
    }

    fn error(&self) -> f32 {
        self.flaw.map_or(0.0, |(error, _)| error)
    }

    /// Looks for surface that the hull buries.
    fn find_hollow(&self, ice: &Rows) -> Option<(f32, Cut)> {
        let (mut depth, mut deepest, mut buried) = (0.0, Vec3::ZERO, Vec::new());
        for &probe in &self.probes {
            let below = -self.hull.height(probe.place);
            if below > FACET_TOLERANCE {
                buried.push(probe);
            }
            if below > depth {
                (depth, deepest) = (below, probe.place);
            }
        }
        let has_wall = |cut: &Cut| {
            let heights = || self.points.iter().map(|&point| cut.height(point));
            heights().any(|height| height > 0.5) && heights().any(|height| height < 0.0)
        };
        let cut = Cut::along_facet(&self.probes, &buried).filter(has_wall).or_else(|| {
            let walls: Vec<Probe> = sample(&buried, 64).filter(|probe| is_in_pocket(probe, ice)).collect();
            let pinches = walls.iter().any(|probe| self.hull.height(probe.place) < -1.5 * FACET_TOLERANCE);
            let across =
                || (pinches || depth > TOLERANCE).then(|| Cut::across(&self.points, &buried, deepest));
            Cut::along_pocket(&self.probes, &walls).filter(has_wall).or_else(across)
        });
        cut.map(|cut| (depth, cut))
    }

    /// Looks for a face that spans air, as a hull too thin to bury anything can.
    fn find_bridge(&self, ice: &Rows) -> Option<(f32, Cut)> {
        let in_air = self.hull.triangles().flat_map(places_on).find(|&place| !ice.any_near(place))?;
        Some((AIR, Cut::across(&self.points, &[], in_air)))
    }

    fn split(self, ice: &Rows) -> [Self; 2] {
        let (_, cut) = self.flaw.expect("only flawed parts are cut");
        let side = |in_front: bool| {
            let is_here = |place: Vec3| (cut.height(place) > 0.0) == in_front;
            let mut points: Vec<Vec3> = self.points.iter().copied().filter(|&point| is_here(point)).collect();
            if cut.is_facet && !in_front {
                points
                    .iter_mut()
                    .for_each(|point| *point -= cut.normal * (cut.height(*point) + RADIUS).max(0.0));
            }
            let probes = self.probes.iter().copied().filter(|probe| is_here(probe.place));
            Self::new(points, probes.collect(), ice)
        };
        rayon::join(|| side(false), || side(true)).into()
    }

    fn into_vertices(mut self) -> Vec<Vec3> {
        if self.flaw.is_some() {
            self.hull.grow(self.points.into_iter());
        }
        self.hull.vertices()
    }
}

/// Whether more ice lies a few spacings in front of a probe, or to both sides of that.
fn is_in_pocket(probe: &Probe, ice: &Rows) -> bool {
    let hits = |way: Vec3| [3.5, 5.5].iter().any(|&ahead| ice.any_near(probe.place + way * ahead));
    let (u, v) = probe.normal.any_orthonormal_pair();
    let flanked = |side: Vec3| [side, -side].iter().all(|&side| hits(0.8 * probe.normal + 0.6 * side));
    hits(probe.normal) || [u, v, (u + v).normalize(), (u - v).normalize()].into_iter().any(flanked)
}

/// The farthest points along the axes and the diagonals. Their hull already holds most of the rest.
fn extremes(points: &[Vec3]) -> impl Iterator<Item = Vec3> {
    let mut farthest = [(f32::MIN, points[0]); 14];
    for &point @ Vec3 { x, y, z } in points {
        let along = [x, y, z, x + y + z, x + y - z, x - y + z, x - y - z];
        for (ends, along) in farthest.chunks_exact_mut(2).zip(along) {
            for (end, along) in ends.iter_mut().zip([along, -along]) {
                if along > end.0 {
                    *end = (along, point);
                }
            }
        }
    }
    farthest.into_iter().map(|(_, point)| point)
}

/// Places about two spacings apart all over a triangle, or fewer on a vast one.
fn places_on(mut corners: [Vec3; 3]) -> impl Iterator<Item = Vec3> {
    let opposite = |k: &usize| corners[(k + 1) % 3].distance(corners[(k + 2) % 3]).to_bits();
    let sharpest = (0..3).min_by_key(opposite).unwrap_or(0);
    corners.rotate_left(sharpest);
    let [tip, a, b] = corners;
    let between = |from: Vec3, to: Vec3| {
        let count = (from.distance(to) / 2.0).ceil().clamp(1.0, 256.0);
        (0..count as u32).map(move |k| (k as f32 + 0.5) / count)
    };
    between(tip, a).flat_map(move |along| {
        let (from, to) = (tip.lerp(a, along), tip.lerp(b, along));
        between(from, to).map(move |across| from.lerp(to, across))
    })
}
