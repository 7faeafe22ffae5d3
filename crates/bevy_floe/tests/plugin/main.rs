//! The plugin in whole apps: headless, and drawing offscreen.

#[cfg(feature = "avian")]
mod bodies;
mod components;
#[cfg(feature = "avian")]
mod ice;
mod rig;
mod running;
mod scenes;
