//! How many particles suit the machine.

use bevy::{prelude::*, render::renderer::RenderAdapterInfo};
use bevy_floe::Backend;
use floe_scene::Scene;

use crate::quality::Quality;

/// A scene is made for its own spacing, so the machine's choice stays within these shares of that.
const FINEST: f32 = 0.5;
const COARSEST: f32 = 2.0;

/// How the spacing is chosen.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub enum Detail {
    /// For the machine.
    Suited,
    /// For about this many particles.
    Particles(u32),
    /// It is this, m.
    Spacing(f32),
}

impl Detail {
    /// The spacing for a scene, m, on a machine that is [`suited`] to so many particles.
    pub(super) fn spacing(self, scene: &Scene, suited: u32) -> f32 {
        let share = |particles: u32| (scene.particles() as f32 / particles as f32).cbrt();
        let share = match self {
            Self::Spacing(spacing) => return spacing,
            Self::Suited => share(suited).clamp(FINEST, COARSEST),
            Self::Particles(wanted) => share(wanted).max(FINEST / 4.0),
        };
        rounded(scene.spacing() * share).clamp(0.001, 10.0)
    }
}

/// Room for a scene at this spacing, and to pour into it.
pub fn capacity(scene: &Scene, spacing: f32, suited: u32) -> u32 {
    let own = scene.clone().with_spacing(spacing).particles();
    own.saturating_add((own / 2).max(2 * u64::from(suited))).min(floe::World::MAX_CAPACITY.into()) as u32
}

/// The particles that a machine should simulate and draw in real time.
pub fn suited(scene: &Scene, backend: Backend, adapter: Option<&RenderAdapterInfo>) -> u32 {
    let threads = std::thread::available_parallelism().map_or(1, |threads| threads.get() as u32);
    match adapter.map_or(Quality::Low, Quality::for_adapter) {
        Quality::Low if backend == Backend::Gpu || !scene.program().runs_on_cpu() => {
            (700 * threads).min(8000)
        }
        // A software driver draws on the same threads.
        Quality::Low => (2500 * threads).min(30_000),
        _ if backend == Backend::Cpu => (5000 * threads).min(60_000),
        Quality::Medium => 40_000,
        Quality::High => 200_000,
    }
}

/// To two digits, so that a small edit to a scene leaves its spacing alone.
pub fn rounded(spacing: f32) -> f32 {
    format!("{spacing:.1e}").parse().unwrap_or(spacing)
}
