use glam::{Quat, Vec3, vec3};

use super::{MAX_PARTS, hull::MAX_VERTICES};
use crate::ice::{
    samples::{Random, askew, block, carved, distance_to_nearest, on_threads, shapes},
    surface::tests::{surface, surface_of},
};

/// The parts' hulls, each as a point and a normal for every plane through three vertices that has none above it.
struct Solid(Vec<Vec<(Vec3, Vec3)>>);

impl Solid {
    fn new(parts: &[Vec<Vec3>]) -> Self {
        let planes = |part: &Vec<Vec3>| {
            assert!((4..=MAX_VERTICES).contains(&part.len()), "{} vertices", part.len());
            let mut planes = Vec::new();
            for (i, &a) in part.iter().enumerate() {
                for (&b, &c) in part[..i].iter().flat_map(|b| part[..i].iter().map(move |c| (b, c))) {
                    let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
                    if part.iter().all(|&vertex| normal.dot(vertex - a) < 1e-3) {
                        assert!(part.iter().any(|&vertex| normal.dot(vertex - a) < -0.4), "a part is flat");
                        planes.push((a, normal));
                    }
                }
            }
            planes
        };
        Self(parts.iter().map(planes).collect())
    }

    /// Negative inside.
    fn height(&self, place: Vec3) -> f32 {
        let over = |planes: &Vec<(Vec3, Vec3)>| {
            planes.iter().map(|&(through, normal)| normal.dot(place - through)).fold(f32::MIN, f32::max)
        };
        self.0.iter().map(over).fold(f32::MAX, f32::min)
    }
}

fn convex_parts(points: &[Vec3]) -> Vec<Vec<Vec3>> {
    super::convex_parts(points, surface_of(points).probes())
}

#[test]
fn the_parts_follow_every_shape() {
    let mut random = Random::new(11);
    for (name, points) in shapes() {
        let parts = convex_parts(&points);
        assert!(parts.len() <= 64, "{name} has {} parts", parts.len());
        let solid = Solid::new(&parts);
        assert!(points.iter().all(|&point| solid.height(point) < 0.35), "{name} leaves out a point");
        let error = surface(&points).0.iter().map(|&vertex| solid.height(vertex).abs()).fold(0.0, f32::max);
        assert!(error < 1.0, "{name} is {error} from its surface");
        for part in &parts {
            for _ in 0..100 {
                let mut vertex = || part[(random.signed().abs() * (part.len() - 1) as f32).round() as usize];
                let within = vertex().lerp(vertex(), 0.5).lerp(vertex(), 0.2);
                assert!(distance_to_nearest(within, &points) < 2.0, "{name} fills the air at {within}");
            }
        }
    }
}

#[test]
fn a_slab_is_one_part() {
    for (jitter, turn) in [(0.0, Quat::IDENTITY), (0.25, askew())] {
        let slab: Vec<Vec3> =
            block(vec3(60.0, 5.0, 30.0), jitter).iter().map(|&point| turn * point).collect();
        assert_eq!(convex_parts(&slab).len(), 1);
    }
}

/// Water keeps half a spacing from a crate, and lies in a layer against it.
fn frozen_about_a_crate(half: f32, turn: Quat, top: f32) -> Vec<Vec3> {
    let reach = |point: Vec3| point.abs().max_element();
    let layer = carved(Vec3::splat(2.0 * half + 2.0), 0.05, |point| reach(point) > half);
    let rest = carved(Vec3::splat(28.0), 0.2, |point| reach(turn.inverse() * point) > half + 1.0);
    layer.into_iter().map(|point| turn * point).chain(rest).filter(|point| point.y < top).collect()
}

#[test]
fn a_crate_keeps_its_cavity() {
    let mut random = Random::new(13);
    // A small cavity has no flat faces to cut along, and the parts round off its edges.
    for (half, allowed) in [(2.0, 0.8), (3.0, 0.8), (6.0, 0.4)] {
        for (turn, top) in [(Quat::IDENTITY, 14.0), (askew(), 14.0), (Quat::IDENTITY, 1.0), (askew(), 1.0)] {
            let parts = convex_parts(&frozen_about_a_crate(half, turn, top));
            let solid = Solid::new(&parts);
            let places = (0..20_000).map(|_| random.vector() * half);
            let bitten = places.filter(|&within| solid.height(turn * within) < 0.0);
            let overlap = bitten.map(|within| half - within.abs().max_element()).fold(0.0, f32::max);
            assert!(overlap < allowed && parts.len() <= 24, "{overlap} into {half}, {} parts", parts.len());
            assert!(solid.height(turn * vec3(0.0, -half - 0.6, 0.0)) < 0.0, "nothing holds the crate");
        }
    }
}

#[test]
fn any_scatter_gets_a_bounded_number_of_parts() {
    let mut random = Random::new(17);
    for half in [0.0, 3.0, 12.0, 5000.0] {
        let points: Vec<Vec3> = (0..2000).map(|_| random.vector() * half).collect();
        let parts = convex_parts(&points);
        assert!((1..=MAX_PARTS).contains(&parts.len()));
        assert!(parts.iter().all(|part| part.len() >= 4 && part.iter().all(|vertex| vertex.is_finite())));
    }
    assert!(convex_parts(&[]).is_empty());
}

#[test]
fn are_the_same_on_any_number_of_threads() {
    let points = carved(Vec3::splat(24.0), 0.3, |point| (8.0..12.0).contains(&point.length()));
    assert!(on_threads(1, || convex_parts(&points)) == on_threads(5, || convex_parts(&points)));
}
