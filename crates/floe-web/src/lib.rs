//! The demo page's water, on plain wgpu. Only `page` knows of the browser, so the rest is tested natively.

mod fence;
mod hand;
mod orbit;
#[cfg(target_arch = "wasm32")]
mod page;
mod session;
mod speed;

pub use hand::{Hand, Tool};
pub use orbit::Orbit;
pub use session::{Machine, Session};
pub use speed::{Fit, benchmark, fit};
