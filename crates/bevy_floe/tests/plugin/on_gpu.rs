//! The GPU backend on Bevy's device, whose reports come late.

use bevy::{
    prelude::*,
    render::{
        error_handler::{RenderErrorHandler, RenderErrorPolicy},
        renderer::{RenderAdapterInfo, RenderDevice},
    },
    time::TimeUpdateStrategy,
};
use bevy_floe::prelude::*;

use crate::{
    rig::*,
    studio::{drawing_app_within, drawing_rig},
};

#[derive(Resource, Default)]
struct FixedTicks(u64);

#[test]
fn late_ticks_are_put_off_whole_and_change_nothing() {
    let mut rig = drawing_rig("assets");
    rig.init_resource::<FixedTicks>().add_systems(FixedUpdate, |mut ticks: ResMut<FixedTicks>| ticks.0 += 1);
    rig.resource::<WaterConfig>().backend = Backend::Gpu;
    rig.spawn((WaterCollider::tank(), WaterShape::cuboid(1.0, 2.0, 0.4), at(0.0, 1.0, 0.0)));
    rig.spawn((Water::default(), WaterShape::cuboid(0.4, 0.6, 0.4), at(0.3, 0.3, 0.0)));
    rig.run(24);
    assert!(rig.floe().is_on_gpu());
    rig.run(1);
    let (waited, bounds) = (rig.floe().world().report().clone(), rig.bounds());
    assert!(waited.tick() >= 22 && waited.particles() == 96 && bounds.0.x < -0.1);

    // No device reports within 12 ticks that are recorded one straight after the other.
    rig.add_message::<Seen>();
    let seen = rig.listen::<Seen>();
    rig.insert_resource(TimeUpdateStrategy::FixedTimesteps(12)).add_systems(FixedUpdate, note_report);
    rig.resource::<WaterConfig>().when_late = WhenLate::Delay;
    rig.resource::<FixedTicks>().0 = 0;
    rig.floe().reset();
    rig.run_until(|rig| {
        assert_eq!(rig.tick(), rig.resource::<FixedTicks>().0);
        let time = rig.resource::<Time<Fixed>>();
        assert!(time.timestep().as_micros() == 15_625 && time.overstep_fraction() < 1.0);
        rig.tick() > 26
    });
    assert!(seen().iter().any(|seen| seen.0 == waited));

    let snapshot = rig.save();
    rig.resource::<WaterConfig>().backend = Backend::Cpu;
    rig.floe().restore(snapshot);
    rig.run(1);
    assert_eq!(rig.particles().len(), 96);
}

#[derive(Message, Clone)]
struct Seen(bevy_floe::floe::Report);

fn note_report(floe: Res<Floe>, mut seen: MessageWriter<Seen>) {
    seen.write(Seen(floe.world().report().clone()));
}

#[test]
fn the_game_waits_for_shaders_without_stopping_its_frames_and_outlives_its_device() {
    let mut rig = drawing_rig("assets");
    rig.insert_resource(config().backend(Backend::Gpu).when_late(WhenLate::Delay));
    rig.init_resource::<FixedTicks>().add_systems(FixedUpdate, |mut ticks: ResMut<FixedTicks>| ticks.0 += 1);
    rig.spawn((Water::default(), WaterShape::cuboid(0.2, 0.2, 0.2)));
    rig.run(1);
    assert!(rig.floe().is_loading() && rig.tick() == 0);
    rig.run_until(|rig| rig.count() == 8);
    assert_eq!(rig.tick(), rig.resource::<FixedTicks>().0);

    let errors = rig.listen::<WaterError>();
    rig.insert_resource(RenderErrorHandler(|_, _, _| RenderErrorPolicy::StopRendering));
    rig.world().resource::<RenderDevice>().wgpu_device().destroy();
    rig.run_until(|_| errors().iter().any(|error| error.message.contains("lost")));
    let before = rig.resource::<FixedTicks>().0;
    rig.run(5);
    assert_eq!(rig.resource::<FixedTicks>().0, before + 5);
}

#[test]
fn a_fast_fixed_clock_keeps_its_pace() {
    let mut rig = drawing_rig("assets");
    rig.resource::<WaterConfig>().backend = Backend::Gpu;
    rig.resource::<Time<Fixed>>().set_timestep_hz(240.0);
    rig.insert_resource(TimeUpdateStrategy::FixedTimesteps(4));
    rig.init_resource::<FixedTicks>().add_systems(FixedUpdate, |mut ticks: ResMut<FixedTicks>| ticks.0 += 1);
    rig.spawn((Water::default(), WaterShape::cuboid(0.2, 0.2, 0.2)));
    rig.run(2);
    rig.resource::<WaterConfig>().when_late = WhenLate::Delay;
    let device = rig.world().resource::<RenderDevice>().clone();
    for frame in 3..=12 {
        // A device that keeps up, however slow it is here.
        device.wgpu_device().poll(bevy::render::render_resource::PollType::wait_indefinitely()).unwrap();
        rig.run(1);
        assert_eq!(rig.resource::<FixedTicks>().0, 4 * frame);
    }
}

/// One that `Backend::Auto` takes for real hardware, with at most so many threads in a row of a workgroup.
fn rig_on_a_card(threads: u32) -> Rig {
    let limits = wgpu::Limits { max_compute_workgroup_size_x: threads, ..default() };
    let mut rig = Rig::around(drawing_app_within("assets", limits));
    rig.resource::<RenderAdapterInfo>().device_type = wgpu::DeviceType::DiscreteGpu;
    rig.resource::<WaterConfig>().backend = Backend::Auto;
    rig.spawn((Water::default(), WaterShape::cuboid(0.2, 0.2, 0.2)));
    rig
}

#[test]
fn auto_takes_the_water_to_the_cpu_when_a_kernel_is_refused() {
    let mut rig = rig_on_a_card(128);
    // Bevy has such kernels too, which this test does not run.
    rig.insert_resource(RenderErrorHandler(|error, _, _| {
        assert!(error.description.contains("create_compute_pipeline"), "{error:?}");
        RenderErrorPolicy::Ignore
    }));
    rig.run_until(|rig| rig.tick() >= 16);
    assert!(!rig.floe().is_on_gpu());
    assert_eq!(rig.particles().len(), 8);
    assert!(rig.bounds().1.y < -0.2);
}

#[test]
fn naming_the_backend_that_auto_chose_keeps_the_water() {
    let mut rig = rig_on_a_card(256);
    rig.run_until(|rig| rig.tick() >= 4);
    assert!(rig.floe().is_on_gpu());
    rig.resource::<WaterConfig>().backend = Backend::Gpu;
    rig.run(2);
    assert!(rig.tick() >= 6);
}

#[test]
fn water_is_drawn_as_soon_as_a_loading_screen_has_compiled_ahead() {
    let mut rig = drawing_rig("assets");
    rig.insert_resource(config().backend(Backend::Cpu).when_late(WhenLate::Delay));
    rig.run(1);
    rig.run_until(|rig| !rig.floe().compile_ahead());
    rig.resource::<WaterSettings>().gravity = Vec3::ZERO;
    let canvas = rig.canvas();
    let camera = rig.spawn((Camera3d::default(), canvas.clone(), at(0.0, 0.0, 3.0)));
    rig.insert_resource(ClearColor(Color::srgb(0.8, 0.8, 0.8)));
    rig.spawn((Water::default(), WaterShape::cuboid(0.8, 0.8, 0.8)));
    let water = rig.shoot(&canvas, "compiled_ahead").at(rig.pixel(camera, Vec3::ZERO));
    assert!(water.z > water.x + 0.05, "the water is {water}");
}
