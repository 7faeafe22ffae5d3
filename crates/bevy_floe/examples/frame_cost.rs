//! Measures what the plugin adds to a frame on the main thread. It draws offscreen at 1080p and 60
//! frames a second: crates in a breaking wave of 144,000 particles, and then frost on it.
//!
//! Run it twice, once with the argument `dry`, which leaves the plugin out. A number sets the fixed rate, in Hz.

mod stage;

use std::time::{Duration, Instant};

use avian3d::prelude::*;
use bevy::{
    app::PluginsState,
    camera::RenderTarget,
    prelude::*,
    render::{RenderPlugin, render_resource::TextureFormat},
    window::ExitCondition,
    winit::WinitPlugin,
};
use bevy_floe::prelude::*;

const FRAME: Duration = Duration::from_micros(16_667);
const FRAMES: usize = 240;

fn main() {
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, PhysicsPlugins::default(), stage::plugin)).add_systems(PostStartup, setup);
    if std::env::args().all(|argument| argument != "dry") {
        app.add_plugins(FloePlugin).insert_resource(WaterConfig::new(0.02));
    }
    if let Some(hertz) = std::env::args().find_map(|argument| argument.parse().ok()) {
        app.insert_resource(Time::<Fixed>::from_hz(hertz));
    }
    while app.plugins_state() == PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();

    measure(&mut app, "compiling shaders");
    if let Some(mut floe) = app.world_mut().get_resource_mut::<Floe>() {
        floe.reset();
    }
    measure(&mut app, "water and crates");
    app.world_mut().spawn((
        Heat::new(-5.0).rate(8.0),
        WaterShape::sphere(0.5),
        Transform::from_xyz(-1.3, 0.2, 0.0),
    ));
    measure(&mut app, "growing ice");
}

/// The render thread has finished by the start of each frame, so an update is the main thread's own time.
fn measure(app: &mut App, name: &str) {
    let (start, ticked) = (Instant::now(), app.world().resource::<Time<Fixed>>().elapsed());
    let mut waits = 0;
    let times = [(); FRAMES].map(|()| {
        let frame = Instant::now();
        app.update();
        let time = frame.elapsed();
        waits += u32::from(app.world().get_resource().is_some_and(Floe::is_loading));
        std::thread::sleep(FRAME.saturating_sub(time));
        [time, app.world().get_resource().map(Floe::frame_time).unwrap_or_default()]
    });
    let pace = (app.world().resource::<Time<Fixed>>().elapsed() - ticked).div_duration_f64(start.elapsed());
    println!("{name}, at {pace:.3} of real time; the water was loading for {waits} frames");
    for (index, part) in ["whole frame", "the plugin's systems"].into_iter().enumerate() {
        let mut times = times.map(|pair| pair[index].as_secs_f64() * 1e3);
        times.sort_by(f64::total_cmp);
        let (mean, median, slow) =
            (times.iter().sum::<f64>() / FRAMES as f64, times[FRAMES / 2], times[FRAMES * 99 / 100]);
        println!(
            "  {part}: mean {mean:.3} ms, median {median:.3}, 99th percentile {slow:.3}, most {:.3}",
            times[FRAMES - 1]
        );
    }
}

fn setup(mut commands: Commands, camera: Single<Entity, With<Camera>>, mut images: ResMut<Assets<Image>>) {
    let screen = images.add(Image::new_target_texture(1920, 1080, TextureFormat::Rgba8UnormSrgb, None));
    commands.entity(*camera).insert(RenderTarget::from(screen));
    let glass = (vec3(3.4, 2.0, 0.2), vec3(0.0, 1.0, 0.85));
    for (size, middle) in stage::SLABS.into_iter().chain([glass]) {
        commands.spawn((
            RigidBody::Static,
            Collider::cuboid(size.x, size.y, size.z),
            Transform::from_translation(middle),
        ));
    }
    commands.spawn((
        Water::default(),
        WaterShape::cuboid(1.2, 0.64, 1.5),
        Transform::from_xyz(-0.9, 0.32, 0.0),
    ));
    commands.spawn((WaterSensor::default(), WaterShape::sphere(0.3)));
    for index in 0..8 {
        let place = Transform::from_xyz(0.3 * index as f32 - 1.0, 0.9, 0.4 * (index % 2) as f32);
        // Awake, so that Avian does the same work without water.
        commands.spawn((
            RigidBody::Dynamic,
            SleepingDisabled,
            Collider::cuboid(0.2, 0.2, 0.2),
            ColliderDensity(500.0),
            place,
        ));
    }
}
