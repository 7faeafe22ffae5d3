//! The same water again: on another run, on other threads, from a snapshot, on the other backend.

use floe::{
    Collider, Headless, Mass, Particle, Pose, Shape, Snapshot, Water, World,
    glam::{Mat3, Quat, Vec3, vec3},
};

use crate::rig::*;

on_both_backends!(
    a_second_run_has_the_same_bits_however_it_is_watched,
    a_snapshot_resumes_exactly_at_any_lag,
    a_snapshot_keeps_waiting_water_settings_and_settling,
    a_snapshot_resumes_on_the_other_backend,
    a_reset_world_runs_like_a_new_one,
);

/// All that there is to know, reports in flight included.
fn bytes(water: &mut Headless) -> Vec<u8> {
    water.snapshot().unwrap().to_bytes()
}

fn through_bytes(water: &mut Headless) -> Snapshot {
    Snapshot::from_bytes(&bytes(water)).unwrap()
}

fn a_second_run_has_the_same_bits_however_it_is_watched(backend: Backend) {
    let [mut alone, mut watched] = [(); 2].map(|()| backend.start(busy_world(builder())));
    run(&mut alone, 60);
    watched.set_profiling(true);
    for _ in 0..20 {
        run(&mut watched, 3);
        watched.finish().unwrap();
        watched.draw_particles().unwrap();
    }
    let report = alone.finish().unwrap();
    assert!(report.emitted() > 0 && report.drained() > 0, "{report:?}");
    assert!(bytes(&mut alone) == bytes(&mut watched));
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let [one, two, seven] = [1, 2, 7].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            // Enough particles for every stage to be shared out.
            let mut world = busy_world(World::builder(0.05));
            change(&mut world, |settings| (settings.viscosity, settings.surface_tension) = (50.0, 5.0));
            let mut water = Headless::cpu(world);
            assert!(run(&mut water, 30).len() > 6000);
            bytes(&mut water)
        })
    });
    assert!(one == two && one == seven);
}

fn a_snapshot_resumes_exactly_at_any_lag(backend: Backend) {
    for lag in [0, 2, 8] {
        let mut whole = backend.start(busy_world(builder().report_lag(lag)));
        run(&mut whole, 30);
        let half = through_bytes(&mut whole);
        run(&mut whole, 15);
        let end = bytes(&mut whole);
        let mut fresh = backend.start(busy_level(builder().report_lag(lag)));
        for (name, water) in [("a fresh world", &mut fresh), ("the same world", &mut whole)] {
            water.restore(&half).unwrap();
            assert_eq!(water.world().tick(), 30);
            run(water, 15);
            assert_eq!(water.world().report().tick(), 45 - u64::from(lag));
            assert!(bytes(water) == end, "{name} differs at a lag of {lag}");
        }
    }
}

fn a_snapshot_keeps_waiting_water_settings_and_settling(backend: Backend) {
    let mut first = backend.start(busy_world(builder()));
    change(first.world_mut(), |settings| settings.viscosity = 300.0);
    first.world_mut().settle(0.2).unwrap();
    run(&mut first, 5);
    first.world_mut().add_water(&block(vec3(0.5, 0.0, 0.0), vec3(1.5, 0.3, 0.8))).unwrap();

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.floe");
    first.snapshot().unwrap().with_host_data(b"the host's".to_vec()).save(&path).unwrap();
    let loaded = Snapshot::load(&path).unwrap();
    assert_eq!(loaded.host_data(), b"the host's");
    let mut second = backend.start(busy_level(builder()));
    second.restore(&loaded).unwrap();
    assert!(second.world().is_settling() && second.world().settings().viscosity == 300.0);
    assert!(run(&mut first, 12) == run(&mut second, 12));
}

/// Rounding differs between the backends, and each substep's pressure amplifies it.
fn assert_agree(ours: &[Particle], theirs: &[Particle]) {
    assert_in("difference in position", max_distance(ours, theirs), 0.0..1e-3 * SPACING);
    let velocity = max_difference(ours, theirs, |a, b| a.velocity.distance(b.velocity));
    assert_in("difference in velocity", velocity, 0.0..0.01);
}

fn a_snapshot_resumes_on_the_other_backend(backend: Backend) {
    let mut ours = backend.start(busy_world(builder()));
    let mut theirs = backend.other().start(busy_level(builder()));
    let start = run(&mut ours, 35);
    theirs.restore(&through_bytes(&mut ours)).unwrap();
    assert!(run(&mut theirs, 0) == start);
    assert_agree(&run(&mut ours, 1), &run(&mut theirs, 1));
    let (ours, theirs) = (run(&mut ours, 20), run(&mut theirs, 20));
    assert_in("particles over ours", theirs.len() as f32 / ours.len() as f32, 0.98..1.02);
    assert_in("level over ours", level(&theirs) / level(&ours), 0.97..1.03);
}

#[test]
fn one_tick_agrees_across_backends_among_all_shapes() {
    let level = || {
        let mut world = builder().build().unwrap();
        let pose = |x: f32, z: f32| Pose::new(vec3(x, -0.6, z), Quat::from_scaled_axis(vec3(z, 0.3, x)));
        let solids = [
            Collider::new(Shape::Cylinder { radius: 0.8, height: 1.6 }).open_top(true),
            Collider::new(cuboid(Vec3::splat(0.4))).at(pose(0.4, 0.3)),
            Collider::new(Shape::Sphere { radius: 0.25 }).at(pose(-0.4, 0.3)),
            Collider::new(Shape::Cylinder { radius: 0.2, height: 0.5 }).at(pose(0.3, -0.4)),
            Collider::new(Shape::Capsule { radius: 0.15, height: 0.4 }).at(pose(-0.3, -0.3)).hollow(true),
        ];
        (0_u64..).zip(solids).for_each(|(key, solid)| world.set_collider(key, solid).unwrap());
        world
    };
    let [mut cpu, mut gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| backend.start(level()));
    cpu.world_mut().add_water(&Water::new(Shape::Sphere { radius: 0.6 }).at(Vec3::Y * 0.2)).unwrap();
    for (viscosity, tension, bounce) in
        [(0.0, 0.0, 0.0), (0.001, 20.0, 0.5), (20.0, 0.072, 0.0), (1000.0, 20.0, 0.0)]
    {
        change(cpu.world_mut(), |settings| {
            (settings.viscosity, settings.surface_tension, settings.wall_bounce) =
                (viscosity, tension, bounce);
        });
        run(&mut cpu, 18);
        gpu.restore(&cpu.snapshot().unwrap()).unwrap();
        assert_agree(&run(&mut cpu, 1), &run(&mut gpu, 1));
        let (ours, theirs) = (cpu.finish().unwrap(), gpu.finish().unwrap());
        assert_eq!((ours.particles(), ours.substeps()), (theirs.particles(), theirs.substeps()));
        assert_in("difference in compression", (ours.compression() - theirs.compression()).abs(), 0.0..1e-4);
        assert_in("difference in top speed", (ours.fastest() - theirs.fastest()).abs(), 0.0..0.01);
    }
}

fn a_reset_world_runs_like_a_new_one(backend: Backend) {
    let mut water = backend.start(busy_level(builder()));
    let [first, second] = [(); 2].map(|()| {
        assert!(water.world().tick() == 0 && run(&mut water, 0).is_empty());
        water.world_mut().add_water(&block(Vec3::ZERO, vec3(0.8, 1.0, 0.8))).unwrap();
        let end = (run(&mut water, 15), water.finish().unwrap());
        // Reports are still on their way at the reset.
        water.step().unwrap();
        water.reset();
        end
    });
    assert!(first == second);
}

/// There are more than the GPU has workgroups for, and they come after it has run without any.
#[test]
fn one_tick_agrees_across_backends_among_a_crowd_of_bodies() {
    // Under so many, rounding decides whether the grid's solver takes one more iteration.
    agree_among_bodies(36, false);
    agree_among_bodies(2, true);
}

fn agree_among_bodies(count: u64, coarse_pressure: bool) {
    let level = || {
        let mut world = pool(vec3(2.4, 2.0, 2.4), vec3(2.4, 0.4, 2.4));
        change(&mut world, |settings| settings.coarse_pressure = coarse_pressure);
        world
    };
    let [mut cpu, mut gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| backend.start(level()));
    run(&mut gpu, 1);
    let undisturbed = run(&mut cpu, 10);
    for tick in 0..6 {
        gpu.restore(&cpu.snapshot().unwrap()).unwrap();
        for water in [&mut cpu, &mut gpu] {
            for key in 0..count {
                let place = vec3(
                    (key % 6) as f32 * 0.4 + 0.2,
                    0.55 - 0.02 * tick as f32,
                    (key / 6) as f32 * 0.4 + 0.2,
                );
                let mass = Mass::new(5.0 + key as f32, Vec3::ZERO, Mat3::IDENTITY * 0.2);
                let body = Collider::new(cuboid(Vec3::splat(0.25))).at(place).mass(mass);
                water.world_mut().set_collider(1 + key, body).unwrap();
            }
        }
        assert_agree(&run(&mut cpu, 1), &run(&mut gpu, 1));
    }
    assert!(fastest(&run(&mut cpu, 0)) > 2.0 * fastest(&undisturbed), "the bodies did not reach the water");
}
