//! Ends each particle's substep: it takes its kick, gravity, force fields and walls, and moves.

use bytemuck::cast;
use fearless_simd::{Level, dispatch};
use glam::{BVec4A, IVec3, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use crate::{
    boundary::{
        ColliderPart, Walls,
        contacts::Contact,
        non_penetration::{LEAST_HALT, Mover, bounce_at},
        wall_density::ContactCache,
    },
    coupling::load::{self, Loads},
    dispatch::{CHUNK, Picked, own_lines},
    geometry::bake::CONTACT_RANGE,
    ice::rigid::push_piece,
    params::Params,
    particles::{Attributes, CoarseKick, Kind, Particles, Position, Velocity, packing::PackedPressure},
    sources::ForceField,
    sph::{
        forces::Kick,
        integrator::{anticipated, limit_speed},
    },
};

/// What the substep's earlier stages have found.
pub struct Found<'a> {
    pub pressures: &'a [PackedPressure],
    /// Empty if there is no coarse pressure.
    pub coarse_kicks: &'a [CoarseKick],
    pub kicks: &'a [Kick],
    pub contacts: &'a [ContactCache],
}

/// Leaves what each chunk of particles did to free bodies in `loads`.
pub fn integrate(
    level: Level,
    (params, walls, force_fields): (&Params, Walls, &[ForceField]),
    found: Found,
    Particles { positions, velocities, attributes, .. }: &mut Particles,
    loads: &mut [Loads],
) {
    let substep = Substep { params, walls, force_fields, found, attributes };
    let chunks = (positions.par_chunks_mut(CHUNK), velocities.par_chunks_mut(CHUNK), loads).into_par_iter();
    chunks.enumerate().for_each(|(chunk, (positions, velocities, loads))| {
        dispatch!(level, _simd => substep.run(chunk, positions, velocities, loads));
    });
}

struct Substep<'a> {
    params: &'a Params,
    walls: Walls<'a>,
    force_fields: &'a [ForceField],
    found: Found<'a>,
    attributes: &'a [Attributes],
}

impl Substep<'_> {
    #[inline(always)]
    fn run(&self, chunk: usize, positions: &mut [Position], velocities: &mut [Velocity], loads: &mut Loads) {
        let Self { params, walls, .. } = *self;
        let (first, mut left_over) = (chunk * CHUNK, Picked::NONE);
        own_lines(positions);
        own_lines(velocities);
        let mut kicked = [Vec3A::ZERO; CHUNK];
        for (index, (position, before)) in positions.iter_mut().zip(&mut *velocities).enumerate() {
            let last = Vec3A::from(before.value);
            kicked[index] = self.kicked(first + index, position.value, last);
            let free = limit_speed(kicked[index], params);
            let step = anticipated(free, last, params.liquid(self.liquid(first + index))) * params.dt;
            let left = before.clearance - step.length() - params.collider_speed * params.dt;
            let is_clear = (before.clearance >= CONTACT_RANGE)
                & (left >= CONTACT_RANGE / 2.0)
                & !position.tag.is_rigid();
            let is_moved = BVec4A::splat(is_clear);
            let step = Vec4::select(is_moved, step.extend(0.0), Vec4::ZERO);
            position.value = walls.scale.moved(position.value, Vec3A::from_vec4(step));
            *before = cast(Vec4::select(is_moved, free.extend(left), cast(*before)));
            left_over.offer(index, !is_clear);
        }

        let mut cached = self.found.contacts[chunk].iter();
        loads.clear();
        for index in left_over.iter() {
            let (position, before) = (&mut positions[index], &mut velocities[index]);
            if position.tag.is_rigid() {
                self.pass_on(position, before, first + index, loads);
                continue;
            }
            let near = if before.clearance < CONTACT_RANGE { cached.next() } else { None };
            // A closure would be compiled apart, without the vector instructions.
            let (clearance, contacts, slopes) = match near {
                Some(near) => near,
                None => (walls.contacts(position.value, 0.0).clearance, &[][..], &[][..]),
            };
            let (at, motion) = (position.value, [before.value.into(), kicked[index]]);
            let state = (
                self.found.pressures[first + index].compression()
                    + self.found.kicks[first + index].added_compression(),
                position.tag.is_calming(),
                self.liquid(first + index),
            );
            // Most have one contact, and a copy for that has no loops.
            (position.value, *before) = match contacts.len() {
                1 => self.meet_walls(at, motion, state, (clearance, &contacts[..1], &slopes[..1]), loads),
                _ => self.meet_walls(at, motion, state, (clearance, contacts, slopes), loads),
            };
        }
    }

    #[inline(always)]
    fn liquid(&self, slot: usize) -> u8 {
        self.found.kicks[slot].liquid()
    }

    /// A particle's velocity after all that acts on it but the walls.
    #[inline(always)]
    fn kicked(&self, slot: usize, position: IVec3, before: Vec3A) -> Vec3A {
        let Self { params, walls, .. } = *self;
        let kick = self.found.kicks[slot].value()
            + self.found.coarse_kicks.get(slot).map_or(Vec3A::ZERO, CoarseKick::value);
        let mut velocity = before + kick.clamp_length_max(params.max_kick) + Vec3A::from(params.gravity_kick);
        for field in walls.meshes.holding(self.force_fields, |field| &field.zone, position) {
            velocity += Vec3A::from(field.acceleration_at(position, walls.scale) * params.dt);
        }
        velocity
    }

    /// A rigid particle gives its kick to its piece, if the water can move that.
    #[inline(always)]
    fn pass_on(&self, position: &Position, velocity: &mut Velocity, slot: usize, loads: &mut Loads) {
        let frame = || self.walls.frame_of(self.attributes[position.tag.origin()].piece(), self.params);
        match position.tag.is(Kind::Carried).then(frame).filter(|frame| frame.has(ColliderPart::FREE)) {
            Some(frame) => loads.extend(push_piece(
                frame,
                position.value,
                velocity.value,
                (self.found.kicks[slot].value().into(), self.liquid(slot)),
                self.params,
                self.walls.scale,
            )),
            None => velocity.value = Vec3::ZERO,
        }
    }

    /// Takes the walls' pressure and friction, and moves without passing any.
    #[inline(always)]
    fn meet_walls(
        &self,
        position: IVec3,
        [before, velocity]: [Vec3A; 2],
        (compression, is_calming, liquid): (f32, bool, u8),
        (clearance, contacts, slopes): (f32, &[Contact], &[f32]),
        loads: &mut Loads,
    ) -> (IVec3, Velocity) {
        let Self { params, walls, .. } = *self;
        let pushed = |collider: u32, at, impulse: Vec3A, stiffness: Vec3A| {
            let part = &walls.parts[collider as usize];
            if part.has(ColliderPart::FREE) {
                let arm = walls.scale.between(part.shape.pivot, at);
                loads.push((
                    part.body,
                    load::push(part, arm, [impulse.into(), stiffness.into()], liquid, params),
                ));
            }
        };
        let mut mover = Mover {
            params,
            walls,
            position,
            velocity,
            bounce: bounce_at(compression, params, liquid),
            stopped_by: None,
            pushed,
        };
        mover.apply_wall_forces(contacts, slopes, (compression, is_calming), params.liquid(liquid));
        let mut velocity = limit_speed(mover.velocity, params);
        let swept = anticipated(velocity, before, params.liquid(liquid));
        mover.velocity = swept;
        let clearance = mover.sweep(contacts, clearance);
        // The anticipation is taken off again, except where a wall has already stopped it.
        let halted = mover.velocity - swept;
        if halted.length_squared() > LEAST_HALT * LEAST_HALT {
            let away = halted.normalize();
            let taken = away * (swept - velocity).dot(away);
            velocity += halted + taken;
            if let Some(collider) = mover.stopped_by {
                (mover.pushed)(collider, mover.position, -taken, Vec3A::ZERO);
            }
        }
        (mover.position, Velocity { value: velocity.into(), clearance })
    }
}
