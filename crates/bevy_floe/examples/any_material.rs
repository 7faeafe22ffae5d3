//! The water as a mesh with one of Bevy's own materials: a tap of molten gold.

mod stage;

use bevy::prelude::*;
use bevy_floe::prelude::*;

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, FloePlugin, stage::plugin)).add_systems(Startup, gold).run()
}

fn gold(mut commands: Commands, mut materials: ResMut<Assets<StandardMaterial>>) {
    let at = Transform::from_xyz;
    commands.spawn((WaterCollider::tank(), WaterShape::cuboid(3.0, 2.0, 1.5), at(0.0, 1.0, 0.0)));
    commands.spawn((Water::default(), WaterShape::cuboid(0.6, 0.6, 1.5), at(-1.2, 0.3, 0.0)));
    commands.spawn((WaterEmitter::nozzle(0.08, 0.02), at(0.5, 1.2, 0.0)));
    let gold =
        StandardMaterial { metallic: 0.8, perceptual_roughness: 0.3, ..Color::srgb(1.0, 0.76, 0.3).into() };
    commands.spawn((WaterMesh::with_room_for(100_000), MeshMaterial3d(materials.add(gold))));
}
