//! The resource that says how the water is drawn.

use bevy::{camera::visibility::RenderLayers, prelude::*};
use floe_render::{Look, Material};

/// How the main water is drawn, and each [`Extra`](crate::Extra) one that has no look of its own.
///
/// It dereferences to the [`Look`]: `material`, `liquids`, `quality`, `style` and `view`. A liquid that has no material there
/// gets the preset of its name, if there is one.
#[derive(Resource, Reflect, Clone, Debug, PartialEq, Deref, DerefMut)]
#[reflect(Resource, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterLook {
    /// The material, the quality and the debug views. Its `gravity` and `tinted` are taken from the simulation.
    #[deref]
    pub look: Look,
    /// The zenith, horizon and ground that the water reflects for a camera with no `EnvironmentMapLight`
    /// or `Skybox`. `None` makes them from the camera's clear colour and the ambient light.
    pub sky: Option<[Color; 3]>,
    /// Things more than about this high above the water, m, give way to the sky in its reflection.
    /// The default is true to life; less keeps water bright between tall, dark walls.
    pub reflected_height: f32,
    /// The centre and radius of the ball in which the water casts shadow and caustics, m. `None` follows
    /// the water. In a large ball they are fitted to what each camera sees.
    pub shadow_area: Option<(Vec3, f32)>,
    /// Whether transparent things show in and through the water. They are then drawn three times. Order-independent
    /// transparency does not.
    pub shows_transparent: bool,
    /// A camera draws the water if they share a layer.
    pub layers: RenderLayers,
}

impl Default for WaterLook {
    fn default() -> Self {
        Self {
            look: default(),
            sky: None,
            reflected_height: 1e6,
            shadow_area: None,
            shows_transparent: true,
            layers: default(),
        }
    }
}

impl WaterLook {
    /// Sets the material of the liquid of this [number](crate::WaterSettings::add_liquid). The main one is 0.
    pub fn set_material(&mut self, liquid: u8, material: Material) {
        match usize::from(liquid).checked_sub(1) {
            None => self.material = material,
            Some(index) => self.liquids.get_mut(index).into_iter().for_each(|own| *own = Some(material)),
        }
    }
}
