//! The crate's one test program, since each costs a link of all of Bevy.

mod format;
mod hero;
mod hints;
mod levels;
mod rig;
mod sandbox;
mod sound;
