//! Compiles and runs a program's WGSL, and keeps its attributes and channels. Its twin is `cpu/custom`.

mod channels;
mod generate;
mod memory;
mod needs;
mod pipeline;
mod shader;
mod tick;
mod tokens;

use std::sync::Arc;

use bytemuck::bytes_of;
pub use channels::PendingChannel;
use memory::Memory;
#[cfg(test)]
pub use memory::{Frame, Span};
pub use pipeline::{Pipeline, check, compile};
#[cfg(test)]
pub use tick::files;
use tick::{Bindings, Kernels};

use super::GpuWater;
use crate::{
    Result, World,
    custom::{Saved, Target},
    world::Mailbox,
};

const FRAME: &str = include_str!("frame.wgsl");

/// It holds nothing until the world has a program.
#[derive(Default)]
pub struct Custom {
    kernels: Option<Kernels>,
    memory: Option<Memory>,
    bindings: Option<Bindings>,
    /// A snapshot's values wait here until the next tick, for whichever program is set by then.
    restored: Option<Arc<Saved>>,
    /// The items that the device has of each array; none until the first tick.
    arrays_sent: Vec<Option<Arc<Vec<f32>>>>,
    textures: channels::Textures,
}

impl Custom {
    /// Makes a world compile its programs for this device, the present one too.
    pub fn new(world: &mut World, device: &wgpu::Device) -> Result<Self> {
        world.custom.target = Target::Gpu(device.clone());
        world.set_program(world.program().clone())?;
        Ok(Self::default())
    }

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
}

impl GpuWater {
    /// Lays the values out for the world's program, if they are not already.
    pub(super) fn adopt_program(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let Self { custom, device, world, held, .. } = self;
        let program = &world.custom.program;
        if program.is_empty() {
            (custom.memory, custom.bindings) = (None, None);
        } else if !custom.memory.as_ref().is_some_and(|memory| Arc::ptr_eq(&memory.program, program)) {
            let memory = Memory::new(device, program, &world.custom.pipelines, world.capacity())?;
            memory.fill(device, encoder, custom.restored.as_deref().unwrap_or(&Saved::default()), *held)?;
            if let Some(old) = custom.memory.as_ref().filter(|_| custom.restored.is_none()) {
                memory.inherit(encoder, old, *held);
            }
            (custom.memory, custom.bindings, custom.arrays_sent) = (Some(memory), None, Vec::new());
        }
        if custom.bindings.is_none() {
            self.bind_custom();
        }
        Ok(())
    }

    fn bind_custom(&mut self) {
        let Self { custom, device, buffers, world, .. } = self;
        if let Some(memory) = &custom.memory {
            let kernels = custom.kernels.get_or_insert_with(|| Kernels::new(device));
            custom.bindings = Some(kernels.bind(device, buffers, memory, &world.custom.pipelines));
        }
    }

    pub(super) fn restore_custom(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        saved: &Arc<Saved>,
    ) -> Result<()> {
        self.custom.reset();
        self.custom.restored = Some(saved.clone());
        self.adopt_program(encoder)
    }

    /// Where the attributes and channels arrive, as they are at this point of the encoder.
    pub(super) fn save_custom(&self, encoder: &mut wgpu::CommandEncoder) -> Mailbox<Saved> {
        let mailbox = Mailbox::default();
        match (&self.custom.restored, &self.custom.memory) {
            (None, Some(memory)) => {
                let mailbox = mailbox.clone();
                memory.save((&self.device, &self.downloads), encoder, self.held, move |saved| {
                    mailbox.post(saved)
                });
            }
            (restored, _) => mailbox.post(restored.as_deref().cloned().unwrap_or_default()),
        }
        mailbox
    }

    /// Gives the particles in the draw buffer their tints.
    pub(super) fn tint_drawn(&self, encoder: &mut wgpu::CommandEncoder) {
        let (Some(memory), Some(bindings)) = (&self.custom.memory, &self.custom.bindings) else { return };
        if memory.program.has_tint() {
            let frame = memory::Frame { slots: self.held, ..memory.frame };
            if self.uploads.write(&self.device, encoder, &[(&memory.frames, 0, bytes_of(&frame))]).is_ok() {
                bindings.tint.over(&mut encoder.begin_compute_pass(&Default::default()), self.held);
            }
        }
    }
}
