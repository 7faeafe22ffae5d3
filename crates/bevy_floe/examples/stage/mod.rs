//! What the examples share: a camera, the sun, and a stone basin whose inside is 3 by 1.5 m.

use bevy::{camera::Hdr, light::CascadeShadowConfigBuilder, prelude::*};

/// Each slab's size and middle. The front wall is left to the examples, so that the camera sees in.
pub const SLABS: [(Vec3, Vec3); 4] = [
    (vec3(40.0, 0.4, 40.0), vec3(0.0, -0.2, 0.0)),
    (vec3(0.2, 1.2, 1.5), vec3(-1.6, 0.6, 0.0)),
    (vec3(0.2, 1.2, 1.5), vec3(1.6, 0.6, 0.0)),
    (vec3(3.4, 1.2, 0.2), vec3(0.0, 0.6, -0.85)),
];

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb(0.55, 0.72, 0.92)))
        .insert_resource(GlobalAmbientLight {
            color: Color::srgb(0.85, 0.92, 1.0),
            brightness: 350.0,
            ..default()
        })
        .add_systems(Startup, build);
}

fn build(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        Camera3d::default(),
        Hdr,
        Transform::from_xyz(0.6, 2.0, 3.2).looking_at(Vec3::Y * 0.4, Vec3::Y),
    ));
    commands.spawn((
        DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 10.0, ..default() }.build(),
        Transform::from_xyz(-0.7, 2.5, 1.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let (sand, brick) = (Color::srgb(0.88, 0.82, 0.7), Color::srgb(0.8, 0.58, 0.45));
    for ((size, middle), color) in SLABS.into_iter().zip([sand, brick, brick, brick]) {
        let material =
            MeshMaterial3d(materials.add(StandardMaterial { perceptual_roughness: 0.9, ..color.into() }));
        commands.spawn((
            Mesh3d(meshes.add(Cuboid::from_size(size))),
            material,
            Transform::from_translation(middle),
        ));
    }
}
