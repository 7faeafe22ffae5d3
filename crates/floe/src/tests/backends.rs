//! One tick of each backend against the brute-force reference.

use std::{cell::RefCell, sync::LazyLock};

use glam::{Vec3, vec3};
use proptest::test_runner::TestRunner;

use super::{
    clouds::{SPACING, clumps, cube, inject, noise},
    reference, seeded,
};
use crate::{Collider, Gpu, Headless, Settings, Shape, World, step::Plan};

struct Case {
    points: Vec<Vec3>,
    settings: Settings,
    tick_seconds: f32,
    /// The velocity that all share, and the most that each differs from it along an axis; spacings/s.
    wind: Vec3,
    scatter: f32,
    has_floor: bool,
    /// In spacings a substep, and in rest densities.
    tolerance: f64,
}

impl Case {
    /// A tick so short that it is one substep, and the lists of neighbours are exact.
    fn new(points: Vec<Vec3>) -> Self {
        let settings = Settings { max_speed: 1000.0, coarse_pressure: false, ..Settings::default() };
        Self {
            points,
            settings,
            tick_seconds: 0.002,
            wind: Vec3::ZERO,
            scatter: 20.0,
            has_floor: false,
            tolerance: 2e-5,
        }
    }

    fn world(&self) -> World {
        let mut world =
            World::builder(SPACING).capacity(4000).tick_seconds(self.tick_seconds).build().unwrap();
        world.set_settings(self.settings.clone()).unwrap();
        if self.has_floor {
            let floor = Collider::new(Shape::Cuboid { size: vec3(8.0, 1.0, 8.0) }).at(Vec3::Y * -0.5);
            world.set_collider(0, floor).unwrap();
        }
        world
    }

    fn backends(&self) -> [(&'static str, Headless); 2] {
        static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open_at_default_limits().unwrap());
        [("CPU", Headless::cpu(self.world())), ("GPU", Headless::gpu(self.world(), &GPU).unwrap())]
    }

    /// Returns the plan of the tick, so that a test can check that it met what it meant to.
    fn check(&self) -> Plan {
        self.check_on(&mut self.backends())
    }

    fn check_on(&self, backends: &mut [(&str, Headless)]) -> Plan {
        let fill =
            |world: &mut World| inject(world, &self.points, |id| self.wind + noise(!id) * self.scatter);
        let mut world = self.world();
        let mut plan = Plan::new(world.config.scale);
        fill(&mut world);
        world.plan(&mut plan, &mut |_| true);
        let expected = reference::tick(&plan, self.has_floor);
        let unit = f64::from(plan.params.spacings_per_unit);
        for (name, water) in backends {
            water.reset();
            fill(water.world_mut());
            water.step().unwrap();
            let mut records = water.snapshot().unwrap().records;
            records.sort_by_key(|record| record.id);
            assert!(records.iter().map(|record| record.id).eq(0..expected.len() as u32), "{name} lost some");
            for (got, wanted) in records.iter().zip(&expected) {
                let errors = [
                    (f64::from(got.density) - wanted.density).abs() / wanted.density.max(1.0),
                    got.velocity.as_dvec3().distance(wanted.velocity) * f64::from(plan.params.dt),
                    (got.position.as_dvec3() * unit).distance(wanted.position) - unit,
                ];
                assert!(errors.iter().all(|&error| error < self.tolerance), "{name}: {errors:?} in {got:?}");
            }
        }
        plan
    }
}

#[test]
fn density_pressure_and_gravity() {
    assert_eq!(Case::new(cube(10, 0.98, 0.2)).check().schedule.substeps, 1);
}

#[test]
fn explicit_viscosity() {
    let mut case = Case::new(cube(8, 1.0, 0.2));
    case.settings.viscosity = 15.0;
    assert!(case.check().schedule.super_steps.weights().is_empty());
}

#[test]
fn super_stepped_viscosity() {
    let mut case = Case::new(cube(8, 1.0, 0.2));
    (case.settings.viscosity, case.settings.density) = (1000.0, 150.0);
    assert!(case.check().schedule.super_steps.passes().count() > 8);
}

#[test]
fn surface_tension() {
    let mut case = Case::new(cube(8, 1.0, 0.2));
    case.settings.surface_tension = 200.0;
    let params = case.check().params;
    assert!(params.liquids[0].tension_kick * params.dt > 0.01);
}

#[test]
fn limits_on_speed_and_acceleration() {
    let mut case = Case::new(cube(8, 0.98, 0.2));
    (case.settings.max_speed, case.settings.max_acceleration) = (1.5, 500.0);
    case.check();
}

#[test]
fn a_floor_pushes_and_grips() {
    let mut case = Case { has_floor: true, wind: vec3(60.0, 0.0, -30.0), ..Case::new(cube(8, 1.0, 0.07)) };
    (case.settings.viscosity, case.settings.wall_friction) = (10.0, 0.5);
    case.check();
}

#[test]
fn water_too_crowded_for_a_gpus_lists() {
    // About 170 neighbours each, beside water that has the usual number.
    let calm = cube(7, 1.0, 0.2).into_iter().map(|point| point - Vec3::X * 7.0);
    let mut case = Case::new(cube(10, 0.6, 0.2).into_iter().chain(calm).collect());
    (case.settings.viscosity, case.settings.surface_tension) = (200.0, 40.0);
    assert_eq!(case.check().schedule.substeps, 1);
}

#[test]
fn water_so_scattered_that_the_table_wraps() {
    let drop = |k: u32| cube(3, 0.8, 0.2).into_iter().map(move |point| point + noise(k) * 20_000.0);
    let grid = Case::new((0..120).flat_map(drop).collect()).check().grid;
    assert!(grid.stride_z.min(grid.stride_y) > grid.mask, "{grid:?}");
}

#[test]
fn substeps_that_share_a_search() {
    let mut gentle = Case { wind: vec3(150.0, 0.0, -90.0), scatter: 1.0, ..Case::new(cube(8, 0.997, 0.003)) };
    // Cohesion, or a looser lattice, would bring together pairs that the lists lack.
    gentle.settings.cohesion = 0.0;
    // Positions are rounded in each substep, and the pressure of the next feels that.
    let schedule = Case { tick_seconds: 0.04, tolerance: 5e-4, ..gentle }.check().schedule;
    assert!(schedule.substeps > schedule.searches && schedule.searches > 1, "{schedule:?}");
}

#[test]
fn clumps_of_any_density_anywhere() {
    let backends = RefCell::new(Case::new(Vec::new()).backends());
    let agrees = |points| {
        Case { tolerance: 2e-4, ..Case::new(points) }.check_on(&mut *backends.borrow_mut());
        Ok(())
    };
    TestRunner::new(seeded(100)).run(&clumps(), agrees).unwrap();
}

#[test]
fn particles_that_share_one_place_part() {
    let case = Case { has_floor: true, tick_seconds: 1.0 / 60.0, ..Case::new(vec![Vec3::Y; 50]) };
    for (name, mut water) in case.backends() {
        inject(water.world_mut(), &case.points, |_| Vec3::ZERO);
        (0..30).for_each(|_| water.step().unwrap());
        let densest = water.snapshot().unwrap().records.iter().map(|it| it.density).fold(0.0, f32::max);
        assert!((0.2..1.5).contains(&densest), "{name}: {densest}");
    }
}
