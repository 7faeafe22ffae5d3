//! The water as the sun sees it: maps from which any point can look up its shadow and caustics.

mod fit;
mod view;

use floe_gpu::Kernel;
use glam::UVec2;

use self::fit::{Fit, MAX_TEXELS_PER_SPACING};
pub(crate) use self::view::{Casters, SunView, SunWindows, is_level, sun_axes};
use crate::Error;
use crate::camera::CameraUniform;
use crate::gpu::{Bindings, Compiler, Recorder, Scratch, groups_for_pixels, kernels, uniform};
use crate::liquid::Liquid;
use crate::sight::Sight;
use crate::still::Batch;
use crate::surface::{Surface, Viewpoint};

/// The names of a map, and of the materials along its beams.
const NEAR: [&str; 2] = ["sun_map", "sun_media"];
const FAR: [&str; 2] = ["far_sun_map", "far_sun_media"];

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
    cached: Option<(SunView, Vec<u64>, Bindings)>,
    blended: bool,
}

impl SunMap {
    pub fn new(compiler: Compiler) -> Self {
        let [send_photons, make_sun_map] =
            kernels(compiler, "sun/caustics", ["send_photons", "make_sun_map"]);
        Self {
            fit: Fit::new(compiler.device),
            send_photons,
            make_sun_map,
            scratch: Scratch::default(),
            cached: None,
            blended: compiler.blended,
        }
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
            sees_flow: false,
            field: None,
            max_spacing_pixels: MAX_TEXELS_PER_SPACING,
            particles: watched.liquid.max_particles,
            still: watched.still,
            smoothing_rounds: 4,
            materials: watched.liquid.palette.count,
        };
        if view.needs_fitting(watched.camera) {
            self.invalidate();
            let whole = view.windows(watched.camera.eye);
            let (windows, cameras) =
                self.fit.record(recorder, scratch, bindings, whole, (watched.sight, watched.still));
            for (names, camera) in [NEAR, FAR].into_iter().zip(&cameras) {
                let maps = self.draw(recorder, surface, bindings, (names, camera), &from);
                bindings.set_all(maps);
            }
            return Ok(Some(windows));
        }

        let fits = |(cached, ids, _): &(SunView, Vec<u64>, _)| *cached == view && ids == watched.still_ids;
        let map = match self.cached.take().filter(fits) {
            Some((.., map)) => map,
            None => {
                let camera = view.camera().uniform(UVec2::ZERO, from.size)?;
                from.max_spacing_pixels = camera.max_pixels(watched.liquid.spacing);
                self.draw(recorder, surface, bindings, (NEAR, &uniform(recorder.device, &camera)), &from)
            }
        };
        bindings.set_all(map.clone());
        self.cached = Some((view, watched.still_ids.to_vec(), map));
        Ok(None)
    }

    fn draw(
        &mut self,
        recorder: &mut Recorder,
        surface: &Surface,
        bindings: &Bindings,
        ([name, media_name], camera): ([&'static str; 2], &wgpu::Buffer),
        from: &Viewpoint,
    ) -> Bindings {
        let (size, mut bindings) = (from.size, bindings.clone());
        surface.record(recorder, &mut self.scratch, bindings.set("camera", camera), from);

        let photons = self.scratch.zeros(recorder, "floe photons", 4 * u64::from(size.element_product()));
        let map = self.scratch.image(recorder.device, (name, 0), size, wgpu::TextureFormat::Rgba16Float);
        bindings.set("atomic_photons", &photons).set("photons", &photons).set("new_sun_map", &map);
        let mut maps = Bindings::default();
        maps.set(name, &map);
        if self.blended {
            let media = self.scratch.layers(recorder.device, (media_name, 0), size, 2);
            bindings.set("new_sun_media", &media);
            maps.set(media_name, &media);
        }
        let mut pass = recorder.compute("caustics");
        pass.run(&self.send_photons, groups_for_pixels(size), &bindings);
        pass.run(&self.make_sun_map, groups_for_pixels(size), &bindings);
        maps
    }
}
