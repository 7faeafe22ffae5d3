//! The driver, and on a GPU the way from its encoder to Bevy's queue.

use std::time::Duration;

use bevy::prelude::{Deref, DerefMut};
use floe::{Driver, Result, World};

#[cfg(feature = "render")]
use super::submitter::Submitter;
use crate::config::WaterConfig;

#[derive(Deref, DerefMut)]
pub(crate) struct Engine {
    #[deref]
    driver: Driver,
    /// There is one on a GPU. The main thread only records.
    #[cfg(feature = "render")]
    pub submitter: Option<Submitter>,
    /// Copies of the awake water's draw buffer. The render thread draws one while the next frame's ticks fill the other.
    #[cfg(feature = "render")]
    pub shown: [Option<wgpu::Buffer>; 2],
}

impl Engine {
    pub fn cpu(world: World) -> Self {
        Self {
            driver: Driver::cpu(world),
            #[cfg(feature = "render")]
            submitter: None,
            #[cfg(feature = "render")]
            shown: [None, None],
        }
    }

    #[cfg(feature = "render")]
    pub fn gpu(world: World, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let driver = Driver::gpu(world, device, queue)?;
        Ok(Self { driver, submitter: Some(Submitter::start(device, queue)?), shown: [None, None] })
    }

    /// An empty world, for before the first frame.
    pub fn stand_in() -> Self {
        let world = World::builder(WaterConfig::default().spacing).build();
        Self::cpu(world.expect("the default spacing is valid"))
    }

    /// Sends off what has been recorded. A frame's work goes in one piece, so that recording never meets the
    /// locks of a submission.
    #[cfg(feature = "render")]
    pub fn send(&mut self) {
        if let Some(submitter) = &self.submitter {
            submitter.send(self.driver.take_encoders());
        }
        if let Some(cause) = self.driver.fallback_cause()
            && let Some(submitter) = self.submitter.take()
        {
            submitter.flush();
            bevy::log::warn!("the water carries on on the CPU, since {cause}");
        }
    }

    /// Waits until the next step can run. Returns false if that takes longer than the limit, or will never be.
    /// A browser cannot wait.
    pub fn wait(&mut self, limit: Option<Duration>) -> bool {
        if cfg!(target_arch = "wasm32") {
            return self.driver.is_ready();
        }
        while limit.is_none() && self.driver.is_compiling() {
            std::thread::sleep(Duration::from_millis(1));
        }
        #[cfg(feature = "render")]
        {
            // A move to the CPU begins in this call, and has to be sent.
            self.driver.is_ready();
            self.send();
            if let Some(submitter) = &self.submitter {
                return submitter.wait_until(limit, || self.driver.is_ready());
            }
        }
        self.driver.is_ready()
    }

    /// On the CPU a tick is done when this returns, its ice included.
    pub fn step(&mut self) -> Result<()> {
        let _ = self.driver.step()?;
        if self.as_cpu().is_some() {
            self.world_mut().wait_for_ice();
        }
        Ok(())
    }
}

/// A snapshot that was asked for must still arrive after a rebuild.
#[cfg(feature = "render")]
impl Drop for Engine {
    fn drop(&mut self) {
        self.send();
        self.submitter.iter().for_each(Submitter::flush);
    }
}
