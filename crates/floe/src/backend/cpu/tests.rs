//! What only the CPU backend can show: its lists of neighbours, and its vector instructions.

use fearless_simd::Level;
use glam::{IVec3, Vec3, vec3};
use proptest::{array::uniform3, prelude::*};

use super::{CpuWater, Solver};
use crate::{
    Collider, Liquid, Particle, Settings, Shape, World,
    geometry::Bounds,
    neighbours::{Grid, Lists, grid::SEARCH_RADIUS},
    step::{Plan, Stage},
    tests::{
        clouds::{SPACING, clumps, cube, inject, noise},
        seeded,
    },
};

/// Sorts and searches, on a grid made for `expected` if given, and compares each list with all pairs.
fn assert_lists_are_exact(points: &[Vec3], expected: Option<Bounds>, level: Level) {
    let mut world = World::builder(SPACING).build().unwrap();
    inject(&mut world, points, |_| Vec3::ZERO);
    let (scale, mut solver) = (world.config.scale, Solver::new(level));
    let mut plan = Plan::new(scale);
    world.plan(&mut plan, &mut |_| true);
    if let Some(bounds) = expected {
        plan.grid = Grid::covering(bounds, plan.params.slots, scale);
    }
    solver.start(&mut plan);
    for stage in [Stage::Begin, Stage::Sort, Stage::Search { has_tentative: false }] {
        solver.run(stage, &mut plan);
    }

    let positions = &solver.particles.positions;
    let mut origins: Vec<usize> = positions.iter().map(|position| position.tag.origin()).collect();
    origins.sort_unstable();
    assert!(origins.into_iter().eq(0..points.len()), "the sort lost or doubled a particle");
    let lists = || solver.lists.get(points.len()).iter().flat_map(Lists::iter);
    assert_eq!(lists().count(), points.len());
    for (own, (blocks, padding)) in positions.iter().zip(lists()) {
        let list = blocks.as_flattened();
        let mut listed = vec![0; points.len()];
        list[..list.len() - padding as usize].iter().for_each(|&other| listed[other as usize] += 1);
        for (other, times) in positions.iter().zip(listed) {
            let distance = scale.between(own.value, other.value).length();
            let is_borderline = (distance - SEARCH_RADIUS).abs() < 1e-3 && times <= 1;
            assert!(
                is_borderline || times == u32::from(distance < SEARCH_RADIUS),
                "listed {times} times at {distance}"
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_neighbour_is_dropped_or_doubled(points in clumps()) {
        assert_lists_are_exact(&points, None, Level::new());
    }

    #[test]
    fn nor_when_the_water_has_left_the_grid_made_for_it(points in clumps(), bits in uniform3(0.0..30.0_f32)) {
        let max = Vec3::from(bits).exp2().as_ivec3();
        assert_lists_are_exact(&points, Some(Bounds { min: IVec3::ZERO, max }), Level::new());
    }

    #[test]
    fn nor_without_vector_instructions(points in clumps()) {
        assert_lists_are_exact(&points, None, Level::fallback());
    }
}

#[test]
fn particles_on_the_edges_of_cells_or_in_one_spot_are_listed_once() {
    assert_lists_are_exact(&cube(11, SEARCH_RADIUS / 4.0, 0.0), None, Level::new());
    assert_lists_are_exact(&[Vec3::ZERO; 700], None, Level::new());
}

#[test]
fn portable_instructions_agree_with_the_native_ones() {
    assert_instructions_agree(1);
}

#[test]
fn portable_instructions_agree_among_sixteen_liquids() {
    assert_instructions_agree(16);
}

fn assert_instructions_agree(liquids: u8) {
    let after_a_tick = |level: Level| {
        let mut world = World::builder(SPACING).tick_seconds(0.005).build().unwrap();
        world
            .set_settings(Settings { viscosity: 300.0, surface_tension: 20.0, ..Settings::default() })
            .unwrap();
        let tank = Collider::new(Shape::Cuboid { size: vec3(0.5, 1.0, 0.5) }).hollow(true);
        world.set_collider(0, tank.at(vec3(0.25, 0.5, 0.25))).unwrap();
        for number in 1..liquids {
            let more = f32::from(number);
            let liquid = Liquid { density: 1000.0 + 50.0 * more, viscosity: 3.0 * more, ..Liquid::water() };
            world.add_liquid(liquid.named(number.to_string())).unwrap();
        }
        let particle = |(id, place): (u32, Vec3)| Particle {
            velocity: noise(id) * 20.0 * SPACING,
            liquid: (id % u32::from(liquids)) as u8,
            ..Particle::new(place * SPACING)
        };
        world.insert_particles(&(0..).zip(cube(10, 1.0, 0.1)).map(particle).collect::<Vec<_>>()).unwrap();
        let mut water = CpuWater { solver: Solver::new(level), ..CpuWater::new(world) };
        water.step().unwrap();
        let mut particles = water.particles();
        particles.sort_by_key(|particle| particle.id);
        particles
    };
    let native = after_a_tick(Level::new());
    for portable in [Level::baseline(), Level::fallback()].map(after_a_tick) {
        assert_eq!(portable.len(), 1000);
        for (a, b) in native.iter().zip(portable) {
            assert!(
                a.position.distance(b.position) < 1e-5 && a.velocity.distance(b.velocity) < 1e-3,
                "{a:?} {b:?}"
            );
        }
    }
}
