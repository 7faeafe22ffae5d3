//! A custom stage stains the water from a tap, in a colour that the game keeps changing.

mod stage;

use bevy::prelude::*;
use bevy_floe::{
    floe::custom::{Stage, When},
    prelude::*,
};

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, FloePlugin, stage::plugin))
        .add_systems(Startup, setup)
        .add_systems(FixedUpdate, cycle)
        .run()
}

fn setup(mut commands: Commands, mut program: ResMut<WaterProgram>, assets: Res<AssetServer>) {
    let (dye, color) = (program.attribute("dye", Vec4::ZERO), program.parameter("color", Vec3::X));
    program.set_tint(dye);
    // The WGSL runs on a GPU, and the closure on the CPU.
    let wgsl = program.load(&assets, "dye.wgsl");
    program.add_stage(Stage::new("stain", When::Spawn).wgsl(wgsl).rust(move |particle| {
        if particle.position.y > 1.0 {
            particle.set(dye, particle.parameter(color).extend(1.0));
        }
    }));

    let at = Transform::from_xyz;
    commands.spawn((WaterCollider::tank(), WaterShape::cuboid(3.0, 2.0, 1.5), at(0.0, 1.0, 0.0)));
    commands.spawn((Water::default(), WaterShape::cuboid(3.0, 0.3, 1.5), at(0.0, 0.15, 0.0)));
    commands.spawn((WaterEmitter::nozzle(0.09, 0.1), at(-0.7, 1.15, 0.0)));
    commands.spawn((WaterDrain, WaterShape::cuboid(0.3, 0.5, 1.5), at(1.35, 0.55, 0.0)));
}

fn cycle(time: Res<Time>, mut floe: ResMut<Floe>) {
    let color = Color::hsl(40.0 * time.elapsed_secs() % 360.0, 1.0, 0.5);
    floe.set_parameter("color", color.to_linear().to_vec3());
}
