//! Sorts the particles and fits ellipsoids to those on the surface. Nothing here depends on a camera.

use floe::DrawParticle;

use crate::gpu::{Bindings, Kernel, Recorder, Scratch, Shader, groups_for_items};
use crate::liquid::{self, Liquid};

pub(crate) const GRID: &str = include_str!("grid.wgsl");
pub(crate) const SPLAT: &str = include_str!("splat.wgsl");

const SORT: Shader =
    Shader { name: "floe sort", parts: &[liquid::WGSL, DrawParticle::WGSL, GRID, include_str!("sort.wgsl")] };
const FIT: Shader = Shader {
    name: "floe fit",
    parts: &[liquid::WGSL, DrawParticle::WGSL, GRID, SPLAT, include_str!("fit.wgsl")],
};
const PIECES: Shader = Shader {
    name: "floe pieces",
    parts: &[liquid::WGSL, DrawParticle::WGSL, GRID, SPLAT, include_str!("pieces.wgsl")],
};

const SPLAT_BYTES: u64 = 48;
const PIECE_FRAME_BYTES: u64 = 80;
const PIECE_SLOTS: u32 = 256;

pub(crate) struct Cloud {
    sort: [Kernel; 3],
    fit_ellipsoids: Kernel,
    fit_balls: Kernel,
    pose_pieces: Kernel,
    scratch: Scratch,
}

impl Cloud {
    pub fn new(device: &wgpu::Device) -> Self {
        let [fit_ellipsoids, fit_balls] = FIT.kernels(device, ["fit_ellipsoids", "fit_balls"]);
        let [pose_pieces] = PIECES.kernels(device, ["pose_pieces"]);
        let sort = SORT.kernels(device, ["count", "allot", "scatter"]);
        Self { sort, fit_ellipsoids, fit_balls, pose_pieces, scratch: Scratch::default() }
    }

    /// Makes `buckets`, `points` and `motions` from `drawn`.
    pub fn sort(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, liquid: &Liquid) {
        let (device, slots) = (recorder.device, u64::from(liquid.at_most.max(1)));
        let bucket_count = liquid.grid_size.element_product();
        let buckets = self.scratch.zeros(recorder, "floe buckets", 8 + 8 * u64::from(bucket_count));
        let points = self.scratch.buffer(device, "floe points", 16 * slots);
        let motions = self.scratch.buffer(device, "floe motions", 16 * slots);
        bindings.set("ranks", &self.scratch.buffer(device, "floe ranks", 4 * slots));
        bindings.set("open_buckets", &buckets).set("new_points", &points).set("new_motions", &motions);
        bindings.set("buckets", &buckets).set("points", &points).set("motions", &motions);

        let mut pass = recorder.compute("sort");
        for (kernel, threads) in self.sort.iter().zip([liquid.at_most, bucket_count, liquid.at_most]) {
            pass.run(kernel, groups_for_items(threads), bindings);
        }
    }

    /// Makes `splats`: a ball for every particle, or else ellipsoids, with `skins` and `piece_frames`.
    pub fn fit(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, liquid: &Liquid, balls: bool) {
        let (device, slots, pieces) =
            (recorder.device, u64::from(liquid.at_most.max(1)), u64::from(PIECE_SLOTS));
        let splats = self.scratch.buffer(device, "floe splats", 16 + SPLAT_BYTES * slots);
        recorder.clear(&splats, 16);
        bindings
            .set("open_splats", &splats)
            .set("splats", &splats)
            .set("skins", &self.scratch.buffer(device, "floe skins", 16 * slots))
            .set("piece_claims", &self.scratch.zeros(recorder, "floe piece claims", 4 * pieces))
            .set(
                "piece_frames",
                &self.scratch.buffer(device, "floe piece frames", PIECE_FRAME_BYTES * pieces),
            );

        let mut pass = recorder.compute("fit");
        if balls {
            pass.run(&self.fit_balls, groups_for_items(liquid.at_most), bindings);
        } else {
            pass.run(&self.fit_ellipsoids, groups_for_items(liquid.at_most), bindings);
            pass.run(&self.pose_pieces, groups_for_items(PIECE_SLOTS), bindings);
        }
    }
}

#[cfg(test)]
#[test]
fn record_sizes_match_the_shader() {
    let size = |name| crate::gpu::testing::wgsl_size(&FIT.source(), name);
    let sizes = ["Point", "Motion", "Skin", "Splat", "PieceFrame"].map(size);
    assert_eq!(sizes, [16, 16, 16, SPLAT_BYTES, PIECE_FRAME_BYTES]);
}
