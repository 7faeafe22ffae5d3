//! A shape has the volume that it has, however its parts overlap or lie apart.

use std::f32::consts::PI;

use floe::{
    Collider, Compound, Force, Heat, Pose, Query, Shape, Water,
    glam::{Vec3, vec3},
};

use crate::{models::*, rig::*};

on_both_backends!(overlapping_parts_push_heat_and_sense_once, no_water_stays_in_a_solid_that_appears);

fn compound(parts: [(Vec3, Vec3); 2]) -> Shape {
    Shape::Compound(
        Compound::new(parts.map(|(size, position)| (cuboid(size), Pose::from(position)))).unwrap(),
    )
}

fn overlapping_parts_push_heat_and_sense_once(backend: Backend) {
    let cross = compound([(vec3(3.0, 1.0, 1.0), Vec3::ZERO), (vec3(1.0, 3.0, 1.0), Vec3::ZERO)]);
    let mut world = builder().build().unwrap();
    change(&mut world, |settings| settings.gravity = Vec3::ZERO);
    world.add_water(&Water::new(cuboid(Vec3::splat(0.5)))).unwrap();
    world.set_force(0, Force::push(cross.clone(), Vec3::X)).unwrap();
    world.set_heat(0, Heat::new(cross.clone(), 50.0).rate(1.0)).unwrap();
    world.set_query(0, Query::volume(cross.clone())).unwrap();
    let mut water = backend.start(world);
    let end = run(&mut water, 30);
    assert_in("speed", mean(&end, |particle| particle.velocity.x), 0.49..0.51);
    assert_in("temperature", mean(&end, |particle| particle.temperature), 25.5..26.0);
    assert_in("volume", water.world().answer(0).unwrap().volume().unwrap().water, 0.124..0.126);
    assert_in("mass", cross.solid_mass(1.0, SPACING).unwrap().kilograms(), 4.9..5.1);
}

fn no_water_stays_in_a_solid_that_appears(backend: Backend) {
    let solids = [
        cuboid(Vec3::splat(0.7)),
        shape(&cube(Vec3::splat(-0.35), Vec3::splat(0.35))),
        shape(&ball(0.45, 1.0, 12)),
    ];
    // On the floor, just over it, and half through it.
    for (solid, height) in solids.iter().flat_map(|solid| [0.35, 0.38, 0.1].map(|height| (solid, height))) {
        let mut water = backend.start(pool(vec3(1.2, 9.0, 1.1), vec3(1.2, 0.5, 1.1)));
        run(&mut water, 5);
        let middle = vec3(0.57, height, 0.53);
        water.world_mut().set_collider(1, Collider::new(solid.clone()).at(middle)).unwrap();
        let end = run(&mut water, 45);
        let is_inside = |at: Vec3| (at - middle).abs().max_element() < 0.34 && at.distance(middle) < 0.43;
        assert_eq!((end.len(), count(&end, is_inside)), (660, 0), "{solid:?} at {height}");
    }
}

#[test]
fn a_hole_too_small_for_a_particle_is_no_hole() {
    let placed_inside = |rings: u32| {
        let mut soup = ball(0.5, 1.0, rings);
        soup.remove(soup.len() / 2);
        let mut world = builder().build().unwrap();
        world.set_collider(0, Collider::new(shape(&soup))).unwrap();
        world.add_water(&Water::new(cuboid(Vec3::splat(1.4)))).unwrap();
        count(&run(&mut Backend::Cpu.start(world), 0), |at| at.length() < 0.4)
    };
    assert!(placed_inside(20) == 0 && placed_inside(4) > 100);
}

#[test]
fn round_shapes_and_distant_parts_get_their_volumes() {
    let ponds = compound([(Vec3::splat(0.5), Vec3::ZERO), (Vec3::splat(0.5), vec3(400.03, 100.0, 399.96))]);
    let mut shapes = vec![(ponds, 0.25)];
    for radius in [0.37, 0.5, 0.83_f32] {
        shapes.push((Shape::Sphere { radius }, 4.0 / 3.0 * PI * radius.powi(3)));
        shapes.push((Shape::Cylinder { radius, height: 0.7 }, 0.7 * PI * radius * radius));
    }
    for (shape, volume) in shapes {
        let placed = builder().build().unwrap().add_water(&Water::new(shape.clone())).unwrap();
        assert_in(&format!("{shape:?}"), placed as f32 * SPACING.powi(3) / volume, 0.95..1.05);
    }
}
