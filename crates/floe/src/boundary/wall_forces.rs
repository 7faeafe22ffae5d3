//! The pressure and friction of walls.

use glam::{IVec3, Vec3A};

use super::{
    ColliderPart,
    contacts::Contact,
    non_penetration::{MASS_PER_STIFFNESS, Mover},
};
use crate::params::LiquidParams;

/// Water on a wall is wholly a film from this share of the pull on. Cohesion packs a film until it is hardly sparse, so
/// with more, a spill slides far.
pub const FILM_FROM: f32 = 0.7;

impl<Pushed: FnMut(u32, IVec3, Vec3A, Vec3A)> Mover<'_, Pushed> {
    /// Pressure is `-p ∇ρ_wall`, from each contact's slope of that density. Friction is viscous plus
    /// quadratic, plus the pinning of sparse water, and implicit, so that it never reverses a slide.
    #[inline(always)]
    pub fn apply_wall_forces(
        &mut self,
        contacts: &[Contact],
        slopes: &[f32],
        (compression, is_calming): (f32, bool),
        liquid: &LiquidParams,
    ) {
        let params = self.params;
        let sparse = (-compression / (FILM_FROM * liquid.pull)).clamp(0.0, 1.0);
        let (pinning, friction) =
            (sparse * params.pinning_kick, liquid.wall_friction + sparse * params.film_friction);
        let grips = [liquid.wall_grip[usize::from(is_calming)], liquid.body_grip[usize::from(is_calming)]];
        for (contact, &slope) in contacts.iter().zip(slopes) {
            let relative = self.velocity - contact.velocity;
            let slide = relative - contact.normal * relative.dot(contact.normal);
            let is_free = self.walls.part_of(contact).has(ColliderPart::FREE);
            let (grip, speed) = (grips[usize::from(is_free)], slide.length());
            let drag = contact.nearness() * (grip + friction * speed * params.dt + pinning / speed.max(1e-3));
            let gripped = drag / (1.0 + drag);
            let kick = contact.normal * (-params.pressure_kick * compression * slope) - slide * gripped;
            self.velocity += kick;
            // The grip resists along the wall, which is all that turns a ball.
            let stiffness =
                contact.normal * slope + slide * ((gripped / MASS_PER_STIFFNESS).sqrt() / speed.max(1e-3));
            (self.pushed)(contact.collider, self.position, -kick, stiffness);
        }
    }
}
