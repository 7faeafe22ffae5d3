//! What is inside a mesh, as seen by the water that fills it or keeps out of it.

use floe::{
    Collider, Compound, Shape, Water,
    glam::{Quat, Vec3, vec3},
};

use crate::{models::*, rig::*};

const MAX: Vec3 = Vec3::splat(0.5);

fn fills(soup: &[[Vec3; 3]]) -> u32 {
    fine_level([]).add_water(&Water::new(shape(soup))).unwrap()
}

/// How many particles a collider keeps from being placed around the box from zero to `MAX`.
fn displaces(collider: Collider) -> u32 {
    20 * 20 * 20 - fine_level([collider]).add_water(&block(-MAX / 2.0, 1.5 * MAX)).unwrap()
}

fn imperfect_cubes() -> [(&'static str, Soup); 6] {
    let plain = cube(Vec3::ZERO, MAX);
    let both_sides = plain.iter().flat_map(|&[a, b, c]| [[a, b, c], [a, c, b]]).collect();
    [
        ("spoiled", spoiled(&sides(Vec3::ZERO, MAX, &[5; 6]))),
        ("double-sided", both_sides),
        ("T-junctions", sides(Vec3::ZERO, MAX, &[1, 2, 3, 5, 7, 4])),
        ("cracked", cracked(&plain, 2e-4)),
        ("abutting", [cube(Vec3::ZERO, MAX.with_x(0.2)), cube(Vec3::X * 0.2, MAX)].concat()),
        ("overlapping", [cube(Vec3::ZERO, MAX.with_x(0.35)), cube(Vec3::X * 0.15, MAX)].concat()),
    ]
}

#[test]
fn imperfect_meshes_fill_and_displace_as_perfect_ones() {
    assert_eq!(fills(&cube(Vec3::ZERO, MAX)), 1000);
    for (name, soup) in imperfect_cubes() {
        assert_eq!(fills(&soup), 1000, "{name}");
        assert_eq!(displaces(Collider::new(shape(&soup))), 1000, "{name}");
    }
}

#[test]
fn an_open_vessel_fills_to_its_rim_and_only_a_closed_one_keeps_water_out() {
    let cup = sides(Vec3::ZERO, MAX, &[2; 5]);
    assert_eq!(fills(&cup), 1000);
    assert_eq!(displaces(Collider::new(shape(&cup))), 0);
    assert_eq!(displaces(Collider::new(shape(&cube(Vec3::ZERO, MAX))).hollow(true)), 1000);

    // The missing triangle is 2.9, 1.5 or 0.6 spacings wide.
    for (cuts, kept_out) in [(2, 0), (4, 0), (10, 1000)] {
        let mut bottle = sides(Vec3::ZERO, MAX, &[cuts; 6]);
        bottle.pop();
        assert_eq!(displaces(Collider::new(shape(&bottle))), kept_out, "{cuts} cuts");
    }
}

#[test]
fn a_piece_within_another_is_a_cavity() {
    let shell = [cube(Vec3::ZERO, MAX), cube(Vec3::splat(0.1), Vec3::splat(0.4))].concat();
    assert_eq!(fills(&shell), 1000 - 216);
    assert_eq!(displaces(Collider::new(shape(&shell))), 1000 - 216);
}

#[test]
fn a_turned_ball_has_its_volume() {
    let turn = Quat::from_scaled_axis(vec3(0.3, 1.0, 0.7));
    let soup: Soup = ball(0.4, 1.0, 40).iter().map(|corners| corners.map(|at| turn * at + 30.0)).collect();
    let volume = fills(&soup) as f32 * FINE_SPACING.powi(3);
    assert!((volume / (4.0 / 3.0 * std::f32::consts::PI * 0.4f32.powi(3)) - 1.0).abs() < 0.02, "{volume}");
}

#[test]
fn a_compound_fills_each_place_once() {
    let cross =
        Compound::new([(cuboid(vec3(0.6, 0.2, 0.2)), Vec3::ZERO), (cuboid(vec3(0.2, 0.6, 0.2)), Vec3::ZERO)]);
    assert_eq!(fine_level([]).add_water(&Water::new(Shape::Compound(cross.unwrap()))).unwrap(), 5 * 64);
}
