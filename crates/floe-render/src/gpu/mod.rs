//! Plumbing shared by every pass: shaders, bindings, scratch memory and recording.

mod bindings;
mod memory;
mod pipelines;
mod recorder;
mod shaders;
#[cfg(test)]
pub(crate) mod testing;

pub(crate) use bindings::Bindings;
pub(crate) use memory::{
    Scratch, buffer_with, largest_buffer, linear_sampler, storage_buffer, texture, uniform,
};
pub(crate) use pipelines::{Drawing, Pipelines, Target};
pub(crate) use recorder::{
    ComputePass, MAX_THREADS, Recorder, groups_for_items, groups_for_many, groups_for_pixels,
};
pub(crate) use shaders::{Compiler, SourceKernel, compile, kernels, kernels_with, source_kernels};
