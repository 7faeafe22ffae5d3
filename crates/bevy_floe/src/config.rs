//! The resources that configure the simulation.

use bevy::prelude::*;

/// What the main water is built from, or inside an [`Extra`](crate::Extra), another.
///
/// Changing anything but `when_late` and `splash_threshold` builds it anew, as a
/// [reset](crate::Floe::reset) does.
#[derive(Resource, Reflect, Clone, Debug, PartialEq)]
#[reflect(Resource, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterConfig {
    /// The distance between particles at rest, m; 0.05 by default. Halving it costs 8 to 16 times as much.
    pub spacing: f32,
    /// The most particles at one time; 250,000 by default. A GPU takes memory only for those that are awake.
    pub capacity: u32,
    /// The most of them that are [awake](floe::WorldBuilder::awake_capacity) at one time, which bounds a tick's cost and a
    /// GPU's memory. Water that finds no room stands still until other water sleeps. `None`, the default, is all.
    #[reflect(default)]
    pub awake_capacity: Option<u32>,
    /// Where the water runs.
    pub backend: Backend,
    /// How many ticks old answers and forces are, up to 16. `None` is 0 on the CPU and 2 on a GPU.
    pub report_lag: Option<u32>,
    /// What happens to a tick when the GPU is further behind than that. All waters keep to the main one's.
    pub when_late: WhenLate,
    /// The least energy of a [`Splash`](crate::Splash), J. `None` suits the spacing.
    pub splash_threshold: Option<f32>,
}

/// Where the water runs. Either is drawn the same way.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Default, Debug, PartialEq)]
#[non_exhaustive]
pub enum Backend {
    /// Bevy's device if that is real hardware, and otherwise the CPU. Custom stages that have code
    /// for only one of the two choose that one. If the driver refuses a kernel, the water carries on on the CPU.
    #[default]
    Auto,
    /// Bevy's device, even with a software driver.
    Gpu,
    /// The CPU's threads, within the fixed tick. It needs no renderer.
    Cpu,
}

/// What happens to a tick whose report has not come back from the GPU.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Default, Debug, PartialEq)]
#[non_exhaustive]
pub enum WhenLate {
    /// The whole fixed tick is put off to the next frame, so game, physics and water stay in step.
    #[default]
    Delay,
    /// The water alone misses the tick, and `Time<Fixed>` is never touched. Bodies get no push in it.
    Skip,
    /// The main thread waits, also for meshes and shaders. Every run is then the same: for tests
    /// and for recording video. A browser cannot wait for a GPU, and delays instead.
    Wait,
}

impl WhenLate {
    pub(crate) fn delays(self) -> bool {
        self != Self::Skip && !self.waits()
    }

    pub(crate) fn waits(self) -> bool {
        self == Self::Wait && !cfg!(target_arch = "wasm32")
    }
}

impl Default for WaterConfig {
    fn default() -> Self {
        Self::new(0.05)
    }
}

impl WaterConfig {
    /// The defaults with this spacing, m.
    pub fn new(spacing: f32) -> Self {
        Self {
            spacing,
            capacity: 250_000,
            awake_capacity: None,
            backend: default(),
            report_lag: None,
            when_late: default(),
            splash_threshold: None,
        }
    }

    /// Sets the most particles at one time.
    pub fn capacity(self, capacity: u32) -> Self {
        Self { capacity, ..self }
    }

    /// Sets the most particles that are awake at one time.
    pub fn awake_capacity(self, particles: u32) -> Self {
        Self { awake_capacity: Some(particles), ..self }
    }

    /// Sets where the water runs.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Sets the age of reports, in ticks.
    pub fn report_lag(self, ticks: u32) -> Self {
        Self { report_lag: Some(ticks), ..self }
    }

    /// Sets what happens to a late tick.
    pub fn when_late(self, when_late: WhenLate) -> Self {
        Self { when_late, ..self }
    }

    /// Sets the least energy of a splash, J.
    pub fn splash_threshold(self, joules: f32) -> Self {
        Self { splash_threshold: Some(joules), ..self }
    }
}

/// The main liquid's properties and the other `liquids`, which may change at any time. Its gravity and Avian's follow
/// each other.
#[derive(Resource, Reflect, Clone, Debug, Default, PartialEq, Deref, DerefMut)]
#[reflect(Resource, Default, Debug, PartialEq)]
pub struct WaterSettings(pub floe::Settings);

impl WaterSettings {
    /// Adds a liquid for a [`WaterLiquid`](crate::WaterLiquid) to name, or replaces that of its name. Returns its number.
    pub fn add_liquid(&mut self, liquid: floe::Liquid) -> u8 {
        let index = self.liquids.iter().position(|own| own.name == liquid.name).unwrap_or(self.liquids.len());
        match self.liquids.get_mut(index) {
            Some(own) => *own = liquid,
            None => self.liquids.push(liquid),
        }
        u8::try_from(index + 1).unwrap_or(u8::MAX)
    }

    /// The name of the liquid of this number, as answers, messages and pieces of ice give it. The main one is 0.
    pub fn liquid_name(&self, number: u8) -> Option<&str> {
        self.liquid_names().nth(number.into())
    }
}
