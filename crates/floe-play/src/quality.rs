//! How much detail suits the machine.

use bevy::{prelude::*, render::renderer::RenderAdapterInfo};
use wgpu::DeviceType;

/// A level of detail, for the water and for the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Resource, clap::ValueEnum)]
pub enum Quality {
    /// For a machine with no GPU.
    Low,
    /// For an integrated GPU.
    Medium,
    /// For a graphics card.
    High,
}

impl Quality {
    /// The quality for the adapter that Bevy chose.
    pub fn for_adapter(adapter: &RenderAdapterInfo) -> Self {
        match adapter.device_type {
            DeviceType::DiscreteGpu => Self::High,
            DeviceType::Cpu => Self::Low,
            _ => Self::Medium,
        }
    }

    /// The next one down, or itself at the bottom.
    pub fn lower(self) -> Self {
        if self == Self::High { Self::Medium } else { Self::Low }
    }
}

impl From<Quality> for floe_render::Quality {
    fn from(quality: Quality) -> Self {
        match quality {
            Quality::Low => Self::Low,
            Quality::Medium => Self::Medium,
            Quality::High => Self::High,
        }
    }
}
