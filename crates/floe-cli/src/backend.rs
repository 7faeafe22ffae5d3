//! Chooses where the water is simulated.

use anyhow::{Context, Result};
use clap::ValueEnum;
use floe::{Gpu, Headless};
use floe_scene::Scene;

/// The `--backend` option.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Choice {
    /// A hardware GPU if there is one, else the CPU; for WGSL stages, any driver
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
    /// A GPU that `auto` chose, and gives up if its driver refuses a kernel.
    Chosen(Gpu),
}

impl Backend {
    pub fn open(choice: Choice) -> Result<Self> {
        Ok(match choice {
            Choice::Auto => Gpu::open(false).map_or(Self::Cpu, Self::Chosen),
            Choice::Gpu => Self::Gpu(Gpu::open(true)?),
            Choice::Cpu => Self::Cpu,
        })
    }

    /// For a scene with WGSL stages, `auto` takes a software driver too.
    pub fn open_for(choice: Choice, scene: &Scene) -> Result<Self> {
        if choice != Choice::Auto || scene.program().runs_on_cpu() {
            return Self::open(choice);
        }
        Self::open(Choice::Gpu).context("the scene's stages are WGSL, which the CPU backend cannot run")
    }

    /// The same on a device of its own. A GPU that has idled keeps its clocks low, until a device is opened.
    pub fn reopened(&self) -> Result<Self> {
        match self {
            Self::Gpu(gpu) if !gpu.is_software() => Self::open(Choice::Gpu),
            Self::Chosen(_) => Self::open(Choice::Auto),
            _ => Ok(self.clone()),
        }
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        match self {
            Self::Cpu => None,
            Self::Gpu(gpu) | Self::Chosen(gpu) => Some(gpu),
        }
    }

    /// Empty water for a scene. It becomes the CPU if it has to.
    pub fn start(&mut self, scene: &Scene, report_lag: u32) -> Result<Headless> {
        let world = scene.world(report_lag)?;
        let mut water = match self.gpu() {
            None => Headless::cpu(world),
            Some(gpu) => match Headless::gpu(world, gpu) {
                Err(cause @ floe::Error::Kernel { .. }) if matches!(self, Self::Chosen(_)) => {
                    crate::say(format_args!("warning: simulating on the CPU, since {cause}"));
                    *self = Self::Cpu;
                    return self.start(scene, report_lag);
                }
                outcome => outcome?,
            },
        };
        // The command has the machine to itself.
        water.set_spinning(true);
        Ok(water)
    }

    pub fn is_hardware_gpu(&self) -> bool {
        self.gpu().is_some_and(|gpu| !gpu.is_software())
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            _ => "gpu",
        }
    }

    /// What does the work, in words.
    pub fn adapter(&self) -> String {
        match self {
            Self::Cpu => match rayon::current_num_threads() {
                1 => "1 CPU thread".into(),
                threads => format!("{threads} CPU threads"),
            },
            Self::Gpu(gpu) | Self::Chosen(gpu) => gpu.name().to_string(),
        }
    }
}

#[cfg(test)]
#[test]
fn only_auto_leaves_a_device_that_refuses_a_kernel_for_the_cpu() {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let limits = wgpu::Limits { max_storage_buffers_per_shader_stage: 1, ..Default::default() };
    let gpu = pollster::block_on(Gpu::request(&adapter, limits)).unwrap();
    let scene = Scene::parse("spacing = 0.1\n[[water]]\nbox = [1, 1, 1]").unwrap();

    let refusal = Backend::Gpu(gpu.clone()).start(&scene, 2).err().unwrap().to_string();
    assert!(refusal.starts_with("the kernel `place_bodies` does not compile"), "{refusal}");
    let mut chosen = Backend::Chosen(gpu);
    chosen.start(&scene, 2).unwrap().step().unwrap();
    assert_eq!(chosen.name(), "cpu");
}
