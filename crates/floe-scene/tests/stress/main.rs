//! Random scenes, regressions and damaged files. Variables make the random sets larger:
//!
//! - `FLOE_SEEDS=0..1000` for the scenes on the CPU, and `FLOE_GPU_SEEDS` for those on the GPU.
//!   `FLOE_HAZARDS=0` leaves out mesh and open containers, wedges, debris and blocks of ice.
//! - `FLOE_LEVEL_SEEDS` and `FLOE_GPU_LEVEL_SEEDS` for the levels of several pools.
//! - `FLOE_FUZZ_ROUNDS=100000`.

mod case;
#[path = "../common/mod.rs"]
mod common;
mod fuzz;
mod generate;
mod levels;
mod random;
mod regressions;
mod released;
mod rest;
mod walls;

fn variable(name: &str, otherwise: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| otherwise.into())
}
