//! What a water and the render world tell each other of the shaders that draw it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Default)]
pub(crate) struct DrawingShaders {
    /// An app with no renderer has none to wait for.
    pub has_renderer: AtomicBool,
    /// Whether they are to be compiled before any camera sees water.
    pub are_ordered: AtomicBool,
    pub are_compiled: AtomicBool,
}

impl DrawingShaders {
    /// Returns whether they are still to come.
    pub fn order(&self) -> bool {
        self.are_ordered.store(true, Relaxed);
        self.has_renderer.load(Relaxed) && !self.are_compiled.load(Relaxed)
    }
}
