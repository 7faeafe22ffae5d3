//! Water that has no room is eased aside, and gains no speed from it.

use std::f32::consts::PI;

use floe::{
    Collider, Emitter, Headless, Particle, Pause, Shape, Water, World,
    glam::{Quat, Vec3, vec3},
};

use crate::rig::*;

on_both_backends!(
    a_drowned_source_gives_its_flow_gently,
    a_tap_in_a_full_tank_holds_back_and_says_so,
    a_solid_that_appears_or_is_teleported_throws_nothing,
    a_thin_wall_leaves_a_pool_still,
    a_pause_ends_gently,
    shapes_that_meet_keep_their_volume,
    water_of_any_size_has_its_volume_and_starts_still,
    ice_melts_in_place_without_a_stir,
    spray_that_melts_on_a_wall_only_falls,
    water_leaves_with_its_emitters_velocity,
);

/// The highest speed and the highest place of any particle during some ticks.
fn extremes(water: &mut Headless, ticks: u32) -> (f32, f32) {
    (0..ticks / 3).map(|_| run(water, 3)).fold((0.0, f32::MIN), |(speed, height), now| {
        (fastest(&now).max(speed), max_of(&now, |p| p.position.y).max(height))
    })
}

fn settled_pool(backend: Backend, filled: Vec3) -> Headless {
    let mut water = backend.start(pool(filled.with_y(20.0), filled));
    run(&mut water, 60);
    water
}

fn a_drowned_source_gives_its_flow_gently(backend: Backend) {
    let flow = 0.06;
    let nozzle = Emitter::nozzle(0.2, flow).toward(vec3(0.3, 1.0, 0.1));
    for source in [nozzle, Emitter::volume(Shape::Sphere { radius: 0.22 }, flow)] {
        let mut water = settled_pool(backend, vec3(1.0, 1.2, 1.0));
        water.world_mut().set_emitter(1, source.at(vec3(0.47, 0.33, 0.52))).unwrap();
        let (speed, height) = extremes(&mut water, 180);
        let end = run(&mut water, 0);
        let volume = end.len() as f32 * SPACING.powi(3);
        assert_in("added over asked", (volume - 1.2) / (3.0 * flow), 0.9..1.05);
        assert_in("level over volume", level(&end) / volume, 0.96..1.04);
        assert_in("fastest", speed, 0.0..2.0);
        assert_in("highest over the pool", height - volume, -0.1..0.15);
    }
}

fn a_tap_in_a_full_tank_holds_back_and_says_so(backend: Backend) {
    let mut world = pool(Vec3::ONE, vec3(1.0, 0.8, 1.0));
    world.set_emitter(1, Emitter::nozzle(0.15, 0.1).at(vec3(0.5, 0.85, 0.5))).unwrap();
    let mut water = backend.start(world);
    run(&mut water, 30);
    assert!(!water.finish().unwrap().emitters_paused());
    assert_in("fastest", extremes(&mut water, 360).0, 0.0..5.0);
    assert_in("water over the tank's volume", run(&mut water, 0).len() as f32 / 1000.0, 0.97..1.1);
    assert!(water.finish().unwrap().emitters_paused());
}

fn a_solid_that_appears_or_is_teleported_throws_nothing(backend: Backend) {
    let (middle, turn) = (vec3(0.62, 0.71, 0.57), Quat::from_euler(Default::default(), 0.5, 0.3, 0.2));
    let rock = Collider::new(cuboid(Vec3::splat(0.6)));
    for is_teleported in [false, true] {
        let mut water = settled_pool(backend, vec3(1.2, 1.5, 1.2));
        if is_teleported {
            water.world_mut().set_collider(1, rock.clone().at(Vec3::Y * 10.0)).unwrap();
            run(&mut water, 1);
        }
        water.world_mut().set_collider(1, rock.clone().at(floe::Pose::new(middle, turn))).unwrap();
        let (speed, height) = extremes(&mut water, 180);
        assert_in("fastest", speed, 0.0..4.0);
        assert_in("highest", height, 1.5..2.1);
        let end = run(&mut water, 0);
        assert_eq!(end.len(), 2160);
        assert_eq!(count(&end, |at| (turn.inverse() * (at - middle)).abs().max_element() < 0.29), 0);
    }
}

fn a_thin_wall_leaves_a_pool_still(backend: Backend) {
    let mut water = settled_pool(backend, vec3(1.4, 1.2, 0.6));
    let pane = Collider::new(cuboid(vec3(0.01, 2.0, 3.0)))
        .at(floe::Pose::new(vec3(0.83, 1.3, 0.3), Quat::from_rotation_z(0.3)));
    water.world_mut().set_collider(1, pane).unwrap();
    let (speed, height) = extremes(&mut water, 120);
    assert_in("fastest", speed, 0.0..1.4);
    assert_in("highest", height, 1.1..1.4);
}

fn a_pause_ends_gently(backend: Backend) {
    let mut water = settled_pool(backend, vec3(1.2, 0.5, 1.2));
    let world = water.world_mut();
    world.set_pause(1, Pause::new(cuboid(vec3(4.0, 2.0, 4.0))).at(vec3(0.6, 0.4, 0.6))).unwrap();
    world.set_emitter(2, Emitter::nozzle(0.2, 0.15).at(vec3(0.6, 2.2, 0.6))).unwrap();
    run(&mut water, 120);
    water.world_mut().remove_emitter(2);
    run(&mut water, 60);
    water.world_mut().remove_pause(1);
    let (speed, height) = extremes(&mut water, 90);
    assert_in("fastest over a fall from the tap", speed / (2.0 * G * 2.2).sqrt(), 0.0..1.1);
    assert_in("highest", height, 0.0..2.3);
}

fn shapes_that_meet_keep_their_volume(backend: Backend) {
    for (seam, overlap) in [(0.36, 0.0), (0.44, 0.0), (0.4, 0.23), (0.37, 0.18)] {
        let mut world = pool(vec3(0.8, 3.0, 0.8), vec3(0.8, seam + overlap, 0.8));
        world.add_water(&block(Vec3::Y * seam, vec3(0.8, seam + 0.56, 0.8))).unwrap();
        let mut water = backend.start(world);
        assert_in(
            "layers over the depth",
            run(&mut water, 0).len() as f32 / 64.0 - (seam + 0.56) / SPACING,
            -1.0..1.0,
        );
        assert_in("fastest", extremes(&mut water, 60).0, 0.0..1.2);
    }
}

fn water_of_any_size_has_its_volume_and_starts_still(backend: Backend) {
    let boxes = [vec3(0.64, 0.76, 1.33), vec3(1.27, 0.44, 0.96), vec3(0.36, 1.94, 0.45)]
        .map(|size| (cuboid(size), size.element_product()));
    let cups = [(0.43, 0.76), (0.52, 0.76), (0.33, 9.0)]
        .map(|(radius, height)| (Shape::Cylinder { radius, height }, PI * radius * radius * height));
    for (shape, volume) in boxes.into_iter().chain(cups) {
        let mut world = builder().build().unwrap();
        world.set_collider(0, Collider::new(shape.clone()).open_top(true)).unwrap();
        // With a drop in the world, new water is checked against the old.
        world.add_water(&block(Vec3::splat(9.0), Vec3::splat(9.1))).unwrap();
        let mut water = backend.start(world);
        run(&mut water, 1);
        water.world_mut().add_water(&Water::new(shape)).unwrap();
        let mut particles = run(&mut water, 20);
        particles.retain(|particle| particle.position.x < 5.0);
        assert_in("share of the volume", particles.len() as f32 * SPACING.powi(3) / volume, 0.96..1.03);
        assert_in("rms speed", rms_speed(&particles), 0.0..0.15);
    }
}

fn ice_melts_in_place_without_a_stir(backend: Backend) {
    let mut water = settled_pool(backend, vec3(0.7, 3.0, 0.6));
    water.world_mut().freeze_all();
    assert_eq!(frozen(&run(&mut water, 120)), 1260);
    water.world_mut().melt_all();
    let (speed, height) = extremes(&mut water, 90);
    assert_eq!(frozen(&run(&mut water, 0)), 0);
    assert_in("fastest", speed, 0.0..0.5);
    assert_in("highest", height, 2.9..3.05);
}

fn spray_that_melts_on_a_wall_only_falls(backend: Backend) {
    let mut water = backend.start(pool(vec3(4.0, 6.0, 1.2), vec3(1.6, 1.6, 1.2)));
    run(&mut water, 60);
    water.world_mut().freeze_all();
    run(&mut water, 60);
    water.world_mut().melt_all();
    let start = run(&mut water, 1);
    for _ in 0..12 {
        let now = run(&mut water, 2);
        let rises = now.iter().zip(&start).filter(|(_, before)| before.position.y > 1.5);
        let highest = rises.map(|(after, before)| after.position.y - before.position.y).reduce(f32::max);
        assert_in("highest rise", highest.unwrap(), -1.0..SPACING / 2.0);
    }
}

fn water_leaves_with_its_emitters_velocity(backend: Backend) {
    let velocity = vec3(3.0, 0.0, -2.0);
    for ticks_per_frame in [1, 3] {
        let mut water = backend.start(World::builder(SPACING).capacity(1000).build().unwrap());
        for tick in (0..36).step_by(ticks_per_frame) {
            let nozzle = Emitter::nozzle(0.2, 0.25).at(velocity * tick as f32 / 60.0);
            water.world_mut().set_emitter(0, nozzle).unwrap();
            run(&mut water, ticks_per_frame as u32);
        }
        let late = run(&mut water, 0).split_off(50);
        let share = |p: &Particle| p.velocity.dot(velocity) / velocity.length_squared();
        assert_in("speed over the nozzle's", mean(&late, share), 0.9..1.05);
        assert_in("its spread", mean(&late, |p| (share(p) - 1.0).abs()), 0.0..0.2);
    }
}
