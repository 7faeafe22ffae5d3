//! Avian's bodies float or sink by their density, with nothing added.

mod stage;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_floe::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), FloePlugin, stage::plugin))
        .add_systems(Startup, (pool, crates))
        .run()
}

fn pool(mut commands: Commands) {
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
        WaterShape::cuboid(3.0, 0.5, 1.5),
        Transform::from_xyz(0.0, 0.25, 0.0),
    ));
}

fn crates(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let (cork, wood, stone) =
        (Color::srgb(0.9, 0.7, 0.3), Color::srgb(0.6, 0.3, 0.15), Color::srgb(0.4, 0.4, 0.45));
    for (x, density, color) in [(-0.9, 250.0, cork), (0.0, 600.0, wood), (0.9, 2500.0, stone)] {
        commands.spawn((
            RigidBody::Dynamic,
            Collider::cuboid(0.4, 0.4, 0.4),
            ColliderDensity(density),
            Mesh3d(meshes.add(Cuboid::from_length(0.4))),
            MeshMaterial3d(materials.add(color)),
            Transform::from_xyz(x, 1.3, 0.0).with_rotation(Quat::from_rotation_z(0.4 + x)),
        ));
    }
}
