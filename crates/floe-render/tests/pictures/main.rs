//! Draws made-up particles on a real device, and checks the pictures.

mod bad_input;
mod cameras;
mod colliders;
mod culling;
mod dye;
mod field;
mod foam;
mod glass;
mod host;
mod ice;
mod light;
mod liquids;
mod mesh;
mod motion;
mod opaque;
mod references;
mod steam;
mod still;
mod sun;
mod surface;
mod timing;
mod toon;
mod transparent;
mod water;
mod wetness;
mod window;
