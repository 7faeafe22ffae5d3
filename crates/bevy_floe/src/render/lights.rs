//! Bevy's lights, fog and environment in the renderer's terms.

use std::f32::consts::PI;

use bevy::{
    camera::visibility::RenderLayers,
    ecs::system::SystemParam,
    pbr::{
        ExtractedDirectionalLight, ExtractedPointLight, LightEntity, ViewLightEntities, ViewShadowBindings,
    },
    prelude::*,
    render::{camera::ExtractedCamera, render_asset::RenderAssets, texture::GpuImage, view::ExtractedView},
};
use floe_render::{Environment, FogFalloff as Falloff, Lighting, ShadowArea, SunShadows};

use super::extract::{Shown, Surrounding};

#[derive(SystemParam)]
pub(super) struct Lights<'w, 's> {
    suns: Query<'w, 's, (Entity, &'static ExtractedDirectionalLight, &'static RenderLayers)>,
    shadow_maps: Query<'w, 's, (&'static ViewShadowBindings, &'static ViewLightEntities)>,
    shadow_views: Query<'w, 's, (&'static LightEntity, &'static ExtractedView)>,
    lamps: Query<'w, 's, (&'static ExtractedPointLight, &'static RenderLayers)>,
    images: Res<'w, RenderAssets<GpuImage>>,
}

fn luminance(color: Vec3) -> f32 {
    LinearRgba::from_vec3(color).luminance()
}

impl Lights<'_, '_> {
    pub fn lighting(
        &self,
        shown: &Shown,
        around: &Surrounding,
        camera: &ExtractedCamera,
        (view, eye): (Entity, &GlobalTransform),
    ) -> Lighting {
        let mut lighting = Lighting::default();
        let shining =
            |sun: &ExtractedDirectionalLight| sun.color.to_vec3() * sun.illuminance * camera.exposure / PI;
        let suns = || {
            self.suns
                .iter()
                .filter(|it| it.2.intersects(&around.layers))
                .map(|(entity, sun, _)| (entity, sun))
        };
        let sun = suns().max_by(|a, b| luminance(shining(a.1)).total_cmp(&luminance(shining(b.1))));
        lighting.sun_shadows = sun.and_then(|(sun, _)| self.shadows(sun, view));
        let sun = sun.map(|(_, sun)| sun);
        lighting.sun = sun.map_or(Vec3::ZERO, shining);
        lighting.to_sun = sun.map_or(Vec3::Y, |sun| sun.transform.back().into());
        // Of a fill light, a quarter falls on a ball.
        let fill = suns().map(|(_, sun)| shining(sun)).sum::<Vec3>() - lighting.sun;
        lighting.ambient = around.ambient * camera.exposure + fill.max(Vec3::ZERO) / 4.0;

        // Without `Hdr` the picture is tone-mapped already, so the lights must be too.
        let gain =
            if camera.hdr { 1.0 } else { (0.75 + luminance(0.7 * lighting.sun + lighting.ambient)).recip() };
        lighting.sun *= gain;
        lighting.ambient *= gain;

        lighting.point_lights = self.lamps_near(
            shown.extent.unwrap_or((eye.translation(), 0.0)),
            (eye.translation(), &around.layers),
            camera.exposure * gain,
        );
        let up = (-shown.look.gravity).normalize_or(Vec3::Y);
        let height = shown.bounds.map_or(0.0, |(min, max)| (max - min).dot(up.abs()).max(0.0));
        lighting.shadow_area = shown
            .look
            .shadow_area
            .or(shown.extent)
            .filter(|_| sun.is_some())
            .map(|(centre, radius)| ShadowArea::new(centre, radius).height(height));
        lighting.reflected_height = shown.look.reflected_height;
        self.surround(&mut lighting, shown, around, camera.exposure * gain);
        if let Some(fog) = &around.fog {
            add_fog(&mut lighting, fog);
        }
        lighting
    }

    /// Bevy gives the cascades of all suns their layers in the order of the view's lights.
    fn shadows(&self, sun: Entity, view: Entity) -> Option<SunShadows> {
        let (maps, lights) = self.shadow_maps.get(view).ok()?;
        let cascades = self.shadow_views.iter_many(&lights.lights).filter_map(|(light, view)| match *light {
            LightEntity::Directional { light_entity, .. } => Some((light_entity, view.clip_from_world)),
            _ => None,
        });
        let own = (0..).zip(cascades).filter(|(_, (light, _))| *light == sun);
        let own = own.filter_map(|(layer, (_, clip_from_world))| Some((layer, clip_from_world?)));
        Some(SunShadows::new(wgpu::TextureView::clone(&maps.directional_light_depth_texture_view), own))
    }

    /// The lamps that give the most light to the water, and among those, to the water near the eye.
    fn lamps_near(
        &self,
        (centre, radius): (Vec3, f32),
        (eye, layers): (Vec3, &RenderLayers),
        exposure: f32,
    ) -> Vec<floe_render::PointLight> {
        let lamps = self.lamps.iter().filter(|(_, own)| own.intersects(layers)).filter_map(|(lamp, _)| {
            let (position, to_water) = (lamp.transform.translation(), centre - lamp.transform.translation());
            let gap = (to_water.length() - radius).max(0.0);
            let is_aimed = lamp.spot_light_angles.is_none_or(|(_, outer)| {
                let spread = (radius / to_water.length()).min(1.0).asin();
                lamp.transform.forward().angle_between(to_water) < outer + spread
            });
            let color = lamp.color.to_vec3() * lamp.intensity * exposure / PI;
            let weight = luminance(color) / (1.0 + gap * gap + 0.1 * position.distance_squared(eye));
            (gap < lamp.range && is_aimed && weight > 0.0)
                .then_some((weight, floe_render::PointLight::new(position, color)))
        });
        let mut lamps: Vec<_> = lamps.collect();
        lamps.sort_by(|a, b| b.0.total_cmp(&a.0));
        lamps.into_iter().take(Lighting::MOST_POINT_LIGHTS).map(|(_, lamp)| lamp).collect()
    }

    fn surround(&self, lighting: &mut Lighting, shown: &Shown, around: &Surrounding, exposure: f32) {
        let is_cube = |image: &&GpuImage| {
            image
                .texture_view_descriptor
                .as_ref()
                .is_some_and(|view| view.dimension == Some(wgpu::TextureViewDimension::Cube))
        };
        if let Some(map) = &around.map
            && let Some(image) = self.images.get(map.image).filter(is_cube)
        {
            // Bevy's cube maps are left-handed.
            let map_from_world =
                Mat3::from_diagonal(Vec3::new(1.0, 1.0, -1.0)) * Mat3::from_quat(map.rotation.inverse());
            let view = wgpu::TextureView::clone(&image.texture_view);
            lighting.environment =
                Environment::CubeMap { view, intensity: map.intensity * exposure, map_from_world };
            lighting.ambient_from_map = f32::from(map.is_light);
            return;
        }
        let horizon = around.clear_color.max(lighting.ambient) + 0.25 * lighting.sun;
        let guess = [around.clear_color.max(0.6 * lighting.ambient), horizon, 0.5 * lighting.ambient];
        let [zenith, horizon, ground] =
            shown.look.sky.map_or(guess, |sky| sky.map(|color| color.to_linear().to_vec3()));
        lighting.environment = Environment::Gradient { zenith, horizon, ground };
    }
}

fn add_fog(lighting: &mut Lighting, fog: &DistanceFog) {
    let color = fog.color.to_linear();
    (lighting.fog_color, lighting.fog_opacity) = (color.to_vec3(), color.alpha.clamp(0.0, 1.0));
    (lighting.fog_falloff, lighting.fog_density) = match fog.falloff {
        FogFalloff::Linear { start, end } => (Falloff::Linear { start }, (end - start).max(1e-3).recip()),
        FogFalloff::Exponential { density } => (Falloff::Exponential, density),
        FogFalloff::ExponentialSquared { density } => (Falloff::ExponentialSquared, density),
        FogFalloff::Atmospheric { extinction, inscattering } => {
            let density = luminance(extinction).max(1e-9);
            lighting.fog_color *= inscattering / density;
            (Falloff::Exponential, density)
        }
    };
}
