//! Either backend behind one type.

#[cfg(all(feature = "cpu", feature = "gpu"))]
mod fallback;
#[cfg(feature = "gpu")]
mod recording;

use std::time::Duration;

#[cfg(feature = "cpu")]
use super::CpuWater;
#[cfg(feature = "gpu")]
use super::GpuWater;
use crate::{
    custom::Map,
    error::Result,
    particles::{DrawParticle, Particle},
    pending::Pending,
    snapshot::Snapshot,
    world::World,
};

/// Whether a step ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Step {
    /// The tick has run on the CPU, or is in the encoder.
    Recorded,
    /// Nothing was done: the report that this tick needs has not come back, or the pieces of ice are still
    /// being found, or a [`Driver`]'s kernels are being compiled. Try again after the next submit or poll.
    NotReady,
}

/// Water on either backend, for a frame loop. No call waits for a GPU or for the ice's threads.
///
/// On a GPU it records into encoders of its own. Submit those once a frame:
///
/// ```no_run
/// # #[cfg(feature = "gpu")]
/// fn frame(water: &mut floe::Driver, queue: &wgpu::Queue) -> floe::Result<()> {
///     if water.is_ready() {
///         // Step the physics engine here.
///         let _ = water.step()?;
///     }
///     water.submit(queue);
///     Ok(())
/// }
/// ```
pub struct Driver {
    backend: Backend,
    #[cfg(feature = "gpu")]
    recording: recording::Recording,
    #[cfg(all(feature = "cpu", feature = "gpu"))]
    fallback: fallback::Fallback,
}

impl From<Backend> for Driver {
    fn from(backend: Backend) -> Self {
        Self {
            backend,
            #[cfg(feature = "gpu")]
            recording: Default::default(),
            #[cfg(all(feature = "cpu", feature = "gpu"))]
            fallback: Default::default(),
        }
    }
}

enum Backend {
    #[cfg(feature = "cpu")]
    Cpu(Box<CpuWater>),
    #[cfg(feature = "gpu")]
    Gpu(Box<GpuWater>),
}

/// Evaluates one expression on whichever water it is, or one for each, with the GPU's encoder.
macro_rules! either {
    ($backend:expr, $water:ident => $call:expr) => {
        match $backend {
            #[cfg(feature = "cpu")]
            Backend::Cpu($water) => $call,
            #[cfg(feature = "gpu")]
            Backend::Gpu($water) => $call,
        }
    };
    ($backend:expr, $cpu:ident => $on_cpu:expr, $gpu:ident => $on_gpu:expr) => {
        match $backend {
            #[cfg(feature = "cpu")]
            Backend::Cpu($cpu) => $on_cpu,
            #[cfg(feature = "gpu")]
            Backend::Gpu($gpu) => $on_gpu,
        }
    };
    ($driver:ident, $cpu:ident => $on_cpu:expr, ($gpu:ident, $encoder:ident) => $on_gpu:expr) => {
        either!(&mut $driver.backend, $cpu => $on_cpu, $gpu => {
            let $encoder = $driver.recording.encoder($gpu);
            $on_gpu
        })
    };
}

#[cfg(feature = "gpu")]
impl From<GpuWater> for Driver {
    fn from(water: GpuWater) -> Self {
        Backend::Gpu(Box::new(water)).into()
    }
}

impl Driver {
    /// Simulates this world on the CPU; see [`CpuWater::new`].
    #[cfg(feature = "cpu")]
    pub fn cpu(world: World) -> Self {
        Backend::Cpu(Box::new(CpuWater::new(world))).into()
    }

    /// Simulates this world on a host's device; see [`GpuWater::new`]. Kernels are compiled on other threads, or in a
    /// browser a few at each call, each when the world first has a use for it. Steps are not ready meanwhile.
    #[cfg(feature = "gpu")]
    pub fn gpu(world: World, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        GpuWater::uncompiled(world, device, queue).map(Self::from)
    }

    /// Whether the next step waits for kernels.
    pub fn is_compiling(&mut self) -> bool {
        either!(&mut self.backend, _cpu => false, gpu => gpu.is_compiling())
    }

    /// Has all kernels compiled, so that no later step waits for one: for a loading screen. Returns whether any is
    /// still to come.
    pub fn compile_ahead(&mut self) -> bool {
        either!(&mut self.backend, _cpu => false, gpu => gpu.compile_ahead())
    }

    /// The share of all kernels that have been compiled, from 0 to 1: for a progress bar.
    pub fn share_compiled(&self) -> f32 {
        either!(&self.backend, _cpu => 1.0, gpu => gpu.share_compiled())
    }

    /// The world that it simulates.
    pub fn world(&self) -> &World {
        either!(&self.backend, water => water.world())
    }

    /// The world, to change before the next tick.
    pub fn world_mut(&mut self) -> &mut World {
        either!(&mut self.backend, water => water.world_mut())
    }

    /// Takes in the report that is due, and says whether the next step can run. Ask before stepping
    /// a physics engine, so that the two stay in step.
    ///
    /// It also holds when no report will ever come, so that the step gives the error.
    pub fn is_ready(&mut self) -> bool {
        let is_ready = either!(&mut self.backend, cpu => cpu.world_mut().retire(), gpu => gpu.is_ready());
        !self.is_falling_back() && is_ready
    }

    #[cfg(not(all(feature = "cpu", feature = "gpu")))]
    fn is_falling_back(&mut self) -> bool {
        false
    }

    /// Runs one tick on the CPU, or records one for the GPU.
    pub fn step(&mut self) -> Result<Step> {
        if self.is_falling_back() {
            return Ok(Step::NotReady);
        }
        let step = either!(
            &mut self.backend,
            cpu => if cpu.world_mut().retire() { cpu.run_tick().map(|()| Step::Recorded) } else { Ok(Step::NotReady) },
            gpu => self.recording.step(gpu)
        );
        // The step itself may be the first to hear of a refusal.
        if step.is_err() && self.is_falling_back() { Ok(Step::NotReady) } else { step }
    }

    /// Submits what has been recorded since the last call, which is nothing on the CPU. Long work goes in parts, so that
    /// no submission trips a driver's watchdog. Returns the last of those.
    #[cfg(feature = "gpu")]
    pub fn submit(&mut self, queue: &wgpu::Queue) -> Option<wgpu::SubmissionIndex> {
        self.take_encoders().into_iter().fold(None, |_, encoder| Some(queue.submit([encoder.finish()])))
    }

    /// The same parts, for another thread to submit: each by itself, in order.
    #[cfg(feature = "gpu")]
    pub fn take_encoders(&mut self) -> Vec<wgpu::CommandEncoder> {
        self.recording.take()
    }

    /// Every particle, in no useful order, with any water that was added since the last tick.
    pub fn request_particles(&mut self) -> Pending<Vec<Particle>> {
        either!(self, cpu => Pending::ready(cpu.particles()), (gpu, encoder) => gpu.request_particles(encoder))
    }

    /// The particles as they were `blend` of the way (0 to 1) through the last tick. A renderer on the same
    /// device has no need of this copy: see [`GpuWater::draw_buffer`].
    pub fn request_draw_particles(&mut self, blend: f32) -> Pending<Vec<DrawParticle>> {
        either!(
            self,
            cpu => {
                let mut particles = Vec::new();
                cpu.draw_particles(blend, &mut particles);
                Pending::ready(particles)
            },
            (gpu, encoder) => gpu.request_draw_particles(encoder, blend)
        )
    }

    /// A [channel](crate::custom::Program::channel) as the last tick left it.
    pub fn request_channel(&mut self, name: &str) -> Result<Pending<Map>> {
        either!(self, cpu => cpu.channel(name).map(Pending::ready), (gpu, encoder) => gpu.request_channel(encoder, name))
    }

    /// The water and all that the world remembers.
    pub fn request_snapshot(&mut self) -> Pending<Snapshot> {
        either!(self, cpu => cpu.request_snapshot(), (gpu, encoder) => gpu.request_snapshot(encoder))
    }

    /// Goes back to a snapshot from either backend. The colliders, emitters and drains stay as they are.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        #[cfg(all(feature = "cpu", feature = "gpu"))]
        self.fallback.start_again();
        either!(self, cpu => cpu.restore(snapshot), (gpu, encoder) => gpu.restore(encoder, snapshot))
    }

    /// Removes all water and sets the clock to zero. The settings and the level stay.
    pub fn reset(&mut self) {
        #[cfg(all(feature = "cpu", feature = "gpu"))]
        self.fallback.start_again();
        either!(&mut self.backend, water => water.reset());
    }

    /// The memory that the backend holds, in bytes.
    pub fn memory_bytes(&self) -> u64 {
        either!(&self.backend, water => water.memory_bytes())
    }

    /// Starts timing each stage from zero, or stops. Timing slows a GPU a little.
    pub fn set_profiling(&mut self, on: bool) {
        #[cfg(all(feature = "cpu", feature = "gpu"))]
        {
            self.fallback.is_profiling = on;
        }
        either!(&mut self.backend, water => water.set_profiling(on));
    }

    /// The time that each stage has taken since profiling began, in the ticks that have reported. It is empty on a
    /// GPU that has no timestamps.
    pub fn stage_times(&self) -> Vec<(&'static str, Duration)> {
        either!(&self.backend, water => water.stage_times())
    }

    /// See [`CpuWater::set_spinning`]. On a GPU it does nothing.
    #[cfg(feature = "cpu")]
    pub fn set_spinning(&mut self, on: bool) {
        match &mut self.backend {
            Backend::Cpu(water) => water.set_spinning(on),
            #[cfg(feature = "gpu")]
            Backend::Gpu(..) => self.fallback.is_spinning = on,
        }
    }

    /// The water, if it is on the CPU.
    #[cfg(feature = "cpu")]
    pub fn as_cpu(&self) -> Option<&CpuWater> {
        match &self.backend {
            Backend::Cpu(water) => Some(water),
            #[cfg(feature = "gpu")]
            Backend::Gpu(..) => None,
        }
    }

    #[cfg(feature = "gpu")]
    pub(super) fn device(&self) -> Option<&crate::device::Device> {
        match &self.backend {
            #[cfg(feature = "cpu")]
            Backend::Cpu(_) => None,
            Backend::Gpu(water) => Some(water.device()),
        }
    }

    /// The water and the encoder that it records into, if it is on a GPU: for its draw buffer and textures.
    #[cfg(feature = "gpu")]
    pub fn as_gpu(&mut self) -> Option<(&mut GpuWater, &mut wgpu::CommandEncoder)> {
        either!(self, _cpu => None, (gpu, encoder) => Some((&mut **gpu, encoder)))
    }
}
