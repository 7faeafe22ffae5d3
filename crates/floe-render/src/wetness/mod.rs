//! Whatever the water has touched looks wet for a while.

use floe_gpu::Kernel;
use glam::UVec2;

use crate::gpu::{Bindings, Recorder, Scratch, groups_for_many, groups_for_pixels, kernels};
use crate::liquid::Liquid;

/// As in `table.wgsl`.
const SLOTS: u64 = 1 << 21;

pub(crate) struct Wetness {
    mark_wet: Kernel,
    look_up: Kernel,
    scratch: Scratch,
    /// The last update's, s.
    clock: f32,
}

impl Wetness {
    pub fn new(device: &wgpu::Device) -> Self {
        let [mark_wet] = kernels(device, "wetness/mark", ["mark_wet"]);
        let [look_up] = kernels(device, "wetness/look_up", ["look_up_wetness"]);
        Self { mark_wet, look_up, scratch: Scratch::default(), clock: 0.0 }
    }

    pub fn clear(&mut self) {
        self.scratch = Scratch::default();
    }

    /// Makes `wet_table`, and marks in it what the splats touch.
    pub fn mark(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, liquid: &Liquid) {
        let has_wrapped = liquid.wet_clock < std::mem::replace(&mut self.clock, liquid.wet_clock);
        if has_wrapped || liquid.drying_seconds == 0.0 {
            self.clear();
        }
        if liquid.drying_seconds > 0.0 {
            let table = self.scratch.buffer(recorder.device, "floe wet table", 4 * SLOTS);
            bindings.set("atomic_wet_table", &table).set("wet_table", &table);
            if liquid.is_turn_of(1) {
                recorder.compute("wetness").run(
                    &self.mark_wet,
                    groups_for_many(liquid.max_particles),
                    bindings,
                );
            }
        }
    }

    /// Makes `wetness`.
    pub fn draw(&self, recorder: &mut Recorder, scratch: &mut Scratch, bindings: &mut Bindings, size: UVec2) {
        let size = (size + 1) / 2;
        let image =
            scratch.image(recorder.device, ("floe wetness", 0), size, wgpu::TextureFormat::Rgba8Unorm);
        bindings.set("new_wetness", &image).set("wetness", &image);
        recorder.compute("wetness").run(&self.look_up, groups_for_pixels(size), bindings);
    }
}
