//! The program in a world, checked and compiled for the backend that owns that.

use std::{
    collections::BTreeSet,
    mem,
    sync::{Arc, Mutex, PoisonError},
};

use glam::IVec3;

use super::Program;
use crate::{
    error::Result,
    geometry::{Bounds, Scale},
};

/// The backend that owns a world, as far as it decides which programs can run.
#[derive(Debug, Default)]
pub(crate) enum Target {
    #[default]
    Unknown,
    Cpu,
    #[cfg(feature = "gpu")]
    Gpu(wgpu::Device),
}

/// A world's program.
#[derive(Debug, Default)]
pub(crate) struct Installed {
    pub target: Target,
    pub program: Arc<Program>,
    /// The stages' names, for profiles.
    pub labels: Arc<[&'static str]>,
    /// Whether stages may move particles or look for colliders far from the water.
    roams: bool,
    #[cfg(feature = "gpu")]
    pub pipelines: Arc<[super::gpu::Pipeline]>,
}

impl Installed {
    /// Takes on a program, unless the target cannot run it at this capacity. Returns the last.
    #[cfg_attr(
        not(feature = "gpu"),
        expect(unused_variables, reason = "only a GPU's memory limits a program")
    )]
    pub fn install(&mut self, program: Program, capacity: u32) -> Result<Arc<Program>> {
        self.roams = match &self.target {
            Target::Unknown => program.check().map(|()| !program.stages.is_empty())?,
            Target::Cpu => {
                program.check_for_cpu()?;
                program.check_declarations()?;
                !program.stages.is_empty()
            }
            #[cfg(feature = "gpu")]
            Target::Gpu(device) => {
                program.check_declarations()?;
                self.pipelines = super::gpu::compile(device, &program, capacity)?;
                self.pipelines.iter().any(|pipeline| pipeline.needs.roams)
            }
        };
        self.labels = program.stages().map(label).collect();
        Ok(mem::replace(&mut self.program, Arc::new(program)))
    }

    /// A browser refuses a stage only after it has been installed.
    #[cfg(feature = "gpu")]
    pub fn check_pipelines(&self) -> Result<()> {
        self.pipelines.iter().zip(&self.program.stages).try_for_each(|(it, stage)| it.check(&stage.name))
    }

    pub fn roams(&self) -> bool {
        self.roams
    }

    /// The region in which the level matters, when the water alone can reach `reachable`.
    pub fn reach(&self, reachable: Bounds) -> Bounds {
        let edge = IVec3::splat(Scale::EDGE);
        if self.roams { Bounds { min: -edge, max: edge } } else { reachable }
    }
}

/// Profiles keep names for good, so each distinct one is leaked once.
fn label(name: &str) -> &'static str {
    static LABELS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut labels = LABELS.lock().unwrap_or_else(PoisonError::into_inner);
    labels.get(name).copied().unwrap_or_else(|| {
        let leaked = &*String::from(name).leak();
        labels.insert(leaked);
        leaked
    })
}
