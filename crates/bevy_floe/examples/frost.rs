//! Frost and fire circle over a pool. Ice forms behind the one, and melts under the other.

mod stage;

use bevy::prelude::*;
use bevy_floe::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, FloePlugin, stage::plugin))
        .add_systems(Startup, setup)
        .add_systems(FixedUpdate, (circle, tell))
        .run()
}

fn setup(mut commands: Commands) {
    commands.spawn((
        WaterCollider::tank(),
        WaterShape::cuboid(3.0, 2.0, 1.5),
        Transform::from_xyz(0.0, 1.0, 0.0),
    ));
    commands.spawn((Water::default(), WaterShape::cuboid(3.0, 0.4, 1.5), Transform::from_xyz(0.0, 0.2, 0.0)));
    commands.spawn((Heat::new(-30.0), WaterShape::sphere(0.5)));
    commands.spawn((Heat::new(90.0), WaterShape::sphere(0.65)));
}

fn circle(time: Res<Time>, mut sources: Query<(&Heat, &mut Transform)>) {
    let (sin, cos) = (0.6 * time.elapsed_secs()).sin_cos();
    for (heat, mut transform) in &mut sources {
        transform.translation = Vec3::Y * 0.25 + vec3(cos, 0.0, 0.35 * sin) * heat.temperature.signum();
    }
}

fn tell(mut messages: MessageReader<IceMessage>) {
    for message in messages.read().filter(|message| !matches!(message, IceMessage::Changed(_))) {
        info!("{message:?}");
    }
}
