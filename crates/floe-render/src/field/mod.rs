//! The liquid as a sparse distance field in the world, which rays march through and a mesh is made of.

mod mesh;

use bytemuck::{Pod, Zeroable};
use floe_gpu::Kernel;
use glam::{DVec3, UVec2, UVec3, Vec3};

pub use self::mesh::SurfaceMesh;
use crate::camera::CameraUniform;
use crate::gpu::{
    Bindings, Compiler, Recorder, Scratch, SourceKernel, groups_for_items, groups_for_pixels, kernels,
    source_kernels, uniform,
};
use crate::liquid::Liquid;
use crate::sight::{Sight, Sights};
use crate::still::Batch;

/// These four are as in `bricks.wgsl`.
const BRICK: u32 = 7;
const TABLE_SIDE: u64 = 128;
const ATLAS_SIDE: u32 = 32;
const COVERAGE_BYTES: u64 = 48;
const TALLY_BYTES: u64 = 4 * (1 + 256);
/// A splash has a brick for about a hundred particles, and a film for fifty.
const PARTICLES_PER_BRICK: u32 = 48;
/// 180 MB. Liquid beyond the nearest this many bricks is drawn as ellipsoids.
const MAX_BRICKS: u32 = 16 * ATLAS_SIDE * ATLAS_SIDE;
/// Where a spacing is fewer pixels wide, the field shows no more than ellipsoids do.
const MIN_SPACING_PIXELS: f32 = 1.0;
/// An `f32` holds places no further from the focus to a fiftieth of a spacing.
const MAX_REACH: f32 = 2e5;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Site {
    focus: Vec3,
    max_bricks: u32,
    focus_place: Vec3,
    max_reach: f32,
    takes_all: u32,
    padding: [u32; 3],
}

/// What a field is built of, and for whom.
pub(crate) struct Request<'a> {
    pub liquid: &'a Liquid,
    pub still: &'a [Batch],
    pub sight: Sight,
    /// m.
    pub focus: Vec3,
    /// In spacings.
    pub reach: f32,
    /// Whether drops and opaque liquids are in it too.
    pub takes_all: bool,
}

/// How far from a camera a field is worth building, in spacings.
pub(crate) fn reach_for(camera: &CameraUniform, spacing: f32) -> f32 {
    let pixels = camera.max_pixels(spacing) / MIN_SPACING_PIXELS;
    match camera.perspective > 0.0 {
        true => pixels * camera.near / spacing,
        false if pixels >= 1.0 => MAX_REACH,
        false => 0.0,
    }
}

pub(crate) struct Field {
    find_ends: SourceKernel,
    mark_bricks: SourceKernel,
    deposit: SourceKernel,
    number_bricks: Kernel,
    resolve_bricks: Kernel,
    find_spans: Kernel,
    draw_field: Kernel,
    draw_suspects: Kernel,
    /// Compiled when a mesh is first made.
    make_quads: Option<Kernel>,
    scratch: Scratch,
    max_bricks: u32,
}

impl Field {
    pub fn new(compiler: Compiler) -> Self {
        let [find_ends, mark_bricks, deposit] =
            source_kernels(compiler, "field/cover", ["find_ends", "mark_bricks", "deposit"]);
        let [number_bricks] = kernels(compiler.device, "field/cover", ["number_bricks"]);
        let [resolve_bricks] = kernels(compiler.device, "field/resolve", ["resolve_bricks"]);
        let [find_spans, draw_field, draw_suspects] =
            kernels(compiler.device, "field/depth", ["find_spans", "draw_field", "draw_suspects"]);
        Self {
            find_ends,
            mark_bricks,
            deposit,
            number_bricks,
            resolve_bricks,
            find_spans,
            draw_field,
            draw_suspects,
            make_quads: None,
            scratch: Scratch::default(),
            max_bricks: 0,
        }
    }

    /// Stand-ins for what [`build`](Self::build) makes, which hold no liquid.
    pub fn none(device: &wgpu::Device) -> Bindings {
        let (mut scratch, mut bindings) = (Scratch::default(), Bindings::default());
        let atlas = scratch.volume(device, "floe no field", UVec3::ONE);
        bindings.set("field", &scratch.buffer(device, "floe no field", COVERAGE_BYTES + 16));
        bindings.set("atlas", &atlas);
        bindings
    }

    /// Makes `field`, `site`, `bricks` and `atlas`.
    pub fn build(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, request: &Request) {
        let Request { liquid, still, focus, .. } = *request;
        let (device, layer) = (recorder.device, ATLAS_SIDE * ATLAS_SIDE);
        let particles = still.iter().fold(liquid.max_particles, |all, batch| all.saturating_add(batch.count));
        let max_bricks = (particles / PARTICLES_PER_BRICK).next_multiple_of(layer).clamp(layer, MAX_BRICKS);
        self.max_bricks = max_bricks;
        let site = Site {
            focus,
            max_bricks,
            focus_place: (focus.as_dvec3() / f64::from(liquid.spacing))
                .rem_euclid(DVec3::splat(BRICK.into()))
                .as_vec3(),
            max_reach: request.reach.min(MAX_REACH),
            takes_all: request.takes_all.into(),
            padding: [0; 3],
        };
        let (scratch, count) = (&mut self.scratch, u64::from(max_bricks));
        let field = scratch.zeros(recorder, "floe field", COVERAGE_BYTES + 4 * TABLE_SIDE.pow(3));
        let deposits = scratch.zeros(recorder, "floe deposits", 8 * u64::from(BRICK.pow(3)) * count);
        let size = 8 * UVec3::new(ATLAS_SIDE, ATLAS_SIDE, 2 * max_bricks / layer);
        let atlas = scratch.volume(device, "floe atlas", size);
        bindings.set("site", &uniform(device, &site)).set("field", &field);
        bindings.set("bricks", &scratch.zeros(recorder, "floe bricks", 16 * count));
        bindings.set("atlas", &atlas);
        let mut own = bindings.clone();
        own.set("atomic_field", &field).set("tally", &scratch.zeros(recorder, "floe tally", TALLY_BYTES));
        let ends = scratch.zeros(recorder, "floe ends", 24);
        own.set("atomic_ends", &ends).set("ends", &ends);
        own.set("atomic_deposits", &deposits).set("deposits", &deposits);
        own.set("new_atlas", &atlas);
        own.set("sights", &uniform(device, &Sights::of(request.sight).uniform()));

        let mut pass = recorder.compute("field");
        self.find_ends.run(&mut pass, (liquid.max_particles, still), 1, &mut own);
        self.mark_bricks.run(&mut pass, (liquid.max_particles, still), 1, &mut own);
        pass.run(&self.number_bricks, groups_for_items(2 * max_bricks), &own);
        self.deposit.run(&mut pass, (liquid.max_particles, still), 6, &mut own);
        pass.run(&self.resolve_bricks, UVec2::new(max_bricks, 1), &own);
    }

    /// Adds the last field to `nearest`.
    pub fn draw(&self, recorder: &mut Recorder, scratch: &mut Scratch, bindings: &mut Bindings, size: UVec2) {
        let spans =
            scratch.zeros(recorder, "floe spans", 8 * u64::from(((size + 15) / 16).element_product()));
        bindings.set("atomic_spans", &spans).set("spans", &spans);
        let room = size.element_product().div_ceil(4);
        let suspects = scratch.buffer(recorder.device, "floe suspects", 8 + 8 * u64::from(room));
        recorder.clear(&suspects, 8);
        bindings.set("suspects", &suspects);
        let mut pass = recorder.compute("march");
        pass.run(&self.find_spans, UVec2::new(self.max_bricks, 1), bindings);
        pass.run(&self.draw_field, groups_for_pixels(size), bindings);
        pass.run(&self.draw_suspects, groups_for_items(room.min(1 << 16)), bindings);
    }
}

#[cfg(test)]
#[test]
fn records_match_the_shader() {
    use crate::gpu::testing::{assert_layout, wgsl_size};
    assert_eq!(["Coverage", "Brick"].map(|name| wgsl_size("field/bricks", name)), [COVERAGE_BYTES, 16]);
    assert_eq!(wgsl_size("field/cover", "Tally"), TALLY_BYTES);
    assert_layout!("field/bricks", "Site", Site { focus, max_bricks, focus_place, max_reach, takes_all });
}
