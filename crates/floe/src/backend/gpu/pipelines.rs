//! Kernels as the driver has compiled them, and bound to the buffers. One that is missing is made when it is first used.
//!
//! All waters on a device share the compiled kernels, so a second one waits for none that the first has.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use floe_gpu::{BoundKernel, Kernel, KernelError, OnDevice, PerDevice};
use rayon::prelude::*;
use web_time::Instant;

use super::{
    buffers::Buffers,
    features::Feature,
    kernels::{FEATURES, Name, SOURCES},
};
use crate::{
    custom::gpu::kernels::Kernels,
    device::{NamedBuffers, uniform_at},
    sph::super_stepping::MAX_PASSES,
    wgsl::LIBRARY,
};

/// The job that follows those of the [`SOURCES`].
const FOR_PROGRAMS: usize = SOURCES.len();

/// Where no thread can be started, as in a browser, each call compiles for about this long.
const SLICE: Duration = Duration::from_millis(8);

static COMPILED: PerDevice<(), Compiled> = PerDevice::new();

fn feature_of(job: usize) -> Feature {
    FEATURES.get(job).copied().unwrap_or(Feature::Program)
}

pub struct Pipelines {
    compiled: Arc<OnDevice<Compiled>>,
    /// Tells this water's workers to stop.
    is_abandoned: Arc<AtomicBool>,
    /// Whether a worker has been given each job, and the workers that may still be at it.
    is_ordered: Vec<bool>,
    /// Whether the driver is known to have accepted each job's kernels.
    is_accepted: Vec<bool>,
    refusal: Option<KernelError>,
    workers: Vec<JoinHandle<()>>,
    bound: Vec<OnceLock<BoundKernel>>,
    /// For each pass of a run, since each has its own weight; for one liquid, and for several.
    viscosity: [[OnceLock<BoundKernel>; MAX_PASSES]; 2],
}

struct Compiled {
    kernels: Vec<OnceLock<Kernel>>,
    for_programs: OnceLock<Kernels>,
}

impl Compiled {
    fn get(&self, device: &wgpu::Device, index: usize) -> &Kernel {
        self.kernels[index].get_or_init(|| SOURCES[index].compile(&LIBRARY, device))
    }

    /// A job's kernels, once they have gone to the driver.
    fn made(&self, job: usize) -> Option<&[Kernel]> {
        match self.kernels.get(job) {
            Some(kernel) => kernel.get().map(std::slice::from_ref),
            None => self.for_programs.get().map(|kernels| &kernels.0[..]),
        }
    }

    fn make(&self, device: &wgpu::Device, job: usize) {
        match job {
            FOR_PROGRAMS => _ = self.for_programs.get_or_init(|| Kernels::new(device)),
            index => _ = self.get(device, index),
        }
    }

    /// A driver with nothing in its cache takes seconds over these, so threads share them.
    fn compile(&self, device: &wgpu::Device, jobs: Vec<usize>, is_abandoned: &AtomicBool) {
        let wanted = jobs.into_par_iter().with_max_len(1).filter(|_| !is_abandoned.load(Relaxed));
        wanted.for_each(|job| self.make(device, job));
    }
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let none = || Compiled {
            kernels: SOURCES.iter().map(|_| OnceLock::new()).collect(),
            for_programs: OnceLock::new(),
        };
        Self {
            compiled: COMPILED.get(device, (), none),
            is_abandoned: Arc::default(),
            is_ordered: vec![false; FOR_PROGRAMS + 1],
            is_accepted: vec![false; FOR_PROGRAMS + 1],
            refusal: None,
            workers: Vec::new(),
            bound: SOURCES.iter().map(|_| OnceLock::new()).collect(),
            viscosity: Default::default(),
        }
    }

    /// No step will then wait for a worker. The first that has a program compiles the kernels of those.
    pub fn compile_all(&mut self) -> Result<(), KernelError> {
        self.is_ordered.fill(true);
        self.compiled.compile(self.compiled.device(), (0..SOURCES.len()).collect(), &self.is_abandoned);
        self.hear_driver();
        self.check()
    }

    /// Fails once the driver has refused any kernel.
    pub fn check(&self) -> Result<(), KernelError> {
        self.refusal.clone().map_or(Ok(()), Err)
    }

    fn hear_driver(&mut self) {
        for (job, is_accepted) in self.is_accepted.iter_mut().enumerate().filter(|(_, is)| !**is) {
            let Some(kernels) = self.compiled.made(job) else { continue };
            let is_judged = !kernels.iter().any(Kernel::is_compiling);
            match kernels.iter().try_for_each(Kernel::check) {
                Ok(()) => *is_accepted = is_judged,
                Err(error) => _ = self.refusal.get_or_insert(error),
            }
        }
    }

    /// The share of all kernels that the driver has accepted.
    pub fn share_compiled(&self) -> f32 {
        self.is_accepted.iter().filter(|&&is| is).count() as f32 / self.is_accepted.len() as f32
    }

    /// Has a worker compile the kernels of some features. Returns whether any of them is still to come, which none is
    /// after a refusal.
    pub fn order(&mut self, is_wanted: impl Fn(Feature) -> bool) -> bool {
        self.hear_driver();
        let mut answers = [None; FEATURES.len()];
        let is_missing = |&job: &usize| {
            !self.is_accepted[job]
                && *answers[feature_of(job) as usize].get_or_insert_with(|| is_wanted(feature_of(job)))
        };
        let missing: Vec<_> = (0..=FOR_PROGRAMS).filter(is_missing).collect();
        if missing.is_empty() || self.refusal.is_some() {
            return false;
        }
        self.workers.retain(|worker| !worker.is_finished());
        let unordered = Vec::from_iter(missing.iter().copied().filter(|&job| !self.is_ordered[job]));
        if !unordered.is_empty() {
            unordered.iter().for_each(|&job| self.is_ordered[job] = true);
            let (compiled, is_abandoned) = (self.compiled.clone(), self.is_abandoned.clone());
            let work = move || compiled.compile(compiled.device(), unordered, &is_abandoned);
            self.workers.extend(thread::Builder::new().name("floe compiler".into()).spawn(work));
        }
        if self.workers.is_empty() {
            let unmade = missing.iter().copied().filter(|&job| self.compiled.made(job).is_none());
            let start = Instant::now();
            let in_time = unmade.take_while(|_| start.elapsed() < SLICE);
            in_time.for_each(|job| self.compiled.make(self.compiled.device(), job));
            self.hear_driver();
        }
        self.refusal.is_none() && missing.iter().any(|&job| !self.is_accepted[job])
    }

    pub fn for_programs(&self) -> &OnceLock<Kernels> {
        &self.compiled.for_programs
    }

    /// To be called when any buffer may have been replaced.
    pub fn unbind(&mut self) {
        self.bound.iter_mut().chain(self.viscosity.as_flattened_mut()).for_each(|bound| _ = bound.take());
    }

    pub fn get(&self, name: Name, buffers: &Buffers) -> &BoundKernel {
        self.bound[name as usize].get_or_init(|| self.bind(name, buffers, 0))
    }

    /// Passes take turns to write the spare velocities and the particles' own.
    pub fn viscosity(&self, pass: usize, is_mixed: bool, buffers: &Buffers) -> &BoundKernel {
        let names = [
            [Name::ViscosityPass, Name::ViscosityFromSpare],
            [Name::ViscosityMixed, Name::ViscosityFromSpareMixed],
        ];
        let kind = usize::from(is_mixed);
        self.viscosity[kind][pass].get_or_init(|| self.bind(names[kind][pass % 2], buffers, pass))
    }

    fn bind(&self, name: Name, buffers: &Buffers, pass: usize) -> BoundKernel {
        let device = self.compiled.device();
        self.compiled.get(device, name as usize).bind(device, |name| match name {
            "diffusion" => uniform_at::<f32>(&buffers.diffusion, pass),
            name => buffers.named(name).as_entire_binding(),
        })
    }

    /// As if the driver had.
    #[cfg(test)]
    pub fn refuse(&mut self, kernel: &str) {
        self.refusal = Some(KernelError { kernel: kernel.into(), cause: String::new() });
    }

    /// The features of which a kernel is compiled, each with whether a worker was asked for it.
    #[cfg(test)]
    pub fn compiled(&self) -> impl Iterator<Item = (Feature, bool)> {
        (0..=FOR_PROGRAMS)
            .filter(|&job| self.compiled.made(job).is_some())
            .map(|job| (feature_of(job), self.is_ordered[job]))
    }
}

/// A driver may crash if the process ends while it compiles.
impl Drop for Pipelines {
    fn drop(&mut self) {
        self.is_abandoned.store(true, Relaxed);
        self.workers.drain(..).for_each(|worker| _ = worker.join());
    }
}
