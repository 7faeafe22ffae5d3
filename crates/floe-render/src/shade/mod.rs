//! Gives the surface its colour.

mod debug;
mod lights;

use floe_gpu::Kernel;
use glam::UVec2;
use wgpu::TextureFormat::{R32Float, Rg32Float, Rgba16Float};

use self::debug::DebugViews;
pub(crate) use self::lights::Lights;
use crate::camera::CameraUniform;
use crate::gpu::{Bindings, Compiler, Recorder, Scratch, groups_for_pixels, kernels, kernels_with, uniform};
use crate::{Look, Style, composite};

/// With more, a picture that has no need of a conditional pass pays for them; with fewer, a large GPU idles in one.
const CONDITIONAL_GROUPS: u32 = 2039;

pub(crate) struct Shading {
    /// Each with its conditional pass.
    behind: [Kernel; 2],
    water: [Kernel; 2],
    toon: Kernel,
    make_layer: Kernel,
    make_doubled_layer: Kernel,
    debug: DebugViews,
}

impl Shading {
    pub fn new(compiler: Compiler) -> Self {
        let [make_layer, make_doubled_layer] =
            kernels(compiler, "shade/antialias", ["make_layer", "make_doubled_layer"]);
        let [toon] = kernels(compiler, "shade/toon", ["shade_as_toon"]);
        Self {
            toon,
            behind: kernels_with(compiler, "shade/behind", ["light_scene", "add_ice"], &["HOST_SCENE"]),
            water: kernels(compiler, "shade/water", ["shade_from_outside", "shade_from_within"]),
            make_layer,
            make_doubled_layer,
            debug: DebugViews::new(compiler.device),
        }
    }

    /// Makes `shaded` and `front`.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        size: UVec2,
        look: &Look,
    ) {
        let (device, groups) = (recorder.device, groups_for_pixels(size));
        // What is behind the water is done with by the time the layer is made, so they share a texture.
        let behind = scratch.image(device, ("floe behind", 0), size, Rgba16Float);
        let behind_depth = scratch.image(device, ("floe behind depth", 0), size, Rg32Float);
        let shaded = scratch.image(device, ("floe shaded", 0), size, Rgba16Float);
        let front = scratch.image(device, ("floe front", 0), size, R32Float);
        bindings
            .set("new_behind", &behind)
            .set("behind", &behind)
            .set("new_layer", &behind)
            .set("layer", &behind);
        bindings.set("new_behind_depth", &behind_depth).set("behind_depth", &behind_depth);
        bindings
            .set("new_shaded", &shaded)
            .set("shaded", &shaded)
            .set("new_front", &front)
            .set("front", &front);

        if look.view.is_shaded() {
            let outside = if look.style == Style::Toon { &self.toon } else { &self.water[0] };
            for (name, [first, conditional]) in
                [("shadow and ice", self.behind.each_ref()), ("shade", [outside, &self.water[1]])]
            {
                let request = scratch.zeros(recorder, "floe conditional request", 4);
                bindings.set("conditional_request", &request).set("conditional_is_requested", &request);
                let mut pass = recorder.compute(name);
                pass.run(first, groups, bindings);
                pass.run(
                    conditional,
                    UVec2::new(groups.element_product().min(CONDITIONAL_GROUPS), 1),
                    bindings,
                );
            }
        } else {
            self.debug.record(recorder, scratch, bindings, size, look.view);
        }
    }

    /// Makes `layer` and `tiles_in_use`, and `front` at their size, which is that of the host's `camera`.
    pub fn make_layer(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        camera: &CameraUniform,
    ) {
        let (device, size, groups) = (recorder.device, camera.size, groups_for_pixels(camera.size));
        let tiles = scratch.zeros(recorder, "floe tiles", 8 * u64::from(composite::tile_count(size)));
        bindings.set("atomic_tiles_in_use", &tiles).set("tiles_in_use", &tiles);
        if camera.halved == 0 {
            return recorder.compute("edges").run(&self.make_layer, groups, bindings);
        }
        let layer = scratch.image(device, ("floe layer", 0), size, Rgba16Float);
        let front = scratch.image(device, ("floe front", 1), size, R32Float);
        bindings.set("camera", &uniform(device, camera)).set("new_layer", &layer).set("layer", &layer);
        recorder.compute("edges").run(&self.make_doubled_layer, groups, bindings.set("new_front", &front));
        bindings.set("front", &front);
    }
}
