//! The water as the sun sees it: maps from which any point can look up its shadow and caustics.

mod fit;
mod view;

use floe_gpu::Kernel;
use glam::UVec2;

use self::fit::{Fit, MAX_TEXELS_PER_SPACING};
pub(crate) use self::view::{Casters, SunView, SunWindows, is_level, sun_axes};
use crate::Error;
use crate::camera::CameraUniform;
use crate::gpu::{Bindings, Recorder, Scratch, groups_for_pixels, kernels, uniform};
use crate::liquid::Liquid;
use crate::sight::Sight;
use crate::still::Batch;
use crate::surface::{Surface, Viewpoint};

/// One camera, and the water that it needs.
pub(crate) struct Watched<'a> {
    pub camera: &'a CameraUniform,
    pub sight: Sight,
    pub liquid: &'a Liquid,
    pub still: &'a [Batch],
    pub still_ids: &'a [u64],
}

pub(crate) struct SunMap {
    fit: Fit,
    send_photons: Kernel,
    make_sun_map: Kernel,
    scratch: Scratch,
    /// The map of a whole area, with the present particles and these islands. Cameras share it.
    cached: Option<(SunView, Vec<u64>, wgpu::TextureView)>,
}

impl SunMap {
    pub fn new(device: &wgpu::Device) -> Self {
        let [send_photons, make_sun_map] = kernels(device, "sun/caustics", ["send_photons", "make_sun_map"]);
        Self { fit: Fit::new(device), send_photons, make_sun_map, scratch: Scratch::default(), cached: None }
    }

    pub fn invalidate(&mut self) {
        self.cached = None;
    }

    /// Makes `sun_map`. For a large area it makes `far_sun_map` too, and gives the [`SunWindows`] that it fitted.
    /// `scratch` is the camera's own.
    pub fn record(
        &mut self,
        recorder: &mut Recorder,
        (surface, scratch): (&Surface, &mut Scratch),
        bindings: &mut Bindings,
        view: SunView,
        watched: &Watched,
    ) -> Result<Option<wgpu::Buffer>, Error> {
        let mut from = Viewpoint {
            size: UVec2::splat(view.side),
            in_scene: false,
            sees_tints: false,
            max_spacing_pixels: MAX_TEXELS_PER_SPACING,
            particles: watched.liquid.max_particles,
            still: watched.still,
            smoothing_rounds: 4,
        };
        if view.needs_fitting(watched.camera) {
            self.invalidate();
            let whole = view.windows(watched.camera.eye);
            let (windows, cameras) =
                self.fit.record(recorder, scratch, bindings, whole, (watched.sight, watched.still));
            for (name, camera) in ["sun_map", "far_sun_map"].into_iter().zip(&cameras) {
                let map = self.draw(recorder, surface, bindings, (name, camera), &from);
                bindings.set(name, &map);
            }
            return Ok(Some(windows));
        }

        let fits = |(cached, ids, _): &(SunView, Vec<u64>, _)| *cached == view && ids == watched.still_ids;
        let map = match self.cached.take().filter(fits) {
            Some((.., map)) => map,
            None => {
                let camera = view.camera().uniform(UVec2::ZERO, from.size)?;
                from.max_spacing_pixels = camera.max_pixels(watched.liquid.spacing);
                self.draw(recorder, surface, bindings, ("sun_map", &uniform(recorder.device, &camera)), &from)
            }
        };
        bindings.set("sun_map", &map);
        self.cached = Some((view, watched.still_ids.to_vec(), map));
        Ok(None)
    }

    fn draw(
        &mut self,
        recorder: &mut Recorder,
        surface: &Surface,
        bindings: &Bindings,
        (name, camera): (&'static str, &wgpu::Buffer),
        from: &Viewpoint,
    ) -> wgpu::TextureView {
        let (size, mut bindings) = (from.size, bindings.clone());
        surface.record(recorder, &mut self.scratch, bindings.set("camera", camera), from);

        let photons = self.scratch.zeros(recorder, "floe photons", 4 * u64::from(size.element_product()));
        let map = self.scratch.image(recorder.device, (name, 0), size, wgpu::TextureFormat::Rgba16Float);
        bindings.set("atomic_photons", &photons).set("photons", &photons).set("new_sun_map", &map);
        let mut pass = recorder.compute("caustics");
        pass.run(&self.send_photons, groups_for_pixels(size), &bindings);
        pass.run(&self.make_sun_map, groups_for_pixels(size), &bindings);
        map
    }
}
