//! Pictures without an engine: water over a lit backdrop of the scene's solids.
//!
//! Foam has a history. Call [`Studio::advance`] after every tick, also those that are not drawn, and
//! [`Studio::draw`] for each picture.
//!
//! ```no_run
//! # use floe_render::{ParticleSource, studio::{Camera, Shot, Studio}};
//! # use floe::glam::Vec3;
//! # fn film(device: &wgpu::Device, queue: &wgpu::Queue, ticks: &[Vec<floe::DrawParticle>])
//! # -> Result<(), floe_render::Error> {
//! let mut studio = Studio::new(device, queue, 1280, 720)?;
//! let camera = Camera::perspective(Vec3::new(2.0, 2.0, 6.0), Vec3::ZERO, 45.0);
//! for particles in ticks {
//!     let shot = Shot::new(camera, ParticleSource::Slice(particles), 0.05);
//!     studio.advance(&shot, 1.0 / 60.0)?;
//!     let rgba = studio.draw(&shot)?;
//! }
//! # Ok(()) }
//! ```

mod backdrop;
mod camera;
mod mesh;
mod scenery;
mod shot;
mod sky;
mod tone_map;
mod wetness;

use std::time::Duration;

pub use camera::Camera;
use floe_gpu::PassTimer;
use glam::{Mat3, UVec2, Vec3};
pub use shot::{Shot, Solid};

use self::backdrop::Backdrop;
use self::scenery::Scenery;
use self::tone_map::{MAX_TIMED_PASSES, ToneMapper};
use self::wetness::Wetness;
use crate::error::{Error, require, require_amount};
use crate::frame::check_size;
use crate::gpu::{Pipelines, Recorder};
use crate::sun::{is_level, sun_axes};
use crate::{Canvas, Environment, Frame, Lighting, ParticleSource, Renderer, ShadowArea, View};

const TO_SUN: Vec3 = Vec3::new(-0.5, 0.74, -0.45);
/// Foam is moved on at least this often, s.
const MAX_PENDING_SECONDS: f32 = 0.051;

/// Offscreen scenery, lights and camera. Unlike [`Renderer`], it submits by itself.
pub struct Studio {
    device: wgpu::Device,
    queue: wgpu::Queue,
    size: UVec2,
    lighting: Lighting,
    scenery: Scenery,
    backdrop: Backdrop,
    renderer: Renderer,
    canvas: Canvas,
    /// Seconds that the foam has yet to be moved on by.
    pending_seconds: f32,
    /// There is none until a picture is read back.
    tone_mapper: Option<ToneMapper>,
    pipelines: Pipelines,
    timer: Option<PassTimer>,
    pass_times: Vec<(&'static str, Duration)>,
}

impl Studio {
    /// A studio for pictures of `width` by `height` pixels.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, width: u32, height: u32) -> Result<Self, Error> {
        let size = UVec2::new(width, height);
        check_size(device, size)?;
        let sky = sky::paint(device, queue, TO_SUN.normalize());
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            size,
            lighting: Lighting {
                to_sun: TO_SUN,
                sun: Vec3::new(1.5, 1.4, 1.22),
                ambient: Vec3::new(0.34, 0.41, 0.5),
                environment: Environment::CubeMap {
                    view: sky.clone(),
                    intensity: 1.0,
                    map_from_world: Mat3::IDENTITY,
                },
                ..Lighting::default()
            },
            scenery: Scenery::default(),
            backdrop: Backdrop::new(device, size, 4, sky),
            renderer: Renderer::new(device),
            canvas: Canvas::default(),
            pending_seconds: 0.0,
            tone_mapper: None,
            pipelines: Pipelines::default(),
            timer: PassTimer::new(device, queue, MAX_TIMED_PASSES),
            pass_times: Vec::new(),
        })
    }

    /// Turns the 4× MSAA of the solids' edges off, or on again. The water's own edges are smooth either way.
    pub fn set_multisampled(&mut self, multisampled: bool) {
        let sample_count = if multisampled { 4 } else { 1 };
        self.backdrop = Backdrop::new(&self.device, self.size, sample_count, self.backdrop.sky.clone());
    }

    /// The sun, lamps and fog, to read or change. The studio sets the shadow area and the reflected height.
    pub fn lighting_mut(&mut self) -> &mut Lighting {
        &mut self.lighting
    }

    /// Moves foam, spray, steam and ripples on by `seconds`, to the shot's particles. It neither draws nor waits.
    /// Without it, pictures have no foam. Foam is made where the shot's camera looks.
    pub fn advance(&mut self, shot: &Shot, seconds: f32) -> Result<(), Error> {
        require_amount("the time step", seconds)?;
        // Time is saved up for the next picture, which has to go through the particles anyway.
        self.pending_seconds += seconds;
        // A particle may boil for only one tick.
        let boils =
            matches!(shot.particles, ParticleSource::Slice(all) if all.iter().any(|it| it.is_boiling()));
        if boils || self.pending_seconds > MAX_PENDING_SECONDS {
            let rays = self.camera_of(shot)?.uniform(UVec2::ZERO, self.size)?;
            self.renderer.expect(&rays, None, &shot.look, shot.spacing);
            shot.give_to(&mut self.renderer);
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let mut recorder = Recorder::new(&self.device, &mut encoder, None);
            let seconds = std::mem::take(&mut self.pending_seconds);
            self.renderer.record_update(&mut recorder, shot.particles, shot.spacing, seconds, &shot.look)?;
            self.queue.submit([encoder.finish()]);
        }
        Ok(())
    }

    /// Draws a picture and waits for it. Gives rows of sRGB RGBA bytes, from the top.
    pub fn draw(&mut self, shot: &Shot) -> Result<Vec<u8>, Error> {
        self.render(shot, true)
    }

    /// Draws a picture for its [`pass_times`](Self::pass_times) alone. A GPU that waits for pictures to be read
    /// back lowers its clock, and times too long.
    pub fn rehearse(&mut self, shot: &Shot) -> Result<(), Error> {
        self.render(shot, false).map(drop)
    }

    /// Draws a picture into a colour texture of 8 bits a channel, such as a window's, and takes on its size. It does
    /// not wait, so it serves in a browser too. Foam and the rest first move on by `seconds`.
    pub fn show(&mut self, shot: &Shot, seconds: f32, target: &wgpu::Texture) -> Result<(), Error> {
        require_amount("the time step", seconds)?;
        let is_drawable = target.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
            && target.sample_count() == 1
            && !target.format().is_depth_stencil_format();
        require(is_drawable, "the target", "a colour attachment with one sample", target.format())?;
        let size = UVec2::new(target.width(), target.height());
        if size != self.size {
            check_size(&self.device, size)?;
            (self.size, self.tone_mapper) = (size, None);
            self.set_multisampled(self.backdrop.samples.is_some());
        }
        self.pending_seconds += seconds;
        self.submit(shot, None, |studio, recorder| {
            tone_map::show(recorder, &mut studio.pipelines, &studio.backdrop.color, target);
        })
    }

    /// Forgets the foam, steam and wetness of earlier pictures, for another scene.
    pub fn clear_foam(&mut self) {
        self.renderer.clear_foam();
    }

    fn camera_of(&self, shot: &Shot) -> Result<crate::Camera, Error> {
        shot.camera.matrices(self.size.x as f32 / self.size.y as f32)
    }

    fn render(&mut self, shot: &Shot, keep: bool) -> Result<Vec<u8>, Error> {
        if cfg!(target_arch = "wasm32") {
            return Err(Error::Device("a browser cannot wait for it; use `Studio::show`".into()));
        }
        let tone_mapper = self.tone_mapper.take().unwrap_or_else(|| ToneMapper::new(&self.device, self.size));
        let mut timer = self.timer.take();
        // A picture that failed may have left passes behind.
        timer.iter_mut().for_each(PassTimer::discard);
        let passes = self.submit(shot, timer.as_mut(), |studio, recorder| {
            let data = matches!(shot.look.view, View::Depth | View::Thickness | View::Normals);
            tone_mapper.record(recorder, &studio.backdrop.color, data, keep);
            tone_mapper.resolve_times(recorder)
        });
        self.timer = timer;
        let (tone_mapper, passes) = (self.tone_mapper.insert(tone_mapper), passes?);
        let (stamps, pixels) = tone_mapper.read(&self.device, keep)?;
        if let Some(passes) = passes {
            self.pass_times.clear();
            passes.add_to(&mut self.pass_times, &stamps);
        }
        Ok(pixels)
    }

    /// Draws a shot in the backdrop's colour, which `finish` takes on from there.
    fn submit<T>(
        &mut self,
        shot: &Shot,
        timer: Option<&mut PassTimer>,
        finish: impl FnOnce(&mut Self, &mut Recorder) -> T,
    ) -> Result<T, Error> {
        let (device, mut encoder) =
            (self.device.clone(), self.device.create_command_encoder(&Default::default()));
        let mut recorder = Recorder::new(&device, &mut encoder, timer);
        let outcome = self.record(shot, &mut recorder).map(|()| finish(self, &mut recorder));
        let outcome = outcome.and_then(|finished| recorder.check().map(|()| finished));
        // Also after an error: the update may have moved still water that later pictures need.
        self.queue.submit([encoder.finish()]);
        outcome
    }

    fn record(&mut self, shot: &Shot, recorder: &mut Recorder) -> Result<(), Error> {
        let camera = self.camera_of(shot)?;
        let rays = camera.uniform(UVec2::ZERO, self.size)?;
        self.scenery = Scenery::arrange(&self.device, shot.solids, &self.scenery)?;
        let area = self.shadow_area(shot);
        self.lighting.shadow_area = Some(self.water_shadow_area(area, shot.spacing));
        self.lighting.reflected_height = 0.6 * area.radius;
        self.lighting.check()?;
        let wetness = Wetness::new(&self.device, &self.queue, shot.wetness, shot.spacing)?;
        self.renderer.expect(&rays, Some(&self.lighting), &shot.look, shot.spacing);
        shot.give_to(&mut self.renderer);

        self.renderer.record_update(
            recorder,
            shot.particles,
            shot.spacing,
            self.pending_seconds,
            &shot.look,
        )?;
        self.pending_seconds = 0.0;
        let backdrop = &self.backdrop;
        backdrop.draw(recorder, (&self.scenery, &wetness), (camera, rays), &self.lighting, area);
        let frame =
            Frame::new(camera, &self.lighting, &backdrop.color, &backdrop.depth).sun_share_in_alpha(true);
        let frame = backdrop.samples.as_ref().map_or(frame, |samples| frame.multisampled(samples));
        self.renderer.record_draw(recorder, &mut self.canvas, &frame, None)
    }

    /// Milliseconds on the device for each pass of the last picture. `backdrop` and `tone map` are the studio's
    /// own; the rest are the water's. Empty unless the device has `TIMESTAMP_QUERY`.
    pub fn pass_times(&self) -> Vec<(&'static str, f64)> {
        self.pass_times.iter().map(|&(name, time)| (name, 1e3 * time.as_secs_f64())).collect()
    }

    /// Around the solids, or around what the camera sees if that is much less.
    fn shadow_area(&self, shot: &Shot) -> ShadowArea {
        let aspect = (self.size.x as f32 / self.size.y as f32).max(1.0);
        let seen = ShadowArea::new(shot.camera.target, shot.camera.height_seen() * aspect);
        match self.scenery.bounds {
            Some(bounds) if bounds.radius() < 2.0 * seen.radius => {
                ShadowArea::new(bounds.centre(), bounds.radius())
            }
            None => seen,
            Some(_) => {
                // It moves by whole texels of every map, so that shadows do not shimmer.
                let (axes, step) = (sun_axes(self.lighting.to_sun.normalize_or(Vec3::Y)), seen.radius / 8.0);
                ShadowArea::new(axes.transpose() * (axes * seen.centre / step).round() * step, seen.radius)
            }
        }
    }

    /// In a level, `area` grows to hold all the solids, and the renderer fits the sun's view to the water in it.
    fn water_shadow_area(&self, area: ShadowArea, spacing: f32) -> ShadowArea {
        let level = self.scenery.bounds.filter(|bounds| is_level(bounds.radius(), spacing));
        level.map_or(area, |bounds| {
            let radius = bounds.radius().max(bounds.centre().distance(area.centre) + area.radius);
            ShadowArea::new(bounds.centre(), radius).height(bounds.max.y - bounds.min.y)
        })
    }
}
