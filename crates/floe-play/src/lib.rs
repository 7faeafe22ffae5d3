//! The sandbox and the game.

pub mod game;
pub mod offscreen;
pub mod quality;
pub mod sandbox;
pub mod window;
