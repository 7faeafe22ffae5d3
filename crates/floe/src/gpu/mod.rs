//! The GPU backend.

mod device;

pub use device::Gpu;

impl crate::Headless {
    /// Simulates this world on a GPU.
    pub fn gpu(_world: crate::World, _gpu: &Gpu) -> crate::Result<Self> {
        Err(crate::Error::Device("the GPU backend has no kernels yet".into()))
    }
}
