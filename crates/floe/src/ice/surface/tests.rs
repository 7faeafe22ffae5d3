use std::{collections::HashMap, f32::consts::PI};

use glam::{Vec3, vec3};

use super::Surface;
use crate::ice::samples::{Random, block, carved, distance_to_nearest, on_threads, shapes};
use crate::{
    geometry::Scale,
    ice::members::{Member, Members},
};

const SPACING: f32 = 1.0 / 128.0;

fn members(points: impl Iterator<Item = (u32, Vec3)>) -> Members {
    let member = |(id, point)| Member {
        id,
        place: Scale::new(SPACING).to_units(point * SPACING),
        is_anchor: false,
        liquid: 0,
    };
    Members::new(points.map(member).collect())
}

pub fn surface_of(points: &[Vec3]) -> Surface {
    let members = members((0..).zip(points.iter().copied()));
    Surface::new(&members, (&Members::default(), &Surface::default()), Scale::new(SPACING))
}

pub fn surface(points: &[Vec3]) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let surface = surface_of(points);
    (
        surface.whole().vertices().iter().map(|vertex| vertex / SPACING).collect(),
        surface.whole().triangles().to_vec(),
    )
}

fn faces(points: &[Vec3]) -> Vec<[Vec3; 3]> {
    let (vertices, triangles) = surface(points);
    triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize])).collect()
}

fn normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a).normalize()
}

fn middle([a, b, c]: [Vec3; 3]) -> Vec3 {
    a + (b - a + (c - a)) / 3.0
}

/// 1 inside a closed, outward surface and 0 outside, by solid angles.
fn winding(faces: &[[Vec3; 3]], place: Vec3) -> f32 {
    let half_angle = |face: &[Vec3; 3]| {
        let [a, b, c] = face.map(|corner| (corner - place).normalize());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    faces.iter().map(half_angle).sum::<f32>() / (2.0 * PI)
}

fn assert_closed(points: &[Vec3], name: &str) {
    let (vertices, triangles) = surface(points);
    assert!(!triangles.is_empty() && vertices.iter().all(|vertex| vertex.is_finite()), "{name}");
    let mut balance = HashMap::new();
    for (from, to) in triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        assert_ne!(from, to, "{name}");
        *balance.entry((from.min(to), from.max(to))).or_insert(0) += if from < to { 1 } else { -1 };
    }
    assert!(balance.values().all(|&uses| uses == 0), "{name} has an open edge");
}

#[test]
fn is_closed_and_follows_every_shape() {
    for (name, points) in shapes() {
        assert_closed(&points, &name);
        let faces = faces(&points);
        let samples: Vec<Vec3> = faces.iter().flat_map(|&face| [face[0], middle(face)]).collect();
        let farthest = samples.iter().map(|&at| distance_to_nearest(at, &points)).fold(0.0, f32::max);
        assert!(farthest < 0.5 + 1.0, "{name}: the surface is {farthest} from the points");
        for &point in points.iter().step_by(3) {
            let held = (winding(&faces, point) - 1.0).abs() < 0.01;
            assert!(held || distance_to_nearest(point, &samples) < 0.9, "{name} leaves out {point}");
        }
    }
}

#[test]
fn is_closed_about_any_scatter() {
    let mut random = Random::new(3);
    for half in [0.0, 2.0, 6.0, 9.0, 14.0, 30.0, 50_000.0] {
        let points: Vec<Vec3> = (0..2000).map(|_| random.vector() * half).collect();
        assert_closed(&points, &format!("a scatter over {half}"));
    }
    assert_eq!(surface_of(&[]).patches().count(), 0);
}

#[test]
fn a_cavity_is_outside() {
    let faces = faces(&carved(Vec3::splat(12.0), 0.1, |point| point.abs().max_element() > 2.0));
    assert!(winding(&faces, Vec3::splat(1.0)).abs() < 0.01);
    assert!((winding(&faces, Vec3::splat(3.0)) - 1.0).abs() < 0.01);
}

#[test]
fn a_sheet_has_no_holes_wherever_it_lies() {
    let mut random = Random::new(5);
    for case in 0..40 {
        let turn = glam::Quat::from_scaled_axis(random.vector() * (case % 4) as f32);
        let shift = random.vector();
        let sheet = block(vec3(14.0, 1.0, 14.0), 0.1);
        let faces = faces(&sheet.iter().map(|&point| turn * point + shift).collect::<Vec<_>>());
        for _ in 0..50 {
            let within = turn * (random.vector() * vec3(5.0, 0.0, 5.0)) + shift;
            assert!(winding(&faces, within) > 0.99, "case {case} has a hole at {within}");
        }
    }
}

#[test]
fn a_flat_top_is_half_a_spacing_up_and_takes_few_triangles() {
    for lift in [0.0, 0.25, 0.5, 0.75] {
        let slab: Vec<Vec3> = block(vec3(64.0, 6.0, 64.0), 0.0).iter().map(|point| point + lift).collect();
        let mut top = faces(&slab);
        top.retain(|&face| middle(face).y > 0.0 && middle(face).abs().max_element() < 24.0);
        assert!(top.as_flattened().iter().all(|corner| (corner.y - lift - 3.0).abs() < 0.2));
        assert!(top.len() < 2 * 48 * 48 / 3, "{} triangles", top.len());
    }
}

#[test]
fn a_slope_cut_from_a_lattice_has_no_stairs() {
    for (degrees, jitter) in [(5.0_f32, 0.0), (15.0, 0.0), (30.0, 0.0), (15.0, 0.2), (30.0, 0.2)] {
        let rise = degrees.to_radians().tan();
        let points = carved(vec3(40.0, 36.0, 16.0), jitter, |point| point.y < rise * point.x);
        let on_slope = |at: Vec3| at.x.abs() < 15.0 && at.z.abs() < 4.0 && at.y > -15.0;
        let slope = faces(&points).into_iter().filter(|&face| on_slope(middle(face)));
        let steepest = slope.map(|face| normal(face).angle_between(Vec3::Y).to_degrees()).reduce(f32::max);
        // Character controllers climb 45° by default.
        assert!(steepest.unwrap() < (degrees + 25.0).min(45.0), "{steepest:?}° on a slope of {degrees}°");
    }
}

#[test]
fn a_change_leaves_distant_triangles_alone() {
    let mut points = block(vec3(100.0, 5.0, 20.0), 0.2);
    let distant = |points: &[Vec3]| -> Vec<_> {
        faces(points).into_iter().filter(|face| face.iter().any(|corner| corner.x > -30.0 + 24.0)).collect()
    };
    let before = distant(&points);
    points.retain(|point| point.distance(vec3(-35.0, 2.0, 0.0)) > 5.0);
    points.push(vec3(-300.0, -40.0, -70.0));
    points.reverse();
    assert!(before.len() > 100 && before == distant(&points));
}

#[test]
fn a_revised_surface_is_that_of_its_points_and_shares_the_distant_patches() {
    let (points, mut random) = (block(vec3(120.0, 12.0, 40.0), 0.3), Random::new(9));
    let (whole, before) = (members((0..).zip(points.iter().copied())), surface_of(&points));
    for _ in 0..12 {
        let hole = random.vector() * vec3(60.0, 6.0, 20.0);
        let left = (0..).zip(points.iter().copied()).filter(|(_, point)| point.distance(hole) > 2.5);
        let revised = Surface::new(&members(left.clone()), (&whole, &before), Scale::new(SPACING));
        let fresh = surface_of(&left.map(|(_, point)| point).collect::<Vec<_>>());
        assert!(revised.whole().vertices() == fresh.whole().vertices(), "{hole}");
        let new =
            revised.patches().filter(|it| before.patches().all(|old| old.mesh().id() != it.mesh().id()));
        assert!((1..=8).contains(&new.count()) && before.patches().count() > 24, "{hole}");
    }
}

#[test]
fn is_the_same_on_any_number_of_threads() {
    let points = carved(Vec3::splat(40.0), 0.3, |point| (12.0..20.0).contains(&point.length()));
    assert!(on_threads(1, || surface(&points)) == on_threads(5, || surface(&points)));
}
