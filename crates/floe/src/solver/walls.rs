//! One particle's substep near solids: their pressure and grip, and a backstop that nothing passes.

use glam::{IVec3, Vec3};

use super::{
    Obstacles, Params, Solid,
    body::HEFT_PER_STIFFNESS,
    contacts::{CRUSHED, Contact, REACH},
};

/// Where the backstop halts a particle. Under pressure, the wall's density holds it further out.
pub const MARGIN: f32 = 0.25;

/// How near a crushed particle may come to the face that it gives way to last.
pub const LAST_GAP: f32 = 0.03;

/// Nearer than that to the wall of a round container, it gains this much in each move. Sliding along it
/// would otherwise take it through, little by little.
pub const RECOVERY: f32 = 0.005;

/// No move among faces is longer, since faces further than [`REACH`] are not known. In the open, a
/// move is longer by the clearance beyond that.
pub const LONGEST_STEP: f32 = 0.9;

/// The longest move that is planned there.
pub const STRIDE: f32 = 0.85;

/// A fast particle crosses a substep in at most this many moves, and falls short beyond that.
pub const MOST_MOVES: u32 = 8;

/// A particle in the middle of its substep. `pushed` hears of each impulse that it gives a solid,
/// and of the stiffness behind it; see [`push`](super::body::push).
pub struct Mover<'a, Pushed: FnMut(u32, IVec3, Vec3, Vec3)> {
    pub params: &'a Params,
    pub obstacles: &'a Obstacles,
    pub position: IVec3,
    pub velocity: Vec3,
    pub pushed: Pushed,
}

impl<Pushed: FnMut(u32, IVec3, Vec3, Vec3)> Mover<'_, Pushed> {
    /// Takes the pressure and grip of faces, each with its slope of the walls' density.
    #[inline(always)]
    pub fn feel(&mut self, faces: &[Contact], slopes: &[f32], compression: f32) {
        let params = self.params;
        for (face, &slope) in faces.iter().zip(slopes) {
            let relative = self.velocity - face.velocity;
            let slide = relative - face.normal * relative.dot(face.normal);
            let nearness = (2.0 * (REACH - face.distance)).min(1.0);
            let drag = nearness * (params.wall_grip + params.wall_friction * slide.length() * params.dt);
            let gripped = drag / (1.0 + drag);
            let kick = face.normal * (-params.pressure_kick * compression * slope) - slide * gripped;
            self.velocity += kick;
            let stiffness = (slope * slope + gripped / HEFT_PER_STIFFNESS).sqrt();
            (self.pushed)(face.solid, self.position, -kick, face.normal * stiffness);
        }
    }

    /// Moves through the substep, starting among these faces. Returns the clearance that is left.
    #[inline(always)]
    pub fn sweep(&mut self, faces: &[Contact], clearance: f32) -> f32 {
        let (mut left, mut clearance) = self.move_once(faces, clearance, self.params.dt, MOST_MOVES);
        for moves in (1..MOST_MOVES).rev() {
            if left <= 0.0 {
                break;
            }
            let contacts = self.obstacles.contacts(self.position, self.params.dt - left);
            (left, clearance) = self.move_once(contacts.faces(), contacts.clearance, left, moves);
        }
        clearance
    }

    /// Makes one of at most `moves` moves. Returns the time and the clearance that are left.
    #[inline(always)]
    fn move_once(&mut self, faces: &[Contact], clearance: f32, left: f32, moves: u32) -> (f32, f32) {
        // Faces are planes only nearby. A hollow wall, or a hidden face, rises above one no nearer
        // than twice the particle's height over it.
        let is_hollow = faces.iter().any(|face| self.obstacles.tree[face.solid as usize].may_be_concave());
        let has_unseen = faces.iter().any(|face| face.flags & Contact::HAS_UNSEEN != 0);
        let shortest = match (is_hollow, has_unseen) {
            (true, _) => 0.1,
            // No thin wall is hidden nearer than this.
            (_, true) => CRUSHED,
            _ => STRIDE,
        };
        let stride = (1.5 * clearance).clamp(shortest, STRIDE);
        let stride = stride.max(clearance - MARGIN);
        let closing = self.velocity.length() + self.params.solid_speed;
        let mut time = left;
        if closing * left > stride {
            let gliding = faces.first().map_or(closing, |face| self.velocity.distance(face.velocity));
            time = left.min((stride / gliding.max(closing / 2.0)).max(left / moves as f32));
        }
        let step = self.step(faces, clearance, time);
        self.position = self.obstacles.scale.moved(self.position, step);
        (left - time, clearance - step.length() - self.params.solid_speed * time)
    }

    /// How far to go in `time` without passing any of these faces.
    #[inline(always)]
    fn step(&mut self, faces: &[Contact], clearance: f32, time: f32) -> Vec3 {
        let gap = |face: &Contact, step: Vec3| face.distance + (step - face.velocity * time).dot(face.normal);
        let carried = faces.first().map_or(Vec3::ZERO, |face| face.velocity * time);
        let limit = LONGEST_STEP + (clearance - REACH).max(0.0);
        let bounded = |step: Vec3| carried + (step - carried).clamp_length_max(limit);
        if faces.iter().all(|face| gap(face, self.velocity * time) >= MARGIN && face.distance >= MARGIN) {
            return bounded(self.velocity * time);
        }
        for face in faces.iter().chain(if faces.len() > 1 { faces } else { &[] }) {
            let approach = (face.velocity - self.velocity).dot(face.normal);
            let allowed = (face.distance - MARGIN).max(0.0) / time;
            if approach > allowed + 1e-4 {
                // A bounce must not depend on how far off the wall was when the move began.
                let bounce = self.params.wall_bounce;
                let kick = face.normal * (approach + if bounce > 0.0 { bounce * approach } else { -allowed });
                self.velocity += kick;
                (self.pushed)(face.solid, self.position, -kick, face.normal / HEFT_PER_STIFFNESS.sqrt());
            }
        }
        // What is already too near is eased out, and gains no speed from it.
        let mut step = self.velocity * time;
        for face in faces {
            step += face.normal * (MARGIN - gap(face, step)).clamp(0.0, MARGIN);
        }
        step = bounded(step);
        let shortfall = |face: &Contact, step| self.least_gap(face, step, time) - gap(face, step);
        let highest = faces.iter().map(Contact::rank).max().unwrap_or(0);
        for lowest in [0, highest, highest] {
            for face in faces.iter().filter(|face| face.rank() >= lowest) {
                step += face.normal * shortfall(face, step).max(0.0);
            }
        }
        let passed =
            faces.iter().find(|face| face.rank() == highest && shortfall(face, step) > LAST_GAP / 4.0);
        step = passed.map_or(step, |face| face.velocity * time);
        // A moving sheet may press water into the level, which gives it back, but not through it.
        let is_pressed = highest == Solid::THIN && !faces.iter().any(|face| self.is_carried_in(face));
        for face in faces.iter().filter(|face| is_pressed && face.rank() == Solid::FIXED) {
            let deepest = face.distance.min(-self.obstacles.tree[face.solid as usize].depth() / 2.0);
            step += face.normal * (deepest - gap(face, step)).max(0.0);
        }
        step
    }

    /// How far from a face's plane a step must end, however crushed the particle is.
    #[inline(always)]
    fn least_gap(&self, face: &Contact, step: Vec3, time: f32) -> f32 {
        let solid = &self.obstacles.tree[face.solid as usize];
        if !solid.is_round_container() {
            return face.distance.min(LAST_GAP);
        }
        // The wall curves up from its plane, and a bounce can make a step longer than was planned.
        let slide = (step - face.velocity * time).reject_from_normalized(face.normal);
        (face.distance + RECOVERY).min(LAST_GAP) + (slide.length_squared() / (2.0 * solid.size.x)).min(MARGIN)
    }

    /// Whether the face is of a sealed container around the particle, which takes it through anything.
    fn is_carried_in(&self, face: &Contact) -> bool {
        let solid = &self.obstacles.tree[face.solid as usize];
        solid.is_sealed()
            && solid.contains(solid.own_point(self.obstacles.scale.between(solid.pivot, self.position)))
    }
}
