//! What the page's script calls.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::Relaxed},
};

use floe::{Driver, Gpu, Settings, World};
use floe_render::{Quality, studio::Studio};
use floe_scene::BuiltIn;
use glam::{Vec2, Vec3};
use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use web_sys::HtmlCanvasElement;

use crate::{Machine, Session, Tool};

/// A browser would otherwise queue frames for a slow GPU without end.
const MAX_FRAMES_IN_FLIGHT: u32 = 2;

fn said(error: impl Into<anyhow::Error>) -> JsError {
    JsError::new(&format!("{:#}", error.into()))
}

/// A built-in scene.
#[wasm_bindgen(getter_with_clone)]
pub struct Listing {
    pub name: String,
    pub about: String,
}

#[wasm_bindgen]
pub fn scenes() -> Vec<Listing> {
    BuiltIn::ALL.iter().map(|it| Listing { name: it.name().into(), about: it.about().into() }).collect()
}

/// See [`crate::Fit`].
#[wasm_bindgen]
pub struct Fit {
    pub particles: u32,
    pub is_fine: bool,
    pub pixels: u32,
}

/// The water as its last report has it. Lengths are in m, the viscosity in Pa s and gravity in m/s².
#[wasm_bindgen]
pub struct Status {
    pub seconds: f32,
    pub particles: u32,
    pub ice_pieces: usize,
    pub spacing: f32,
    pub viscosity: f32,
    pub cohesion: f32,
    pub gravity: f32,
    pub is_on_gpu: bool,
}

#[wasm_bindgen]
pub struct Demo {
    machine: Machine,
    canvas: HtmlCanvasElement,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    studio: Studio,
    /// Empty water, which holds the compiled kernels for every scene.
    kernels: Driver,
    session: Session,
    in_flight: Arc<AtomicU32>,
}

#[wasm_bindgen]
impl Demo {
    pub async fn open(canvas: HtmlCanvasElement, is_on_cpu: bool) -> Result<Self, JsError> {
        console_error_panic_hook::set_once();
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas.clone())).map_err(said)?;
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = instance.request_adapter(&options).await.map_err(said)?;
        let gpu = Gpu::request(&adapter, wgpu::Limits::default()).await.map_err(said)?;
        let config = surface
            .get_default_config(&adapter, 1, 1)
            .ok_or(JsError::new("the canvas cannot be drawn in"))?;
        surface.configure(gpu.device(), &config);
        let machine = Machine { gpu, is_on_cpu };
        Ok(Self {
            studio: Studio::new(machine.gpu.device(), machine.gpu.queue(), 1, 1).map_err(said)?,
            kernels: machine.driver(World::builder(1.0).capacity(1).build().map_err(said)?).map_err(said)?,
            session: Session::start(&machine, BuiltIn::ALL[0].scene().map_err(said)?, 1).map_err(said)?,
            machine,
            canvas,
            surface,
            config,
            in_flight: Arc::default(),
        })
    }

    /// Compiles a few more kernels. Gives the share that is done, which is 1 when none is to come.
    pub fn compile(&mut self) -> f32 {
        if self.kernels.compile_ahead() { self.kernels.share_compiled().min(0.99) } else { 1.0 }
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<Fit>")]
    pub fn fit(&self) -> Promise {
        let machine = self.machine.clone();
        future_to_promise(async move {
            let crate::Fit { particles, quality, pixels } = crate::fit(&machine).await.map_err(said)?;
            Ok(Fit { particles, is_fine: quality != Quality::Low, pixels }.into())
        })
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<string>")]
    pub fn benchmark(&self, say: Function) -> Promise {
        let machine = self.machine.clone();
        future_to_promise(async move {
            let say = |news: &str| _ = say.call1(&JsValue::NULL, &news.into());
            Ok(crate::benchmark(&machine, say).await.map_err(said)?.into())
        })
    }

    pub fn load(&mut self, name: &str, particles: u32) -> Result<(), JsError> {
        let scene = BuiltIn::named(name).and_then(|it| it.scene()).map_err(said)?;
        self.session = Session::start(&self.machine, scene, particles).map_err(said)?;
        self.studio.clear_foam();
        Ok(())
    }

    /// Whether the next frame should wait for the GPU.
    pub fn is_behind(&self) -> bool {
        self.in_flight.load(Relaxed) >= MAX_FRAMES_IN_FLIGHT
    }

    /// Lets time pass, and draws at the canvas's size.
    pub fn frame(&mut self, seconds: f32, is_fine: bool) -> Result<(), JsError> {
        let gpu = &self.machine.gpu;
        gpu.check().map_err(said)?;
        let size = (self.canvas.width().max(1), self.canvas.height().max(1));
        if size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            self.surface.configure(gpu.device(), &self.config);
        }
        let wgpu::CurrentSurfaceTexture::Success(picture) = self.surface.get_current_texture() else {
            return Ok(());
        };
        self.session.advance(seconds).map_err(said)?;
        let quality = if is_fine { Quality::High } else { Quality::Low };
        self.session.show(&mut self.studio, quality, &picture.texture).map_err(said)?;
        picture.present();
        let in_flight = self.in_flight.clone();
        in_flight.fetch_add(1, Relaxed);
        gpu.queue().on_submitted_work_done(move || _ = in_flight.fetch_sub(1, Relaxed));
        Ok(())
    }

    pub fn status(&self) -> Status {
        let world = self.session.water.world();
        let Settings { viscosity, cohesion, gravity, .. } = *world.settings();
        Status {
            seconds: world.tick() as f32 * world.tick_seconds(),
            particles: world.report().particles(),
            ice_pieces: world.ice_pieces().count(),
            spacing: world.spacing(),
            viscosity,
            cohesion,
            gravity: gravity.length(),
            is_on_gpu: self.session.water.as_cpu().is_none(),
        }
    }

    /// In the units of [`Status`].
    pub fn tune(&mut self, viscosity: f32, cohesion: f32, gravity: f32) -> Result<(), JsError> {
        let world = self.session.water.world_mut();
        let mut settings = world.settings().clone();
        (settings.viscosity, settings.cohesion, settings.gravity) =
            (viscosity, cohesion, Vec3::NEG_Y * gravity);
        world.set_settings(settings).map_err(said)
    }

    /// From -1 to 1, rightward and upward.
    pub fn point(&mut self, x: f32, y: f32) {
        self.session.hand.place = Vec2::new(x, y);
    }

    pub fn press(&mut self, tool: &str, size: f32) {
        self.session.hand.size = size;
        Tool::named(tool).into_iter().for_each(|tool| self.session.hand.press(tool));
    }

    pub fn release(&mut self) {
        self.session.hand.release();
    }

    pub fn cancel(&mut self) {
        self.session.hand.cancel();
    }

    /// See [`crate::Orbit::turn`].
    pub fn turn(&mut self, about: f32, up: f32, zoom: f32) {
        self.session.orbit.turn(Vec2::new(about, up), zoom);
    }

    pub fn freeze_all(&mut self) {
        self.session.water.world_mut().freeze_all();
    }

    pub fn melt_all(&mut self) {
        self.session.water.world_mut().melt_all();
    }
}
