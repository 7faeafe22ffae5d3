//! What liquids other than water freeze to.

use floe::{
    Headless, Heat, Liquid, Piece, Snapshot, World,
    glam::{Vec3, vec3},
};

use crate::rig::*;

on_both_backends!(wax_sets_and_melts_again, a_thaw_leaves_stone_standing, shattered_stone_stays_stone);

/// A block on a floor, of 0.8 by 0.4 by 0.6 m.
fn slab(liquid: Liquid, celsius: f32) -> World {
    let mut world = tank(builder(), vec3(3.0, 2.0, 0.6));
    let name = liquid.name.clone();
    world.add_liquid(liquid).unwrap();
    world.add_water(&block(Vec3::ZERO, vec3(0.8, 0.4, 0.6)).liquid(name).temperature(celsius)).unwrap();
    world
}

fn pieces(water: &Headless) -> Vec<Piece> {
    water.world().ice_pieces().collect()
}

fn wax_sets_and_melts_again(backend: Backend) {
    let mut water = backend.start(slab(Liquid::wax(), 70.0));
    for (celsius, solid) in [(50.0, 192), (58.0, 192), (90.0, 0)] {
        water.world_mut().set_heat(0, Heat::new(cuboid(Vec3::splat(9.0)), celsius).rate(300.0)).unwrap();
        assert_eq!(frozen(&run(&mut water, 15)), solid, "at {celsius} °C");
        assert_eq!(Vec::from_iter(pieces(&water).iter().map(Piece::liquid)), vec![1; solid.min(1)]);
    }
}

fn a_thaw_leaves_stone_standing(backend: Backend) {
    let mut world = slab(Liquid::lava(), -10.0);
    world.add_water(&block(Vec3::X * 0.8, vec3(1.2, 0.4, 0.6)).temperature(-10.0)).unwrap();
    let mut water = backend.start(world);
    assert_eq!(frozen(&run(&mut water, 10)), 288);
    let saved = Snapshot::from_bytes(&water.snapshot().unwrap().to_bytes()).unwrap();
    water.restore(&saved).unwrap();
    let [both] = &pieces(&water)[..] else { panic!("ice freezes to stone") };
    assert_in("mass over that of both", both.mass().kilograms() / (192.0 * 2.6 + 96.0 * 0.917), 0.999..1.001);
    water.world_mut().melt_all();
    assert!(run(&mut water, 10).iter().all(|it| it.frozen == (it.liquid == 1)));
    let [stone] = &pieces(&water)[..] else { panic!("the stone is left") };
    assert!(stone.is_anchored() && stone.liquid() == 1);
    assert_in("mass over that of the stone", stone.mass().kilograms() / (192.0 * 2.6), 0.999..1.001);
}

fn shattered_stone_stays_stone(backend: Backend) {
    let mut world = slab(Liquid::lava(), 10.0);
    world.add_water(&block(Vec3::X * 0.8, vec3(2.4, 0.4, 0.6)).liquid("lava").temperature(10.0)).unwrap();
    let mut water = backend.start(world);
    let count = run(&mut water, 10).len();
    water.world_mut().shatter(&cuboid(Vec3::splat(9.0)), Vec3::ZERO).unwrap();
    let particles = run(&mut water, 20);
    assert!(pieces(&water).len() > 1, "it has welded shut");
    assert_eq!(frozen(&particles), count);
    assert_in("hottest", max_of(&particles, |it| it.temperature), 9.9..10.1);
}

#[test]
fn lava_in_cool_air_flows_before_it_sets() {
    let mut world = slab(Liquid::lava(), 1100.0);
    change(&mut world, |it| it.air_temperature = Some(20.0));
    let mut water = Backend::Cpu.start(world);
    assert_eq!(frozen(&run(&mut water, 240)), 0);
    let particles = run(&mut water, 1560);
    let top = max_of(&particles, |it| it.position.y);
    assert!(
        particles.iter().all(|it| it.frozen || it.position.y < top - SPACING / 2.0),
        "no crust after 30 s"
    );
}
