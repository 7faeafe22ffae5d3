//! What the render world needs of the main one in each frame.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use bevy::{
    camera::visibility::RenderLayers,
    ecs::entity::EntityHashMap,
    light::Skybox,
    math::DVec3,
    prelude::*,
    render::{Extract, sync_world::RenderEntity},
};
use floe::{Collider, Key};
use floe_render::{Material, StillWater};

use super::{look::WaterLook, mesh::Meshed, sorting::Bounds};
use crate::config::WaterConfig;
use crate::extra::Extra;
use crate::simulation::{
    Floe,
    cadence::Cadence,
    clock::PhysicsClock,
    drawing_shaders::DrawingShaders,
    output::{self, Particles},
    per_water::WaterId,
    submitter::Submitter,
    waters::Waters,
};

#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct AllShown(Vec<Shown>);

/// One water as this frame shows it.
#[derive(Clone)]
pub(super) struct Shown {
    pub id: WaterId,
    /// That of an extra water.
    pub entity: Option<Entity>,
    pub awake: Particles,
    pub sleeping: Vec<StillWater>,
    pub colliders: Arc<Vec<(Key, Collider)>>,
    pub meshes: Vec<Meshed>,
    /// Whether there is any, or will be once its kernels are compiled.
    pub has_water: bool,
    pub submitter: Option<Submitter>,
    pub look: WaterLook,
    pub spacing: f32,
    /// Simulated seconds.
    pub time: f64,
    /// How far through the last tick that is.
    blend: f32,
    pub generation: u32,
    /// m.
    pub origin: DVec3,
    /// Whether a frame should wait for the shaders that draw it.
    pub is_patient: bool,
    pub shaders: Arc<DrawingShaders>,
    /// A ball around the water, as centre and radius.
    pub extent: Option<(Vec3, f32)>,
    pub bounds: Option<Bounds>,
}

pub(super) fn show(
    mut waters: Waters,
    (fixed, cadence): (Res<Time<Fixed>>, Res<Cadence>),
    (physics, config): (Res<PhysicsClock>, Res<WaterConfig>),
    mut all: ResMut<AllShown>,
) {
    let through = if physics.is_per_frame { 1.0 } else { fixed.overstep_fraction().min(1.0) };
    let before = std::mem::take(&mut all.0);
    all.0.extend(waters.iter_mut().map(|floe| {
        let before = before.iter().find(|shown| shown.id == *floe.id());
        let is_running = floe.lifecycle().is_working() && !floe.lifecycle().is_fresh() && !floe.owes_tick();
        let blend = if is_running { cadence.blend(through) } else { 1.0 };
        let awake = output::awake(floe, blend);
        floe.drawing_shaders.has_renderer.store(true, Relaxed);
        show_one(floe, awake, blend, config.when_late.waits(), before)
    }));
}

/// If the origin was shifted later in the frame, the cameras have moved already.
pub(super) fn follow_origin(mut waters: Waters, mut all: ResMut<AllShown>) {
    for shown in &mut all.0 {
        let has_shifted = |floe: &Floe| *floe.id() == shown.id && floe.world().origin() != shown.origin;
        if waters.get(shown.entity).is_some_and(has_shifted)
            && let Some(floe) = waters.get_mut(shown.entity)
        {
            let awake = output::awake_again(floe, shown.blend);
            *shown = show_one(floe, awake, shown.blend, shown.is_patient, None);
        }
    }
}

fn show_one(
    floe: &Floe,
    (awake, submitter): (Particles, Option<Submitter>),
    blend: f32,
    is_patient: bool,
    before: Option<&Shown>,
) -> Shown {
    let (world, generation) = (floe.world(), floe.lifecycle().generation());
    let kept = before.filter(|before| before.generation == generation).and_then(|before| before.extent);
    let sleeping = Vec::from_iter(world.sleeping_water().map(StillWater::from));
    let mut look = WaterLook::default();
    (look.gravity, look.tinted) = (world.settings().gravity, world.program().has_tint());
    for (material, liquid) in look.liquids.iter_mut().zip(&world.settings().liquids) {
        *material = Material::preset(&liquid.name);
    }
    Shown {
        id: floe.id().clone(),
        entity: floe.entity(),
        has_water: !awake.is_empty() || !sleeping.is_empty() || floe.owes_tick(),
        awake,
        sleeping,
        colliders: Arc::new(world.draw_colliders(blend)),
        meshes: Vec::new(),
        submitter,
        look,
        spacing: world.spacing(),
        time: floe.elapsed() - f64::from((1.0 - blend) * world.tick_seconds()),
        blend,
        generation,
        origin: world.origin(),
        is_patient,
        shaders: floe.drawing_shaders.clone(),
        extent: world.bounds().map(|bounds| follow(kept, bounds, world.spacing())).or(kept),
        bounds: world.bounds(),
    }
}

/// The ball stays put for as long as it fits the water, since the caustics shimmer when it moves.
fn follow(ball: Option<(Vec3, f32)>, (min, max): (Vec3, Vec3), spacing: f32) -> (Vec3, f32) {
    let (centre, radius) = (min.midpoint(max), min.distance(max) / 2.0 + 4.0 * spacing);
    let fits = |&(old_centre, old_radius): &(Vec3, f32)| {
        centre.distance(old_centre) + radius <= old_radius && old_radius < 1.7 * radius
    };
    ball.filter(fits).unwrap_or((centre, 1.2 * radius))
}

/// Looks are read only now, since a game may change them up to the end of the frame.
pub(super) fn extract_water(
    source: Extract<(Res<AllShown>, Res<WaterLook>, Query<&Extra<WaterLook>>)>,
    mut all: ResMut<AllShown>,
) {
    let (source, main, extras) = &*source;
    all.0.clone_from(&source.0);
    for shown in &mut all.0 {
        let own = shown.entity.and_then(|entity| extras.get(entity).ok());
        let mut look = own.map_or(&**main, |own| &own.0).clone();
        (look.gravity, look.tinted) = (shown.look.gravity, shown.look.tinted);
        for (material, by_name) in look.liquids.iter_mut().zip(shown.look.liquids) {
            *material = material.or(by_name);
        }
        shown.look = look;
    }
}

/// For each 3D camera.
#[derive(Resource, Default, Deref)]
pub(super) struct Surroundings(EntityHashMap<Surrounding>);

pub(super) struct Surrounding {
    /// cd/m².
    pub ambient: Vec3,
    pub clear_color: Vec3,
    pub fog: Option<DistanceFog>,
    pub map: Option<Map>,
    /// The camera's. It is lit by the lights that share one.
    pub layers: RenderLayers,
}

impl Surrounding {
    pub fn sees(&self, shown: &Shown) -> bool {
        self.layers.intersects(&shown.look.layers)
    }
}

pub(super) struct Map {
    pub image: AssetId<Image>,
    /// cd/m².
    pub intensity: f32,
    pub rotation: Quat,
    /// Whether it lights the scene, or is only a backdrop.
    pub is_light: bool,
}

pub(super) fn extract_surroundings(
    cameras: Extract<
        Query<
            (
                RenderEntity,
                &Camera,
                Option<&RenderLayers>,
                Option<&AmbientLight>,
                Option<&DistanceFog>,
                Option<&EnvironmentMapLight>,
                Option<&Skybox>,
            ),
            With<Camera3d>,
        >,
    >,
    shared: Extract<(Res<ClearColor>, Option<Res<GlobalAmbientLight>>)>,
    mut surroundings: ResMut<Surroundings>,
) {
    let (clear_color, global) = &*shared;
    let global =
        global.as_ref().map_or(Vec3::ZERO, |light| light.color.to_linear().to_vec3() * light.brightness);
    surroundings.0.clear();
    for (entity, camera, layers, ambient, fog, environment, skybox) in &cameras {
        let lighting = environment.map(|map| Map {
            image: map.specular_map.id(),
            intensity: map.intensity,
            rotation: map.rotation,
            is_light: true,
        });
        let backdrop = skybox.and_then(|sky| {
            Some(Map {
                image: sky.image.as_ref()?.id(),
                intensity: sky.brightness,
                rotation: sky.rotation,
                is_light: false,
            })
        });
        let clear_color =
            if let ClearColorConfig::Custom(color) = camera.clear_color { color } else { clear_color.0 };
        let surrounding = Surrounding {
            ambient: ambient.map_or(global, |light| light.color.to_linear().to_vec3() * light.brightness),
            clear_color: clear_color.to_linear().to_vec3(),
            fog: fog.cloned(),
            layers: layers.unwrap_or_default().clone(),
            map: lighting.or(backdrop),
        };
        surroundings.0.insert(entity, surrounding);
    }
}
