//! Meshes, height fields, compounds and moving solids, on both backends.
#![cfg(all(feature = "cpu", feature = "gpu"))]

#[macro_use]
#[path = "../common/mod.rs"]
mod common;

mod baking;
mod filling;
mod models;
mod moving;
mod rig;
mod walls;
