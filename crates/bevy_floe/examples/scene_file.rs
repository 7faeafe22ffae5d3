//! Plays a scene file from `assets`. With Bevy's `file_watcher` feature, saving the file restarts it.

use bevy::{camera::Hdr, prelude::*};
use bevy_floe::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, FloePlugin))
        .insert_resource(ClearColor(Color::srgb(0.55, 0.72, 0.92)))
        .insert_resource(GlobalAmbientLight { brightness: 350.0, ..default() })
        .add_systems(Startup, setup)
        .run()
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(WaterScene::new(assets.load("harbour.floe.toml")));
    commands.spawn((
        Camera3d::default(),
        Hdr,
        Transform::from_xyz(1.0, 2.4, 3.8).looking_at(Vec3::Y * 0.4, Vec3::Y),
    ));
    let sun = DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(-0.7, 2.5, 1.0).looking_at(Vec3::ZERO, Vec3::Y)));
}
