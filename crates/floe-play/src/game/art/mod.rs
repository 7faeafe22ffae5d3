//! Everything that is seen. There are no art files: meshes and textures are made here, from the level.

mod backdrop;
mod camera;
mod effects;
mod figure;
mod film;
mod glow;
mod machinery;
mod model;
mod noise;
mod palette;
mod plants;
mod props;
mod sculpt;
mod slopes;
mod surface;
mod terrain;
mod textures;
mod zones;

use bevy::{asset::AssetEventSystems, light::NotShadowCaster, prelude::*};

use self::{
    backdrop::Backdrop,
    model::{Materials, Model, Workshop},
    palette::Palette,
    surface::{Finish, Surface},
    terrain::Terrain,
};
use super::{
    level::{Level, Mood},
    loading::may_build,
};
use crate::quality::Quality;

#[derive(Component)]
struct Scenery;

pub fn plugin(app: &mut App) {
    app.add_plugins((film::plugin, surface::plugin))
        .init_resource::<Materials>()
        .insert_resource(Palette::of(Mood::Morning))
        .add_systems(Startup, (camera::spawn, figure::spawn, effects::spawn));
    app.add_systems(
        Update,
        (
            build_scenery.run_if(may_build.and_then(resource_changed::<Level>)),
            (
                camera::light.run_if(resource_changed::<Palette>),
                camera::apply_quality.run_if(resource_changed::<Quality>),
                camera::follow,
            ),
            (glow::spawn, glow::shine),
            (machinery::dress, machinery::throw_handles),
            (figure::animate, figure::trail_scarf).chain(),
        )
            .chain(),
    );
    // Spells leave the staff where it is in this frame.
    app.add_systems(
        PostUpdate,
        (effects::emit, effects::emit_from_zones, effects::emit_from_lamps, effects::draw)
            .chain()
            .after(TransformSystems::Propagate)
            .before(AssetEventSystems),
    );
}

fn build_scenery(
    level: Res<Level>,
    mut workshop: Workshop,
    mut palette: ResMut<Palette>,
    mut images: ResMut<Assets<Image>>,
    mut materials: ResMut<Assets<Surface>>,
    old: Query<Entity, With<Scenery>>,
) {
    for entity in &old {
        workshop.commands.entity(entity).despawn();
    }
    *palette = Palette::of(level.mood);
    let (level, palette) = (&*level, &*palette);

    let mut model = Model::default();
    Terrain { model: &mut model, palette, level }.build();
    machinery::fixtures(&mut model, palette, level);
    zones::fixtures(&mut model, palette, level);
    for &prop in &level.props {
        props::prop(&mut model, palette, prop);
    }
    for place in &level.checkpoints {
        props::shrine(&mut model, palette, **place);
    }
    props::portal(&mut model, palette, *level.exit);
    workshop.spawn(model, Scenery);

    let backdrop = Backdrop::new(level, palette);
    let (sheet, painting) = backdrop.sky();
    let sky = Surface { finish: Finish::Painted, picture: Some(images.add(painting)) };
    let sheet = Mesh3d(workshop.meshes.add(sheet));
    workshop.commands.spawn((Scenery, sheet, MeshMaterial3d(materials.add(sky)), NotShadowCaster));
    workshop.spawn(backdrop.heavens(), Scenery);
    workshop.spawn(backdrop.land(), Scenery);
}
