//! Floe's own kernels, which serve any program, and a program's bindings.

use std::sync::{Arc, LazyLock};

use floe_gpu::{BoundKernel, Kernel, Library, library};

use super::{
    Pipeline,
    memory::{self, Commit, Frame, Memory},
    tick::frame_numbers,
    tokens::HIDDEN,
};
use crate::{
    custom::{MAX_ACCELERATION, TELEPORT_DISTANCE, addition::*, sums::*},
    device::{NamedBuffers, UNIFORM_STRIDE, uniform_at},
    wgsl::{self, Source, declare},
};

/// The solver's files, and those of custom stages.
pub static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let files = library![
        "custom/addition",
        "custom/context",
        "custom/gpu/attributes",
        "custom/gpu/commit",
        "custom/gpu/density",
        "custom/gpu/frame",
        "custom/gpu/moved",
        "custom/gpu/paint",
        "custom/gpu/sum",
        "custom/gpu/tint",
        "custom/grid",
        "custom/particle",
        "custom/term",
    ];
    let constants = declare!(f32: SUM_SCALE, MAX_SUM_TERM, MAX_ACCELERATION, TELEPORT_DISTANCE)
        + &declare!(u32: HEATED, PUSHED, FIRST_ADDED, FIRST_FAULT)
        + &declare!(u32: ADDED_LISTS, ADDED_WORDS, MAX_ADDED, MAX_ADDED_AT_ONCE, SAMPLE_ROWS, SAMPLE_BITS);
    files.with("custom/constants", constants).with_all(&wgsl::LIBRARY)
});

pub const SOURCES: [Source; 9] = [
    Source::new("custom/gpu/attributes", "collect_attributes", &[]),
    Source::new("custom/gpu/attributes", "begin_attributes", &[]),
    Source::new("custom/gpu/attributes", "gather_attributes", &[]),
    Source::new("custom/gpu/attributes", "copy_view", &[]),
    Source::new("custom/gpu/density", "view_density", &[]),
    Source::new("custom/gpu/moved", "refresh_moved", &[]),
    Source::new("custom/gpu/tint", "tint_drawn", &[]),
    Source::new("custom/gpu/sum", "sum_attributes", &[]),
    Source::new("custom/gpu/commit", "commit_channel", &[]),
];

/// In the order of [`SOURCES`].
pub struct Kernels(pub [Kernel; SOURCES.len()]);

pub struct Bindings {
    pub collect_attributes: BoundKernel,
    pub begin_attributes: BoundKernel,
    pub gather_attributes: BoundKernel,
    pub copy_view: BoundKernel,
    pub view_density: BoundKernel,
    pub refresh_moved: BoundKernel,
    pub tint_drawn: BoundKernel,
    pub sum_attributes: BoundKernel,
    /// One for each [`Commit`].
    pub commits: Vec<BoundKernel>,
    pub pipelines: Arc<[Pipeline]>,
    /// For each stage, one for each frame that it may read.
    pub stages: Vec<Vec<BoundKernel>>,
}

impl Kernels {
    pub fn new(device: &wgpu::Device) -> Self {
        Self(SOURCES.map(|source| source.compile(&LIBRARY, device)))
    }

    pub fn bind(
        &self,
        device: &wgpu::Device,
        solver: &dyn NamedBuffers,
        memory: &Memory,
        pipelines: &Arc<[Pipeline]>,
    ) -> Bindings {
        let bind = |kernel: &Kernel, frame: usize, commit: usize| {
            kernel.bind(device, |name| match name.trim_start_matches(HIDDEN) {
                "frame" => uniform_at::<Frame>(&memory.frames, frame),
                "commit" => uniform_at::<Commit>(&memory.commits, commit),
                "store" => memory.store.as_entire_binding(),
                "custom_sums" | "custom_sum_pairs" => memory.sums.as_entire_binding(),
                "parameters" => memory.parameters.as_entire_binding(),
                name => solver.named(name).as_entire_binding(),
            })
        };
        let [plain @ .., commit_channel] = &self.0;
        let [
            collect_attributes,
            begin_attributes,
            gather_attributes,
            copy_view,
            view_density,
            refresh_moved,
            tint_drawn,
            sum_attributes,
        ] = plain.each_ref().map(|kernel| bind(kernel, 0, 0));
        let commits = 0..memory::Source::Itself.index(memory.program.channels.len());
        let frames = (memory.frames.size() / UNIFORM_STRIDE) as usize;
        let stages = pipelines.iter().zip(&memory.program.stages).map(|(pipeline, stage)| {
            frame_numbers(stage.when, frames).map(|frame| bind(&pipeline.kernel, frame, 0)).collect()
        });
        Bindings {
            collect_attributes,
            begin_attributes,
            gather_attributes,
            copy_view,
            view_density,
            refresh_moved,
            tint_drawn,
            sum_attributes,
            commits: commits.map(|commit| bind(commit_channel, 0, commit)).collect(),
            pipelines: pipelines.clone(),
            stages: stages.collect(),
        }
    }
}
