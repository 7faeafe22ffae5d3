//! The nearest faces of colliders at one particle.
//!
//! They combine by direction: a face counts as far as it rises above the planes of the nearer ones. So a
//! corner counts twice, while the edge of the next floor tile and anything under the floor count not at all.

use std::ops::Deref;

use glam::{Vec3, Vec3A};

use super::ColliderPart;
use crate::geometry::bake::{CONTACT_RANGE, MAX_CLEARANCE};

/// With fewer, a corner and a body in it would lose a wall; each one more takes a GPU's registers.
pub const MAX_CONTACTS: usize = 4;

/// No move among contacts is longer, since faces further than [`CONTACT_RANGE`] are not known. In the
/// open, a move is longer by the clearance beyond that.
pub const MAX_MOVE: f32 = 0.9;

/// A face that rises less than this share of the particle's own height is hidden. With less, the seams
/// of a floor are ridges; with more, the foot of a gentle ramp goes unseen.
pub const HIDDEN: f32 = 0.05;

/// A particle this near a face, or inside it, is crushed and may be pushed any way. That face then
/// neither hides another collider's sheet or fixed face, nor crowds one out.
pub const CRUSHED: f32 = 0.2;

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// Points away from the wall.
    pub normal: Vec3A,
    pub distance: f32,
    /// The wall's own.
    pub velocity: Vec3A,
    /// Its collider's rank, and perhaps [`Contact::HAS_DROPPED`].
    pub flags: u32,
    /// The index of its part in the BVH.
    pub collider: u32,
}

impl Contact {
    pub const UNUSED: Self =
        Self { normal: Vec3A::Y, distance: CONTACT_RANGE, velocity: Vec3A::ZERO, flags: 0, collider: 0 };

    /// A sheet or a fixed face was left out that a long move could run into.
    pub const HAS_DROPPED: u32 = 1 << 30;

    #[inline(always)]
    pub fn rank(&self) -> u32 {
        self.flags & ColliderPart::RANK
    }

    #[inline(always)]
    pub fn is_hidden_by(&self, nearer: &Self) -> bool {
        // A moving face may lead a particle to a wall, and itself go through.
        let is_no_guard = nearer.distance < CRUSHED || nearer.flags & ColliderPart::FIXED == 0;
        let is_seen = is_no_guard && self.rank() != 0 && self.collider != nearer.collider;
        nearer.distance <= self.distance && self.rise_above(nearer) <= HIDDEN && !is_seen
    }

    /// The distance from its plane once the particle has made a step in this time.
    #[inline(always)]
    pub fn gap_after(&self, step: Vec3A, time: f32) -> f32 {
        self.distance + (step - self.velocity * time).dot(self.normal)
    }

    /// Whether it is less than 60° from level.
    #[inline(always)]
    pub fn is_floor(&self, gravity: Vec3) -> bool {
        self.normal.dot(gravity.into()) < -0.5 * gravity.length()
    }

    /// From 0 at the edge of the range to 1 for the layer of particles that lies on the wall.
    #[inline(always)]
    pub fn nearness(&self) -> f32 {
        (2.0 * (CONTACT_RANGE - self.distance)).min(1.0)
    }

    #[inline(always)]
    pub(super) fn is_thin(&self) -> bool {
        self.flags & ColliderPart::THIN != 0
    }

    /// How far this face's nearest point is above the plane of a nearer face, over the particle's height.
    #[inline(always)]
    pub(super) fn rise_above(&self, nearer: &Self) -> f32 {
        1.0 - self.normal.dot(nearer.normal) * self.height() / nearer.height()
    }

    #[inline(always)]
    pub(super) fn height(&self) -> f32 {
        self.distance.max(0.02)
    }
}

/// The nearest faces that do not hide each other, nearest first.
#[derive(Clone, Copy, Debug)]
pub struct Contacts {
    nearest: [Contact; MAX_CONTACTS],
    count: usize,
    /// No collider is nearer than this.
    pub clearance: f32,
}

impl Deref for Contacts {
    type Target = [Contact];

    #[inline(always)]
    fn deref(&self) -> &[Contact] {
        &self.nearest[..self.count]
    }
}

impl Contacts {
    pub const NONE: Self =
        Self { nearest: [Contact::UNUSED; MAX_CONTACTS], count: 0, clearance: MAX_CLEARANCE };

    #[inline(always)]
    pub fn clear(&mut self) {
        (self.count, self.clearance) = (0, MAX_CLEARANCE);
    }

    /// Notes a face at this distance, and says whether it is near enough to [`add`](Self::add).
    #[inline(always)]
    pub fn wants(&mut self, distance: f32) -> bool {
        self.clearance = self.clearance.min(distance);
        distance < CONTACT_RANGE
    }

    #[inline(always)]
    pub fn add(&mut self, new: Contact) {
        if self.count == 0 {
            (self.nearest[0], self.count) = (new, 1);
        } else {
            self.insert(new);
        }
    }

    fn insert(&mut self, new: Contact) {
        let at = self.iter().take_while(|contact| contact.distance <= new.distance).count();
        if self.nearest[..at].iter().any(|nearer| new.is_hidden_by(nearer)) {
            return self.leave_out(new);
        }
        let (before, count) = (self.nearest, self.count);
        self.count = at;
        self.push(new);
        for &further in &before[at..count] {
            if further.is_hidden_by(&new) { self.leave_out(further) } else { self.push(further) }
        }
    }

    /// Adds a face that is further than all others, if there is room. One that crushes takes that of a lower rank.
    fn push(&mut self, mut contact: Contact) {
        if self.count < MAX_CONTACTS {
            self.nearest[self.count] = contact;
            self.count += 1;
            return;
        }
        let weakest = (0..MAX_CONTACTS).min_by_key(|&k| self.nearest[k].rank()).unwrap_or(0);
        if contact.distance < CRUSHED && contact.rank() > self.nearest[weakest].rank() {
            self.nearest[weakest..].rotate_left(1);
            std::mem::swap(&mut self.nearest[MAX_CONTACTS - 1], &mut contact);
        }
        self.leave_out(contact);
    }

    fn leave_out(&mut self, contact: Contact) {
        if contact.distance < MAX_MOVE && contact.rank() != 0 {
            self.nearest[0].flags |= Contact::HAS_DROPPED;
        }
    }
}
