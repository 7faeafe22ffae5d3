//! The renderer, and what it does once in a frame for all cameras.

mod draw;

use floe::{Collider, Key};
use floe_gpu::Kernel;

use crate::camera::CameraUniform;
use crate::cloud::Cloud;
use crate::colliders::Colliders;
use crate::error::{require, require_amount};
use crate::gpu::{Bindings, Pipelines, Recorder, Scratch, kernels, uniform};
use crate::liquid::Liquid;
use crate::passes::{Passes, Variants};
use crate::sight::{Sight, Sights};
use crate::stand_ins::stand_ins;
use crate::steam::Puffs;
use crate::still::Still;
use crate::sun::SunView;
use crate::surface::SurfaceTextures;
use crate::wetness::Wetness;
use crate::{Error, Lighting, Look, ParticleSource, StillWater};

/// Foam takes no longer step than this, s, however long a frame was.
const MAX_STEP: f32 = 0.1;

/// The working textures of one camera. They follow the frame's size.
#[derive(Debug, Default)]
pub struct Canvas {
    scratch: Scratch,
    textures: Option<SurfaceTextures>,
    /// Of the last picture.
    sight: Option<Sight>,
    /// The simulated seconds at that picture.
    drawn_at: Option<f64>,
}

impl Canvas {
    /// The surface of the last picture. `None` before the first, and when particles were drawn one by one.
    pub fn textures(&self) -> Option<&SurfaceTextures> {
        self.textures.as_ref()
    }
}

/// Draws one body of particles. Each frame, [`update`](Self::update) it once and [`draw`](Self::draw) it for
/// each camera. It only records into the host's encoder, and never submits or waits.
///
/// An update works on the water that the last frame's cameras need. A draw from a camera that needs more
/// does that work again, so every picture is whole.
pub struct Renderer {
    device: wgpu::Device,
    variants: Variants,
    /// The memory of the moving particles.
    scratch: Scratch,
    still: Still,
    puffs: Puffs,
    colliders: Colliders,
    wetness: Wetness,
    find_sunken: Kernel,
    pipelines: Pipelines,
    /// The sampler, and stand-ins for the maps that a frame may not have.
    constants: Bindings,
    steps: u32,
    elapsed: f64,
    water: Option<Water>,
    /// What the cameras are expected to need after the next update.
    expected: Sights,
}

/// What the last update left for the cameras.
struct Water {
    bindings: Bindings,
    liquid: Liquid,
    look: Look,
    /// What the particles were culled to.
    sights: Sights,
}

impl Water {
    fn fit(&mut self, recorder: &mut Recorder, cloud: &Cloud, scratch: &mut Scratch) {
        cloud.sort(recorder, scratch, &mut self.bindings, &self.liquid, &self.sights);
        cloud.fit(recorder, scratch, &mut self.bindings, &self.liquid);
    }
}

impl Renderer {
    /// The longest that steam outlasts the particles that gave it off, s. Keep updating and drawing for this long
    /// after the last particle has gone.
    pub const STEAM_SECONDS: f32 = 3.0;

    /// Compiles the shaders. The device needs no features, and no more than the default limits.
    pub fn new(device: &wgpu::Device) -> Self {
        let [find_sunken] = kernels(device, "transparent", ["find_sunken"]);
        Self {
            device: device.clone(),
            variants: Variants::new(device),
            scratch: Scratch::default(),
            still: Still::new(device),
            puffs: Puffs::new(device),
            colliders: Colliders::default(),
            wetness: Wetness::new(device),
            find_sunken,
            pipelines: Pipelines::default(),
            constants: stand_ins(device),
            steps: 0,
            elapsed: 0.0,
            water: None,
            expected: Sights::default(),
        }
    }

    /// Compiles the further shaders that a look of several materials needs, or of one that is opaque or does not
    /// freeze to ice. Otherwise the first update with such a look does.
    pub fn compile_for(&mut self, look: &Look) {
        self.variants.of(&self.device, look);
    }

    /// Takes in this frame's particles, which are `spacing` metres apart at rest, and moves foam, steam and
    /// ripples on by `seconds` of the simulation's time: 0 while it is paused.
    pub fn update(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        particles: ParticleSource,
        spacing: f32,
        seconds: f32,
        look: &Look,
    ) -> Result<(), Error> {
        let device = &self.device.clone();
        self.record_update(&mut Recorder::new(device, encoder, None), particles, spacing, seconds, look)
    }

    /// Sets the colliders, until they are set again; [`World::draw_colliders`](floe::World::draw_colliders) has them.
    /// The water is cut off at them, spray and steam stop at them, and their wetness moves with them. Call it before
    /// the [`update`](Self::update) whose particles go with them, which reports what is wrong with them.
    pub fn set_colliders(&mut self, colliders: &[(Key, Collider)]) {
        self.colliders.set(colliders);
    }

    /// Sets the water that does not move, until it is set again. Call it before the [`update`](Self::update) whose
    /// particles go with it; it is cheap when nothing has changed. An update or a draw reports what is wrong with it.
    ///
    /// What a draw fits is kept for later frames, so from here on every encoder must be submitted, in order.
    pub fn set_still(&mut self, still: &[StillWater]) {
        self.still.set(&self.device, still);
    }

    /// The device memory that is kept for still water, in bytes.
    pub fn still_bytes(&self) -> u64 {
        self.still.bytes()
    }

    /// Removes all foam, spray, bubbles, steam and wetness from the next update on, as after loading a snapshot. Ripples
    /// and random numbers start anew, so the same particles give the same pictures again.
    pub fn clear_foam(&mut self) {
        self.variants.clear_foam();
        self.puffs.clear();
        self.wetness.clear();
        (self.steps, self.elapsed) = (0, 0.0);
    }

    /// Has the next update keep what a camera needs, with the shadows of `lighting` if it will be drawn.
    pub(crate) fn expect(
        &mut self,
        camera: &CameraUniform,
        lighting: Option<&Lighting>,
        look: &Look,
        spacing: f32,
    ) {
        let sun_view = lighting.and_then(|lighting| SunView::new(lighting, look, spacing));
        self.expected.add(Sight::new(camera, sun_view.map(|view| view.casters())).widened(None, spacing));
    }

    pub(crate) fn record_update(
        &mut self,
        recorder: &mut Recorder,
        particles: ParticleSource,
        spacing: f32,
        seconds: f32,
        look: &Look,
    ) -> Result<(), Error> {
        require((1e-5..=1e3).contains(&spacing), "the spacing", "from 0.00001 to 1000 m", spacing)?;
        require_amount("the time step", seconds)?;
        look.check()?;
        self.still.check()?;
        let (drawn, max_particles) = particles.on_device(&self.device)?;
        let colliders = self.colliders.bindings(&self.device, spacing)?;
        self.steps = self.steps.wrapping_add(u32::from(seconds > 0.0));
        self.elapsed += f64::from(seconds);
        let liquid =
            Liquid::new(look, spacing, max_particles, seconds.min(MAX_STEP), (self.steps, self.elapsed));
        let mut bindings = self.constants.clone();
        bindings.set_all(colliders).set("drawn", &drawn).set("liquid", &uniform(&self.device, &liquid));

        self.still.age(recorder, &liquid);
        let sights = std::mem::take(&mut self.expected);
        if self.water.as_ref().is_some_and(|before| before.look.is_blended() != look.is_blended()) {
            self.variants.clear_foam();
        }
        let Passes { cloud, foam, sun_map, .. } = self.variants.of(&self.device, look);
        let water = self.water.insert(Water { bindings, liquid, look: *look, sights });
        water.fit(recorder, cloud, &mut self.scratch);
        sun_map.invalidate();
        foam.step(recorder, water.bindings.set("still_boxes", &self.still.boxes), &liquid);
        foam.catch_up(recorder, &water.bindings, &liquid, &water.sights, seconds);
        self.wetness.mark(recorder, &mut water.bindings, &liquid);
        foam.add_drops(recorder, &water.bindings, &liquid);
        self.puffs.step(recorder, &mut water.bindings, &liquid);
        recorder.check()
    }
}
