//! Chooses where the water is simulated.

use anyhow::Result;
use clap::ValueEnum;
use floe::{Gpu, Headless, World};

/// The `--backend` option.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Choice {
    /// A hardware GPU if there is one, else the CPU
    Auto,
    /// A GPU, or a software Vulkan driver
    Gpu,
    /// The CPU; needs no graphics driver
    Cpu,
}

#[derive(Clone)]
pub enum Backend {
    Cpu,
    Gpu(Gpu),
}

impl Backend {
    pub fn open(choice: Choice) -> Result<Self> {
        Ok(match choice {
            Choice::Auto => Gpu::open(false).map_or(Self::Cpu, Self::Gpu),
            Choice::Gpu => Self::Gpu(Gpu::open(true)?),
            Choice::Cpu => Self::Cpu,
        })
    }

    pub fn start(&self, world: World) -> Result<Headless> {
        Ok(match self {
            Self::Cpu => Headless::cpu(world),
            Self::Gpu(gpu) => Headless::gpu(world, gpu)?,
        })
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Gpu(_) => "gpu",
        }
    }

    /// What does the work, in words.
    pub fn adapter(&self) -> String {
        match self {
            Self::Cpu => match rayon::current_num_threads() {
                1 => "1 CPU thread".into(),
                threads => format!("{threads} CPU threads"),
            },
            Self::Gpu(gpu) => gpu.name().to_string(),
        }
    }
}
