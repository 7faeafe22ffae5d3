//! The sandbox and the game.
