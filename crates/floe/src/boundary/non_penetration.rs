//! Moves a particle through a substep without passing a wall.

use glam::{IVec3, Vec3, Vec3A};

use super::{
    ColliderPart, Walls,
    contacts::{CRUSHED, Contact, MAX_MOVE},
};
use crate::{geometry::bake::CONTACT_RANGE, params::Params};

/// How far from a wall a particle is stopped. Under pressure, the wall's density holds it further out.
/// With less, a curved wall can be passed; with more, water stands off walls and cannot enter gaps.
pub const MARGIN: f32 = 0.25;

/// How near a crushed particle may come to the face that it gives way to last.
pub const MIN_GAP: f32 = 0.03;

/// Nearer than that to a round or turning wall of no thickness, it gains this much in each move. Sliding along it
/// would otherwise take it through, little by little.
pub const RECOVERY: f32 = 0.005;

/// The longest move that is planned among contacts: short of [`MAX_MOVE`], to leave room for being eased out.
pub const PLANNED_MOVE: f32 = 0.85;

/// A fast particle crosses a substep in at most this many moves, and falls short beyond that.
pub const MAX_MOVES: u32 = 8;

/// The mass that a body needs for each unit of contact stiffness, to be stable in a substep. With less, light
/// bodies rattle; with more, they are sluggish.
pub const MASS_PER_STIFFNESS: f32 = 0.3;

/// The share of its speed with which water of this compression leaves a wall. Crushed water has none: its pressure
/// would throw it back at the wall in each substep, and it would boil for ever.
#[inline(always)]
pub fn bounce_at(compression: f32, params: &Params) -> f32 {
    if compression < params.max_compression / 2.0 { params.wall_bounce } else { 0.0 }
}

/// A particle in the middle of its substep. `pushed` hears of each impulse that it gives a collider: that
/// one's index, the position, the impulse, and the way in which it resists times the root of the stiffness behind it.
pub struct Mover<'a, Pushed: FnMut(u32, IVec3, Vec3A, Vec3A)> {
    pub params: &'a Params,
    pub walls: Walls<'a>,
    pub position: IVec3,
    pub velocity: Vec3A,
    /// See [`bounce_at`].
    pub bounce: f32,
    /// The collider that last stopped it.
    pub stopped_by: Option<u32>,
    pub pushed: Pushed,
}

impl<Pushed: FnMut(u32, IVec3, Vec3A, Vec3A)> Mover<'_, Pushed> {
    /// Moves through the substep, starting among these contacts. Returns the clearance that is left.
    #[inline(always)]
    pub fn sweep(&mut self, contacts: &[Contact], clearance: f32) -> f32 {
        let (mut left, mut clearance) = self.move_once(contacts, clearance, self.params.dt, MAX_MOVES);
        for moves in (1..MAX_MOVES).rev() {
            if left <= 0.0 {
                break;
            }
            let found = self.walls.contacts(self.position, self.params.dt - left);
            (left, clearance) = self.move_once(&found, found.clearance, left, moves);
        }
        clearance
    }

    /// Makes one of at most `moves` moves. Returns the time and the clearance that are left.
    #[inline(always)]
    fn move_once(&mut self, contacts: &[Contact], clearance: f32, left: f32, moves: u32) -> (f32, f32) {
        // Faces are planes only nearby. A hollow wall, or a hidden face, rises above one no nearer
        // than twice the particle's height over it.
        let is_hollow = contacts.iter().any(|contact| self.walls.part_of(contact).may_be_concave());
        let has_dropped = contacts.iter().any(|contact| contact.flags & Contact::HAS_DROPPED != 0);
        let shortest = match (is_hollow, has_dropped) {
            (true, _) => 0.1,
            // No thin wall is hidden nearer than this.
            (_, true) => CRUSHED,
            _ => PLANNED_MOVE,
        };
        let stride = (1.5 * clearance).clamp(shortest, PLANNED_MOVE);
        let stride = stride.max(clearance - MARGIN);
        // A body that the water has flung is faster than the host knows.
        let speeds = contacts.iter().map(|contact| contact.velocity.length_squared());
        let closing =
            self.velocity.length() + speeds.fold(self.params.collider_speed.powi(2), f32::max).sqrt();
        let mut time = left;
        if closing * left > stride {
            let gliding =
                contacts.first().map_or(closing, |contact| self.velocity.distance(contact.velocity));
            time = left.min((stride / gliding.max(closing / 2.0)).max(left / moves as f32));
        }
        let step = self.step(contacts, clearance, time);
        self.position = self.walls.scale.moved(self.position, step);
        (left - time, clearance - step.length() - self.params.collider_speed * time)
    }

    /// How far to go in `time` without passing any of these faces.
    #[inline(always)]
    fn step(&mut self, contacts: &[Contact], clearance: f32, time: f32) -> Vec3A {
        let gap = |contact: &Contact, step: Vec3A| {
            contact.distance + (step - contact.velocity * time).dot(contact.normal)
        };
        let carried = contacts.first().map_or(Vec3A::ZERO, |contact| contact.velocity * time);
        let limit = MAX_MOVE + (clearance - CONTACT_RANGE).max(0.0);
        let bounded = |step: Vec3A| carried + (step - carried).clamp_length_max(limit);
        if contacts
            .iter()
            .all(|contact| gap(contact, self.velocity * time) >= MARGIN && contact.distance >= MARGIN)
        {
            return bounded(self.velocity * time);
        }
        for contact in contacts.iter().chain(if contacts.len() > 1 { contacts } else { &[] }) {
            let approach = (contact.velocity - self.velocity).dot(contact.normal);
            let allowed = (contact.distance - MARGIN).max(0.0) / time;
            if approach > allowed + 1e-4 {
                // A bounce must not depend on how far off the wall was when the move began. Water that is slower
                // than a ripple gets none, or it would hop for ever.
                let bounce = if approach * approach > self.params.head { self.bounce } else { 0.0 };
                let kick =
                    contact.normal * (approach + if bounce > 0.0 { bounce * approach } else { -allowed });
                self.velocity += kick;
                self.stopped_by = Some(contact.collider);
                (self.pushed)(
                    contact.collider,
                    self.position,
                    -kick,
                    contact.normal / MASS_PER_STIFFNESS.sqrt(),
                );
            }
        }
        // What is already too near is eased out, and gains no speed from it.
        let mut step = self.velocity * time;
        for contact in contacts {
            step += contact.normal * (MARGIN - gap(contact, step)).clamp(0.0, MARGIN);
        }
        step = bounded(step);
        let shortfall = |contact: &Contact, step| self.min_gap(contact, step, time) - gap(contact, step);
        let highest = contacts.iter().map(Contact::rank).max().unwrap_or(0);
        for lowest in [0, highest, highest] {
            for contact in contacts.iter().filter(|contact| contact.rank() >= lowest) {
                step += contact.normal * shortfall(contact, step).max(0.0);
            }
        }
        let passed = contacts
            .iter()
            .find(|contact| contact.rank() == highest && shortfall(contact, step) > MIN_GAP / 4.0);
        step = passed.map_or(step, |contact| contact.velocity * time);
        // A moving sheet may press water into the level, which gives it back, but not through it.
        let is_pressed =
            highest == ColliderPart::THIN && !contacts.iter().any(|contact| self.is_carried_in(contact));
        for contact in contacts.iter().filter(|contact| is_pressed && contact.rank() == ColliderPart::FIXED) {
            let deepest = contact.distance.min(-self.walls.part_of(contact).shape.depth() / 2.0);
            step += contact.normal * (deepest - gap(contact, step)).max(0.0);
        }
        step
    }

    /// How far from a face's plane a step must end, however crushed the particle is.
    #[inline(always)]
    fn min_gap(&self, contact: &Contact, step: Vec3A, time: f32) -> f32 {
        let part = self.walls.part_of(contact);
        let is_turning = contact.is_thin() && part.spin != Vec3::ZERO;
        if !part.is_round_container() && !is_turning {
            return contact.distance.min(MIN_GAP);
        }
        // The wall curves or turns up from its plane, and a bounce can make a step longer than was planned.
        let slide = (step - contact.velocity * time).reject_from_normalized(contact.normal).length();
        let by_curve =
            if part.is_round_container() { slide * slide / (2.0 * part.shape.size.x) } else { 0.0 };
        let by_turn = part.spin.length() * time * (slide + contact.velocity.length() * time / 2.0);
        (contact.distance + RECOVERY).min(MIN_GAP) + (by_curve + by_turn).min(MARGIN)
    }

    /// Whether the face is of a sealed container around the particle, which takes it through anything.
    fn is_carried_in(&self, contact: &Contact) -> bool {
        let part = self.walls.part_of(contact);
        part.is_sealed() && part.shape.contains(part.shape.point_at(self.position, self.walls.scale))
    }
}
