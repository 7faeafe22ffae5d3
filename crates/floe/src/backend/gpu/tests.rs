//! Kernels that are compiled when they come into use.

use glam::{Mat3, Vec3};

use super::{GpuWater, Step, features::Feature};
use crate::{Collider, Drain, Gpu, Mass, Pause, Query, Settings, Shape, Water, World};

#[test]
fn a_world_compiles_what_it_uses_ahead_of_the_tick_and_nothing_else() {
    use Feature::{Bodies, Drains, Heat, Probes, Shapes, Sight, Tension, Viscosity};
    let gpu = Gpu::open_at_default_limits().unwrap();
    let world = World::builder(0.1).capacity(100).report_lag(0).build().unwrap();
    let mut water = GpuWater::uncompiled(world, gpu.device(), gpu.queue()).unwrap();
    let (ball, mut wanted) = (|| Shape::Sphere { radius: 0.2 }, Vec::new());
    let mut after = |features: &[Feature], change: &dyn Fn(&mut World) -> crate::Result<()>| {
        change(water.world_mut()).unwrap();
        let goal = water.world().tick() + 6;
        while water.world().tick() < goal {
            let mut encoder = gpu.device().create_command_encoder(&Default::default());
            if water.step(&mut encoder).unwrap() == Step::NotReady {
                std::thread::sleep(std::time::Duration::from_millis(2));
            }
            gpu.queue().submit([encoder.finish()]);
        }
        wanted.extend_from_slice(features);
        let compiled: Vec<_> = water.pipelines.compiled().collect();
        assert!(
            compiled.iter().all(|(feature, is_ahead)| *is_ahead && wanted.contains(feature)),
            "{compiled:?}"
        );
        assert!(wanted.iter().all(|&feature| compiled.contains(&(feature, true))), "{compiled:?}");
    };
    let set = |world: &mut World, settings: fn(Settings) -> Settings| {
        world.set_settings(settings(world.settings().clone()))
    };
    after(&[], &|world| world.set_collider(0, Collider::new(Shape::Cuboid { size: Vec3::ONE }).hollow(true)));
    after(&[Feature::Water], &|world| world.add_water(&Water::new(ball())).map(drop));
    after(&[Drains], &|world| world.set_drain(0, Drain::new(ball()).at(Vec3::X)));
    after(&[Shapes], &|world| world.set_collider(1, Collider::new(ball()).at(Vec3::splat(0.3))));
    after(&[Viscosity], &|world| set(world, |settings| Settings { viscosity: 900.0, ..settings }));
    after(&[Tension], &|world| set(world, |settings| Settings { surface_tension: 50.0, ..settings }));
    let mass = Mass::new(9.0, Vec3::ZERO, Mat3::IDENTITY);
    after(&[Bodies, Probes], &|world| world.set_collider(1, Collider::new(ball()).mass(mass)));
    after(&[Sight], &|world| world.set_query(0, Query::immersion(1)));
    after(&[], &|world| world.set_pause(0, Pause::new(ball())));
    let mut program = crate::custom::Program::new();
    program.attribute("age", 0.0);
    after(&[Feature::Program], &|world| world.set_program(program.clone()));
    after(&[Heat], &|world| world.freeze(&Shape::Sphere { radius: 9.0 }, Vec3::ZERO));
}

#[test]
fn the_buffers_follow_the_water_that_is_awake_and_change_no_result() {
    let gpu = Gpu::open_at_default_limits().unwrap();
    let [kept, resized] = [u32::MAX, 0].map(|least| {
        let mut world = World::builder(0.1).capacity(20_000).report_lag(0).build().unwrap();
        let mut program = crate::custom::Program::new();
        program.attribute("age", 3.0);
        world.set_program(program).unwrap();
        for (key, at, height) in [(0, Vec3::ZERO, 0.2), (1_u64, Vec3::X * 3.0, 0.4)] {
            world
                .set_collider(
                    key,
                    Collider::new(Shape::Cuboid { size: Vec3::splat(0.6) }).at(at).hollow(true),
                )
                .unwrap();
            world
                .add_water(
                    &Water::new(Shape::Cuboid { size: Vec3::new(0.6, height, 0.6) })
                        .at(at + Vec3::Y * (height / 2.0 - 0.3)),
                )
                .unwrap();
        }
        let mut water = GpuWater::new(world, gpu.device(), gpu.queue()).unwrap();
        water.slots.least = least.max(16);
        let run = |water: &mut GpuWater| {
            let mut encoder = gpu.device().create_command_encoder(&Default::default());
            assert_eq!(water.step(&mut encoder).unwrap(), Step::Recorded);
            let mut snapshot = water.request_snapshot(&mut encoder);
            gpu.queue().submit([encoder.finish()]);
            gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
            snapshot.take().unwrap()
        };
        while !water.world().report().is_asleep() {
            run(&mut water);
            water.is_ready();
        }
        water.world_mut().set_tick_seconds(0.25).unwrap();
        (0..90).for_each(|_| _ = run(&mut water));
        water.world_mut().set_tick_seconds(0.02).unwrap();
        let asleep = water.memory_bytes();
        // The second wakes while the first is on the device.
        let ends = [0.0, 3.0].map(|x| {
            water.world_mut().blast(Vec3::X * x, 0.3, 1.0).unwrap();
            (run(&mut water), run(&mut water), water.buffers.capacity())
        });
        (asleep, ends.each_ref().map(|end| end.2), ends[1].1.to_bytes())
    });
    assert!(kept.0 - resized.0 > 480 * 20_000, "{} and {} bytes", kept.0, resized.0);
    assert!(resized.1[0] < 216 && resized.1[1] >= 216, "room for {:?}", resized.1);
    assert!(kept.2 == resized.2);
}

#[test]
fn water_in_motion_carries_on_on_the_cpu_with_what_was_asked_meanwhile() {
    let gpu = Gpu::open_at_default_limits().unwrap();
    let block = |at| Water::new(Shape::Cuboid { size: Vec3::splat(0.6) }).at(at);
    let [on_gpu, moved] = [false, true].map(|is_refused| {
        let mut world = World::builder(0.1).capacity(1000).build().unwrap();
        world
            .set_collider(0, Collider::new(Shape::Cuboid { size: Vec3::new(2.0, 2.0, 0.6) }).hollow(true))
            .unwrap();
        world.add_water(&block(Vec3::new(-0.7, -0.7, 0.0))).unwrap();
        let mut water = crate::Driver::gpu(world, gpu.device(), gpu.queue()).unwrap();
        water.set_fallback(true);
        let frame = |water: &mut crate::Driver, until| {
            if water.world().tick() < until {
                let _ = water.step().unwrap();
            }
            water.submit(gpu.queue());
            gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
        };
        while water.world().tick() < 10 {
            frame(&mut water, 10);
        }
        if is_refused {
            water.as_gpu().unwrap().0.pipelines.refuse("drain");
            assert!(!water.is_ready());
        }
        water.world_mut().add_water(&block(Vec3::new(0.5, 0.5, 0.0))).unwrap();
        while water.world().tick() < 14 {
            frame(&mut water, 14);
        }
        assert_eq!(water.as_cpu().is_some(), is_refused);
        let mut pending = water.request_particles();
        let mut particles =
            std::iter::repeat_with(|| (frame(&mut water, 0), pending.take()).1).flatten().next().unwrap();
        particles.sort_by_key(|particle| particle.id);
        particles
    });
    assert_eq!((on_gpu.len(), moved.len()), (432, 432));
    let apart = on_gpu.iter().zip(&moved).map(|(a, b)| a.position.distance(b.position)).fold(0.0, f32::max);
    assert!(apart < 1e-3, "{apart} m");
}
