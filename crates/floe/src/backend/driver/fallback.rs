//! Moves the water to the CPU when a graphics driver refuses a kernel.

use std::mem;

use super::{Backend, CpuWater, Driver};
use crate::{error::Error, pending::Pending, snapshot::Snapshot, world::World};

pub(super) enum Fallback {
    Forbidden,
    Allowed,
    /// The particles are on their way back. Reading them takes no kernel.
    Begun(Pending<Snapshot>),
    Done(Error),
}

impl Fallback {
    /// For when the water that is on its way has been replaced.
    pub fn start_again(&mut self) {
        if let Self::Begun(_) = self {
            *self = Self::Allowed;
        }
    }
}

impl Driver {
    /// Has the water carry on on the CPU, whole, if the graphics driver refuses a kernel. That takes a frame or two in
    /// which steps are not ready. Otherwise, or with stages that have only WGSL, steps fail with [`Error::Kernel`].
    #[must_use]
    pub fn or_cpu(self) -> Self {
        Self { fallback: Fallback::Allowed, ..self }
    }

    /// Why the water has [moved to the CPU](Self::or_cpu), if it has.
    pub fn fallback_cause(&self) -> Option<&Error> {
        if let Fallback::Done(cause) = &self.fallback { Some(cause) } else { None }
    }

    /// Takes the move a step further, if one is called for. Returns whether it is still under way.
    pub(super) fn is_falling_back(&mut self) -> bool {
        let Backend::Gpu(water) = &mut self.backend else { return false };
        let Err(cause) = water.check_kernels() else { return false };
        // A lost device sends nothing back, and the step must say so.
        if !water.world().program().runs_on_cpu() || water.device().check_alive().is_err() {
            return false;
        }
        match &mut self.fallback {
            Fallback::Forbidden | Fallback::Done(..) => false,
            Fallback::Allowed => {
                self.fallback = Fallback::Begun(self.request_snapshot());
                true
            }
            Fallback::Begun(pending) => {
                let Some(snapshot) = pending.take() else { return true };
                let blank = World::builder(1.0).build().expect("a spacing of 1 m is valid");
                let mut world = mem::replace(water.world_mut(), blank);
                world.forget_backend();
                let mut on_cpu = CpuWater::new(world);
                on_cpu.load(&snapshot);
                self.fallback = Fallback::Done(cause);
                self.backend = Backend::Cpu(Box::new(on_cpu));
                false
            }
        }
    }
}
