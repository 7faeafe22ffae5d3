//! Steam.

use floe::{
    Event, Headless, Heat, Liquid, Particle, Shape, Water,
    glam::{Vec3, vec3},
};

use crate::rig::*;

on_both_backends!(
    fire_dries_a_puddle,
    each_liquid_boils_at_its_own_point,
    lava_in_water_makes_stone_and_steam
);

/// The particles that events tell of, by liquid; all within two corners.
fn boiled(water: &mut Headless, min: Vec3, max: Vec3) -> [u64; 2] {
    let mut counts = [0; 2];
    for event in water.world_mut().take_events() {
        let Event::Boiled { position, volume, liquid, .. } = event else { continue };
        assert!(position.cmpge(min).all() && position.cmple(max).all(), "steam at {position}");
        counts[usize::from(liquid)] += (volume / SPACING.powi(3)).round() as u64;
    }
    counts
}

fn fire_dries_a_puddle(backend: Backend) {
    let size = vec3(1.0, 0.2, 1.0);
    let mut world = pool(size.with_y(2.0), size);
    world.set_heat(0, Heat::new(cuboid(Vec3::splat(9.0)), 300.0)).unwrap();
    let mut water = backend.start(world);
    // After the first ticks have warmed it, 200 degrees at a rate of 24 bring 540 in a ninth of a second.
    let left = run(&mut water, 12);
    assert_in("share left", left.len() as f32 / 200.0, 0.1..0.4);
    assert!(left.iter().all(|it| it.temperature == 100.0));
    assert!(water.draw_particles().unwrap().iter().all(|it| it.is_boiling()));
    assert!(run(&mut water, 100).is_empty());
    assert_eq!((water.world().report().evaporated(), water.world().report().drained()), (200, 0));
    assert_eq!(boiled(&mut water, Vec3::splat(-0.1), size + 0.1), [200, 0]);
}

fn each_liquid_boils_at_its_own_point(backend: Backend) {
    let mut world = pool(vec3(0.6, 2.0, 0.6), vec3(0.6, 0.3, 0.6));
    world.add_liquid(Liquid::oil()).unwrap();
    let oil = world.add_water(&block(Vec3::Y * 0.3, Vec3::splat(0.6)).liquid("oil")).unwrap();
    world.set_heat(0, Heat::new(cuboid(Vec3::splat(9.0)), 220.0).rate(100.0)).unwrap();
    let mut water = backend.start(world);
    let left = run(&mut water, 60);
    assert!(left.len() == oil as usize && left.iter().all(|it| it.liquid == 1 && it.temperature > 200.0));
    assert_eq!(boiled(&mut water, Vec3::splat(-0.1), Vec3::ONE), [oil.into(), 0]);
}

#[test]
fn a_pool_that_simmers_does_not_sleep_through_it() {
    let mut world = tank(builder(), vec3(0.8, 2.0, 0.8));
    world.add_water(&block(Vec3::ZERO, vec3(0.8, 0.6, 0.8)).temperature(100.0)).unwrap();
    world.set_heat(0, Heat::new(cuboid(Vec3::splat(9.0)), 110.0).rate(1.0)).unwrap();
    let left = run(&mut Backend::Cpu.start(world), 1800).len() as f32 / 384.0;
    assert_in("share left over that of theory", left / (-30.0 * 10.0 / 540.0_f32).exp(), 0.85..1.15);
}

fn lava_in_water_makes_stone_and_steam(backend: Backend) {
    let mut world = pool(vec3(1.2, 3.0, 0.8), vec3(1.2, 0.7, 0.8));
    world.add_liquid(Liquid::lava()).unwrap();
    let lava = world
        .add_water(&Water::new(Shape::Sphere { radius: 0.22 }).at(vec3(0.6, 1.0, 0.4)).liquid("lava"))
        .unwrap();
    let mut water = backend.start(world);
    let all = run(&mut water, 0).len() as u64;
    let particles = run(&mut water, 200);
    let stone = of_liquid(&particles, 1);
    assert_eq!((stone.len(), frozen(&of_liquid(&particles, 0))), (lava as usize, 0));
    assert_in("share that is stone", frozen(&stone) as f32 / lava as f32, 0.9..1.01);
    let evaporated = water.finish().unwrap().evaporated();
    assert_eq!(particles.len() as u64 + evaporated, all);
    // All its heat would boil 1.5 times its volume.
    assert_in("steam over lava", evaporated as f32 / lava as f32, 0.1..1.5);
}

#[test]
fn heat_that_passes_between_liquids_is_kept() {
    let mut world = pool(vec3(0.6, 2.0, 0.6), vec3(0.6, 0.3, 0.6));
    world.add_liquid(Liquid::oil()).unwrap();
    change(&mut world, |it| (it.conduction, it.liquids[0].conduction) = (0.01, 0.01));
    world.add_water(&block(Vec3::Y * 0.3, Vec3::splat(0.6)).liquid("oil").temperature(90.0)).unwrap();
    let capacity = |it: &Particle| [4.2, 1.6][usize::from(it.liquid)];
    let mut water = Backend::Cpu.start(world);
    let [before, after] = [0, 600].map(|ticks| run(&mut water, ticks));
    let heat = |particles: &[Particle]| mean(particles, |it| it.temperature * capacity(it));
    assert_in("the oil's temperature", mean(&of_liquid(&after, 1), |it| it.temperature), 32.0..60.0);
    assert_in("heat over that at the start", heat(&after) / heat(&before), 0.99..1.01);
}
