//! What a driver has recorded for a GPU, and not yet handed over.

use std::mem;

use crate::{
    backend::{GpuWater, Step, gpu::Parts},
    error::Result,
};

#[derive(Default)]
pub(super) struct Recording {
    /// Each holds as much as one submission should.
    full: Vec<wgpu::CommandEncoder>,
    open: Option<wgpu::CommandEncoder>,
    /// That of the open one; see [`Parts`].
    work: u64,
}

impl Recording {
    pub fn encoder(&mut self, water: &GpuWater) -> &mut wgpu::CommandEncoder {
        self.open.get_or_insert_with(|| water.device().encoder())
    }

    pub fn step(&mut self, water: &mut GpuWater) -> Result<Step> {
        let Self { full, open, work } = self;
        let parts = Parts { work, is_idle: false, hand_on: Some(&mut |encoder| full.push(encoder)) };
        let encoder = open.get_or_insert_with(|| water.device().encoder());
        water.step_with(encoder, parts)
    }

    pub fn take(&mut self) -> Vec<wgpu::CommandEncoder> {
        let Self { mut full, open, .. } = mem::take(self);
        full.extend(open);
        full
    }
}
