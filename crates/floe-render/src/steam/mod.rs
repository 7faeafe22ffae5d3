//! Steam: puffs that boiling particles give off. Each kernel leaves at once unless there are any.

use floe_gpu::Kernel;
use glam::UVec2;

use crate::gpu::{Bindings, Compiler, Recorder, Scratch, groups_for_items, groups_for_pixels, kernels};
use crate::liquid::Liquid;

/// As in `puff.wgsl`.
const SLOTS: u32 = 4096;
const PUFFS_BYTES: u64 = 16 + 48 * SLOTS as u64;
/// Few threads look for boiling particles, since mostly there are none.
const EMITTING_THREADS: u32 = 1 << 14;
/// With more, a picture without steam pays for them; with fewer, a large GPU idles on one with it.
const DRAWING_GROUPS: u32 = 1021;

/// The puffs, from frame to frame.
pub(crate) struct Puffs {
    rise: Kernel,
    emit: Kernel,
    scratch: Scratch,
}

impl Puffs {
    pub fn new(device: &wgpu::Device) -> Self {
        let [rise, emit] = kernels(device, "steam/step", ["rise", "emit"]);
        Self { rise, emit, scratch: Scratch::default() }
    }

    pub fn clear(&mut self) {
        self.scratch = Scratch::default();
    }

    /// Makes `puffs`, and moves them on.
    pub fn step(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, liquid: &Liquid) {
        let puffs = self.scratch.buffer(recorder.device, "floe puffs", PUFFS_BYTES);
        bindings.set("atomic_puffs", &puffs).set("puffs", &puffs);
        if liquid.seconds > 0.0 {
            let mut pass = recorder.compute("steam");
            pass.run(&self.rise, groups_for_items(SLOTS), bindings);
            pass.run(&self.emit, groups_for_items(liquid.max_particles.min(EMITTING_THREADS)), bindings);
        }
    }
}

/// The pass that draws them.
pub(crate) struct Steam {
    draw_puffs: Kernel,
}

impl Steam {
    pub fn new(compiler: Compiler) -> Self {
        let [draw_puffs] = kernels(compiler, "steam/draw", ["draw_puffs"]);
        Self { draw_puffs }
    }

    /// Makes `steam`, which holds a picture only while `is_steaming()`.
    pub fn draw(&self, recorder: &mut Recorder, scratch: &mut Scratch, bindings: &mut Bindings, size: UVec2) {
        let size = (size + 1) / 2;
        let steam = scratch.image(recorder.device, ("floe steam", 0), size, wgpu::TextureFormat::Rgba16Float);
        bindings.set("new_steam", &steam).set("steam", &steam);
        let groups = groups_for_pixels(size).element_product().min(DRAWING_GROUPS);
        recorder.compute("steam").run(&self.draw_puffs, UVec2::new(groups, 1), bindings);
    }
}

#[cfg(test)]
#[test]
fn record_size_matches_the_shader() {
    assert_eq!(crate::gpu::testing::wgsl_size("steam/puff", "Puffs"), PUFFS_BYTES);
}
