//! Devices that are lost, or too small.

use floe::{Collider, Driver, Error, Gpu, GpuWater, Headless, Mesh, Pause, Shape, Step, World, glam::Vec3};

use crate::{bad_input::assert_names, rig::*};

#[test]
fn a_lost_device_is_an_error_and_a_snapshot_goes_on_elsewhere() {
    let gpu = Gpu::open_at_default_limits().unwrap();
    let mut water = Headless::gpu(busy_world(builder()), &gpu).unwrap();
    run(&mut water, 5);
    let snapshot = water.snapshot().unwrap();
    let wanted = run(&mut water, 5);
    water.step().unwrap();
    gpu.device().destroy();

    assert_names(water.step(), "lost");
    assert_names(water.particles(), "lost");
    assert_names(water.draw_particles(), "lost");
    assert_names(water.restore(&snapshot), "lost");
    assert_names(Headless::gpu(busy_world(builder()), &gpu).map(drop), "lost");
    let mut next = Backend::Gpu.start(busy_level(builder()));
    next.restore(&snapshot).unwrap();
    assert!(run(&mut next, 5) == wanted);
}

#[test]
fn a_host_that_loses_its_device_is_told_whether_or_not_a_report_is_due() {
    for ticks_out in [0, 3] {
        let gpu = Gpu::open_at_default_limits().unwrap();
        let mut water = GpuWater::new(busy_world(builder()), gpu.device(), gpu.queue()).unwrap();
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        (0..ticks_out).for_each(|_| assert_eq!(water.step(&mut encoder).unwrap(), Step::Recorded));
        gpu.device().destroy();
        assert_eq!(water.draw_buffer(&mut encoder, 0.5).1, 0);
        assert!(water.is_ready(), "or a frame loop would never ask for the step");
        assert!(matches!(water.step(&mut encoder), Err(Error::Device(_))));
    }
}

fn submit(water: &mut Driver, gpu: &Gpu) {
    water.submit(gpu.queue());
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
}

fn particles_after(water: &mut Driver, gpu: &Gpu, ticks: u32) -> Vec<floe::Particle> {
    for _ in 0..ticks {
        assert!(water.is_ready() && water.step().unwrap() == Step::Recorded);
        submit(water, gpu);
    }
    let mut pending = water.request_particles();
    submit(water, gpu);
    pending.take().unwrap()
}

#[test]
fn a_dropped_encoder_is_an_error_that_a_restore_or_a_reset_ends() {
    let gpu = Gpu::open_at_default_limits().unwrap();
    let corners = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]].map(Vec3::from).into();
    let floor = Collider::new(Shape::Mesh(Mesh::new(corners, vec![[0, 1, 2]]).unwrap()));
    let puddle = block(Vec3::ZERO, Vec3::splat(0.3));
    let mut world = builder().build().unwrap();
    world.set_collider(0, floor).unwrap();
    world.add_water(&puddle).unwrap();
    let mut water = Driver::from(GpuWater::new(world, gpu.device(), gpu.queue()).unwrap());
    let mut saved = water.request_snapshot();
    submit(&mut water, &gpu);
    let saved = saved.take().unwrap();

    for is_reset in [false, true] {
        assert_eq!(water.step().unwrap(), Step::Recorded);
        drop(water.take_encoders());
        for _ in 0..2 {
            assert!(water.is_ready());
            assert_names(water.step(), "never submitted");
        }
        if is_reset {
            water.reset();
            water.world_mut().add_water(&puddle).unwrap();
        } else {
            water.restore(&saved).unwrap();
        }
        let particles = particles_after(&mut water, &gpu, 20);
        assert_eq!(count(&particles, |position| position.y > 0.0), 27);
    }
    // A frame that only drew loses nothing.
    drop((water.request_draw_particles(1.0), water.take_encoders()));
    particles_after(&mut water, &gpu, 4);
}

#[test]
fn after_a_failed_step_none_runs_until_a_restore_and_then_as_if_none_had_failed() {
    let gpu = Gpu::open_at_default_limits().unwrap();
    let mut water = Driver::from(GpuWater::new(busy_world(builder()), gpu.device(), gpu.queue()).unwrap());
    let mut saved = water.request_snapshot();
    submit(&mut water, &gpu);
    let pause =
        |water: &mut Driver| water.world_mut().set_pause(0, Pause::new(cuboid(Vec3::splat(0.6)))).unwrap();
    particles_after(&mut water, &gpu, 1);

    // The pause has one buffer replaced, and then the answers do not fit another.
    pause(&mut water);
    let heights = floe::Query::heights(Vec3::ONE, floe::glam::UVec2::splat(256));
    (0..300).for_each(|key| water.world_mut().set_query(key, heights.clone()).unwrap());
    assert_names(water.step(), "more than it allows");
    (0..300).for_each(|key| _ = water.world_mut().remove_query(key));
    assert_names(water.step(), "until a restore");
    submit(&mut water, &gpu);
    water.restore(&saved.take().unwrap()).unwrap();

    let mut sound = Driver::from(GpuWater::new(busy_world(builder()), gpu.device(), gpu.queue()).unwrap());
    pause(&mut sound);
    assert!(particles_after(&mut water, &gpu, 6) == particles_after(&mut sound, &gpu, 6));
}

#[test]
fn shorter_lists_fill_a_devices_largest_buffer_and_more_is_refused() {
    let world = |capacity| {
        let mut world = tank(World::builder(SPACING).capacity(capacity), Vec3::splat(2.0));
        world.add_water(&block(Vec3::ZERO, Vec3::ONE)).unwrap();
        world
    };
    assert_names(Headless::gpu(world(762_601), &GPU).map(drop), "762600");
    let [full, small] = [762_600, 4000].map(|capacity| run(&mut Backend::Gpu.start(world(capacity)), 10));
    let apart = full.iter().zip(&small).map(|(a, b)| a.position.distance(b.position));
    assert_in("difference in position", apart.fold(0.0, f32::max), 0.0..0.05 * SPACING);
}
