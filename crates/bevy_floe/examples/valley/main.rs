//! A walk through a valley of ponds, streams and a waterfall: over a million particles on a GPU. Each pond sleeps until
//! something falls into it, so only the running water costs time.
//!
//! W, A, S and D walk, the arrows look around, Space throws a crate, and T goes back to the tour. The window's title has
//! the counts. With the arguments `FRAMES FOLDER` there is no window: it prints those, and saves six pictures.

mod land;
mod offscreen;
mod scenery;
mod walker;

use std::time::Duration;

use bevy::{prelude::*, render::renderer::RenderAdapterInfo, time::common_conditions::on_real_timer};
use bevy_floe::{floe::Particle, prelude::*};

/// On a GPU and on the CPU, m.
const SPACINGS: [f32; 2] = [0.07, 0.22];

fn main() -> AppExit {
    match &Vec::from_iter(std::env::args().skip(1))[..] {
        [] => {
            let title = show_status.run_if(on_real_timer(Duration::from_millis(500)));
            App::new().add_plugins((DefaultPlugins, valley)).add_systems(Update, title).run()
        }
        arguments => offscreen::run(arguments).map_or_else(
            |cause| {
                eprintln!("{cause}");
                AppExit::error()
            },
            |()| AppExit::Success,
        ),
    }
}

fn valley(app: &mut App) {
    app.add_plugins((avian3d::PhysicsPlugins::default(), FloePlugin, scenery::plugin, walker::plugin))
        .add_systems(Startup, (configure, springs))
        .add_systems(
            RunFixedMainLoop,
            fill.after(FloeSystems::Prepare).in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
        );
}

fn configure(
    adapter: Res<RenderAdapterInfo>,
    (mut config, mut settings, mut look): (ResMut<WaterConfig>, ResMut<WaterSettings>, ResMut<WaterLook>),
    mut time: ResMut<Time<Virtual>>,
) {
    // `Backend::Auto` takes the CPU in place of a software driver.
    let is_slow = adapter.device_type == wgpu::DeviceType::Cpu;
    (config.spacing, config.capacity) = (SPACINGS[usize::from(is_slow)], 3_000_000);
    time.set_max_delta(Duration::from_millis(50));
    // A bed of stones. On a smooth one the streams would race.
    settings.wall_friction = 0.02;
    (look.material.absorption, look.material.scattering) = (vec3(1.9, 0.6, 0.5), vec3(0.02, 0.1, 0.11));
    look.material.foam = 2.5;
    look.sky = Some(scenery::SKY);
}

fn springs(mut commands: Commands) {
    for (place, velocity, flow) in land::springs() {
        let spring = WaterEmitter::volume(flow).velocity(velocity);
        commands.spawn((spring, WaterShape::cuboid(1.6, 0.8, 1.6), Transform::from_translation(place)));
    }
    commands.spawn((
        WaterDrain,
        WaterShape::cuboid(8.0, 4.0, 2.0),
        Transform::from_translation(land::sink()),
    ));
}

/// Stacks particles from each bed up to its surface, so that the streams are running from the start.
fn fill(mut restarts: MessageReader<WaterRestarted>, mut floe: ResMut<Floe>) {
    if restarts.read().count() == 0 {
        return;
    }
    let (spacing, mut particles) = (floe.world().spacing(), Vec::new());
    let steps = |half: f32| (0..(2.0 * half / spacing) as u32).map(move |step| step as f32 * spacing - half);
    for spot in steps(land::HALF.x).flat_map(|x| steps(land::HALF.y).map(move |z| vec2(x, z))) {
        let Some((level, velocity)) = land::water(spot) else { continue };
        let (heights, bed) = ((0..).map(|layer| level - (layer as f32 + 0.5) * spacing), land::height(spot));
        particles.extend(heights.take_while(|&y| y > bed + 0.45 * spacing).map(|y| {
            let mut particle = Particle::new(vec3(spot.x, y, spot.y));
            particle.velocity = velocity;
            particle
        }));
    }
    // Or the first crate would wait for its shaders.
    floe.compile_ahead();
    floe.insert_particles(particles);
    floe.settle(3.0);
}

fn status(floe: &Floe, frame: Duration) -> String {
    let (report, milliseconds) = (floe.world().report(), 1e3 * frame.as_secs_f32());
    format!("{} particles, {} sleeping, {milliseconds:.1} ms a frame", report.particles(), report.sleeping())
}

fn show_status(
    mut window: Single<&mut Window>,
    (floe, time, frames): (Res<Floe>, Res<Time<Real>>, Res<bevy::diagnostic::FrameCount>),
    mut last: Local<(Duration, u32)>,
) {
    let (then, count) = std::mem::replace(&mut *last, (time.elapsed(), frames.0));
    window.title = status(&floe, (time.elapsed() - then) / frames.0.wrapping_sub(count).max(1));
}
