//! What water has touched looks wet for a while.

use floe::{Collider, Shape};
use glam::{Vec3, vec3};

use crate::host::{Eye, Host};
use crate::water::block;

/// How much of its light each point has kept, after the water has been gone for some seconds.
fn light_at<const N: usize>(host: &mut Host, eye: Eye, seconds: f32, points: [Vec3; N]) -> [f32; N] {
    host.update(&[], seconds);
    let wet = host.picture(&[], eye);
    points.map(|point| {
        let color = wet.at(eye.pixel_of(point));
        // The box is pure red, and the floor is grey.
        color.x
            / if color.x > 2.0 * color.y {
                1.0
            } else {
                0.5 + 0.1 * ((point.x * 4.0).floor() + (point.z * 4.0).floor()).rem_euclid(2.0)
            }
    })
}

#[test]
fn a_floor_has_a_swash_line_where_the_water_ended_and_then_dries() {
    let eye = Eye::orthographic(Vec3::Y * 3.0, Vec3::ZERO, 1.2);
    let floor = Collider::new(Shape::Cuboid { size: vec3(9.0, 1.0, 9.0) }).at(Vec3::NEG_Y * 0.5);
    for colliders in [&[(1.into(), floor)][..], &[]] {
        let mut host = Host::new();
        host.lighting.sun = Vec3::ZERO;
        host.renderer.set_colliders(colliders);
        host.update(&block(vec3(-0.8, 0.0, -0.8), vec3(0.1, 0.15, 0.8)), 0.05);
        let points = [-0.4, 0.04, 0.17].map(|x| vec3(x, 0.0, 0.12));
        let [within, at_edge, beyond] = light_at(&mut host, eye, 0.5, points);
        assert!(within < 0.8 && at_edge < 0.85 && beyond > 0.99, "{within}, {at_edge} and {beyond}");
        let [later, ..] = light_at(&mut host, eye, 2.5, points);
        assert!(later > within + 0.05, "{later} after {within}");
        assert!(light_at(&mut host, eye, 3.5, points).iter().all(|&light| light > 0.99));
    }
}

#[test]
fn a_crate_takes_its_wetness_along_and_a_thin_wall_stays_dry_behind() {
    let mut host = Host::new();
    let half = vec3(0.3, 0.3, 0.002);
    let place = |host: &mut Host, centre: Vec3| {
        host.red_box = [centre - half, centre + half];
        host.renderer
            .set_colliders(&[(1.into(), Collider::new(Shape::Cuboid { size: 2.0 * half }).at(centre))]);
    };
    place(&mut host, Vec3::Y * 0.3);
    host.update(&block(vec3(-0.4, 0.0, 0.0), vec3(0.4, 0.3, 0.4)), 0.05);
    let centre = vec3(2.3, 1.4, -0.7);
    place(&mut host, centre);
    let points = [-0.15, 0.15].map(|rise| centre + Vec3::Y * rise);
    let [front, back] =
        [2.0, -2.0].map(|z| light_at(&mut host, Eye::perspective(centre + Vec3::Z * z, centre), 0.1, points));
    assert!(front[0] < 0.8 && front[1] > 0.99, "{front:?} below and above the waterline");
    assert!(back.iter().all(|&light| light > 0.99), "{back:?} on the dry side");
}
