//! The whole picture, top to bottom.

use floe::{Collider, Key};
use floe_gpu::Kernel;
use glam::{Mat4, UVec2, Vec3};

use crate::camera::CameraUniform;
use crate::cloud::Cloud;
use crate::colliders::Colliders;
use crate::error::{require, require_amount, require_positive};
use crate::field::{self, Request};
use crate::gpu::{Bindings, Pipelines, Recorder, Scratch, kernels, uniform};
use crate::liquid::Liquid;
use crate::passes::{Passes, Variants};
use crate::shade::Lights;
use crate::sight::{Sight, Sights};
use crate::stand_ins::stand_ins;
use crate::steam::Puffs;
use crate::still::{Batch, Still};
use crate::sun::{SunView, Watched};
use crate::surface::{SurfaceTextures, Viewpoint};
use crate::transparent::{self, DrawTransparent};
use crate::wetness::Wetness;
use crate::{
    Camera, Environment, Error, Frame, Lighting, Look, ParticleSource, StillWater, SurfaceMesh, View,
    composite,
};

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

/// All the water that one sight needs.
struct Gathered {
    bindings: Bindings,
    still: Vec<Batch>,
    still_ids: Vec<u64>,
    liquid: Liquid,
    look: Look,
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
        self.record_draw(&mut Recorder { device, encoder, timer: None }, canvas, frame, None)
    }

    /// As [`draw`](Self::draw), and the host's transparent things show in and through the water.
    ///
    /// `transparent` is called twice, and draws them all into the pass that it is given, as it will after the water.
    /// The pass has the frame's formats, sample count and viewport. They must blend their alpha too.
    pub fn draw_with_transparent(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &mut Canvas,
        frame: &Frame,
        mut transparent: impl FnMut(wgpu::RenderPass<'_>),
    ) -> Result<(), Error> {
        let device = &self.device.clone();
        self.record_draw(
            &mut Recorder { device, encoder, timer: None },
            canvas,
            frame,
            Some(&mut transparent),
        )
    }

    /// Fills a mesh with the surface of the liquids within `radius` of `centre`, both in m, as the last update has them.
    /// Draw with [`View::Mesh`] for all the rest.
    pub fn mesh(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        mesh: &SurfaceMesh,
        centre: Vec3,
        radius: f32,
    ) -> Result<(), Error> {
        require(centre.is_finite(), "the mesh's centre", "finite", centre)?;
        require_positive("the mesh's radius", radius)?;
        let around = Mat4::orthographic_rh(-radius, radius, -radius, radius, -radius, radius);
        let rays =
            Camera::new(Mat4::from_translation(-centre), around).uniform(UVec2::ZERO, UVec2::splat(1024))?;
        let (sight, device) = (Sight::new(&rays, None), &self.device.clone());
        let recorder = &mut Recorder { device, encoder, timer: None };
        let Gathered { mut bindings, still, liquid, look, .. } = self.gather(recorder, sight, &mut None)?;
        bindings.set("camera", &uniform(device, &rays));
        let reach = radius / liquid.spacing;
        let field = &mut self.variants.of(device, &look).field;
        field.build(
            recorder,
            &mut bindings,
            &Request { liquid: &liquid, still: &still, sight, focus: centre, reach, takes_all: true },
        );
        field.make_mesh(recorder, &mut bindings, mesh);
        Ok(())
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
        Ok(())
    }

    /// Fits what the last update left out. `last` is the sight that the same camera had before.
    fn gather(
        &mut self,
        recorder: &mut Recorder,
        sight: Sight,
        last: &mut Option<Sight>,
    ) -> Result<Gathered, Error> {
        let water = self.water.as_mut().ok_or(Error::NotUpdated)?;
        let (liquid, look) = (water.liquid, water.look);
        let needed = self.still.needed_for(sight, liquid.spacing)?;
        let Passes { cloud, foam, sun_map, .. } = self.variants.of(&self.device, &look);
        let widened = sight.widened(last.replace(sight).as_ref(), liquid.spacing);
        self.expected.add(widened);
        if !water.sights.cover(&sight) {
            water.sights.add(widened);
            water.fit(recorder, cloud, &mut self.scratch);
            sun_map.invalidate();
            foam.catch_up(recorder, &water.bindings, &liquid, &water.sights, 0.0);
            foam.add_drops(recorder, &water.bindings, &liquid);
        }
        let mut bindings = water.bindings.clone();
        let still = self.still.keep(recorder, cloud, &liquid, &needed);
        cloud.add_still_pieces(recorder, &mut bindings, self.still.pieces(&needed));
        Ok(Gathered { bindings, still, still_ids: needed.ids, liquid, look })
    }

    pub(crate) fn record_draw(
        &mut self,
        recorder: &mut Recorder,
        canvas: &mut Canvas,
        frame: &Frame,
        draw_transparent: Option<DrawTransparent>,
    ) -> Result<(), Error> {
        let water = self.water.as_ref().ok_or(Error::NotUpdated)?;
        let (corner, size) = frame.region(&self.device)?;
        let mut host = frame.camera.uniform(corner, size)?;
        let (lighting, budget) = (frame.lighting, water.look.quality.budget());
        lighting.check()?;
        host.halved = u32::from(size.min_element() > budget.max_rows && water.look.view.is_shaded());
        let camera = host.working();
        let size = camera.size;

        let sun_view = SunView::new(lighting, &water.look, water.liquid.spacing);
        let sight = Sight::new(&host, sun_view.map(|view| view.casters()));
        let Gathered { mut bindings, ref still, ref still_ids, liquid, look } =
            self.gather(recorder, sight, &mut canvas.sight)?;
        let Passes { cloud, field, foam, steam, prepare, surface, sun_map, shading } =
            self.variants.of(&self.device, &look);
        let scratch = &mut canvas.scratch;

        bindings.set("camera", &uniform(&self.device, &camera));
        let mut fitted = None;
        if let Some(view) = sun_view {
            let watched = Watched { camera: &camera, sight, liquid: &liquid, still, still_ids };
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
        let reach = if liquid.crossings > 0 { field::reach_for(&camera, liquid.spacing) } else { 0.0 };
        if reach > 0.0 {
            let sight = Sight::new(&camera, None);
            field.build(
                recorder,
                &mut bindings,
                &Request { liquid: &liquid, still, sight, focus: camera.eye, reach, takes_all: false },
            );
        }
        let from = Viewpoint {
            size,
            in_scene: true,
            sees_tints: look.tinted && look.view.is_shaded(),
            sees_flow: liquid.crossings > 0 || frame.motion_vectors.is_some(),
            field: (reach > 0.0).then_some(field),
            max_spacing_pixels: camera.max_pixels(liquid.spacing),
            particles: liquid.max_particles + liquid.spray_drops(),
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
        if look.view.is_shaded() {
            steam.draw(recorder, scratch, &mut bindings, size);
        }
        if liquid.drying_seconds > 0.0 {
            self.wetness.draw(recorder, scratch, &mut bindings, size);
        }
        if let Some(draw) = draw_transparent.filter(|_| look.view == View::Surface) {
            transparent::record(
                recorder,
                (&self.find_sunken, &mut self.pipelines, scratch),
                &mut bindings,
                (frame, &host),
                draw,
            );
        }
        shading.record(recorder, scratch, &mut bindings, size, &look);
        shading.make_layer(recorder, scratch, &mut bindings, &host);
        composite::record(recorder, &mut self.pipelines, &bindings, (frame, &host));
        let seconds = canvas
            .drawn_at
            .replace(self.elapsed)
            .map_or(liquid.seconds, |before| (self.elapsed - before).max(0.0) as f32);
        if let Some(motion) = frame.motion_vectors {
            motion.record(recorder, &mut self.pipelines, &mut bindings, &host, seconds);
        }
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
