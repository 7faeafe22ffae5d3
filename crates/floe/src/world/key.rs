//! The names under which a host keeps things in the world.

use serde::{Deserialize, Serialize};

/// A number of the host's choosing that names a collider, emitter or drain.
///
/// Each kind has its own keys. Snapshots refer to things by key, so use the same key for the same
/// thing each time a level is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(u64);

impl Key {
    /// The key with this number.
    pub const fn new(number: u64) -> Self {
        Self(number)
    }

    /// The number that it was made from.
    pub const fn get(self) -> u64 {
        self.0
    }
}

impl From<u64> for Key {
    fn from(number: u64) -> Self {
        Self(number)
    }
}
