//! From a particle's state to what renderers read.

use glam::{IVec3, Vec3};

use super::{
    DrawParticle, Particles, Record,
    piece::{FIRST_FREE, LIQUID, unpack_place},
};
use crate::{geometry::Scale, substance::PhaseTable};

impl Particles {
    /// A particle as it was `blend` of the way through the last tick, and moved by `shift`.
    pub fn drawn(
        &self,
        slot: usize,
        (blend, shift): (f32, IVec3),
        scale: Scale,
        phases: &PhaseTable,
    ) -> DrawParticle {
        let back = scale.between(self.positions[slot].value, self.attributes[slot].previous) * (1.0 - blend);
        self.record(slot).moved(shift).drawn(back, scale, phases)
    }
}

impl Record {
    /// It is drawn so many spacings from where it is.
    #[inline]
    pub fn drawn(&self, back: Vec3, scale: Scale, phases: &PhaseTable) -> DrawParticle {
        let phases = &phases[usize::from(self.liquid)];
        let position = scale.to_metres(self.position) + back * scale.spacing();
        let mut drawn = DrawParticle::new(position, self.velocity * scale.spacing())
            .with_density(self.density)
            .with_liquid(self.liquid)
            .with_boiling(self.heat >= phases.boiling_point)
            .with_temperature(phases.temperature_of(self.heat));
        drawn.piece = self.piece;
        drawn.in_piece = match self.piece {
            LIQUID => Vec3::ZERO,
            FIRST_FREE.. => unpack_place(self.bond) * scale.spacing(),
            _ => position,
        };
        drawn
    }
}
