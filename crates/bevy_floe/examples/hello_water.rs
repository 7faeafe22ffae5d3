//! The least that shows water: a tank, a block of it that collapses, and a tap.

use bevy::{camera::Hdr, prelude::*};
use bevy_floe::prelude::*;

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, FloePlugin)).add_systems(Startup, (water, scenery)).run()
}

fn water(mut commands: Commands) {
    let at = Transform::from_xyz;
    commands.spawn((WaterCollider::tank(), WaterShape::cuboid(3.0, 3.0, 1.0), at(0.0, 1.5, 0.0)));
    commands.spawn((Water::default(), WaterShape::cuboid(1.0, 1.0, 1.0), at(-1.0, 0.5, 0.0)));
    commands.spawn((WaterEmitter::nozzle(0.08, 0.04), at(0.8, 1.6, 0.0)));
}

fn scenery(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.insert_resource(ClearColor(Color::srgb(0.55, 0.72, 0.92)));
    commands.spawn((
        Camera3d::default(),
        Hdr,
        Transform::from_xyz(1.2, 2.2, 3.6).looking_at(Vec3::Y * 0.4, Vec3::Y),
    ));
    commands.insert_resource(GlobalAmbientLight { brightness: 300.0, ..default() });
    let sun = DirectionalLight { illuminance: 4000.0, ..default() };
    commands.spawn((sun, Transform::from_xyz(-1.0, 2.0, -1.0).looking_at(Vec3::ZERO, Vec3::Y)));
    let sand = MeshMaterial3d(materials.add(Color::srgb(0.85, 0.78, 0.65)));
    commands.spawn((Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(20.0)))), sand));
}
