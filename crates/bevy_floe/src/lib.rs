//! Water for Bevy.
