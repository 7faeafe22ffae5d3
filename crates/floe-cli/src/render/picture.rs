//! Draws a simulation as it stands.

use anyhow::{Context, Result};
use floe::{Collider, DrawParticle, Gpu, Key, Particle, custom::Map};
use floe_render::studio::{Camera, Shot, Solid, Studio};
use floe_render::{ParticleSource, StillWater};
use image::RgbImage;

use super::PictureOptions;
use crate::simulation::Simulation;

/// Follows a simulation tick by tick, since foam has a history, and draws it when asked.
pub struct Painter {
    gpu: Gpu,
    studio: Studio,
    options: PictureOptions,
    scene_camera: floe_scene::Camera,
    /// Overrides the scene and the options.
    pub camera: Option<Camera>,
    particles: Particles,
    still: Vec<StillWater>,
    solids: Vec<Solid>,
    colliders: Vec<(Key, Collider)>,
    wetness: Option<Map>,
}

enum Particles {
    InMemory(Vec<DrawParticle>),
    OnDevice(wgpu::Buffer, u32),
}

fn before_first_tick(particle: &Particle) -> DrawParticle {
    let drawn = DrawParticle::new(particle.position, particle.velocity).with_liquid(particle.liquid);
    let drawn = if particle.frozen { drawn.frozen(1, particle.position) } else { drawn };
    drawn.with_temperature(particle.temperature)
}

impl Painter {
    pub fn new(simulation: &Simulation, options: &PictureOptions) -> Result<Self> {
        let gpu = match simulation.backend.gpu() {
            Some(gpu) => gpu.clone(),
            None => Gpu::open(true).context("drawing needs a GPU or a software driver")?,
        };
        let (scene, (width, height)) = (simulation.player.scene(), options.size);
        Ok(Self {
            studio: Studio::new(gpu.device(), gpu.queue(), width, height)?,
            gpu,
            options: *options,
            scene_camera: scene.camera(width as f32 / height as f32),
            camera: None,
            particles: Particles::InMemory(Vec::new()),
            still: Vec::new(),
            solids: Vec::new(),
            colliders: Vec::new(),
            wetness: None,
        })
    }

    pub fn adapter(&self) -> &str {
        self.gpu.name()
    }

    pub fn is_software(&self) -> bool {
        self.gpu.is_software()
    }

    pub fn set_multisampled(&mut self, multisampled: bool) {
        self.studio.set_multisampled(multisampled);
    }

    /// Call it once at every tick.
    pub fn follow(&mut self, simulation: &mut Simulation) -> Result<()> {
        simulation.pause()?;
        // Water that has just been added is not on the device before the next tick.
        let has_stepped = simulation.water.world().tick() > 0;
        self.particles = match simulation.water.awake_buffer().filter(|_| has_stepped) {
            Some((buffer, at_most)) => Particles::OnDevice(buffer, at_most),
            None if has_stepped => Particles::InMemory(simulation.water.draw_awake().unwrap_or_default()),
            None => {
                Particles::InMemory(simulation.water.particles()?.iter().map(before_first_tick).collect())
            }
        };
        self.still =
            simulation.water.world().sleeping_water().filter(|_| has_stepped).map(StillWater::from).collect();
        let wetness = simulation.player.scene().wetness();
        self.wetness = wetness.map(|channel| simulation.water.channel(channel)).transpose()?;
        self.colliders = simulation.water.world().draw_colliders(1.0);
        self.solids = Vec::from_iter(simulation.player.solids().filter(|it| it.visible).map(|it| {
            Solid::new(it.shape.clone(), it.pose).free(it.moving).hollow(it.hollow).open_top(it.open_top)
        }));
        let seconds = simulation.water.world().tick_seconds();
        self.with_shot(simulation, |studio, shot| studio.advance(shot, seconds))?;
        // Otherwise this work would count as the next tick's.
        self.gpu.device().poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }

    pub fn draw(&mut self, simulation: &Simulation) -> Result<RgbImage> {
        let rgba = self.with_shot(simulation, Studio::draw)?;
        let rgb = rgba.as_chunks().0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
        let (width, height) = self.options.size;
        RgbImage::from_raw(width, height, rgb).context("the picture came back cut short")
    }

    /// Draws a picture that is not kept, and gives the milliseconds on the device for each pass.
    pub fn time(&mut self, simulation: &Simulation) -> Result<Vec<(&'static str, f64)>> {
        self.with_shot(simulation, Studio::rehearse)?;
        Ok(self.studio.pass_times())
    }

    fn with_shot<T>(&mut self, simulation: &Simulation, act: impl FnOnce(&mut Studio, &Shot) -> T) -> T {
        let particles = match &self.particles {
            Particles::InMemory(particles) => ParticleSource::Slice(particles),
            Particles::OnDevice(buffer, at_most) => ParticleSource::Buffer { buffer, at_most: *at_most },
        };
        let world = simulation.water.world();
        let seconds = world.tick() as f32 * world.tick_seconds();
        let camera = self.camera.unwrap_or(self.options.camera(&self.scene_camera, seconds));
        let shot = Shot::new(camera, particles, world.spacing())
            .still(&self.still)
            .solids(&self.solids)
            .colliders(&self.colliders)
            .wetness(self.wetness.as_ref())
            .tinted(world.program().has_tint())
            .gravity(world.settings().gravity);
        act(&mut self.studio, &self.options.apply(shot, simulation.player.scene().looks()))
    }
}
