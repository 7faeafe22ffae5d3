//! Draws made-up particles on a real device, and checks the pictures.

mod bad_input;
mod cameras;
mod culling;
mod dye;
mod foam;
mod host;
mod ice;
mod light;
mod liquids;
mod opaque;
mod references;
mod steam;
mod still;
mod sun;
mod surface;
mod timing;
mod water;
