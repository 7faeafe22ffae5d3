//! The plugin in whole apps: headless, and drawing offscreen.

#[cfg(feature = "avian")]
mod bodies;
#[cfg(feature = "avian")]
mod characters;
mod components;
#[cfg(feature = "avian")]
mod ice;
#[cfg(feature = "avian")]
mod levels;
mod liquids;
#[cfg(feature = "render")]
mod on_gpu;
#[cfg(feature = "avian")]
mod physics_clock;
#[cfg(feature = "render")]
mod pictures;
mod rig;
mod running;
#[cfg(feature = "scene")]
mod scenes;
#[cfg(feature = "render")]
mod sleep_drawn;
mod stages;
mod streaming;
#[cfg(feature = "avian")]
mod streaming_bodies;
#[cfg(feature = "render")]
mod studio;
mod waters;
#[cfg(feature = "render")]
mod waters_drawn;
