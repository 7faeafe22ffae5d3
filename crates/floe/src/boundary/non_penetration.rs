//! Moves a particle, liquid or rigid, so that it ends on the side of each wall where it began.

use glam::{IVec3, Vec3A};

use super::{
    Walls,
    contacts::{CRUSHED, Contact, MAX_CONTACTS, MAX_MOVE},
    planes::{Plane, SLACK, nearest_step},
};
use crate::{
    geometry::{Primitive, bake::CONTACT_RANGE},
    params::Params,
};

/// How far from a wall a particle is stopped. Under pressure, the wall's density holds it further out.
/// With less, a curved wall can be passed; with more, water stands off walls and cannot enter gaps.
pub const MARGIN: f32 = 0.25;

/// How near to a wall a particle may come when it is crushed between several.
pub const MIN_GAP: f32 = 0.03;

/// Walls that close at an angle squeeze a particle out by up to this many times their own step. With less, a moving
/// gutter loses its water; with more, it throws particles past walls that they have not seen.
pub const MAX_SQUEEZE: f32 = 8.0;

/// In each move, a particle in a solid also slides this far up and outward, since its nearest face may lie against a floor.
pub const BURIED_DRIFT: f32 = 0.1;

/// The longest move that is planned among contacts: short of [`MAX_MOVE`], to leave room for being eased out.
pub const PLANNED_MOVE: f32 = 0.85;

/// A hidden face is met after no shorter a slide than twice the particle's height. This is a little less.
pub const CREASE_SLIDE: f32 = 1.8;

/// A smaller change of speed at a wall is rounding, and has no direction.
pub const LEAST_HALT: f32 = 1e-4;

/// A fast particle crosses a substep in at most this many moves, and falls short beyond that.
pub const MAX_MOVES: u32 = 8;

/// The mass that a body needs for each unit of contact stiffness, to be stable in a substep. With less, light
/// bodies rattle; with more, they are sluggish.
pub const MASS_PER_STIFFNESS: f32 = 0.3;

/// The share of its speed with which water of this compression leaves a wall. Crushed water has none: its pressure
/// would throw it back at the wall in each substep, and it would boil for ever.
#[inline(always)]
pub fn bounce_at(compression: f32, params: &Params, liquid: u8) -> f32 {
    if compression < params.max_compression / 2.0 { params.liquid(liquid).wall_bounce } else { 0.0 }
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
        let time = self.walls.move_time(self.params, (contacts, clearance), self.velocity, left, moves);
        let mut step = bounded(contacts, clearance, self.velocity * time, time);
        if !is_clear(contacts, step, time) {
            self.halt(contacts, time);
            let wanted = bounded(contacts, clearance, self.eased(contacts, time), time);
            step = self.walls.allowed_step(contacts, self.position, wanted, time);
            // A wedge stops more than each of its walls does.
            if let [nearest, _, ..] = contacts {
                let (away, length) = (step / time - self.velocity).normalize_and_length();
                self.velocity += away * (nearest.velocity - self.velocity).dot(away).clamp(0.0, length);
            }
        }
        step = self.walls.short_of_creases(contacts, self.position, step, time);
        self.position = self.walls.scale.moved(self.position, step);
        (left - time, clearance - step.length() - self.params.collider_speed * time)
    }

    /// Takes away the speed with which the particle would come nearer to a wall than the margin.
    #[inline(always)]
    fn halt(&mut self, contacts: &[Contact], time: f32) {
        for contact in contacts {
            let approach = (contact.velocity - self.velocity).dot(contact.normal);
            let allowed = (contact.distance - MARGIN).max(0.0) / time;
            if approach > allowed + LEAST_HALT {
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
    }

    /// Its own step, and one away from the walls that are too near. It gains no speed from that.
    #[inline(always)]
    fn eased(&self, contacts: &[Contact], time: f32) -> Vec3A {
        let mut step = self.velocity * time;
        for contact in contacts {
            step += contact.normal * (MARGIN - contact.gap_after(step, time)).clamp(0.0, MARGIN);
        }
        if let Some(around) = contacts.first().filter(|contact| contact.distance < 0.0) {
            let outward =
                self.walls.way_from_middle(around, self.position).reject_from_normalized(around.normal);
            let up = -Vec3A::from(self.params.gravity_kick)
                .normalize_or_zero()
                .reject_from_normalized(around.normal);
            step += (outward.normalize_or_zero() + 2.0 * up) * BURIED_DRIFT;
        }
        step
    }
}

#[inline(always)]
fn is_clear(contacts: &[Contact], step: Vec3A, time: f32) -> bool {
    contacts.iter().all(|contact| contact.distance.min(contact.gap_after(step, time)) >= MARGIN)
}

/// How far around a particle the faces are known.
#[inline(always)]
fn known_range(contacts: &[Contact]) -> f32 {
    match contacts {
        [first, _, _, last] if first.flags & Contact::HAS_DROPPED != 0 => {
            (last.distance.max(CRUSHED) - MIN_GAP).min(MAX_MOVE)
        }
        _ => MAX_MOVE,
    }
}

/// How far the nearest sheet moves. A particle may go that much further, since a sheet cannot let it in as a solid does.
#[inline(always)]
fn carried(contacts: &[Contact], time: f32) -> Vec3A {
    contacts.iter().find(|contact| contact.is_thin()).map_or(Vec3A::ZERO, |contact| contact.velocity * time)
}

/// No step is longer than the faces are known for.
#[inline(always)]
fn bounded(contacts: &[Contact], clearance: f32, step: Vec3A, time: f32) -> Vec3A {
    let carried = carried(contacts, time);
    carried + (step - carried).clamp_length_max(known_range(contacts) + (clearance - CONTACT_RANGE).max(0.0))
}

impl Walls<'_> {
    /// Takes a rigid particle as near to a goal as the walls allow, over the `seconds` that they have just moved for.
    pub fn follow(&self, params: &Params, mut position: IVec3, goal: IVec3, seconds: f32) -> IVec3 {
        let mut left = seconds;
        for moves in (1..=MAX_MOVES).rev() {
            let (contacts, velocity) =
                (self.contacts(position, -left), Vec3A::from(self.scale.between(position, goal)) / left);
            let time = self.move_time(params, (&contacts, contacts.clearance), velocity, left, moves);
            let mut step = bounded(&contacts, contacts.clearance, velocity * time, time);
            if !is_clear(&contacts, step, time) {
                step = self.allowed_step(&contacts, position, step, time);
            }
            step = self.short_of_creases(&contacts, position, step, time);
            (position, left) = (self.scale.moved(position, step), left - time);
            if left <= 0.0 {
                break;
            }
        }
        position
    }

    /// How much of the time that is `left` to spend on one of at most `moves` moves.
    #[inline(always)]
    fn move_time(
        &self,
        params: &Params,
        (contacts, clearance): (&[Contact], f32),
        velocity: Vec3A,
        left: f32,
        moves: u32,
    ) -> f32 {
        // Faces are planes only nearby. A hollow wall, or a hidden face, rises above one no nearer
        // than twice the particle's height over it.
        let is_hollow = contacts.iter().any(|contact| self.part_of(contact).may_be_concave());
        let has_dropped = contacts.iter().any(|contact| contact.flags & Contact::HAS_DROPPED != 0);
        let shortest = match (is_hollow, has_dropped) {
            (true, _) => 0.1,
            // No thin wall is hidden nearer than this.
            (_, true) => CRUSHED,
            _ => PLANNED_MOVE,
        };
        let stride = (1.5 * clearance).clamp(shortest, PLANNED_MOVE).max(clearance - MARGIN);
        // A body that the water has flung is faster than the host knows.
        let speeds = contacts.iter().map(|contact| contact.velocity.length_squared());
        let wall_speed = speeds.fold(0.0, f32::max).sqrt();
        let closing = velocity.length() + wall_speed.max(params.collider_speed);
        if closing * left <= stride {
            return left;
        }
        let gliding = contacts.first().map_or(closing, |contact| velocity.distance(contact.velocity));
        let time = (stride / gliding.max(closing / 2.0))
            .min(stride.max(PLANNED_MOVE) / velocity.length().max(wall_speed));
        left.min(time.max(left / moves as f32))
    }

    /// The step nearest to the wanted one that brings the particle no nearer to any wall than the margin, or than it is.
    ///
    /// Walls that close in may leave no such step. The particle is then crushed: it gives up the margin and most of its own
    /// step. If two colliders pass through each other it must enter one, and that is the one of the lowest [rank](Self::rank).
    #[inline(always)]
    fn allowed_step(&self, contacts: &[Contact], position: IVec3, mut wanted: Vec3A, time: f32) -> Vec3A {
        let closing = contacts.iter().map(|contact| contact.velocity.length() * time).fold(0.0, f32::max);
        let by_sheets = contacts
            .iter()
            .filter(|it| it.is_thin())
            .map(|it| it.velocity.length() * time)
            .fold(0.0, f32::max);
        let furthest = known_range(contacts).max(wanted.length() + by_sheets);
        let (mut gap, mut squeeze, mut lowest) = (MARGIN, 2.0, 0);
        loop {
            let reach = (wanted.length() + squeeze * closing).min(furthest) + MIN_GAP;
            let (mut planes, mut highest) = ([Plane::OPEN; MAX_CONTACTS], 0);
            for (plane, contact) in planes.iter_mut().zip(contacts) {
                let rank = if gap < MARGIN { self.rank(contact, position) } else { 0 };
                if rank >= lowest {
                    let goal = contact.distance.min(gap) + self.bulge(contact, reach + closing, time);
                    *plane =
                        Plane { normal: contact.normal, bound: goal - contact.gap_after(Vec3A::ZERO, time) };
                }
                highest = highest.max(rank);
            }
            let (step, has_all) = nearest_step(wanted, planes, reach);
            if has_all || gap < MARGIN && lowest >= highest {
                return step;
            }
            lowest += u32::from(gap < MARGIN);
            (gap, squeeze, wanted) = (MIN_GAP, MAX_SQUEEZE, wanted.clamp_length_max(MARGIN));
        }
    }

    /// Shortens a step along a sheet of triangles that could otherwise pass a face which is still hidden.
    #[inline(always)]
    fn short_of_creases(&self, contacts: &[Contact], position: IVec3, step: Vec3A, time: f32) -> Vec3A {
        let is_creased =
            |contact: &&Contact| contact.is_thin() && self.part_of(contact).shape.kind == Primitive::MESH;
        let Some(sheet) = contacts.iter().find(is_creased).filter(|sheet| sheet.distance >= 0.0) else {
            return step;
        };
        let (carried, most) = (sheet.velocity * time, CREASE_SLIDE * sheet.distance.max(SLACK));
        let slide = (step - carried).reject_from_normalized(sheet.normal).length();
        let may_lead =
            || contacts.iter().all(|other| self.rank(other, position) <= self.rank(sheet, position));
        if slide <= most || !may_lead() {
            return step;
        }
        // Each crease that it meets costs it height, which it must win back.
        let step = carried + (step - carried) * (most / slide);
        step + sheet.normal * (MIN_GAP / 2.0 - sheet.gap_after(step, time)).max(0.0)
    }

    /// How surely a particle is lost behind a face. A solid gives back what is in its outer half, and nothing comes back
    /// through a sheet. The level outranks what moves, and a container around the particle outranks all else.
    fn rank(&self, contact: &Contact, position: IVec3) -> u32 {
        let shape = &self.part_of(contact).shape;
        let is_around =
            contact.is_thin() && self.way_from_middle(contact, position).dot(contact.normal) < 0.0;
        let is_deep = !contact.is_thin() && contact.rank() != 0 && contact.distance < -shape.depth() / 2.0;
        contact.rank() + 2 * u32::from(is_around || is_deep)
    }

    /// How far a wall of no thickness may curve or turn up from its plane over a slide of this length.
    #[inline(always)]
    fn bulge(&self, contact: &Contact, slide: f32, time: f32) -> f32 {
        let part = self.part_of(contact);
        let by_curve =
            if part.is_round_container() { slide * slide / (2.0 * part.shape.size.x) } else { 0.0 };
        let by_turn = if contact.is_thin() { part.spin.length() * time * slide } else { 0.0 };
        (by_curve + by_turn).min(MARGIN)
    }

    fn way_from_middle(&self, contact: &Contact, position: IVec3) -> Vec3A {
        let shape = &self.part_of(contact).shape;
        (self.scale.between(shape.pivot, position) - shape.rotation * shape.offset).into()
    }
}
