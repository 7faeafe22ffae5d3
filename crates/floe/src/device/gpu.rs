//! A device of Floe's own, for programs that have none.

use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};

/// A graphics device with no window. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    info: wgpu::AdapterInfo,
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens the fastest adapter, with the largest buffers that it allows. A software driver such as
    /// lavapipe is taken only if `allow_software` and there is nothing else.
    pub fn open(allow_software: bool) -> Result<Self> {
        Self::open_with(allow_software, wgpu::Adapter::limits)
    }

    /// Opens any adapter within WebGPU's default limits, as the least capable player would have it.
    pub fn open_at_default_limits() -> Result<Self> {
        Self::open_with(true, |_| wgpu::Limits::default())
    }

    fn open_with(allow_software: bool, limits: impl FnOnce(&wgpu::Adapter) -> wgpu::Limits) -> Result<Self> {
        Self::check_may_wait()?;
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let missing = "no Vulkan, Metal or Direct3D 12 driver answered; without a GPU, Mesa's lavapipe \
                       (the package mesa-vulkan-drivers) is one";
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .map_err(|_| Error::NoAdapter(missing.into()))?;
        let info = adapter.get_info();
        if info.device_type == wgpu::DeviceType::Cpu && !allow_software {
            return Err(Error::NoAdapter(format!("{} is a software driver", info.name)));
        }
        pollster::block_on(Self::request(&adapter, limits(&adapter)))
    }

    pub(crate) fn check_may_wait() -> Result<()> {
        let why = "a browser cannot wait for it; use `Gpu::request` and a `Driver`";
        if cfg!(target_arch = "wasm32") { Err(Error::Device(why.into())) } else { Ok(()) }
    }

    /// Opens an adapter within these limits. It does not block, so it serves in a browser too.
    pub async fn request(adapter: &wgpu::Adapter, limits: wgpu::Limits) -> Result<Self> {
        let (info, wanted) =
            (adapter.get_info(), wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::PASSTHROUGH_SHADERS);
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("floe"),
            required_features: adapter.features() & wanted,
            required_limits: limits,
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|cause| Error::NoAdapter(format!("{} did not open: {cause}", info.name)))?;

        let failure = Arc::new(OnceLock::new());
        let (lost, broken) = (failure.clone(), failure.clone());
        device.set_device_lost_callback(move |reason, why| {
            lost.get_or_init(|| format!("the device was lost ({reason:?}) {why}"));
        });
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            broken.get_or_init(|| error.to_string());
        }));
        Ok(Self { device, queue, info, failure })
    }

    /// The wgpu device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// Its queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The adapter's name.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// Whether the adapter is a program on the CPU.
    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// Returns the first error that the device has met, if any: lost, out of memory, or misused.
    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |why| Err(Error::Device(why.clone())))
    }
}
