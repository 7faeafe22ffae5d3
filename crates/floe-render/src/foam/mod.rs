//! Foam, spray and bubbles: specks that the water makes and carries.

mod watched;

use floe_gpu::Kernel;
use glam::UVec2;

use self::watched::Watched;
use crate::gpu::{
    Bindings, Compiler, Recorder, Scratch, groups_for_items, groups_for_many, kernels, uniform,
};
use crate::liquid::Liquid;
use crate::sight::Sights;

const SPECK_BYTES: u64 = 32;
/// These two are as in `speck.wgsl` and `lace.wgsl`.
const HOLE_EVERY: u32 = 256;
const HOLE_CELLS: u64 = 4096;

pub(crate) struct Foam {
    emit: Kernel,
    advect: Kernel,
    catch_up: Kernel,
    list_holes: Kernel,
    open_holes: Kernel,
    add_drops: Kernel,
    draw_specks: Kernel,
    scratch: Scratch,
    slots: u32,
    watched: Watched,
}

impl Foam {
    pub fn new(compiler: Compiler) -> Self {
        let [emit, advect, catch_up] = kernels(compiler, "foam/step", ["emit", "advect", "catch_up"]);
        let [draw_specks] = kernels(compiler, "foam/draw", ["draw_specks"]);
        let [list_holes, open_holes] = kernels(compiler.device, "foam/lace", ["list_holes", "open_holes"]);
        let [add_drops] = kernels(compiler.device, "foam/drops", ["add_drops"]);
        Self {
            list_holes,
            open_holes,
            add_drops,
            emit,
            advect,
            catch_up,
            draw_specks,
            scratch: Scratch::default(),
            slots: 0,
            watched: Watched::default(),
        }
    }

    pub fn clear(&mut self) {
        (self.scratch, self.watched) = Default::default();
    }

    /// Makes `specks`, and moves them on.
    pub fn step(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, liquid: &Liquid) {
        if self.slots != liquid.specks {
            self.clear();
            self.slots = liquid.specks;
        }
        if self.slots == 0 {
            return;
        }
        let specks =
            self.scratch.buffer(recorder.device, "floe specks", 16 + SPECK_BYTES * u64::from(self.slots));
        bindings.set("atomic_specks", &specks).set("specks", &specks);
        if liquid.seconds > 0.0 {
            if liquid.is_turn_of(0) {
                self.open_holes(recorder, bindings);
            }
            let mut pass = recorder.compute("foam step");
            pass.run(&self.advect, groups_for_items(self.slots), bindings);
            pass.run(&self.emit, groups_for_many(liquid.max_particles), bindings);
        }
    }

    fn open_holes(&mut self, recorder: &mut Recorder, bindings: &mut Bindings) {
        let holes = self.slots / HOLE_EVERY;
        bindings.set(
            "holes",
            &self.scratch.zeros(recorder, "floe holes", 4 * HOLE_CELLS + 16 * u64::from(holes)),
        );
        let mut pass = recorder.compute("foam step");
        pass.run(&self.list_holes, groups_for_items(holes), bindings);
        pass.run(&self.open_holes, groups_for_items(self.slots), bindings);
    }

    /// Gives rough water that has come into `sights` the foam that it would have by now. `seconds` have passed since
    /// the last call.
    pub fn catch_up(
        &mut self,
        recorder: &mut Recorder,
        bindings: &Bindings,
        liquid: &Liquid,
        sights: &Sights,
        seconds: f32,
    ) {
        if let Some(earlier) = self.watched.advance(sights, seconds).filter(|_| self.slots > 0) {
            let mut own = bindings.clone();
            own.set("sights", &uniform(recorder.device, &sights.uniform_after(&earlier)));
            recorder.compute("foam step").run(&self.catch_up, groups_for_many(liquid.max_particles), &own);
        }
    }

    /// Adds the largest spray to `splats`.
    pub fn add_drops(&self, recorder: &mut Recorder, bindings: &Bindings, liquid: &Liquid) {
        if self.slots > 0 {
            recorder.compute("foam step").run(
                &self.add_drops,
                groups_for_items(liquid.spray_drops()),
                bindings,
            );
        }
    }

    /// Makes `foam_cover`.
    pub fn draw(&self, recorder: &mut Recorder, scratch: &mut Scratch, bindings: &mut Bindings, size: UVec2) {
        let pixels = if self.slots > 0 { size.as_u64vec2().element_product() } else { 1 };
        let foam_cover = scratch.zeros(recorder, "floe foam_cover", 8 * pixels);
        bindings.set("atomic_foam_cover", &foam_cover).set("foam_cover", &foam_cover);
        if self.slots > 0 {
            recorder.compute("foam").run(&self.draw_specks, groups_for_items(self.slots), bindings);
        }
    }
}

#[cfg(test)]
#[test]
fn record_size_matches_the_shader() {
    assert_eq!(crate::gpu::testing::wgsl_size("foam/speck", "Speck"), SPECK_BYTES);
}
