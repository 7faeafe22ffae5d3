//! Water through the public API: small versions of the physics cases, exact repeats and bad input.
//!
//! The GPU's tests need an adapter; lavapipe will do.
#![cfg(all(feature = "cpu", feature = "gpu"))]

#[macro_use]
mod rig;

mod backends;
mod bad_input;
mod bad_snapshots;
mod bodies;
mod boiling;
mod breaking;
mod characters;
mod cohesion;
mod colliders;
mod crowds;
mod custom;
mod depth;
mod devices;
mod driver;
mod engine;
mod falling_ice;
mod hosting;
mod ice;
mod islands;
mod liquids;
mod meshes;
mod models;
mod pauses;
mod pools;
mod queries;
mod repeats;
mod rollback;
mod room;
mod sealed;
mod settings;
mod sleep;
mod solids;
mod sources;
mod streaming;
mod volumes;
mod wedges;
