//! The crate's one test program, since each costs a link of all of Bevy.

mod hero;
mod levels;
mod sandbox;
