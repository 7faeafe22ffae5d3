//! The host's side of one picture: its camera, colour and depth.

use glam::UVec2;

use crate::error::{Error, require, require_within};
use crate::gpu::largest_buffer;

/// The most bytes that any one buffer of the renderer spends on a pixel.
const WIDEST_PIXEL: u64 = 8;

pub(crate) fn check_size(device: &wgpu::Device, size: UVec2) -> Result<(), Error> {
    require(size.min_element() > 0, "the picture's size", "at least 1 by 1", size.to_array())?;
    let side = device.limits().max_texture_dimension_2d;
    require_within("the picture's longer side", size.max_element().into(), side.into())?;
    let pixels = size.as_u64vec2().element_product();
    require_within("the number of pixels", pixels, largest_buffer(device) / WIDEST_PIXEL)
}
