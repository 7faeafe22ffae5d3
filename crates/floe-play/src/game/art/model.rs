//! A model: one mesh for each material, so that a whole level takes a few draws.

use bevy::{ecs::system::SystemParam, light::NotShadowCaster, prelude::*};

use super::{
    palette::color,
    sculpt::{Sculpt, Sprite},
    surface::{Finish, Surface},
    textures,
};

#[derive(Default)]
pub struct Model {
    pub stone: Sculpt,
    pub wood: Sculpt,
    pub metal: Sculpt,
    /// Leaves, cloth and skin: matte, and seen from both sides.
    pub soft: Sculpt,
    /// Shown in its own colour, whatever the light.
    pub unlit: Sculpt,
    /// Sprites that add their light to what is behind them.
    pub halo: Sculpt,
    lamps: Vec<(Vec3, Vec3)>,
}

impl Model {
    /// A light with a halo. `light` is what it adds to a white surface a metre away.
    pub fn lamp(&mut self, at: Vec3, light: Vec3) {
        self.halo.sprite(Sprite::Glow, at + Vec3::Z * 0.15, Vec2::X * 0.75, light * 0.7);
        self.lamps.push((at + Vec3::Z * 0.3, light));
    }
}

/// A point light that adds `light` to a white surface a metre away, at Bevy's default exposure.
pub fn point_light(light: Vec3) -> PointLight {
    let peak = light.max_element().max(1e-6);
    PointLight {
        color: color(light / peak),
        intensity: peak * 39_400.0,
        range: 3.4,
        radius: 0.1,
        ..default()
    }
}

#[derive(Resource)]
pub struct Materials {
    stone: Handle<Surface>,
    wood: Handle<Surface>,
    metal: Handle<Surface>,
    soft: Handle<Surface>,
    unlit: Handle<Surface>,
    pub halo: Handle<Surface>,
}

impl FromWorld for Materials {
    fn from_world(world: &mut World) -> Self {
        let mut surface = |finish, picture: Option<Image>| {
            let picture = picture.map(|picture| world.add_asset(picture));
            world.add_asset(Surface { finish, picture })
        };
        Self {
            stone: surface(Finish::Carved, Some(textures::stone())),
            wood: surface(Finish::Carved, Some(textures::wood())),
            metal: surface(Finish::Polished, None),
            soft: surface(Finish::Soft, None),
            unlit: surface(Finish::Unlit, None),
            halo: surface(Finish::Glowing, Some(textures::sprites())),
        }
    }
}

/// Turns models into entities.
#[derive(SystemParam)]
pub struct Workshop<'w, 's> {
    pub commands: Commands<'w, 's>,
    pub meshes: ResMut<'w, Assets<Mesh>>,
    materials: Res<'w, Materials>,
}

impl Workshop<'_, '_> {
    /// Spawns `model` with `bundle` on its root.
    pub fn spawn(&mut self, model: Model, bundle: impl Bundle) -> Entity {
        let root = self.commands.spawn((Transform::default(), Visibility::default())).insert(bundle).id();
        let materials = &self.materials;
        for (sculpt, material, finish) in [
            (model.stone, &materials.stone, Finish::Carved),
            (model.wood, &materials.wood, Finish::Carved),
            (model.metal, &materials.metal, Finish::Polished),
            (model.soft, &materials.soft, Finish::Soft),
            (model.unlit, &materials.unlit, Finish::Unlit),
            (model.halo, &materials.halo, Finish::Glowing),
        ] {
            let is_large = sculpt.vertices.len() > 20_000 && finish.is_lit();
            for sculpt in sculpt.slices(if is_large { 2.5 } else { f32::INFINITY }) {
                let mesh = Mesh3d(self.meshes.add(sculpt.into_mesh(finish)));
                let mut part = self.commands.spawn((mesh, MeshMaterial3d(material.clone()), ChildOf(root)));
                part.insert_if(NotShadowCaster, || !finish.is_lit());
            }
        }
        for (at, light) in model.lamps {
            self.commands.spawn((point_light(light), Transform::from_translation(at), ChildOf(root)));
        }
        root
    }
}
