//! Notices a lost or full device that belongs to a host, whose callbacks Floe must leave alone.

use crate::error::{Error, Result};

/// Makes resources, and fails unless they can be used.
pub fn allocating<T>(device: &wgpu::Device, allocate: impl FnOnce() -> T) -> Result<T> {
    let scope = device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
    let made = allocate();
    if pollster::block_on(scope.pop()).is_some() {
        return Err(Error::Device("it is out of memory".into()));
    }
    check_alive(device).map(|()| made)
}

/// wgpu has no call for this. But a lost device raises no errors, so one that misses a mistake is lost.
pub fn check_alive(device: &wgpu::Device) -> Result<()> {
    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    super::buffers::create(device, "floe liveness probe", wgpu::BufferUsages::empty(), 0);
    pollster::block_on(scope.pop()).map(drop).ok_or_else(|| Error::Device("the device was lost".into()))
}
