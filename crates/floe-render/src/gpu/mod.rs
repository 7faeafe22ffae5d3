//! Plumbing shared by every pass: shaders, bindings, scratch memory and timing.

mod bindings;
mod kernel;
mod memory;
#[cfg(test)]
pub(crate) mod testing;
mod timer;

pub(crate) use bindings::Bindings;
pub(crate) use kernel::{Kernel, Module, Recorder, Shader, Slots, groups_for_items, groups_for_pixels};
pub(crate) use memory::{Scratch, buffer_with, largest_buffer, linear_sampler, texture, uniform};
pub(crate) use timer::PassTimer;
