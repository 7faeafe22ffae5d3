//! Moves the water to the CPU when a graphics driver refuses a kernel.

use std::mem;

use super::{Backend, CpuWater, Driver};
use crate::{error::Error, pending::Pending, snapshot::Snapshot, world::World};

#[derive(Default)]
pub(super) struct Fallback {
    is_allowed: bool,
    /// The particles on their way back. Reading them takes no kernel.
    pending: Option<Pending<Snapshot>>,
    cause: Option<Error>,
    /// What the CPU takes over.
    pub is_profiling: bool,
    pub is_spinning: bool,
}

impl Fallback {
    /// For when the water that is on its way has been replaced.
    pub fn start_again(&mut self) {
        self.pending = None;
    }
}

impl Driver {
    /// Whether the water carries on on the CPU, whole, if the graphics driver refuses a kernel; not by default. That takes a
    /// frame or two in which steps are not ready. Otherwise, or with stages that have only WGSL, steps fail with [`Error::Kernel`].
    pub fn set_fallback(&mut self, on: bool) {
        self.fallback.is_allowed = on;
    }

    /// Why the water has [moved to the CPU](Self::set_fallback), if it has.
    pub fn fallback_cause(&self) -> Option<&Error> {
        self.fallback.cause.as_ref()
    }

    /// Takes the move a step further, if one is called for. Returns whether it is still under way.
    pub(super) fn is_falling_back(&mut self) -> bool {
        let Backend::Gpu(water) = &mut self.backend else { return false };
        let Err(cause) = water.check_kernels() else { return false };
        // A lost device sends nothing back, and the step must say so.
        let is_possible = water.world().program().runs_on_cpu() && water.device().check_alive().is_ok();
        if !(self.fallback.is_allowed && is_possible) {
            return false;
        }
        let Some(pending) = &mut self.fallback.pending else {
            self.fallback.pending = Some(self.request_snapshot());
            return true;
        };
        let Some(snapshot) = pending.take() else { return true };
        let blank = World::builder(1.0).build().expect("a spacing of 1 m is valid");
        let mut world = mem::replace(water.world_mut(), blank);
        world.forget_backend();
        let mut on_cpu = CpuWater::new(world);
        on_cpu.load(&snapshot);
        on_cpu.set_profiling(self.fallback.is_profiling);
        on_cpu.set_spinning(self.fallback.is_spinning);
        (self.fallback.pending, self.fallback.cause) = (None, Some(cause));
        self.backend = Backend::Cpu(Box::new(on_cpu));
        false
    }
}
