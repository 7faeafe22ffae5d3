//! Compiles and runs a program's WGSL, and keeps its attributes and channels.

mod channels;
mod generate;
pub mod kernels;
pub mod memory;
mod needs;
mod pipeline;
mod shader;
mod tick;
mod tokens;

use std::sync::{Arc, OnceLock};

use bytemuck::bytes_of;
use kernels::{Bindings, Kernels};
use memory::{Frame, Memory};
pub use pipeline::{Pipeline, check, compile};

use super::{Installed, Saved};
use crate::{
    device::{Device, NamedBuffers},
    dispatch::groups_for,
    error::Result,
    oneshot::OneShot,
};

/// What a program needs of the backend.
#[derive(Clone, Copy)]
pub(crate) struct Solver<'a> {
    pub device: &'a Device,
    pub buffers: &'a dyn NamedBuffers,
    pub installed: &'a Installed,
    /// Those that every program needs, if they are compiled yet.
    pub kernels: &'a OnceLock<Kernels>,
    pub capacity: u32,
    /// The slots in use.
    pub held: u32,
}

/// It holds nothing until the world has a program.
#[derive(Default)]
pub(crate) struct GpuProgram {
    memory: Option<Memory>,
    bindings: Option<Bindings>,
    /// A snapshot's values wait here until the next tick, for whichever program is set by then.
    restored: Option<Arc<Saved>>,
    /// The items that the device has of each array; none until the first tick.
    arrays_sent: Vec<Option<Arc<Vec<f32>>>>,
    textures: channels::Textures,
}

impl GpuProgram {
    /// Drops all values.
    pub fn reset(&mut self) {
        (self.memory, self.bindings, self.restored) = (None, None, None);
    }

    /// To be called when any of the solver's buffers is replaced.
    pub fn unbind(&mut self) {
        self.bindings = None;
    }

    pub fn bytes(&self) -> u64 {
        self.memory.as_ref().map_or(0, Memory::bytes) + self.textures.bytes()
    }

    /// Lays the values out for the world's program, if they are not already.
    pub fn adopt(&mut self, solver: Solver, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let Solver { device, installed: Installed { program, pipelines, .. }, capacity, held, .. } = solver;
        if program.is_empty() {
            (self.memory, self.bindings) = (None, None);
        } else if !self
            .memory
            .as_ref()
            .is_some_and(|memory| Arc::ptr_eq(&memory.program, program) && memory.frame.capacity == capacity)
        {
            device.expect_submission(encoder);
            let memory = Memory::new(device, program, pipelines, capacity)?;
            memory.fill(device, encoder, self.restored.as_deref().unwrap_or(&Saved::default()), held)?;
            if let Some(old) = self.memory.as_ref().filter(|_| self.restored.is_none()) {
                memory.inherit(encoder, old, held);
            }
            (self.memory, self.bindings, self.arrays_sent) = (Some(memory), None, Vec::new());
        }
        if self.bindings.is_none() {
            self.bind(solver)?;
        }
        Ok(())
    }

    fn bind(&mut self, Solver { device, buffers, installed, kernels, .. }: Solver) -> Result<()> {
        if let Some(memory) = &self.memory {
            let kernels = kernels.get_or_init(|| Kernels::new(&device.raw));
            kernels.0.iter().try_for_each(floe_gpu::Kernel::check)?;
            self.bindings = Some(kernels.bind(&device.raw, buffers, memory, &installed.pipelines));
        }
        Ok(())
    }

    pub fn restore(
        &mut self,
        solver: Solver,
        encoder: &mut wgpu::CommandEncoder,
        saved: &Arc<Saved>,
    ) -> Result<()> {
        self.reset();
        self.restored = Some(saved.clone());
        self.adopt(solver, encoder)
    }

    /// Where the attributes of so many slots and the channels arrive, as they are at this point of the encoder.
    pub fn save(&self, device: &Device, encoder: &mut wgpu::CommandEncoder, held: u32) -> OneShot<Saved> {
        let (None, Some(memory)) = (&self.restored, &self.memory) else {
            return self.restored.as_deref().cloned().unwrap_or_default().into();
        };
        let saved = OneShot::default();
        let sender = saved.clone();
        memory.save(device, encoder, held, move |arrived| sender.send(arrived));
        saved
    }

    /// Gives the particles in the draw buffer their tints.
    pub fn tint(&self, device: &Device, encoder: &mut wgpu::CommandEncoder, held: u32) {
        let (Some(memory), Some(bindings)) = (&self.memory, &self.bindings) else { return };
        let frame = Frame { slots: held, ..memory.frame };
        if memory.program.has_tint()
            && device.write(encoder, &[(&memory.frames, 0, bytes_of(&frame))]).is_ok()
        {
            bindings
                .tint_drawn
                .dispatch(&mut encoder.begin_compute_pass(&Default::default()), groups_for(held));
        }
    }
}
