//! Draws a simulation as it stands.

use anyhow::{Context, Result};
use clap::ValueEnum;
use floe::{DrawParticle, Gpu};
use floe_render::studio::{Camera, Shot, Solid, Studio};
use floe_render::{Material, ParticleColor, ParticleSource};
use floe_scene::{Lens, Look, Scene};
use glam::Vec3;
use image::RgbImage;

use crate::backend::Backend;
use crate::simulation::Simulation;

#[derive(Clone, Copy, clap::Args)]
pub struct PictureOptions {
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: (u32, u32),
    /// What to show
    #[arg(long, value_enum, default_value = "surface")]
    view: View,
    /// What colours the particles in `--view particles`
    #[arg(long, value_enum, default_value = "speed", alias = "colour")]
    color: Color,
    /// Looks against time
    #[arg(long, value_enum, default_value = "high")]
    quality: Quality,
}

#[derive(Clone, Copy, ValueEnum)]
enum View {
    Surface,
    Particles,
    Depth,
    Thickness,
    Normals,
}

#[derive(Clone, Copy, ValueEnum)]
enum Color {
    Speed,
    Density,
    Temperature,
}

#[derive(Clone, Copy, ValueEnum)]
enum Quality {
    Low,
    Medium,
    High,
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=8192).contains(side));
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or("it must be a width and a height from 1 to 8192, such as 1280x720")
}

/// Follows a simulation tick by tick, since foam has a history, and draws it when asked.
pub struct Painter {
    gpu: Gpu,
    studio: Studio,
    options: PictureOptions,
    camera: Camera,
    material: Material,
    particles: Particles,
    solids: Vec<Solid>,
}

enum Particles {
    InMemory(Vec<DrawParticle>),
    OnDevice(wgpu::Buffer, u32),
}

impl Painter {
    pub fn new(simulation: &Simulation, options: &PictureOptions) -> Result<Self> {
        let gpu = match &simulation.backend {
            Backend::Gpu(gpu) => gpu.clone(),
            Backend::Cpu => Gpu::open(true).context("drawing needs a GPU or a software driver")?,
        };
        let (scene, (width, height)) = (simulation.player.scene(), options.size);
        Ok(Self {
            studio: Studio::new(gpu.device(), gpu.queue(), width, height)?,
            gpu,
            options: *options,
            camera: camera(scene, width as f32 / height as f32),
            material: material(scene.look()),
            particles: Particles::InMemory(Vec::new()),
            solids: Vec::new(),
        })
    }

    pub fn adapter(&self) -> &str {
        self.gpu.name()
    }

    /// Call it once at every tick.
    pub fn follow(&mut self, simulation: &mut Simulation) -> Result<()> {
        simulation.pause()?;
        // Water that has just been added is not on the device before the next tick.
        let has_stepped = simulation.water.world().tick() > 0;
        self.particles = match simulation.water.draw_buffer().filter(|_| has_stepped) {
            Some((buffer, at_most)) => Particles::OnDevice(buffer, at_most),
            None => Particles::InMemory(simulation.water.draw_particles()?),
        };
        let solids = simulation.player.solids().into_iter();
        let draw = |solid: floe_scene::Solid| {
            Solid::new(solid.shape.clone(), solid.pose)
                .hollow(solid.hollow)
                .open_top(solid.open_top)
                .free(solid.moving)
        };
        self.solids = solids.map(draw).collect();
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

    /// Milliseconds on the device for each pass of the last picture.
    pub fn pass_times(&self) -> Vec<(&'static str, f64)> {
        self.studio.pass_times()
    }

    fn with_shot<T>(&mut self, simulation: &Simulation, act: impl FnOnce(&mut Studio, &Shot) -> T) -> T {
        let particles = match &self.particles {
            Particles::InMemory(particles) => ParticleSource::Slice(particles),
            Particles::OnDevice(buffer, at_most) => ParticleSource::Buffer { buffer, at_most: *at_most },
        };
        let shot = Shot::new(self.camera, particles, simulation.water.world().spacing());
        let shot = shot
            .solids(&self.solids)
            .material(self.material)
            .gravity(simulation.water.world().settings().gravity);
        act(&mut self.studio, &self.options.apply(shot))
    }
}

impl PictureOptions {
    fn apply(self, shot: Shot) -> Shot {
        shot.view(match self.view {
            View::Surface => floe_render::View::Surface,
            View::Particles => floe_render::View::Particles,
            View::Depth => floe_render::View::Depth,
            View::Thickness => floe_render::View::Thickness,
            View::Normals => floe_render::View::Normals,
        })
        .quality(match self.quality {
            Quality::Low => floe_render::Quality::Low,
            Quality::Medium => floe_render::Quality::Medium,
            Quality::High => floe_render::Quality::High,
        })
        .particle_color(match self.color {
            Color::Speed => ParticleColor::default(),
            Color::Density => ParticleColor::Density { low: 0.95, high: 1.05 },
            Color::Temperature => ParticleColor::Temperature { low: -20.0, high: 40.0 },
        })
    }
}

fn camera(scene: &Scene, aspect: f32) -> Camera {
    let camera = scene.camera(aspect);
    match camera.lens {
        Lens::Perspective { fov } => Camera::perspective(camera.position, camera.target, fov),
        Lens::Orthographic { height } => Camera::orthographic(camera.position, camera.target, height),
    }
}

fn material(look: Look) -> Material {
    match look {
        Look::Sea => Material::SEA,
        Look::Murky => Material::MURKY,
        Look::Slime => Material::SLIME,
        Look::Honey => {
            let mut honey = Material::SLIME;
            (honey.absorption, honey.scattering) = (Vec3::new(0.5, 7.0, 45.0), Vec3::new(3.0, 1.8, 0.3));
            (honey.refractive_index, honey.roughness) = (1.49, 0.08);
            honey
        }
        _ => Material::CLEAR,
    }
}
