//! The driver in a frame loop that never waits.

use std::sync::{Mutex, mpsc};

use floe::{Driver, Heat, Pending, Step, World, glam::Vec3};

use crate::rig::*;

on_both_backends!(a_frame_loop_gets_the_bits_that_waiting_does, a_step_is_not_ready_while_the_ice_is_late);

fn start(backend: Backend, world: World) -> Driver {
    match backend {
        Backend::Cpu => Driver::cpu(world),
        Backend::Gpu => Driver::gpu(world, GPU.device(), GPU.queue()).unwrap(),
    }
}

fn end_frame(water: &mut Driver) {
    if water.as_cpu().is_none() {
        water.submit(GPU.queue());
        GPU.device().poll(wgpu::PollType::Poll).unwrap();
    }
    std::thread::yield_now();
}

fn run_to(water: &mut Driver, tick: u64) {
    while water.world().tick() < tick {
        let _ = water.step().unwrap();
        end_frame(water);
    }
}

fn arrival<T>(water: &mut Driver, mut pending: Pending<T>) -> T {
    loop {
        end_frame(water);
        if let Some(value) = pending.take() {
            assert!(pending.take().is_none(), "it arrives once");
            return value;
        }
    }
}

fn frosty_world() -> World {
    let mut world = pool(Vec3::ONE, Vec3::new(1.0, 0.5, 1.0));
    world.set_heat(0, Heat::new(cuboid(Vec3::splat(0.5)), -200.0).at(Vec3::splat(0.4))).unwrap();
    world
}

fn a_frame_loop_gets_the_bits_that_waiting_does(backend: Backend) {
    let mut waiting = backend.start(frosty_world());
    let wanted = run(&mut waiting, 24);
    assert!(frozen(&wanted) > 50 && waiting.world().ice_pieces().count() == 1);

    let mut water = start(backend, frosty_world());
    run_to(&mut water, 11);
    let pending = water.request_snapshot();
    let snapshot = arrival(&mut water, pending);
    for is_spinning in [false, true] {
        water.set_spinning(is_spinning);
        run_to(&mut water, 24);
        let pending = water.request_particles();
        let mut particles = arrival(&mut water, pending);
        particles.sort_by_key(|particle| particle.id);
        assert!(particles == wanted);
        let pending = water.request_draw_particles(1.0);
        assert_eq!(arrival(&mut water, pending).len(), wanted.len());
        water.restore(&snapshot).unwrap();
    }
}

fn a_step_is_not_ready_while_the_ice_is_late(backend: Backend) {
    let mut world = frosty_world();
    let (release, held) = mpsc::channel::<()>();
    let held = Mutex::new(held);
    world.prepare_ice_with(move |_| _ = held.lock().unwrap().recv());
    world.freeze_all();
    let mut water = start(backend, world);
    while water.is_compiling() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    for _ in 0..20 {
        let _ = water.step().unwrap();
        end_frame(&mut water);
        if water.as_cpu().is_none() {
            GPU.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
        }
    }
    let stalled = water.world().tick();
    assert!((1..10).contains(&stalled) && !water.is_ready() && water.step().unwrap() == Step::NotReady);
    assert_eq!(water.world().ice_pieces().count(), 0);

    drop(release);
    run_to(&mut water, stalled + 1);
    assert_eq!(water.world().ice_pieces().count(), 1);
}

/// A device that refuses any kernel with more storage buffers than this.
fn narrow_gpu(buffers: u32) -> floe::Gpu {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let limits = wgpu::Limits { max_storage_buffers_per_shader_stage: buffers, ..Default::default() };
    pollster::block_on(floe::Gpu::request(&adapter, limits)).unwrap()
}

fn run_on(gpu: &floe::Gpu, water: &mut Driver, tick: u64) -> floe::Result<()> {
    while water.world().tick() < tick {
        let _ = water.step()?;
        water.submit(gpu.queue());
        gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }
    gpu.check()
}

#[test]
fn a_kernel_that_is_refused_is_named() {
    let gpu = narrow_gpu(1);
    let mut water = Driver::gpu(frosty_world(), gpu.device(), gpu.queue()).unwrap();
    for refusal in [floe::Headless::gpu(frosty_world(), &gpu).err(), run_on(&gpu, &mut water, 1).err()] {
        let Some(floe::Error::Kernel { name, cause, .. }) = refusal else { panic!("{refusal:?}") };
        assert!(!name.is_empty() && cause.contains("Storage"), "{name}: {cause}");
    }
    gpu.check().unwrap();
}

#[test]
fn water_that_falls_back_at_once_gets_the_bits_of_the_cpu() {
    let gpu = narrow_gpu(1);
    let mut water = Driver::gpu(frosty_world(), gpu.device(), gpu.queue()).unwrap();
    water.set_fallback(true);
    water.set_profiling(true);
    run_on(&gpu, &mut water, 24).unwrap();
    assert!(matches!(water.fallback_cause(), Some(floe::Error::Kernel { .. })));
    assert!(water.stage_times().iter().any(|(stage, _)| *stage == "density"));
    let mut particles = water.as_cpu().unwrap().particles();
    particles.sort_by_key(|particle| particle.id);
    assert!(particles == run(&mut Backend::Cpu.start(frosty_world()), 24));
}

#[test]
fn a_long_tick_goes_in_parts_and_a_usual_one_whole() {
    for (tick_seconds, is_long) in [(1.0 / 60.0, false), (0.25, true)] {
        let mut world = World::builder(0.01).tick_seconds(tick_seconds).capacity(216_000).build().unwrap();
        world.add_water(&block(Vec3::ZERO, Vec3::splat(0.6))).unwrap();
        let mut water = Driver::from(floe::GpuWater::new(world, GPU.device(), GPU.queue()).unwrap());
        assert_eq!(water.step().unwrap(), Step::Recorded);
        let parts = water.take_encoders().len();
        assert!(if is_long { parts > 1 } else { parts == 1 }, "{parts} parts in {tick_seconds} s");
    }
}
