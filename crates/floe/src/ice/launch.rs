//! How a free piece starts off: with its particles' momentum, and where they will have drifted to.

use glam::{DVec3, IVec3, Mat3, Vec3};

use super::{
    gather::{Frame, FrozenParticle, LabellingJob, bounds_of},
    members::Member,
    table::PieceMotion,
};
use crate::{geometry::Mass, particles::piece::Drift, thermal::heat::ANCHOR_RANGE};

/// How many of a new piece's particles are tried against walls. With fewer, a corner of it passes a post.
const TRIED: usize = 512;

/// Of a free piece that is new or has changed.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    pub slot: u32,
    /// The slot whose frame it shares. That has moved on meanwhile, so `motion` then only adds to its motion.
    pub parent: Option<u32>,
    /// The index of the [carrier](super::carrier) that it has come loose from.
    pub carrier: Option<u32>,
    pub motion: PieceMotion,
}

impl LabellingJob {
    pub fn launch(
        &self,
        (group, members): (&[FrozenParticle], &[Member]),
        mass: &Mass,
        frame: Frame,
        (slot, parent): (u32, Option<u32>),
    ) -> Launch {
        let Self { scale, motions, solids, .. } = self;
        let before = parent.map(|parent| motions[parent as usize]).unwrap_or_default();
        let (mut linear, mut angular) = (DVec3::ZERO, DVec3::ZERO);
        for (particle, member) in group.iter().zip(members) {
            let own = scale.between(IVec3::ZERO, member.place);
            let extra =
                (particle.velocity - before.velocity_at(own * scale.spacing())) * solids.mass(member.liquid);
            linear += extra.as_dvec3();
            angular += (frame.rotation * (own * scale.spacing() - mass.centre())).cross(extra).as_dvec3();
        }
        let inverse_inertia: Mat3 = mass.mobility(frame.rotation).inverse_inertia;
        let spin = inverse_inertia * angular.as_vec3();
        let velocity = linear.as_vec3() / mass.kilograms() - spin.cross(frame.rotation * mass.centre());
        let mut motion =
            PieceMotion { position: scale.to_metres(frame.origin), rotation: frame.rotation, velocity, spin };
        if parent.is_none() {
            self.fly_on(group, &mut motion);
        }
        Launch { slot, parent, carrier: self.carrier_of(group), motion }
    }

    /// Takes a new piece to where its particles will have drifted when the labelling takes effect, unless walls stop them.
    fn fly_on(&self, group: &[FrozenParticle], motion: &mut PieceMotion) {
        let ticks = (self.due - self.tick) as f32;
        let mean = |of: &dyn Fn(Drift) -> Vec3| {
            (group.iter().map(|particle| of(particle.drift).as_dvec3()).sum::<DVec3>() / group.len() as f64)
                .as_vec3()
        };
        let way = mean(&|drift| drift.velocity(self.fall(), ticks / 2.0)) * ticks;
        motion.velocity += mean(&|drift| if drift.falls() { self.gravity } else { Vec3::ZERO })
            * (ticks * self.tick_seconds);
        let whole = |particle: &FrozenParticle| particle.drifted + way;
        let reach = group.iter().map(|particle| whole(particle).length()).fold(0.0, f32::max);
        if reach == 0.0 {
            return;
        }
        let (bvh, meshes) = self.walls_in(&self.walls, bounds_of(group).grown(self.scale.units(reach)));
        let short = |particle: &FrozenParticle| {
            let (start, whole) = (self.scale.moved(particle.position, -particle.drifted), whole(particle));
            whole * (1.0 - bvh.walls(&meshes).free_share(start, whole))
        };
        let tried = group.iter().step_by(group.len().div_ceil(TRIED) | 1).map(short);
        let short = tried.max_by(|one, other| one.length().total_cmp(&other.length())).unwrap_or_default();
        motion.position += (way - short) * self.scale.spacing();
    }

    fn carrier_of(&self, group: &[FrozenParticle]) -> Option<u32> {
        let loosened: Vec<_> =
            group.iter().filter(|particle| particle.was_anchor).take(TRIED).copied().collect();
        let held = |carrier| {
            let (bvh, meshes) = self.walls_in([carrier], bounds_of(&loosened));
            loosened
                .iter()
                .filter(|particle| !bvh.walls(&meshes).is_clear(particle.position, ANCHOR_RANGE))
                .count()
        };
        let carriers = (0..).zip(&self.carriers).filter(|_| !loosened.is_empty());
        carriers
            .map(|(index, carrier)| (held(carrier), index))
            .max()
            .filter(|&(held, _)| held > 0)
            .map(|(_, index)| index)
    }
}
