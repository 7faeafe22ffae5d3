//! Meshes, height fields, compounds and moving solids, on both backends.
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

mod baking;
mod filling;
mod models;
mod moving;
mod rig;
mod walls;
