//! One scene as it plays.

use anyhow::Result;
use floe::{Clock, Driver, Gpu, Step, World};
use floe_render::studio::{Shot, Solid, Studio};
use floe_render::{Material, ParticleSource, Quality, StillWater};
use floe_scene::{Player, Scene, TICKS_PER_SECOND};

use crate::{Hand, Orbit};

/// A browser's reports come back through another process, and only between frames.
const REPORT_LAG: u32 = 3;

/// A scene is made for its own spacing, so the choice stays within these shares of that.
const FINEST: f32 = 0.4;
const COARSEST: f32 = 2.5;

/// What draws, and what simulates.
#[derive(Clone)]
pub struct Machine {
    /// It draws in either case.
    pub gpu: Gpu,
    /// Whether the water is simulated on the CPU.
    pub is_on_cpu: bool,
}

impl Machine {
    pub(crate) fn driver(&self, world: World) -> Result<Driver> {
        let mut driver = match self.is_on_cpu {
            true => Driver::cpu(world),
            false => Driver::gpu(world, self.gpu.device(), self.gpu.queue())?,
        };
        driver.set_fallback(true);
        Ok(driver)
    }
}

/// A scene with its water, its camera and the hand in it.
pub struct Session {
    gpu: Gpu,
    /// The water.
    pub water: Driver,
    /// The camera.
    pub orbit: Orbit,
    /// The tools.
    pub hand: Hand,
    player: Player,
    clock: Clock,
    /// Simulated since the last picture, s.
    unseen_seconds: f32,
}

impl Session {
    /// Starts a scene at the spacing that gives it about this many particles, with room to pour as many again.
    pub fn start(machine: &Machine, scene: Scene, particles: u32) -> Result<Self> {
        let share = (scene.particles() as f32 / particles as f32).cbrt().clamp(FINEST, COARSEST);
        let spacing = (1e3 * share * scene.spacing()).round() / 1e3;
        let scene = scene.with_spacing(spacing);
        let capacity = scene.particles() as u32 + particles;
        Self::exactly(machine, scene, capacity, REPORT_LAG)
    }

    pub(crate) fn exactly(machine: &Machine, scene: Scene, capacity: u32, report_lag: u32) -> Result<Self> {
        let world = World::builder(scene.spacing()).tick_seconds(1.0 / TICKS_PER_SECOND as f32);
        let mut water = machine.driver(world.capacity(capacity).report_lag(report_lag).build()?)?;
        Ok(Self {
            gpu: machine.gpu.clone(),
            orbit: Orbit::of(&scene),
            hand: Hand::default(),
            clock: Clock::new(water.world()).most_ticks(REPORT_LAG),
            player: Player::start(scene, water.world_mut())?,
            water,
            unseen_seconds: 0.0,
        })
    }

    /// The scene, at the spacing in use.
    pub fn scene(&self) -> &Scene {
        self.player.scene()
    }

    /// The scene's solids, and those that the hand has added.
    pub fn solids(&self) -> impl Iterator<Item = floe_scene::Solid<'_>> {
        self.player.solids()
    }

    /// Runs or records a tick, unless it is not ready. Returns whether it did.
    pub fn tick(&mut self) -> Result<bool> {
        if !self.water.is_ready() {
            return Ok(false);
        } else if self.water.world().is_settling() {
            return Ok(self.water.step()? == Step::Recorded);
        }
        self.hand.act(self.water.world_mut(), &mut self.player, &self.orbit)?;
        self.player.before_tick(self.water.world_mut())?;
        let step = self.water.step()?;
        self.player.after_tick(self.water.world_mut())?;
        self.unseen_seconds += self.water.world().tick_seconds();
        Ok(step == Step::Recorded)
    }

    /// Runs the ticks that are due after a frame of so many seconds.
    pub fn advance(&mut self, seconds: f32) -> Result<()> {
        self.clock.advance(seconds);
        while self.clock.is_due() && self.tick()? {
            self.clock.ticked();
        }
        Ok(())
    }

    /// Submits the ticks so far, and draws the last.
    pub fn show(&mut self, studio: &mut Studio, quality: Quality, target: &wgpu::Texture) -> Result<()> {
        self.orbit.aspect = target.width() as f32 / target.height() as f32;
        let mut in_memory = Vec::new();
        self.water.as_cpu().inspect(|water| water.draw_awake(1.0, &mut in_memory));
        let on_device = self.water.as_gpu().map(|(water, encoder)| water.awake_buffer(encoder, 1.0));
        let on_device = on_device.map(|(buffer, at_most)| (buffer.clone(), at_most));
        self.water.submit(self.gpu.queue());
        let particles = match &on_device {
            Some((buffer, at_most)) => ParticleSource::Buffer { buffer, at_most: *at_most },
            None => ParticleSource::Slice(&in_memory),
        };
        let solids = Vec::from_iter(self.solids().filter(|it| it.visible).map(|it| {
            Solid::new(it.shape.clone(), it.pose).free(it.moving).hollow(it.hollow).open_top(it.open_top)
        }));
        let world = self.water.world();
        let (still, colliders) =
            (Vec::from_iter(world.sleeping_water().map(StillWater::from)), world.draw_colliders(1.0));
        let mut looks =
            self.scene().looks().iter().map(|look| Material::preset(look.name()).unwrap_or_default());
        let shot = Shot::new(self.orbit.camera(), particles, world.spacing())
            .still(&still)
            .solids(&solids)
            .colliders(&colliders)
            .material(looks.next().unwrap_or_default())
            .liquids(looks)
            .gravity(world.settings().gravity)
            .quality(quality);
        studio.show(&shot, std::mem::take(&mut self.unseen_seconds), target)?;
        Ok(self.gpu.check()?)
    }
}
