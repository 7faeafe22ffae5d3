//! The same world on the CPU and on the GPU, compared particle by particle after every tick.
//!
//! Contacts and pauses have thresholds, at which rounding that has built up over some ticks changes a
//! particle's velocity by tenths of a m/s. So the CPU starts each tick from the GPU's state, unless the
//! test is about state that a particle does not show, such as latent heat or the piece that it is in.

use floe::{
    Collider, Headless, Heat, Liquid, Particle, Pause, Piece, Pose, Report, Shape, Water, World,
    glam::{Quat, Vec3, vec3},
};

use crate::{models::*, rig::*};

/// The largest differences allowed, in m, m/s and °C: several times what rounding gives on lavapipe.
#[derive(Clone, Copy)]
struct Tolerance {
    position: f32,
    velocity: f32,
    temperature: f32,
}

const ONE_TICK: Tolerance = Tolerance { position: 2e-5, velocity: 2e-3, temperature: 5e-3 };

/// No whole number of spacings wide, so that no particle is equally near to two walls.
const TANK: Vec3 = vec3(1.213, 1.5, 0.607);
const FLOW: Vec3 = vec3(0.4, 0.0, 0.15);

struct Pair {
    cpu: Headless,
    gpu: Headless,
    tolerance: Tolerance,
    is_in_lockstep: bool,
}

impl Pair {
    /// The CPU starts each tick from the GPU's state.
    fn in_lockstep(world: impl Fn() -> World) -> Self {
        Self { is_in_lockstep: true, ..Self::independent(ONE_TICK, world) }
    }

    fn independent(tolerance: Tolerance, world: impl Fn() -> World) -> Self {
        let (cpu, gpu) = (Backend::Cpu.start(world()), Backend::Gpu.start(world()));
        Self { cpu, gpu, tolerance, is_in_lockstep: false }
    }

    /// Makes the same call on both worlds.
    fn each<T>(&mut self, call: impl Fn(&mut World) -> T) -> [T; 2] {
        [call(self.cpu.world_mut()), call(self.gpu.world_mut())]
    }

    /// Runs some ticks, checks that the backends agree after each, and returns the particles.
    #[track_caller]
    fn run(&mut self, ticks: u32) -> Vec<Particle> {
        for _ in 0..ticks {
            let (cpu, gpu) = (run(&mut self.cpu, 1), run(&mut self.gpu, 1));
            let tick = self.cpu.world().tick();
            let velocity = max_difference(&cpu, &gpu, |a, b| a.velocity.distance(b.velocity));
            let temperature = max_difference(&cpu, &gpu, |a, b| (a.temperature - b.temperature).abs());
            for (name, error, max) in [
                ("position", max_distance(&cpu, &gpu), self.tolerance.position),
                ("velocity", velocity, self.tolerance.velocity),
                ("temperature", temperature, self.tolerance.temperature),
            ] {
                assert_in(&format!("difference in {name} at tick {tick}"), error, 0.0..max);
            }
            assert!(cpu.iter().zip(&gpu).all(|(a, b)| a.frozen == b.frozen), "other ice at tick {tick}");
            let counts = |it: Report| (it.particles(), it.frozen(), it.paused(), it.substeps());
            assert_eq!(counts(self.cpu.finish().unwrap()), counts(self.gpu.finish().unwrap()), "tick {tick}");
            if self.is_in_lockstep {
                self.cpu.restore(&self.gpu.snapshot().unwrap()).unwrap();
            }
        }
        run(&mut self.cpu, 0)
    }

    /// The only piece of ice, which must be the same on both.
    #[track_caller]
    fn piece(&mut self) -> Piece {
        let [cpu, gpu] = self.each(|world| world.ice_pieces().collect::<Vec<_>>());
        let ([cpu], [gpu]) = (&cpu[..], &gpu[..]) else { panic!("{cpu:?} and {gpu:?}") };
        let identity = |piece: &Piece| (piece.id(), piece.is_anchored(), piece.mass().kilograms());
        assert_eq!(identity(cpu), identity(gpu));
        let centre = |piece: &Piece| piece.pose().transform(piece.mass().centre());
        assert_in(
            "difference in the centre",
            centre(cpu).distance(centre(gpu)),
            0.0..self.tolerance.position,
        );
        cpu.clone()
    }
}

/// Water of 10 °C, from wall to wall and flowing askew, so that no two particles do quite the same.
fn stream() -> World {
    let mut world = tank(builder(), TANK);
    world.add_water(&block(Vec3::ZERO, TANK.with_y(0.5)).velocity(FLOW)).unwrap();
    world
}

/// The same ticks of a world that lacks the feature under test.
fn control(world: World, ticks: u32) -> Vec<Particle> {
    run(&mut Backend::Cpu.start(world), ticks)
}

fn askew(position: Vec3) -> Pose {
    Pose::new(position, Quat::from_scaled_axis(vec3(0.2, 0.5, 0.3)))
}

fn mesh_cube() -> Collider {
    Collider::new(shape(&cube(Vec3::splat(-0.1), Vec3::splat(0.1))))
}

fn temperature(particle: &Particle) -> f32 {
    particle.temperature
}

#[test]
fn a_still_mesh() {
    let drop = || {
        let mut world = builder().build().unwrap();
        let water = Water::new(Shape::Sphere { radius: 0.42 }).velocity(vec3(0.3, -1.0, 0.1));
        world.add_water(&water.at(vec3(0.02, -0.1, 0.01))).unwrap();
        world
    };
    let mut pair = Pair::in_lockstep(drop);
    // An open, concave surface and a closed, convex one.
    let bowl = Collider::new(shape(&ball(0.6, 0.5, 6))).at(askew(Vec3::ZERO));
    let rock = mesh_cube().at(askew(vec3(0.35, -0.47, 0.0)));
    pair.each(|world| world.set_collider(0, bowl.clone()).unwrap());
    pair.each(|world| world.set_collider(1, rock.clone()).unwrap());
    let caught = pair.run(10);
    assert_in("distance from the bowl's centre", max_of(&caught, |p| p.position.length()), 0.5..0.6);
    assert_in("effect of the meshes", max_distance(&caught, &control(drop(), 10)), SPACING..1.0);
}

#[test]
fn a_moving_mesh() {
    let pose = |tick: u32| {
        let seconds = tick as f32 / 60.0;
        Pose::new(
            vec3(0.5 + seconds, 0.4 - 0.5 * seconds, 0.31),
            Quat::from_scaled_axis(vec3(1.0, 2.0, 3.0) * seconds),
        )
    };
    let half = vec3(0.1, 0.2, 0.15);
    let level = || {
        let mut world = tank(builder(), TANK);
        world.set_collider(1, Collider::new(shape(&sides(-half, half, &[2; 6]))).at(pose(0))).unwrap();
        world.add_water(&block(Vec3::ZERO, TANK.with_y(0.5))).unwrap();
        world
    };
    let mut pair = Pair::in_lockstep(level);
    for tick in 1..=10 {
        pair.each(|world| world.move_collider(1, pose(tick)).unwrap());
        pair.run(1);
    }
    assert_in("effect of the motion", max_distance(&pair.run(0), &control(level(), 10)), SPACING..1.0);
}

#[test]
fn heat_zones() {
    let mut pair = Pair::in_lockstep(stream);
    let hot = Heat::new(Shape::Sphere { radius: 0.33 }, 80.0).at(vec3(0.33, 0.22, 0.27));
    let cold = Heat::new(cuboid(Vec3::splat(0.5)), 1.0).at(askew(vec3(0.71, 0.26, 0.33))).rate(9.0);
    pair.each(|world| world.set_heat(0, hot.clone()).unwrap());
    pair.each(|world| world.set_heat(1, cold.clone()).unwrap());
    let end = pair.run(10);
    assert_in("max temperature", max_of(&end, temperature), 75.0..80.0);
    assert_in("min temperature", min_of(&end, temperature), 1.0..4.0);
}

#[test]
fn warm_and_cold_colliders() {
    let mut pair = Pair::in_lockstep(|| {
        let mut world = tank(builder(), TANK);
        let warm = Collider::new(Shape::Sphere { radius: 0.17 }).at(vec3(0.31, 0.22, 0.27));
        let cold = mesh_cube().at(askew(vec3(0.88, 0.26, 0.32)));
        world.set_collider(1, warm.temperature(80.0)).unwrap();
        world.set_collider(2, cold.temperature(1.0)).unwrap();
        world.add_water(&block(Vec3::ZERO, TANK.with_y(0.5)).velocity(FLOW)).unwrap();
        world
    });
    let end = pair.run(10);
    assert_in("max temperature", max_of(&end, temperature), 60.0..80.0);
    assert_in("min temperature", min_of(&end, temperature), 1.0..4.0);
}

#[test]
fn conduction() {
    let mut pair = Pair::in_lockstep(|| {
        let mut world = stream();
        world.add_water(&block(vec3(0.0, 0.5, 0.0), TANK.with_y(0.7)).temperature(70.0)).unwrap();
        change(&mut world, |settings| settings.conduction = 0.02);
        world
    });
    let end = pair.run(10);
    let (below, above) = end.split_at(12 * 5 * 6);
    assert_in("max temperature of the cold layer", max_of(below, temperature), 15.0..40.0);
    assert_in("min temperature of the hot layer", min_of(above, temperature), 40.0..65.0);
}

#[test]
fn warm_air() {
    let mut pair = Pair::in_lockstep(stream);
    pair.each(|world| change(world, |settings| settings.air_temperature = Some(90.0)));
    let end = pair.run(10);
    assert_in("temperature of the surface", max_of(&end, temperature), 15.0..25.0);
    assert_in("temperature of the depths", min_of(&end, temperature), 9.99..10.5);
}

#[test]
fn anchored_ice_forms_holds_and_melts() {
    let tolerance = Tolerance { position: 1e-3, velocity: 0.05, temperature: 4e-4 };
    let mut pair = Pair::independent(tolerance, stream);
    // Weak gravity keeps the water clear of most thresholds.
    pair.each(|world| change(world, |settings| settings.gravity = Vec3::NEG_Y));
    let zone = |celsius| Heat::new(cuboid(vec3(0.4, 2.0, 2.0)), celsius).at(Vec3::X * 0.81).rate(60.0);
    pair.each(|world| world.set_heat(0, zone(-40.0)).unwrap());
    let before = pair.run(4);
    let after = pair.run(6);
    assert!(frozen(&before) >= 100 && pair.piece().is_anchored(), "{} froze", frozen(&before));
    assert!(before.iter().zip(&after).all(|(then, now)| then.frozen == (then.position == now.position)));

    pair.each(|world| world.set_heat(0, zone(60.0)).unwrap());
    let melted = pair.run(8);
    assert!(
        frozen(&melted) == 0 && melted.iter().zip(&after).all(|(now, then)| now.position != then.position)
    );
    assert_eq!(pair.each(|world| world.ice_pieces().count()), [0, 0]);
}

#[test]
fn free_ice_is_moved_and_melts() {
    let tolerance = Tolerance { position: 3e-4, velocity: 3e-3, temperature: 2e-4 };
    let mut pair = Pair::independent(tolerance, || {
        let mut world = builder().build().unwrap();
        // Cohesion would buckle the cube's corners, in a way that rounding decides.
        change(&mut world, |settings| (settings.gravity, settings.cohesion) = (Vec3::ZERO, 0.0));
        world.add_water(&Water::new(cuboid(Vec3::splat(0.8)))).unwrap();
        world.freeze(&cuboid(Vec3::splat(0.4)), vec3(-0.2, 0.1, 0.0)).unwrap();
        world
    });
    let before = pair.run(7);
    let piece = pair.piece();
    assert!(frozen(&before) == 64 && !piece.is_anchored());

    let mut drag = Vec3::ZERO;
    for tick in 1..=8 {
        let seconds = tick as f32 / 60.0;
        let turn = Quat::from_scaled_axis(vec3(1.0, 0.5, 2.0) * seconds) * piece.pose().rotation;
        let pose = Pose::new(piece.pose().position + vec3(1.0, 0.2, 0.1) * seconds, turn);
        pair.each(|world| world.move_ice(piece.id(), pose).unwrap());
        pair.run(1);
        let [cpu, gpu] = pair.each(World::take_impulses);
        assert_eq!(cpu.len(), gpu.len());
        for (cpu, gpu) in cpu.iter().zip(&gpu) {
            assert_in("difference in impulse", cpu.linear.distance(gpu.linear), 0.0..5e-3);
            assert_in("difference in angular impulse", cpu.angular.distance(gpu.angular), 0.0..1e-3);
            drag += cpu.linear;
        }
    }
    let moved = pair.run(0);
    let travel = |is_ice: bool| {
        let x = |all: &[Particle]| {
            let part: Vec<Particle> = all.iter().copied().filter(|p| p.frozen == is_ice).collect();
            mean(&part, |p| p.position.x)
        };
        x(&moved) - x(&before)
    };
    assert_in("travel of the ice", travel(true), 0.1..0.14);
    assert_in("travel of the water", travel(false), 0.003..0.01);
    assert_in("impulse of the drag", drag.x, -50.0..-20.0);

    pair.each(|world| world.melt(&cuboid(Vec3::splat(2.0)), Vec3::ZERO).unwrap());
    assert_eq!(frozen(&pair.run(7)), 0);
    assert_eq!(pair.each(|world| world.ice_pieces().count()), [0, 0]);
}

#[test]
fn a_pause_holds_and_releases() {
    let mut pair = Pair::in_lockstep(stream);
    let before = pair.run(2);
    let pause = Pause::new(cuboid(vec3(0.5, 2.0, 2.0))).at(askew(vec3(0.8, 0.25, 0.3)));
    pair.each(|world| world.set_pause(0, pause.clone()).unwrap());
    let held = pair.run(6);
    let still = |now: &[Particle]| before.iter().zip(now).filter(|(then, now)| then == now).count();
    assert_in("share held", still(&held) as f32 / before.len() as f32, 0.3..0.6);

    assert_eq!(pair.each(|world| world.remove_pause(0)), [true; 2]);
    assert_eq!(still(&pair.run(6)), 0);
}

#[test]
fn several_liquids_agree() {
    // Each backend gives up its own bits of a position for the liquid.
    let tolerance = Tolerance { position: 1e-4, velocity: 1e-2, temperature: 0.5 };
    let world = || {
        let mut world = tank(builder(), TANK);
        for (left, mut liquid) in [(0.0, Liquid::oil()), (0.4, Liquid::slime()), (0.8, Liquid::mercury())] {
            (liquid.viscosity, liquid.temperature) = (liquid.viscosity * 90.0, Some(20.0 + 50.0 * left));
            let water = block(Vec3::X * left, vec3(left + 0.4, 0.5, 0.6)).liquid(&liquid.name).velocity(FLOW);
            world.add_liquid(liquid).unwrap();
            world.add_water(&water).unwrap();
        }
        world.add_water(&block(Vec3::Y * 0.5, vec3(1.2, 0.8, 0.6))).unwrap();
        world
    };
    Pair { tolerance, ..Pair::in_lockstep(world) }.run(6);
}
