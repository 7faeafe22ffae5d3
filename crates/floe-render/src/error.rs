//! What can go wrong, and the checks that find it.

use std::fmt::Debug;

/// Why something could not be drawn. Nothing is recorded by a call that returns one of these, except for `Kernel`.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is impossible or not finite.
    #[error("{name} must be {expected}, but is {found}")]
    #[non_exhaustive]
    Invalid {
        /// Which value.
        name: &'static str,
        /// What would be right.
        expected: &'static str,
        /// What was given.
        found: String,
    },
    /// Something is too large for the device's limits.
    #[error("{name} is {found}, but this device allows at most {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// Which quantity.
        name: &'static str,
        /// What was asked for.
        found: u64,
        /// The most that fits.
        limit: u64,
    },
    /// One of the colliders is impossible.
    #[error("a collider cannot be drawn against: {0}")]
    Collider(String),
    /// [`Renderer::draw`](crate::Renderer::draw) came before the first update.
    #[error("there is no water to draw: call Renderer::update first")]
    NotUpdated,
    /// The device failed while a picture was being read back.
    #[error("the graphics device failed: {0}")]
    Device(String),
    /// The graphics driver refuses one of the renderer's kernels. The encoder can still be submitted.
    #[error("the kernel `{name}` does not compile on this device: {cause}")]
    #[non_exhaustive]
    Kernel {
        /// Its entry point.
        name: String,
        /// What the driver said.
        cause: String,
    },
}

pub(crate) fn require(
    holds: bool,
    name: &'static str,
    expected: &'static str,
    found: impl Debug,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Invalid { name, expected, found: format!("{found:?}") }) }
}

pub(crate) fn require_positive(name: &'static str, value: f32) -> Result<(), Error> {
    require(value.is_finite() && value > 0.0, name, "finite and above zero", value)
}

pub(crate) fn require_amount(name: &'static str, value: f32) -> Result<(), Error> {
    require(value.is_finite() && value >= 0.0, name, "finite and not negative", value)
}

pub(crate) fn require_color(name: &'static str, value: glam::Vec3) -> Result<(), Error> {
    require(value.is_finite() && value.min_element() >= 0.0, name, "finite and not negative", value)
}

pub(crate) fn require_pose(name: &'static str, pose: floe::Pose) -> Result<(), Error> {
    let unit = (pose.rotation.length() - 1.0).abs() < 1e-2;
    require(pose.position.is_finite() && unit, name, "finite, with a unit quaternion", pose)
}

pub(crate) fn require_within(name: &'static str, found: u64, limit: u64) -> Result<(), Error> {
    if found <= limit { Ok(()) } else { Err(Error::TooLarge { name, found, limit }) }
}
