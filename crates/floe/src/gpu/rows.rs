//! Particles on their way to or from the device's three arrays.

use bytemuck::{cast_slice, pod_collect_to_vec};

use super::{
    buffers::{Buffers, bytes},
    constants::EMPTY,
};
use crate::{
    particle::Record,
    solver::state::{self, Motion, Place, Traits},
};

pub struct Rows {
    places: Vec<Place>,
    motions: Vec<Motion>,
    traits: Vec<Traits>,
}

impl Rows {
    /// These particles, and then empty slots if there are fewer than `slots`.
    pub fn new(records: &[Record], slots: u32) -> Self {
        let (mut places, motions, traits): (Vec<_>, _, _) = records.iter().map(state::split).collect();
        places.resize(records.len().max(slots as usize), Place { extra: EMPTY, ..Place::default() });
        Self { places, motions, traits }
    }

    pub fn writes<'a>(&'a self, buffers: &'a Buffers, first: u32) -> [(&'a wgpu::Buffer, u64, &'a [u8]); 3] {
        let [(places, at_place), (motions, at_motion), (traits, at_traits)] = Self::reads(buffers, first);
        [
            (places, at_place, cast_slice(&self.places)),
            (motions, at_motion, cast_slice(&self.motions)),
            (traits, at_traits, cast_slice(&self.traits)),
        ]
    }

    /// Each array, with the bytes that its first `slots` take.
    pub fn reads(buffers: &Buffers, slots: u32) -> [(&wgpu::Buffer, u64); 3] {
        let slots = u64::from(slots);
        [
            (&buffers.places, bytes::<Place>(slots)),
            (&buffers.motions, bytes::<Motion>(slots)),
            (&buffers.traits, bytes::<Traits>(slots)),
        ]
    }

    /// The particles in what [`reads`](Self::reads) brought back.
    pub fn records([places, motions, traits]: [&[u8]; 3]) -> Vec<Record> {
        let places: Vec<Place> = pod_collect_to_vec(places);
        let count = places.partition_point(|place| place.extra != EMPTY);
        state::join(&places[..count], &pod_collect_to_vec(motions), &pod_collect_to_vec(traits))
    }
}
