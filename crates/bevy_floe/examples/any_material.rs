//! The water as a mesh with one of Bevy's own materials: a tap of molten gold.

use bevy::{camera::Hdr, prelude::*};
use bevy_floe::prelude::*;

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, FloePlugin)).add_systems(Startup, (gold, scenery)).run()
}

fn gold(mut commands: Commands, mut materials: ResMut<Assets<StandardMaterial>>) {
    let at = Transform::from_xyz;
    commands.spawn((WaterCollider::tank(), WaterShape::cuboid(2.0, 2.0, 1.0), at(0.0, 1.0, 0.0)));
    commands.spawn((Water::default(), WaterShape::cuboid(0.6, 0.6, 1.0), at(-0.7, 0.3, 0.0)));
    commands.spawn((WaterEmitter::nozzle(0.08, 0.02), at(0.5, 1.2, 0.0)));
    let gold =
        StandardMaterial { metallic: 0.8, perceptual_roughness: 0.3, ..Color::srgb(1.0, 0.76, 0.3).into() };
    commands.spawn((WaterMesh::with_room_for(60_000), MeshMaterial3d(materials.add(gold))));
}

fn scenery(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        Camera3d::default(),
        Hdr,
        Transform::from_xyz(0.8, 1.6, 2.6).looking_at(Vec3::Y * 0.3, Vec3::Y),
    ));
    commands.insert_resource(GlobalAmbientLight { brightness: 400.0, ..default() });
    let sun = DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(-1.0, 2.0, -1.0).looking_at(Vec3::ZERO, Vec3::Y)));
    let slate = MeshMaterial3d(materials.add(Color::srgb(0.3, 0.32, 0.36)));
    commands.spawn((Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(20.0)))), slate));
}
