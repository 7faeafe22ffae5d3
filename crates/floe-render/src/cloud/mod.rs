//! Sorts the particles that are in sight, and fits ellipsoids to those on the surface.

use bytemuck::{Pod, Zeroable};
use floe_gpu::Kernel;
use glam::{Mat3, Vec3, Vec4};

use crate::gpu::{
    Bindings, Compiler, ComputePass, Recorder, Scratch, buffer_with, groups_for_items, groups_for_many,
    kernels, kernels_with, uniform,
};
use crate::liquid::Liquid;
use crate::sight::Sights;

/// The radius of a neighbourhood, in spacings. As in `grid.wgsl`.
pub(crate) const KERNEL_RADIUS: f32 = 2.5;
const SPLAT_BYTES: u64 = 48;
const PIECE_SLOTS: u32 = 256;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct PieceFrame {
    rotation: [Vec4; 3],
    anchor: Vec4,
    anchor_in_piece: Vec4,
}

impl PieceFrame {
    /// `rotation` takes a world point, less `anchor`, to the piece's own frame, less `anchor_in_piece`.
    pub fn new(rotation: Mat3, anchor: Vec3, anchor_in_piece: Vec3) -> Self {
        Self {
            rotation: [0, 1, 2].map(|axis| rotation.col(axis).extend(0.0)),
            anchor: anchor.extend(0.0),
            anchor_in_piece: anchor_in_piece.extend(0.0),
        }
    }
}

pub(crate) struct Cloud {
    sort: [Kernel; 3],
    /// Each of these two first finds the outermost particles.
    fit_ellipsoids: [Kernel; 2],
    find_followers: Kernel,
    join_streams: Kernel,
    fit_spheres: Kernel,
    fit_still: [Kernel; 2],
    pose_pieces: Kernel,
    pose_still_pieces: Kernel,
}

impl Cloud {
    pub fn new(compiler: Compiler) -> Self {
        let [find, fit, fit_spheres] =
            kernels(compiler, "cloud/fit", ["find_outermost", "fit_ellipsoids", "fit_spheres"]);
        let [pose_pieces, pose_still_pieces] =
            kernels(compiler, "cloud/pieces", ["pose_pieces", "pose_still_pieces"]);
        let fit_still = kernels_with(compiler, "cloud/fit", ["find_outermost", "fit_ellipsoids"], &["STILL"]);
        let [find_followers, join_streams] =
            kernels(compiler.device, "cloud/drops", ["find_followers", "join_streams"]);
        let sort = kernels(compiler, "cloud/sort", ["count", "allocate", "scatter"]);
        Self {
            sort,
            fit_ellipsoids: [find, fit],
            find_followers,
            join_streams,
            fit_spheres,
            fit_still,
            pose_pieces,
            pose_still_pieces,
        }
    }

    /// Makes `sights`, and `buckets`, `points` and `motions` from the particles of `drawn` that are in them.
    pub fn sort(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        liquid: &Liquid,
        sights: &Sights,
    ) {
        let (device, slots) = (recorder.device, u64::from(liquid.max_particles.max(1)));
        let bucket_count = liquid.grid_size.element_product();
        let buckets = scratch.zeros(recorder, "floe buckets", 8 + 8 * u64::from(bucket_count));
        let points = scratch.buffer(device, "floe points", 16 * slots);
        let motions = scratch.buffer(device, "floe motions", 16 * slots);
        // The ranks are done with by the time the fit lists the outermost points.
        let ranks = scratch.buffer(device, "floe ranks", 4 + 4 * slots);
        bindings.set("ranks", &ranks).set("outermost", &ranks);
        bindings.set("atomic_buckets", &buckets).set("buckets", &buckets);
        bindings.set("points", &points).set("motions", &motions);
        bindings.set("sights", &uniform(device, &sights.uniform()));

        let mut pass = recorder.compute("sort");
        let particles = groups_for_many(liquid.max_particles);
        for (kernel, groups) in self.sort.iter().zip([particles, groups_for_items(bucket_count), particles]) {
            pass.run(kernel, groups, bindings);
        }
        drop(pass);
        recorder.clear(&ranks, 4);
    }

    /// Sorts all of a draw buffer into a grid of its own, which it gives with that `liquid`.
    pub fn sort_apart(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        drawn: &wgpu::Buffer,
        liquid: &Liquid,
    ) -> Bindings {
        let mut bindings = Bindings::default();
        bindings.set("drawn", drawn).set("liquid", &uniform(recorder.device, liquid));
        self.sort(recorder, scratch, &mut bindings, liquid, &Sights::default());
        bindings
    }

    /// Makes `splats`: a sphere for every particle, or else ellipsoids, with `surface_samples` and `piece_frames`.
    pub fn fit(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        liquid: &Liquid,
    ) {
        let (device, slots, pieces) =
            (recorder.device, u64::from(liquid.max_particles.max(1)), u64::from(PIECE_SLOTS));
        let splats = scratch.buffer(
            device,
            "floe splats",
            16 + SPLAT_BYTES * (slots + u64::from(liquid.spray_drops())),
        );
        recorder.clear(&splats, 16);
        let streamers = scratch.buffer(device, "floe streamers", 16 + 16 * slots);
        recorder.clear(&streamers, 16);
        let frames = scratch.buffer(device, "floe piece frames", size_of::<PieceFrame>() as u64 * pieces);
        bindings
            .set("atomic_splats", &splats)
            .set("splats", &splats)
            .set("surface_samples", &scratch.buffer(device, "floe surface_samples", 16 * slots))
            .set("streamers", &streamers)
            .set("smears", &scratch.buffer(device, "floe smears", 8 * slots))
            .set("piece_anchors", &scratch.zeros(recorder, "floe piece anchors", 4 * pieces))
            .set("piece_frames", &frames);

        let mut pass = recorder.compute("fit");
        if liquid.spheres != 0 {
            pass.run(&self.fit_spheres, groups_for_items(liquid.max_particles), bindings);
        } else {
            run_fit(&mut pass, &self.fit_ellipsoids, liquid.max_particles, bindings);
            pass.run(&self.find_followers, groups_for_many(liquid.max_particles.saturating_mul(4)), bindings);
            pass.run(&self.join_streams, groups_for_many(liquid.max_particles / 4), bindings);
            pass.run(&self.pose_pieces, groups_for_items(PIECE_SLOTS), bindings);
        }
    }

    /// Fits `count` particles that were sorted apart into `new_still_particles`.
    pub fn fit_still(&self, recorder: &mut Recorder, bindings: &Bindings, count: u32) {
        run_fit(&mut recorder.compute("fit"), &self.fit_still, count, bindings);
    }

    /// Puts the frames of still pieces, given with their numbers, into the slots that no moving piece has.
    pub fn add_still_pieces<'a>(
        &self,
        recorder: &mut Recorder,
        bindings: &mut Bindings,
        pieces: impl Iterator<Item = &'a (u32, PieceFrame)>,
    ) {
        let mut frames = Vec::new();
        for (piece, frame) in pieces {
            frames.resize(PIECE_SLOTS as usize, PieceFrame::zeroed());
            frames[(piece % PIECE_SLOTS) as usize] = *frame;
        }
        if !frames.is_empty() {
            let (usage, bytes) = (wgpu::BufferUsages::STORAGE, bytemuck::cast_slice(&frames));
            bindings.set("still_frames", &buffer_with(recorder.device, "floe still frames", usage, bytes));
            recorder.compute("fit").run(&self.pose_still_pieces, groups_for_items(PIECE_SLOTS), bindings);
        }
    }
}

fn run_fit(pass: &mut ComputePass, [find, fit]: &[Kernel; 2], particles: u32, bindings: &Bindings) {
    pass.run(find, groups_for_items(particles), bindings);
    pass.run(fit, groups_for_many(particles.saturating_mul(2)), bindings);
}

#[cfg(test)]
#[test]
fn records_match_the_shader() {
    use crate::gpu::testing::{assert_layout, wgsl_size};
    assert_eq!(["Point", "Motion", "SurfaceSample"].map(|name| wgsl_size("cloud/grid", name)), [16; 3]);
    assert_eq!(wgsl_size("cloud/splat", "Splat"), SPLAT_BYTES);
    assert_layout!("cloud/splat", "PieceFrame", PieceFrame { rotation, anchor, anchor_in_piece });
}
