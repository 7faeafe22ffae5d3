//! Frozen particles to pieces and back.
#![cfg_attr(not(test), expect(dead_code, reason = "nothing freezes yet"))]

pub mod hulls;
pub mod label;
mod rows;
#[cfg(test)]
mod samples;
pub mod surface;
