//! The keys under which entities are kept in the water's world and in snapshots.
//!
//! From the top, a key's bits say: that it is a scene's, that it is an entity's id, and in two more
//! which of the entity's queries it names.

use bevy::prelude::*;
use floe::Key;

const SCENE: u64 = 1 << 63;
const ENTITY: u64 = 1 << 62;
const NUMBER_BITS: u32 = 60;
const NUMBER: u64 = (1 << NUMBER_BITS) - 1;

/// A name by which a snapshot finds an entity again after it has been respawned, or in another run.
///
/// An entity without one is known by its id, which serves for as long as it lives. No two entities
/// may have the same key at once.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[reflect(Component, Debug, PartialEq, Hash)]
pub struct WaterKey(u64);

impl WaterKey {
    /// The key with this number.
    pub const fn new(number: u32) -> Self {
        Self(number as u64)
    }

    /// The key for this name, which is the same in every run and every version.
    pub fn named(name: &str) -> Self {
        let fnv1a = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        Self(name.bytes().fold(0xcbf2_9ce4_8422_2325, fnv1a) & NUMBER)
    }

    #[cfg(all(feature = "avian", feature = "scene"))]
    pub(crate) fn of_scene(key: Key) -> Self {
        Self(key.get())
    }
}

impl From<WaterKey> for Key {
    fn from(key: WaterKey) -> Self {
        Self::new(key.0)
    }
}

pub(crate) fn key_of(entity: Entity, key: Option<&WaterKey>) -> Key {
    key.map_or(Key::new(ENTITY | entity.to_bits() & NUMBER), |&key| key.into())
}

pub(crate) fn is_entity_key(key: Key) -> bool {
    key.get() & (SCENE | ENTITY) == ENTITY
}

/// One of an entity's keys for queries. Past the four that have bits of their own, the number is scrambled.
pub(super) fn nth_key(key: Key, nth: u64) -> Key {
    Key::new(key.get() ^ (nth % 4) << NUMBER_BITS ^ (nth / 4).wrapping_mul(0x9e37_79b9_7f4a_7c15) & NUMBER)
}
