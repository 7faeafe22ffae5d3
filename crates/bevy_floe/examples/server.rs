//! No window and no GPU: a tap fills a tank until the water reaches a sensor.

use std::time::Duration;

use bevy::{app::ScheduleRunnerPlugin, prelude::*};
use bevy_floe::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((
            MinimalPlugins.set(ScheduleRunnerPlugin::run_loop(Duration::from_millis(15))),
            FloePlugin,
        ))
        .add_systems(Startup, setup)
        .add_systems(FixedUpdate, stop_when_full)
        .run()
}

fn setup(mut commands: Commands) {
    let at = Transform::from_xyz;
    commands.spawn((WaterCollider::tank(), WaterShape::cuboid(1.0, 1.0, 1.0), at(0.0, 0.5, 0.0)));
    commands.spawn((WaterEmitter::nozzle(0.15, 0.1), at(-0.2, 0.6, 0.0)));
    commands.spawn((WaterSensor::default(), WaterShape::sphere(0.1), at(0.2, 0.45, 0.0)));
}

fn stop_when_full(
    mut messages: MessageReader<SensorMessage>,
    floe: Res<Floe>,
    mut exit: MessageWriter<AppExit>,
) {
    if messages.read().any(|message| matches!(message, SensorMessage::Entered(_))) {
        let report = floe.world().report();
        println!("full after {} ticks, with {} particles", report.tick(), report.particles());
        exit.write(AppExit::Success);
    }
}
