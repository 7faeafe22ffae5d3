//! Water that has no room is eased aside.
//!
//! Compression that motion made gives its energy back. But water can also be crowded by what comes from
//! nowhere: new water, a solid that appears, melting ice, the end of a pause. Its full pressure would be an
//! explosion. So such an *intruder* and its neighbours are *eased*: their compression counts only up to a
//! limit, which starts at what they had and rises slowly, while the coarse pressure spreads them out.

use crate::{
    boundary::{ColliderPart, Walls, contacts::Contact, wall_density::ContactCache},
    dispatch::CHUNK,
    neighbours::Lists,
    params::Params,
    particles::{Kind, Particles, PressureState, Tag},
};

/// A particle that is nearer to a wall than this has been crushed or buried, since no move ends there.
pub const BURIED: f32 = 0.1;

/// Particles that share one place push each other nowhere, and would stay one for ever. So from this density on, each
/// gets a velocity of its own in every tick, of up to this share of a ripple's.
pub const STACKED: f32 = 2.0;
pub const NUDGE: f32 = 0.05;

/// How fast a limit rises, in compression a second. Faster, crowded water springs apart; slower, it stays
/// soft where the coarse pressure cannot help.
const LIMIT_RATE: f32 = 0.05;

/// The steps by which limits rise during a tick.
pub fn limit_growth(tick: u64, tick_seconds: f32) -> u32 {
    let steps =
        |tick: u64| (tick as f64 * f64::from(tick_seconds * LIMIT_RATE / PressureState::LIMIT_STEP)) as u64;
    (steps(tick + 1) - steps(tick)) as u32
}

/// Eases the intruders and their neighbours.
pub fn make_room(walls: Walls, lists: &[Lists], contacts: &[ContactCache], particles: &mut Particles) {
    let Particles { positions, velocities, pressure_states, .. } = particles;
    let intrudes =
        |contact: &Contact| contact.distance < BURIED || walls.part_of(contact).has(ColliderPart::NEW);
    let is_new = |state: &PressureState| state.has(PressureState::INTRUDING);
    let has_new = pressure_states.iter().any(is_new);
    let chunks = (0..).step_by(CHUNK).zip(lists.iter().zip(contacts));
    for (first, (lists, contacts)) in
        chunks.filter(|(_, (_, near))| has_new || near.all().iter().any(intrudes))
    {
        let own = lists.iter().zip(contacts.of_each(&positions[first..], &velocities[first..]));
        for (position, ((list, _), contacts)) in positions[first..].iter().zip(own) {
            if position.tag.is_fluid()
                && (is_new(&pressure_states[position.tag.origin()]) || contacts.iter().any(intrudes))
            {
                for &other in list.as_flattened() {
                    pressure_states[positions[other as usize].tag.origin()].0 |= PressureState::EASED;
                }
            }
        }
    }
}

/// The compression that gives a particle its pressure. Ice is never soft.
#[inline(always)]
pub fn felt_compression(density: f32, tag: Tag, state: PressureState, params: &Params) -> f32 {
    let is_eased = state.has(PressureState::EASED) && !tag.is(Kind::Held) && !tag.is(Kind::Carried);
    (density - 1.0).clamp(0.0, params.max_compression).min(if is_eased { state.limit() } else { 1.0 })
}

/// A particle's state for the next tick. Whatever is rigid intrudes once it flows again.
#[inline(always)]
pub fn after_tick(density: f32, tag: Tag, state: PressureState, params: &Params) -> PressureState {
    let compression = (density - 1.0).clamp(0.0, params.max_compression);
    if tag.is_rigid() {
        state.with_limit(0, PressureState::EASED | PressureState::INTRUDING | state.0 & PressureState::DOZING)
    } else if state.has(PressureState::EASED) && compression > state.limit() {
        state.with_limit(state.limit_steps() + params.limit_growth, PressureState::EASED)
    } else {
        state.with_limit((compression * PressureState::LIMIT_STEP.recip()) as u32 + 1, 0)
    }
}
