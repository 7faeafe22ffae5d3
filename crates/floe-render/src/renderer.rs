//! The whole picture, top to bottom.

use glam::UVec2;

use crate::camera::CameraUniform;
use crate::cloud::Cloud;
use crate::composite::Composite;
use crate::error::{require, require_amount};
use crate::gpu::{Bindings, Recorder, Scratch, linear_sampler, texture, uniform};
use crate::liquid::Liquid;
use crate::passes::{Passes, Variants};
use crate::shade::Lights;
use crate::sight::{Sight, Sights};
use crate::steam::Puffs;
use crate::still::Still;
use crate::sun::{SunView, Watched};
use crate::surface::{SurfaceTextures, Viewpoint};
use crate::{Environment, Error, Frame, Lighting, Look, ParticleSource, StillWater, View};

/// Foam takes no longer step than this, s, however long a frame was.
const MAX_STEP: f32 = 0.1;

/// The working textures of one camera. They follow the frame's size.
#[derive(Debug, Default)]
pub struct Canvas {
    scratch: Scratch,
    textures: Option<SurfaceTextures>,
    /// Of the last picture.
    sight: Option<Sight>,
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
    composite: Composite,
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
        Self {
            device: device.clone(),
            variants: Variants::new(device),
            scratch: Scratch::default(),
            still: Still::new(device),
            puffs: Puffs::new(device),
            composite: Composite::new(device),
            constants: constants(device),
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
        self.record_update(&mut Recorder { device, encoder, timer: None }, particles, spacing, seconds, look)
    }

    /// Adds the water, its shadow and its foam to the frame's colour, and its surface to the frame's depth.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &mut Canvas,
        frame: &Frame,
    ) -> Result<(), Error> {
        let device = &self.device.clone();
        self.record_draw(&mut Recorder { device, encoder, timer: None }, canvas, frame)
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

    /// Removes all foam, spray, bubbles and steam from the next update on, as after loading a snapshot.
    pub fn clear_foam(&mut self) {
        self.variants.clear_foam();
        self.puffs.clear();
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
        self.steps = self.steps.wrapping_add(u32::from(seconds > 0.0));
        self.elapsed += f64::from(seconds);
        let liquid =
            Liquid::new(look, spacing, max_particles, seconds.min(MAX_STEP), (self.steps, self.elapsed));
        let mut bindings = self.constants.clone();
        bindings.set("drawn", &drawn).set("liquid", &uniform(&self.device, &liquid));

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
        self.puffs.step(recorder, &mut water.bindings, &liquid);
        Ok(())
    }

    pub(crate) fn record_draw(
        &mut self,
        recorder: &mut Recorder,
        canvas: &mut Canvas,
        frame: &Frame,
    ) -> Result<(), Error> {
        let water = self.water.as_mut().ok_or(Error::NotUpdated)?;
        let (liquid, look) = (water.liquid, water.look);
        let (corner, size) = frame.region(&self.device)?;
        let camera = frame.camera.uniform(corner, size)?;
        let (lighting, budget) = (frame.lighting, look.quality.budget());
        lighting.check()?;

        let sun_view = SunView::new(lighting, &look, liquid.spacing);
        let sight = Sight::new(&camera, sun_view.map(|view| view.casters()));
        let needed = self.still.needed_for(sight, liquid.spacing)?;

        let Passes { cloud, foam, steam, prepare, surface, sun_map, shading } =
            self.variants.of(&self.device, &look);
        let widened = sight.widened(canvas.sight.replace(sight).as_ref(), liquid.spacing);
        self.expected.add(widened);
        if !water.sights.cover(&sight) {
            water.sights.add(widened);
            water.fit(recorder, cloud, &mut self.scratch);
            sun_map.invalidate();
            foam.catch_up(recorder, &water.bindings, &liquid, &water.sights, 0.0);
        }
        let (mut bindings, scratch) = (water.bindings.clone(), &mut canvas.scratch);
        let still = &self.still.keep(recorder, cloud, &liquid, &needed);
        cloud.add_still_pieces(recorder, &mut bindings, self.still.pieces(&needed));

        bindings.set("camera", &uniform(&self.device, &camera));
        let mut fitted = None;
        if let Some(view) = sun_view {
            let watched = Watched { camera: &camera, sight, liquid: &liquid, still, still_ids: &needed.ids };
            fitted = sun_map.record(recorder, (surface, scratch), &mut bindings, view, &watched)?;
        }
        if let Environment::CubeMap { view, .. } = &lighting.environment {
            bindings.set("sky_map", view);
        }
        if let Some(shadows) = &lighting.sun_shadows {
            bindings.set("host_shadows", &shadows.view);
        }
        let lights = Lights::new(lighting, camera.eye, sun_view, frame.sun_share_in_alpha);
        bindings.set("lights", &lights.upload(recorder, fitted)).set("host_color", frame.color);

        let close = self.still.around_near_plane(recorder, scratch, (cloud, &liquid), &camera);
        prepare.record(recorder, scratch, &mut bindings, &depth_only(frame.depth), size, close);
        let from = Viewpoint {
            size,
            in_scene: true,
            sees_tints: look.tinted && look.view == View::Surface,
            max_spacing_pixels: camera.max_pixels(liquid.spacing),
            particles: liquid.max_particles,
            still,
            smoothing_rounds: budget.smoothing_rounds,
            materials: liquid.palette.count,
        };
        canvas.textures = if look.view.shows_spheres() {
            surface.record_spheres(recorder, scratch, &mut bindings, &from);
            None
        } else {
            Some(surface.record(recorder, scratch, &mut bindings, &from))
        };
        foam.draw(recorder, scratch, &mut bindings, size);
        if look.view == View::Surface {
            steam.draw(recorder, scratch, &mut bindings, size);
        }
        shading.record(recorder, scratch, &mut bindings, size, look.view);
        self.composite.record(recorder, &bindings, frame, &camera);
        Ok(())
    }
}

/// A shader cannot read a view that has a stencil too.
fn depth_only(depth: &wgpu::TextureView) -> wgpu::TextureView {
    if !depth.texture().format().has_stencil_aspect() {
        return depth.clone();
    }
    let aspect = wgpu::TextureAspect::DepthOnly;
    let usage = Some(wgpu::TextureUsages::TEXTURE_BINDING);
    depth.texture().create_view(&wgpu::TextureViewDescriptor { aspect, usage, ..Default::default() })
}

fn constants(device: &wgpu::Device) -> Bindings {
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let blank = wgpu::TextureDescriptor {
        label: Some("floe no sky map"),
        size: wgpu::Extent3d { width: 1, height: 1, depth_or_array_layers: 6 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let cube = device.create_texture(&blank);
    let dimension = Some(wgpu::TextureViewDimension::Cube);
    let shadows = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("floe no shadows"),
        size: wgpu::Extent3d::default(),
        format: wgpu::TextureFormat::Depth32Float,
        ..blank
    });
    let layers = wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2Array),
        ..Default::default()
    };
    let no_sun_map = texture(device, "floe no sun map", UVec2::ONE, format, 1, wgpu::TextureUsages::empty());
    let no_sun_media = Scratch::default().layers(device, ("floe no sun media", 0), UVec2::ONE, 2);
    let mut bindings = Bindings::default();
    bindings
        .set("host_shadows", &shadows.create_view(&layers))
        .set("bilinear", &linear_sampler(device))
        .set("sky_map", &cube.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() }))
        .set("dyes", &texture(device, "floe no dye", UVec2::ONE, format, 1, wgpu::TextureUsages::empty()))
        .set("steam", &texture(device, "floe no steam", UVec2::ONE, format, 1, wgpu::TextureUsages::empty()))
        .set("sun_media", &no_sun_media)
        .set("far_sun_media", &no_sun_media)
        .set("sun_map", &no_sun_map)
        .set("far_sun_map", &no_sun_map);
    bindings
}
