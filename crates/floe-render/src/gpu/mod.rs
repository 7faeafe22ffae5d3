//! Plumbing shared by every pass: shaders, bindings, scratch memory and timing.

mod kernel;
mod memory;
#[cfg(test)]
pub(crate) mod testing;
mod timer;

pub(crate) use kernel::{Bind, Kernel, Recorder, Shader, bind_group, groups_for_items, groups_for_pixels};
pub(crate) use memory::{Scratch, buffer_with, image, largest_buffer, linear_sampler, texture, uniform};
pub(crate) use timer::PassTimer;
