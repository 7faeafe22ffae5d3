//! Lava runs into a pool, where it sets to stone and boils the water.

mod stage;

use bevy::prelude::*;
use bevy_floe::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, FloePlugin, stage::plugin))
        .add_systems(Startup, setup)
        .add_systems(FixedUpdate, stop_when_full)
        .run()
}

fn setup(mut commands: Commands, mut settings: ResMut<WaterSettings>) {
    let at = Transform::from_xyz;
    settings.add_liquid(Liquid::lava());
    let basin = WaterShape::cuboid(3.0, 2.0, 1.5);
    commands.spawn((WaterCollider::tank(), basin.clone(), at(0.0, 1.0, 0.0)));
    commands.spawn((Water::default(), WaterShape::cuboid(3.0, 0.2, 1.5), at(0.0, 0.1, 0.0)));
    commands.spawn((WaterEmitter::nozzle(0.12, 0.04), WaterLiquid::new("lava"), at(-0.6, 1.0, -0.2)));
    commands.spawn((WaterSensor::default(), WaterLiquid::new("lava"), basin, at(0.0, 1.0, 0.0)));
}

fn stop_when_full(
    lava: Single<&WaterSensor>,
    mut spout: Single<&mut WaterEmitter>,
    mut boiled: MessageReader<WaterBoiled>,
    mut steam: Local<f32>,
) {
    *steam += boiled.read().map(|puff| puff.volume).sum::<f32>();
    if spout.flow > 0.0 && lava.water() + lava.ice() > 0.6 {
        spout.flow = 0.0;
        info!("{:.2} m³ of stone so far, and {:.2} m³ of water boiled away", lava.ice(), *steam);
    }
}
