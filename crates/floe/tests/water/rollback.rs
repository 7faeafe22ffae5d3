//! Going back some ticks, and playing them again.

use floe::{
    Snapshot,
    glam::{Vec3, vec3},
};

use crate::rig::*;

on_both_backends!(
    a_replay_moves_its_colliders_on_from_the_snapshot,
    a_collider_that_was_not_rolled_back_throws_nothing
);

fn paddle_at(tick: u64) -> Vec3 {
    vec3(0.3 + 0.02 * tick as f32, 0.5, 0.4)
}

fn paddled(backend: Backend) -> floe::Headless {
    let mut world = tank(builder(), vec3(2.0, 2.0, 0.8));
    world.set_collider(1, floe::Collider::new(cuboid(vec3(0.2, 1.0, 0.4))).at(paddle_at(0))).unwrap();
    world.add_water(&block(Vec3::ZERO, vec3(2.0, 0.5, 0.8))).unwrap();
    backend.start(world)
}

fn play(water: &mut floe::Headless, ticks: std::ops::RangeInclusive<u64>) -> Vec<floe::Particle> {
    ticks.map(|tick| shove(water, 1, paddle_at(tick))).last().unwrap()
}

fn a_replay_moves_its_colliders_on_from_the_snapshot(backend: Backend) {
    let mut water = paddled(backend);
    play(&mut water, 1..=10);
    let snapshot = Snapshot::from_bytes(&water.snapshot().unwrap().to_bytes()).unwrap();
    let wanted = play(&mut water, 11..=35);
    for ahead in [11, 12, 35] {
        water.restore(&snapshot).unwrap();
        play(&mut water, 11..=ahead);
        water.restore(&snapshot).unwrap();
        assert!(play(&mut water, 11..=35) == wanted, "from {ahead}");
    }
    let mut other = paddled(backend);
    other.restore(&snapshot).unwrap();
    assert!(play(&mut other, 11..=35) == wanted);
}

fn a_collider_that_was_not_rolled_back_throws_nothing(backend: Backend) {
    let mut water = paddled(backend);
    play(&mut water, 1..=10);
    let snapshot = water.snapshot().unwrap();
    play(&mut water, 11..=35);
    water.world_mut().move_collider(1, paddle_at(36)).unwrap();
    water.restore(&snapshot).unwrap();
    assert_in("fastest", fastest(&play(&mut water, 37..=39)), 0.0..4.0);
}
