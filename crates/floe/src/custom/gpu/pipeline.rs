//! A stage, compiled with wgpu's runtime checks.

use std::sync::Arc;

use floe_gpu::{Kernel, Shader};

use super::{generate::ENTRY, memory::Layout, needs::Needs, shader::link};
use crate::{
    custom::Program,
    device::largest_buffer,
    error::{Error, Result},
};

#[derive(Debug)]
pub struct Pipeline {
    pub kernel: Kernel,
    pub needs: Needs,
}

/// Checks the WGSL of the stages that have any.
pub fn check(program: &Program) -> Result<()> {
    let sources =
        program.stages.iter().enumerate().filter_map(|(index, stage)| Some((index, stage.wgsl.as_ref()?)));
    sources.into_iter().try_for_each(|(index, wgsl)| link(program, index, wgsl).map(drop))
}

/// One pipeline for each stage, if the program fits the device at this capacity.
pub fn compile(device: &wgpu::Device, program: &Program, capacity: u32) -> Result<Arc<[Pipeline]>> {
    let compile = |index: usize| {
        let (stage, why) =
            (&program.stages[index], "is a stage with no WGSL, so the GPU backend cannot run it");
        let wgsl = stage.wgsl.as_ref().ok_or_else(|| Error::program(&stage.name, why))?;
        Pipeline::new(device, &stage.name, link(program, index, wgsl)?)
    };
    let pipelines = (0..program.stages.len()).map(compile).collect::<Result<Arc<[_]>>>()?;
    let bytes = Layout::new(program).bytes(capacity, &pipelines);
    if !program.is_empty() && bytes > largest_buffer(device).min(4 << 32) {
        let (wanted, room) = (bytes >> 20, largest_buffer(device) >> 20);
        let why = format!(
            "needs a buffer of {wanted} MB, but this device allows {room}; use fewer attributes or cells, or a lower capacity"
        );
        return Err(Error::program("program", why));
    }
    Ok(pipelines)
}

impl Pipeline {
    fn new(device: &wgpu::Device, name: &str, (shader, needs): (Shader, Needs)) -> Result<Self> {
        let pipeline = Self { kernel: Kernel::new(device, &shader.compile(device), ENTRY), needs };
        pipeline.check(name).map(|()| pipeline)
    }

    /// Fails once the driver has refused the stage of this name.
    pub fn check(&self, name: &str) -> Result<()> {
        let refused = |cause| Error::program(name, format!("is a stage that this device refuses: {cause}"));
        self.kernel.check().map_err(|error| refused(error.cause))
    }
}
