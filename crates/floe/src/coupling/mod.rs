//! Two-way coupling with a host's physics engine: poses and masses in, impulses out.
//!
//! Each tick's [`bodies`] follow the host's paths. The water moves a [`proxy`] of each free one, and a
//! [`controller`] keeps the host's body and the proxy together. The scheme is Floe's own; `docs/bodies.md`
//! has the reasoning.

pub mod bodies;
pub mod controller;
mod controllers;
pub mod load;
pub mod lookout;
pub mod motion;
pub mod proxy;
pub mod response;
mod steering;

pub use bodies::{Bodies, BodyPath, CoupledBody, Coupler};
pub use controller::Controller;
pub use controllers::{Controllers, Impulse};
pub use motion::Proxies;
pub use proxy::{Body, Proxy};
