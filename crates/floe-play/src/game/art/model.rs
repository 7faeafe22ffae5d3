//! A model: one mesh for each material, so that a whole level takes a few draws.

use bevy::{ecs::system::SystemParam, light::NotShadowCaster, prelude::*};

use super::{
    palette::color,
    sculpt::{Sculpt, Sprite},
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
    stone: Handle<StandardMaterial>,
    wood: Handle<StandardMaterial>,
    metal: Handle<StandardMaterial>,
    soft: Handle<StandardMaterial>,
    unlit: Handle<StandardMaterial>,
    pub halo: Handle<StandardMaterial>,
}

impl FromWorld for Materials {
    fn from_world(world: &mut World) -> Self {
        let mut images = world.resource_mut::<Assets<Image>>();
        let matte = StandardMaterial { perceptual_roughness: 0.85, reflectance: 0.2, ..default() };
        let mut carved = |[shade, normals]: [Image; 2]| StandardMaterial {
            base_color_texture: Some(images.add(shade)),
            normal_map_texture: Some(images.add(normals)),
            ..matte.clone()
        };
        let (stone, wood) = (carved(textures::stone()), carved(textures::wood()));
        let unlit = StandardMaterial { unlit: true, fog_enabled: false, cull_mode: None, ..default() };
        let halo = StandardMaterial {
            base_color_texture: Some(images.add(textures::sprites())),
            alpha_mode: AlphaMode::Add,
            ..unlit.clone()
        };
        let mut materials = world.resource_mut::<Assets<StandardMaterial>>();
        Self {
            stone: materials.add(stone),
            wood: materials.add(wood),
            metal: materials.add(StandardMaterial { metallic: 0.6, perceptual_roughness: 0.42, ..default() }),
            soft: materials.add(StandardMaterial { cull_mode: None, reflectance: 0.05, ..matte }),
            unlit: materials.add(unlit),
            halo: materials.add(halo),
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
        for (sculpt, material, casts_shadow) in [
            (model.stone, &materials.stone, true),
            (model.wood, &materials.wood, true),
            (model.metal, &materials.metal, true),
            (model.soft, &materials.soft, true),
            (model.unlit, &materials.unlit, false),
            (model.halo, &materials.halo, false),
        ] {
            if !sculpt.vertices.is_empty() {
                let mesh = Mesh3d(self.meshes.add(sculpt.into_mesh()));
                let mut part = self.commands.spawn((mesh, MeshMaterial3d(material.clone()), ChildOf(root)));
                part.insert_if(NotShadowCaster, || !casts_shadow);
            }
        }
        for (at, light) in model.lamps {
            self.commands.spawn((point_light(light), Transform::from_translation(at), ChildOf(root)));
        }
        root
    }
}
