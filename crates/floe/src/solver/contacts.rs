//! The faces near one particle, and the density that they add.
//!
//! A wall stands in for the layer of water that would lie behind it. Several walls combine by
//! direction: a face counts as far as it rises above the planes of the nearer ones. So a corner
//! counts twice, while the edge of the next floor tile and anything under the floor count not at all.

use glam::Vec3;

use super::{Solid, walls::LONGEST_STEP};

/// Walls act on particles nearer than this.
pub const REACH: f32 = 1.1;

/// How far a particle looks for solids. It need not look again until it may have used that up.
pub const LOOKOUT: f32 = 3.0;

pub const MOST_CONTACTS: usize = 4;

/// A face that rises less than this share of the particle's own height is hidden.
pub const HIDDEN: f32 = 0.05;

/// A particle this near a face, or inside it, is crushed and may be pushed any way. That face then
/// neither hides another solid's wall of no thickness, nor crowds it out.
pub const CRUSHED: f32 = 0.2;

/// The density that a wall adds at half a spacing: about what water lacks there.
pub const WALL_DENSITY: f32 = 0.175;

/// Nearer than this, a wall gets no steeper.
pub const WALL_KNEE: f32 = 0.44;

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// Points away from the wall.
    pub normal: Vec3,
    pub distance: f32,
    /// The wall's own.
    pub velocity: Vec3,
    /// Its solid's rank, and perhaps [`Contact::HAS_UNSEEN`].
    pub flags: u32,
    pub solid: u32,
}

impl Contact {
    pub const UNUSED: Self =
        Self { normal: Vec3::Y, distance: REACH, velocity: Vec3::ZERO, flags: 0, solid: 0 };

    /// Some face was left out that a long move could run into.
    pub const HAS_UNSEEN: u32 = 1 << 30;

    #[inline(always)]
    pub fn rank(&self) -> u32 {
        self.flags & Solid::RANK
    }

    #[inline(always)]
    pub fn is_hidden_by(&self, nearer: &Self) -> bool {
        let is_seen = nearer.distance < CRUSHED && self.is_thin() && self.solid != nearer.solid;
        nearer.distance <= self.distance && self.rise_above(nearer) <= HIDDEN && !is_seen
    }

    #[inline(always)]
    fn is_thin(&self) -> bool {
        self.flags & Solid::THIN != 0
    }

    /// How far this face's nearest point is above the plane of a nearer face, over the particle's height.
    #[inline(always)]
    fn rise_above(&self, nearer: &Self) -> f32 {
        1.0 - self.normal.dot(nearer.normal) * self.height() / nearer.height()
    }

    #[inline(always)]
    fn height(&self) -> f32 {
        self.distance.max(0.02)
    }
}

/// The nearest faces that do not hide each other, nearest first.
#[derive(Clone, Copy, Debug)]
pub struct Contacts {
    faces: [Contact; MOST_CONTACTS],
    count: usize,
    /// No solid is nearer than this.
    pub clearance: f32,
}

impl Contacts {
    pub const NONE: Self = Self { faces: [Contact::UNUSED; MOST_CONTACTS], count: 0, clearance: LOOKOUT };

    #[inline(always)]
    pub fn faces(&self) -> &[Contact] {
        &self.faces[..self.count]
    }

    /// Notes a face at this distance, and says whether it is near enough to [`add`](Self::add).
    #[inline(always)]
    pub fn wants(&mut self, distance: f32) -> bool {
        self.clearance = self.clearance.min(distance);
        distance < REACH
    }

    #[inline(always)]
    pub fn add(&mut self, new: Contact) {
        if self.count == 0 {
            (self.faces[0], self.count) = (new, 1);
        } else {
            self.insert(new);
        }
    }

    fn insert(&mut self, new: Contact) {
        let at = self.faces().iter().take_while(|face| face.distance <= new.distance).count();
        if self.faces[..at].iter().any(|nearer| new.is_hidden_by(nearer)) {
            return self.leave_out(new);
        }
        let (before, count) = (self.faces, self.count);
        self.count = at;
        self.push(new);
        for &further in &before[at..count] {
            if further.is_hidden_by(&new) { self.leave_out(further) } else { self.push(further) }
        }
    }

    /// Adds a face that is further than all others, if there is room or a crushed one gives it up.
    fn push(&mut self, mut face: Contact) {
        if self.count < MOST_CONTACTS {
            self.faces[self.count] = face;
            self.count += 1;
            return;
        }
        if face.is_thin() && self.faces[1].distance < CRUSHED && !self.faces[1].is_thin() {
            self.faces[1..].rotate_left(1);
            std::mem::swap(&mut self.faces[MOST_CONTACTS - 1], &mut face);
        }
        self.leave_out(face);
    }

    fn leave_out(&mut self, face: Contact) {
        if face.distance < LONGEST_STEP {
            self.faces[0].flags |= Contact::HAS_UNSEEN;
        }
    }

    /// The density that the walls add, and its derivative by each face's distance.
    ///
    /// The force must be this exact derivative; any other pumps energy into calm water.
    #[inline(always)]
    pub fn density(&self) -> (f32, [f32; MOST_CONTACTS]) {
        if self.count == 1 {
            let (density, slope) = wall_density(self.faces[0].distance);
            return (density, [slope, 0.0, 0.0, 0.0]);
        }
        // Each face fills its share of what the faces before it left open.
        let mut open = 1.0;
        let mut slopes = [0.0; MOST_CONTACTS];
        for (k, face) in self.faces().iter().enumerate() {
            let (alone, slope_alone) = wall_density(face.distance);
            let mut weight = 1.0;
            let mut log_slopes = [0.0; MOST_CONTACTS];
            for (n, nearer) in self.faces[..k].iter().enumerate() {
                let t = ((face.rise_above(nearer) - HIDDEN) / (1.0 - HIDDEN)).clamp(1e-4, 1.0);
                weight *= t * t * (3.0 - 2.0 * t);
                let by_rise = 6.0 * (1.0 - t) / (t * (3.0 - 2.0 * t) * (1.0 - HIDDEN));
                let by_own = -by_rise * face.normal.dot(nearer.normal) / nearer.height();
                log_slopes[k] += by_own;
                log_slopes[n] = -by_own * face.height() / nearer.height();
            }
            let share = weight * alone;
            for (slope, log_slope) in slopes.iter_mut().zip(log_slopes) {
                *slope = *slope * (1.0 - share) + open * share * log_slope;
            }
            slopes[k] += open * weight * slope_alone;
            open *= 1.0 - share;
        }
        (1.0 - open, slopes)
    }
}

/// The density that one flat wall adds, and its derivative by the distance.
///
/// A steeper wall packs the water into layers that resist waves, and a softer one lets the level
/// sag. It is straight below the knee, so that it is never stiffer than a substep can carry.
#[inline(always)]
pub fn wall_density(distance: f32) -> (f32, f32) {
    let near = ((REACH - distance.max(WALL_KNEE)) * (REACH - 0.5).recip()).max(0.0);
    let per_near = WALL_DENSITY * near * near.sqrt();
    let slope = per_near * (-2.5 / (REACH - 0.5));
    (per_near * near + slope * (distance.max(0.0) - WALL_KNEE).min(0.0), slope)
}
