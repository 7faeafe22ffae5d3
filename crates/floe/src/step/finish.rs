//! Brings each particle's attributes to its new slot, and takes the tick's statistics.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::{
    dispatch::{CHUNK, fit},
    params::Params,
    particles::{Attributes, Kind, Particles, Position, PressureState, Record, Statistics, Velocity},
    sph::room::{after_tick, felt_compression},
};

/// The spares trade places with the attributes and the pressure states.
pub fn finish(
    level: Level,
    params: &Params,
    particles: &mut Particles,
    (spare, spare_states): (&mut Vec<Attributes>, &mut Vec<PressureState>),
) -> Statistics {
    let Particles { positions, velocities, densities, attributes, pressure_states, .. } = particles;
    fit(spare, positions.len());
    fit(spare_states, positions.len());
    let tick = Tick { params, positions, velocities, densities, attributes, pressure_states };
    let chunks =
        (spare.par_chunks_mut(CHUNK), spare_states.par_chunks_mut(CHUNK)).into_par_iter().enumerate();
    let terms = chunks
        .map(|(chunk, (own, states))| dispatch!(level, _simd => tick.finish(chunk * CHUNK, own, states)));
    let statistics = terms.reduce(|| Statistics::EMPTY, Statistics::join);
    std::mem::swap(attributes, spare);
    std::mem::swap(pressure_states, spare_states);
    statistics
}

struct Tick<'a> {
    params: &'a Params,
    positions: &'a [Position],
    velocities: &'a [Velocity],
    densities: &'a [f32],
    attributes: &'a [Attributes],
    pressure_states: &'a [PressureState],
}

impl Tick<'_> {
    #[inline(always)]
    fn finish(
        &self,
        first: usize,
        attributes: &mut [Attributes],
        states: &mut [PressureState],
    ) -> Statistics {
        let mut sum = Statistics::EMPTY;
        for ((slot, own), state) in (first..).zip(attributes).zip(states) {
            sum = sum.join(self.finish_one(slot, own, state));
        }
        sum
    }

    #[inline(always)]
    fn finish_one(&self, slot: usize, own: &mut Attributes, state: &mut PressureState) -> Statistics {
        let Self { params, attributes, pressure_states, .. } = *self;
        let (position, velocity, density) =
            (self.positions[slot], self.velocities[slot], self.densities[slot]);
        let before = pressure_states[position.tag.origin()];
        *state = after_tick(density, position.tag, before, params);
        *own = attributes[position.tag.origin()];
        let is_paused = position.tag.is(Kind::Paused);
        if is_paused {
            own.previous = position.value;
        }
        let speed = if position.value.y >= params.floor { velocity.value.length() } else { 0.0 };
        let square_mach = speed * speed * params.dt / params.pressure_kick * Statistics::SQUARE_SCALE;
        let compression = if position.tag.is_rigid() {
            0.0
        } else {
            felt_compression(density, position.tag, before, params)
        };
        let (dither, record) =
            (Statistics::dither(own), Record::join(&position, &velocity, own, (density, *state)));
        Statistics {
            min: position.value,
            max: position.value,
            particles: 1,
            crowded: u32::from(state.has(PressureState::EASED) && state.is_full(params)),
            compression: (compression * Statistics::COMPRESSION_SCALE + dither) as u32,
            compression_squared: (compression * compression * Statistics::SQUARE_SCALE + dither) as u32,
            max_speed: speed,
            paused: u32::from(is_paused && !own.is_frozen()),
            square_mach: (square_mach.min(Statistics::MAX_TERM) + dither) as u32,
            dozing: u32::from(state.has(PressureState::DOZING) && !own.is_frozen()),
            hash: record.hash(),
            flowing: record.flowing(),
            ..Statistics::EMPTY
        }
    }
}
