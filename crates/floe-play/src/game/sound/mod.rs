//! Everything that is heard. There are no sound files: `listening` turns what the water does into [`Cue`]s and an
//! [`Ambience`], a [`Synth`] turns those into samples, and `speaker` plays them.

pub(super) mod listening;
pub(super) mod speaker;
mod synth;
mod voice;

use bevy::prelude::*;

pub use self::synth::Synth;

/// A sound that happens once.
#[derive(Clone, Copy, Debug, Message, PartialEq)]
pub struct Cue {
    /// What it is.
    pub sound: Sound,
    /// How it reaches the ear.
    pub heard: Heard,
}

/// The sounds that happen once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sound {
    /// Something falls or steps into a liquid. A louder one is deeper and longer too.
    Splash,
    /// Ice breaks.
    Crack,
    /// Something heavy lands.
    Thud,
    /// A lever is thrown.
    Clunk,
    /// A checkpoint or the exit is reached.
    Chime,
}

/// How strong a sound is, and where.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Heard {
    /// From 0 for silence to 1.
    pub level: f32,
    /// From -1 for the left to 1 for the right.
    pub pan: f32,
}

/// The sounds that last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Resource)]
pub struct Ambience {
    /// Rushing and bubbling.
    pub pouring: Heard,
    /// Fine, bright crackling.
    pub freezing: Heard,
    /// Drips.
    pub melting: Heard,
    /// A hiss.
    pub steam: Heard,
    /// The roar of the fire spell.
    pub fire: Heard,
    /// The wind of the frost spell.
    pub frost: Heard,
}
