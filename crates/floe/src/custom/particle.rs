//! One particle and its neighbours, as a closure sees them.

use std::{
    ops::Deref,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use glam::{IVec3, Vec3};

use super::{Attribute, Context, Shared, Value};
use crate::{
    geometry::bake::CONTACT_RANGE,
    particles::{Attributes, Position, PressureState, Velocity},
    pressure::apply::carried,
    sph::kernel::{DENSITY, GRADIENT, OWN_DENSITY, nearness, polynomial},
    sph::room::felt_compression,
    substance::Phases,
};

/// The most that one stage accelerates a particle, m/s².
pub(crate) const MAX_ACCELERATION: f32 = 1e4;

/// A particle that is moved further than this many spacings is not drawn on its way.
pub(crate) const TELEPORT_DISTANCE: f32 = 4.0;

/// The particles before a stage. Attributes and rows are in the order in which the tick began.
pub(crate) struct ParticlesBefore<'a> {
    pub shared: &'a Shared<'a>,
    pub positions: &'a [Position],
    pub velocities: &'a [Velocity],
    pub attributes: &'a [Attributes],
    pub pressure_states: &'a [PressureState],
    pub rows: &'a [f32],
    /// Each particle's neighbours, with itself among them any number of times.
    pub lists: &'a [&'a [u32]],
    /// The bits of each density once it has been asked for, and zero until then.
    pub densities: &'a [AtomicU32],
}

impl<'a> ParticlesBefore<'a> {
    pub fn origin(&self, slot: usize) -> usize {
        self.positions[slot].tag.origin()
    }

    pub fn row(&self, slot: usize) -> &'a [f32] {
        let width = self.shared.inputs.program.row_width();
        &self.rows[self.origin(slot) * width..][..width]
    }

    fn attributes(&self, slot: usize) -> &Attributes {
        &self.attributes[self.origin(slot)]
    }

    /// The others within the kernel's support, each with the way to it in spacings.
    fn around(&'a self, slot: usize) -> impl Iterator<Item = (usize, Vec3)> {
        let (own, scale) = (self.positions[slot].value, self.shared.walls.scale);
        self.lists[slot].iter().filter_map(move |&other| {
            let theirs = &self.positions[other as usize];
            let apart = scale.between(own, theirs.value);
            let counts = other as usize != slot && !theirs.tag.is_dead() && nearness(apart) > 0.0;
            counts.then_some((other as usize, apart))
        })
    }

    /// Over rest density.
    fn density(&self, slot: usize) -> f32 {
        let known = self.densities[slot].load(Relaxed);
        if known != 0 {
            return f32::from_bits(known);
        }
        let weights =
            self.around(slot).map(|(_, apart)| nearness(apart)).map(|u| u * u * polynomial(DENSITY, u));
        let mut density = OWN_DENSITY + weights.sum::<f32>();
        if self.velocities[slot].clearance < CONTACT_RANGE {
            density += self.shared.walls.contacts(self.positions[slot].value, 0.0).density().0;
        }
        self.densities[slot].store(density.to_bits(), Relaxed);
        density
    }

    fn pressure(&self, slot: usize) -> f32 {
        let (params, state) = (self.shared.params, self.pressure_states[self.origin(slot)]);
        let coarse = if params.max_blocks > 0 {
            carried(state.coarse()) * params.head * params.dt / params.pressure_kick
        } else {
            0.0
        };
        (felt_compression(self.density(slot), self.positions[slot].tag, state, params) + coarse)
            * self.shared.inputs.stiffness(params)
    }

    /// The position, velocity and temperature, in SI.
    fn state(&self, slot: usize) -> (Vec3, Vec3, f32) {
        let scale = self.shared.walls.scale;
        let velocity = self.velocities[slot].value * scale.spacing();
        (
            scale.to_metres(self.positions[slot].value),
            velocity,
            self.phases(slot).temperature_of(self.attributes(slot).heat),
        )
    }

    fn phases(&self, slot: usize) -> &Phases {
        &self.shared.params.liquid(self.attributes(slot).liquid()).phases
    }
}

/// What a stage leaves of one particle, in solver units.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Edit {
    pub position: Option<IVec3>,
    pub velocity: Option<Vec3>,
    pub heat: Option<f32>,
    /// m/s².
    pub acceleration: f32,
}

/// The particle that a [`Stage`](super::Stage) is running for. It is also a [`Context`].
///
/// If the stage leaves any of its numbers not finite, all its changes to this particle are dropped.
/// Ice that is part of a piece cannot be moved or removed.
pub struct ParticleView<'a> {
    /// World position, m. A particle that is put somewhere else meets no collider on the way.
    pub position: Vec3,
    /// Velocity, m/s.
    pub velocity: Vec3,
    /// Temperature, °C. Below zero the particle freezes; from zero up it melts.
    pub temperature: f32,
    acceleration: Vec3,
    pub(crate) context: Context<'a>,
    before: &'a ParticlesBefore<'a>,
    slot: usize,
    row: &'a mut [f32],
}

impl<'a> ParticleView<'a> {
    /// `row` is a copy of the particle's attributes.
    pub(crate) fn new(
        before: &'a ParticlesBefore<'a>,
        slot: usize,
        row: &'a mut [f32],
        sums: &'a mut [i64],
    ) -> Self {
        let (position, velocity, temperature) = before.state(slot);
        let context = Context::new(before.shared, sums, before.attributes(slot).id);
        Self { position, velocity, temperature, acceleration: Vec3::ZERO, context, before, slot, row }
    }

    /// Its [id](crate::Particle::id).
    pub fn id(&self) -> u32 {
        self.before.attributes(self.slot).id
    }

    /// Whether it is ice.
    pub fn is_frozen(&self) -> bool {
        self.before.attributes(self.slot).is_frozen()
    }

    /// Where it was when the tick began, m.
    pub fn previous_position(&self) -> Vec3 {
        self.before.shared.walls.scale.to_metres(self.before.attributes(self.slot).previous)
    }

    /// Its density before this stage, kg/m³: the liquid's own in the bulk, and less at the surface.
    pub fn density(&self) -> f32 {
        self.before.density(self.slot) * self.rest_density()
    }

    /// Its pressure before this stage, above that of the air, Pa.
    pub fn pressure(&self) -> f32 {
        self.before.pressure(self.slot)
    }

    /// The value of one of its attributes.
    pub fn get<T: Value>(&self, attribute: Attribute<T>) -> T {
        T::from_floats(&self.row[self.before.shared.inputs.program.attributes[attribute.0].range()])
    }

    /// Changes one of its attributes. Neighbours see that after the stage.
    pub fn set<T: Value>(&mut self, attribute: Attribute<T>, value: T) {
        let numbers = &mut self.row[self.before.shared.inputs.program.attributes[attribute.0].range()];
        numbers.iter_mut().zip(value.floats()).for_each(|(old, &new)| *old = new);
    }

    /// Accelerates it for [`step_seconds`](Context::step_seconds), m/s².
    pub fn accelerate(&mut self, acceleration: Vec3) {
        self.acceleration += acceleration;
    }

    /// Pushes it for [`step_seconds`](Context::step_seconds), N.
    pub fn add_force(&mut self, force: Vec3) {
        self.acceleration += force / self.particle_mass();
    }

    /// Removes it as the next tick begins. No more stages run for it, and it counts as drained.
    pub fn remove(&mut self) {
        self.row[0] = 1.0;
    }

    /// The other particles within two spacings, as they were before this stage.
    pub fn neighbours(&self) -> impl Iterator<Item = Neighbour<'a>> + use<'a> {
        let before = self.before;
        before.around(self.slot).map(move |(slot, apart)| Neighbour { before, slot, apart })
    }

    /// What the stage has changed, beside the row; `None` if all must be dropped.
    pub(crate) fn finish(&mut self) -> Option<Edit> {
        let Self { position, velocity, temperature, acceleration, before, slot, .. } = *self;
        let state = [position, velocity, acceleration, Vec3::splat(temperature)];
        if !(self.context.check_finite(bytemuck::cast_slice(&state)) && self.context.check_finite(self.row)) {
            return None;
        }
        let (shared, was, mut edit) = (before.shared, before.state(slot), Edit::default());
        if temperature != was.2 {
            edit.heat = Some(before.phases(slot).heat_at(temperature.clamp(-273.15, 10_000.0)));
        }
        if before.positions[slot].tag.is_rigid() {
            self.row[0] = 0.0;
            return Some(edit);
        }
        let scale = shared.walls.scale;
        if velocity != was.1 || acceleration != Vec3::ZERO {
            let acceleration = limited(acceleration, MAX_ACCELERATION);
            let fastest = shared.params.max_speed * scale.spacing();
            edit.velocity =
                Some(limited(velocity + acceleration * shared.seconds, fastest) / scale.spacing());
            edit.acceleration = acceleration.length();
        }
        if position != was.0 {
            // By the difference, since metres are coarser than units far from the origin.
            let step = scale.to_units(position - was.0);
            edit.position =
                shared.units_of(position).map(|_| before.positions[slot].value.wrapping_add(step));
            if edit.position.is_none() {
                self.remove();
            }
        }
        Some(edit)
    }
}

/// Shortens a vector, also one whose square would overflow.
fn limited(vector: Vec3, limit: f32) -> Vec3 {
    vector.clamp(Vec3::splat(-1e15), Vec3::splat(1e15)).clamp_length_max(limit)
}

impl<'a> Deref for ParticleView<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        &self.context
    }
}

/// A particle near the one that a stage is running for, as it was before the stage.
#[derive(Clone, Copy)]
pub struct Neighbour<'a> {
    before: &'a ParticlesBefore<'a>,
    slot: usize,
    /// In spacings.
    apart: Vec3,
}

impl Neighbour<'_> {
    /// The way to it from the stage's particle, m.
    pub fn offset(&self) -> Vec3 {
        self.apart * self.before.shared.inputs.spacing
    }

    /// The length of that, m.
    pub fn distance(&self) -> f32 {
        self.offset().length()
    }

    /// The smoothing kernel times a particle's volume. In the bulk, the neighbours' weights and the
    /// 0.29 of the particle itself add up to 1.
    pub fn weight(&self) -> f32 {
        let u = nearness(self.apart);
        u * u * polynomial(DENSITY, u)
    }

    /// How the weight changes as the stage's particle moves, 1/m. It points toward the neighbour.
    pub fn gradient(&self) -> Vec3 {
        let u = nearness(self.apart);
        self.apart * (u * polynomial(GRADIENT, u) / self.before.shared.inputs.spacing)
    }

    /// World position, m.
    pub fn position(&self) -> Vec3 {
        self.before.state(self.slot).0
    }

    /// Velocity, m/s.
    pub fn velocity(&self) -> Vec3 {
        self.before.state(self.slot).1
    }

    /// Temperature, °C.
    pub fn temperature(&self) -> f32 {
        self.before.state(self.slot).2
    }

    /// Density, kg/m³.
    pub fn density(&self) -> f32 {
        self.before.density(self.slot) * self.before.shared.inputs.rest_density
    }

    /// Pressure, Pa.
    pub fn pressure(&self) -> f32 {
        self.before.pressure(self.slot)
    }

    /// Its [id](crate::Particle::id).
    pub fn id(&self) -> u32 {
        self.before.attributes(self.slot).id
    }

    /// Whether it is ice.
    pub fn is_frozen(&self) -> bool {
        self.before.attributes(self.slot).is_frozen()
    }

    /// The value of one of its attributes.
    pub fn get<T: Value>(&self, attribute: Attribute<T>) -> T {
        let range = self.before.shared.inputs.program.attributes[attribute.0].range();
        T::from_floats(&self.before.row(self.slot)[range])
    }
}
