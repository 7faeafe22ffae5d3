//! The backends as a game drives them: its own encoders, its own frame rate, and no waiting.

use floe::{
    Clock, CpuWater, DrawParticle, GpuWater, Headless, PendingSnapshot, Snapshot, Step, World,
    glam::{Vec3, vec3},
};

use crate::rig::*;

fn start(world: World) -> GpuWater {
    GpuWater::new(world, GPU.device(), GPU.queue()).unwrap()
}

fn encoder() -> wgpu::CommandEncoder {
    GPU.device().create_command_encoder(&Default::default())
}

fn submit_and_wait(encoder: wgpu::CommandEncoder) {
    GPU.queue().submit([encoder.finish()]);
    GPU.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    GPU.check().unwrap();
}

/// Another test's poll of the shared device may still be running the callbacks.
fn soon<T>(mut ready: impl FnMut() -> Option<T>) -> T {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(10));
    (0..3000).find_map(|_| ready().ok_or_else(pause).ok()).expect("the device never delivered")
}

/// With all reports taken in that are due, as `Headless` has them.
fn snapshot(water: &mut GpuWater) -> Snapshot {
    soon(|| water.is_ready().then_some(()));
    let mut encoder = encoder();
    let mut pending = water.request_snapshot(&mut encoder);
    submit_and_wait(encoder);
    soon(|| pending.take())
}

/// The busy world after this many ticks, one to a submission.
fn expected(lag: u32, ticks: u32) -> Vec<u8> {
    let mut water = Backend::Gpu.start(busy_world(builder().report_lag(lag)));
    run(&mut water, ticks);
    water.snapshot().unwrap().to_bytes()
}

#[test]
fn several_ticks_in_one_encoder_give_the_same_water() {
    let mut water = start(busy_world(builder().report_lag(4)));
    for ticks in [3, 1, 5, 0, 4, 5, 2] {
        let mut encoder = encoder();
        for _ in 0..ticks {
            soon(|| water.is_ready().then_some(()));
            assert_eq!(water.step(&mut encoder).unwrap(), Step::Recorded);
            water.draw_buffer(&mut encoder, 0.5);
        }
        submit_and_wait(encoder);
    }
    assert!(snapshot(&mut water).to_bytes() == expected(4, 20));
}

#[test]
fn a_step_whose_report_is_missing_does_nothing() {
    let mut water = start(busy_world(builder().report_lag(2)));
    for frame in 1..=4 {
        let mut encoder = encoder();
        let steps = [(); 5].map(|()| water.step(&mut encoder).unwrap());
        assert_eq!(steps, [Step::Recorded, Step::Recorded, Step::Recorded, Step::NotReady, Step::NotReady]);
        assert!(!water.is_ready() && water.world().tick() == 3 * frame);
        submit_and_wait(encoder);
        // This waits for all three reports.
        snapshot(&mut water);
    }
    assert!(snapshot(&mut water).to_bytes() == expected(2, 12));
}

#[test]
fn a_snapshot_is_of_its_own_point_in_the_encoder() {
    let mut water = start(busy_world(builder().report_lag(8)));
    let mut encoder = encoder();
    let mut pending: Vec<PendingSnapshot> = Vec::new();
    for _ in 0..3 {
        pending.push(water.request_snapshot(&mut encoder));
        (0..3).for_each(|_| assert_eq!(water.step(&mut encoder).unwrap(), Step::Recorded));
    }
    assert!(pending[1].take().is_none(), "nothing has been submitted");
    submit_and_wait(encoder);
    let [first, middle] = [0, 1].map(|k| soon(|| pending[k].take()));
    assert!(first.to_bytes() == expected(8, 0) && middle.to_bytes() == expected(8, 3));
    assert!(pending[1].take().is_none(), "it is handed over once");

    let end = snapshot(&mut water).to_bytes();
    let mut encoder = self::encoder();
    water.restore(&mut encoder, &middle).unwrap();
    (0..6).for_each(|_| assert_eq!(water.step(&mut encoder).unwrap(), Step::Recorded));
    submit_and_wait(encoder);
    assert!(snapshot(&mut water).to_bytes() == end);
}

#[test]
fn a_quarter_of_a_million_particles_run_at_default_limits() {
    let size = vec3(10.0, 2.5, 10.0);
    let mut world = tank(builder().capacity(250_000).tick_seconds(0.002), size);
    assert_eq!(world.add_water(&block(Vec3::ZERO, size)).unwrap(), 250_000);
    let mut water = Backend::Gpu.start(world);
    let end = run(&mut water, 1);
    assert!(end.iter().map(|particle| particle.id).eq(0..250_000) && is_within(&end, Vec3::ZERO, size));
    // The pressure passes zero half way up, and there the grid leaves 1.5 of the 25 layers to SPH, which is not yet compressed.
    assert_in(
        "share of its weight that is not borne",
        mean(&end, |p| -p.velocity.y) / (G * 0.002),
        0.05..0.07,
    );
    let drawn = water.draw_particles().unwrap();
    let is_deep = |at: Vec3| at.min(size - at).min_element() > 2.0 * SPACING;
    assert!(
        drawn.len() == 250_000
            && drawn.iter().all(|p| !is_deep(p.position) || (p.density() - 1.0).abs() < 1e-3)
    );
    assert_in("bytes a particle", water.memory_bytes() as f32 / 250_000.0, 50.0..500.0);
}

#[test]
fn the_cpu_takes_under_500_bytes_a_particle() {
    let mut water = Headless::cpu(busy_world(World::builder(0.035)));
    let count = run(&mut water, 30).len();
    assert_in("bytes a particle", water.memory_bytes() as f32 / count as f32, 50.0..500.0);
}

#[test]
fn both_backends_draw_the_particles_that_they_hold() {
    let sorted = |mut places: Vec<Vec3>| {
        places.sort_by(|a, b| a.x.total_cmp(&b.x));
        places
    };
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut water = backend.start(busy_world(builder()));
        let held = sorted(run(&mut water, 40).iter().map(|particle| particle.position).collect());
        let drawn =
            sorted(water.draw_particles().unwrap().iter().map(|particle| particle.position).collect());
        assert_eq!(drawn.len(), held.len());
        assert!(
            held.iter().all(|place| drawn.iter().any(|other| other.distance(*place) < 1e-5)),
            "{backend:?}"
        );
    }
}

#[test]
fn drawing_moves_evenly_at_any_frame_rate() {
    for rate in [24.0, 60.0, 144.0] {
        let mut world = builder().build().unwrap();
        change(&mut world, |settings| settings.gravity = Vec3::ZERO);
        world.add_water(&floe::Water::new(cuboid(Vec3::splat(SPACING))).velocity(Vec3::X * 2.0)).unwrap();
        let (mut clock, mut water) = (Clock::new(&world), CpuWater::new(world));
        let mut drawn: Vec<DrawParticle> = Vec::new();
        for frame in 1..=20 {
            clock.advance(1.0 / rate);
            while clock.is_due() {
                water.step().unwrap();
                clock.ticked();
            }
            water.draw_particles(clock.blend(), &mut drawn);
            // The picture is one tick behind the clock.
            let wanted = 2.0 * (frame as f32 / rate - 1.0 / 60.0);
            assert!(frame < 3 || (drawn[0].position.x - wanted).abs() < 1e-4, "frame {frame} at {rate} Hz");
        }
    }
}
