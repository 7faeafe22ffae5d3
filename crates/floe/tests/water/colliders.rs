//! Fixed solids of each shape.

use floe::{
    Collider, Pose, Shape, Water,
    glam::{Quat, Vec3, vec2, vec3},
};

use crate::rig::*;

on_both_backends!(
    each_solid_keeps_water_out,
    each_hollow_shape_keeps_water_in,
    a_wall_of_no_thickness_stops_fast_water,
    an_open_top_lets_water_in,
    water_passes_colliders_on_other_layers_and_removed_ones,
);

fn shapes() -> [Shape; 4] {
    [
        cuboid(vec3(0.8, 0.7, 0.9)),
        Shape::Sphere { radius: 0.5 },
        Shape::Cylinder { radius: 0.45, height: 0.8 },
        Shape::Capsule { radius: 0.4, height: 0.5 },
    ]
}

fn tilted() -> Pose {
    Pose::new(vec3(0.3, -0.2, 0.1), Quat::from_scaled_axis(vec3(0.4, 0.2, -0.6)))
}

/// The distance from a shape's surface, negative inside; too small past its edges.
fn distance(shape: &Shape, pose: Pose, point: Vec3) -> f32 {
    let point = (pose.rotation.inverse() * (point - pose.position)).abs();
    let radial = point.with_y(0.0).length();
    match *shape {
        Shape::Cuboid { size } => (point - size / 2.0).max_element(),
        Shape::Sphere { radius } => point.length() - radius,
        Shape::Cylinder { radius, height } => (radial - radius).max(point.y - height / 2.0),
        Shape::Capsule { radius, height } => {
            vec2(radial, (point.y - height / 2.0).max(0.0)).length() - radius
        }
        _ => unreachable!("not among the shapes"),
    }
}

fn each_solid_keeps_water_out(backend: Backend) {
    let mut water = backend.start(builder().build().unwrap());
    for shape in shapes() {
        water.reset();
        water.world_mut().set_collider(0, Collider::new(shape.clone()).at(tilted())).unwrap();
        let above = Water::new(cuboid(Vec3::splat(0.6))).at(tilted().position + Vec3::Y * 1.1);
        water.world_mut().add_water(&above.velocity(Vec3::Y * -4.0)).unwrap();
        let gaps = (0..15).map(|_| min_of(&run(&mut water, 2), |p| distance(&shape, tilted(), p.position)));
        assert_in(&format!("the least gap to {shape:?}"), gaps.fold(1.0, f32::min) / SPACING, 0.1..0.6);
        assert_eq!(run(&mut water, 0).len(), 216);
    }
}

fn each_hollow_shape_keeps_water_in(backend: Backend) {
    let mut water = backend.start(builder().build().unwrap());
    for shape in shapes() {
        water.reset();
        water.world_mut().set_collider(0, Collider::new(shape.clone()).at(tilted()).hollow(true)).unwrap();
        let ball = Water::new(Shape::Sphere { radius: 0.32 }).at(tilted().position);
        let placed = water.world_mut().add_water(&ball.velocity(vec3(5.0, -2.0, 3.0))).unwrap();
        let gaps = (0..20).map(|_| -max_of(&run(&mut water, 3), |p| distance(&shape, tilted(), p.position)));
        assert_in(&format!("the least gap to {shape:?}"), gaps.fold(1.0, f32::min) / SPACING, 0.1..0.6);

        // With the splash taken away, the rest must die down too: the walls may not stir it.
        water.world_mut().settle(1.0).unwrap();
        water.settle().unwrap();
        let (early, end) = (rms_speed(&run(&mut water, 30)), run(&mut water, 210));
        assert_eq!(end.len(), placed as usize);
        assert_in(&format!("rms speed in {shape:?}"), rms_speed(&end), 0.0..early.min(0.07));
    }
}

fn a_wall_of_no_thickness_stops_fast_water(backend: Backend) {
    let mut world = tank(builder(), Vec3::ONE);
    let drop = |at: Vec3| Water::new(cuboid(Vec3::splat(0.3))).at(at).velocity(vec3(39.0, 2.0, 1.0));
    world.add_water(&drop(Vec3::splat(0.5))).unwrap();
    world.add_water(&drop(vec3(-1.0, 0.5, 0.5))).unwrap();
    let mut water = backend.start(world);
    for _ in 0..12 {
        let now = run(&mut water, 1);
        assert!(now.len() == 54 && is_within(&now[..27], Vec3::ZERO, Vec3::ONE), "water got out");
        assert!(now[27..].iter().all(|&p| !is_within(&[p], Vec3::ZERO, Vec3::ONE)), "water got in");
    }
}

fn an_open_top_lets_water_in(backend: Backend) {
    let mut water = backend.start(builder().build().unwrap());
    let [lidded, open] = [false, true].map(|open_top| {
        water.reset();
        water
            .world_mut()
            .set_collider(0, wall(Vec3::ZERO, Vec3::ONE).hollow(true).open_top(open_top))
            .unwrap();
        water.world_mut().add_water(&block(vec3(0.3, 1.1, 0.3), vec3(0.7, 1.5, 0.7))).unwrap();
        // Before any can splash out again.
        run(&mut water, 27).into_iter().filter(|&p| is_within(&[p], Vec3::ZERO, Vec3::ONE)).count()
    });
    assert_eq!((lidded, open), (0, 64));
}

fn water_passes_colliders_on_other_layers_and_removed_ones(backend: Backend) {
    let mut world = tank(builder(), vec3(0.4, 3.0, 0.4));
    change(&mut world, |settings| settings.layers = 0b01);
    let shelf = |top: f32| wall(vec3(-1.0, top - 0.2, -1.0), vec3(1.0, top, 1.0));
    world.set_collider(1, shelf(1.5).layers(0b10)).unwrap();
    world.set_collider(2, shelf(1.0).layers(0b11)).unwrap();
    world.add_water(&block(Vec3::Y * 1.6, vec3(0.4, 1.9, 0.4))).unwrap();
    let mut water = backend.start(world);
    assert_in("height on the shelf", mean(&run(&mut water, 150), |p| p.position.y), 1.1..1.25);
    assert!(water.world_mut().remove_collider(2));
    assert_in("height on the floor", mean(&run(&mut water, 60), |p| p.position.y), 0.1..0.5);
}
