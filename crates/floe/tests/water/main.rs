//! Water through the public API: small versions of the physics cases, exact repeats and bad input.
//!
//! The GPU's tests need an adapter; lavapipe will do.
#![cfg(all(feature = "cpu", feature = "gpu"))]

/// Runs each of these functions of a [`rig::Backend`] as two tests.
macro_rules! on_both_backends {
    ($($test:ident),+ $(,)?) => {
        mod cpu {
            $(#[test] fn $test() { super::$test(crate::rig::Backend::Cpu) })+
        }
        mod gpu {
            $(#[test] fn $test() { super::$test(crate::rig::Backend::Gpu) })+
        }
    };
}

mod bad_input;
mod bad_snapshots;
mod bodies;
mod colliders;
mod crowds;
mod custom;
mod devices;
mod engine;
mod hosting;
mod ice;
mod pauses;
mod pools;
mod queries;
mod repeats;
mod rig;
mod settings;
mod sleep;
mod sources;
