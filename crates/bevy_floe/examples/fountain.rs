//! Two waters: a fine fountain beside a coarse lake.

mod stage;

use bevy::prelude::*;
use bevy_floe::{floe_render::Material, prelude::*};

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, FloePlugin, stage::plugin))
        .insert_resource(WaterConfig::new(0.08).capacity(10_000))
        .add_systems(Startup, (lake, fountain))
        .add_systems(PostStartup, step_back)
        .run()
}

/// The main water, which the resources describe.
fn lake(mut commands: Commands, mut look: ResMut<WaterLook>) {
    look.material = Material::SEA;
    let at = Transform::from_xyz;
    commands.spawn((WaterCollider::tank(), WaterShape::cuboid(3.0, 2.0, 1.5), at(0.0, 1.0, 0.0)));
    commands.spawn((Water::default(), WaterShape::cuboid(3.0, 0.5, 1.5), at(0.0, 0.25, 0.0)));
}

/// A water of its own, to which its children belong.
fn fountain(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let at = Transform::from_xyz;
    let rim = (Mesh3d(meshes.add(Torus::new(0.38, 0.58))), MeshMaterial3d(materials.add(Color::WHITE)));
    commands.spawn((
        Extra(WaterConfig::new(0.015).capacity(30_000)),
        Extra(WaterLook::default()),
        at(0.3, 0.0, 1.4),
        Visibility::default(),
        children![
            (rim, at(0.0, 0.05, 0.0)),
            (WaterCollider::tank(), WaterShape::cylinder(0.4, 3.0), at(0.0, 1.5, 0.0)),
            (Water::default(), WaterShape::cylinder(0.4, 0.09), at(0.0, 0.045, 0.0)),
            (WaterEmitter::nozzle(0.02, 0.005).toward(vec3(0.08, 1.0, 0.0)), at(-0.15, 0.15, 0.0)),
            // An overflow.
            (WaterDrain, WaterShape::cuboid(0.8, 0.2, 0.15), at(0.0, 0.18, 0.35)),
        ],
    ));
}

fn step_back(mut camera: Single<&mut Transform, With<Camera3d>>) {
    **camera = Transform::from_xyz(1.0, 1.8, 4.0).looking_at(vec3(0.0, 0.35, 0.5), Vec3::Y);
}
