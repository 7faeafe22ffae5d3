//! One particle and its neighbours, as a closure sees them. Its twin is `gpu/custom/particle.wgsl`.

use std::{
    ops::Deref,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use glam::{IVec3, Vec3};

use super::{Attribute, Context, Surroundings, Value};
use crate::solver::{
    contacts::REACH,
    heat::{heat_at, temperature_of},
    kernel::{DENSITY, GRADIENT, MOST_COMPRESSION, OWN_DENSITY, SUPPORT},
    state::{DEAD, Motion, ORIGIN, Place, RIGID, Traits},
};

/// The most that one stage accelerates a particle, m/s².
pub(crate) const STRONGEST: f32 = 1e4;

/// A particle that is moved further than this many spacings is not drawn on its way.
pub(crate) const JUMP: f32 = 4.0;

/// The particles before a stage. Traits and rows are in the order in which the tick began.
pub(crate) struct Crowd<'a> {
    pub shared: &'a Surroundings<'a>,
    pub places: &'a [Place],
    pub motions: &'a [Motion],
    pub traits: &'a [Traits],
    pub rows: &'a [f32],
    /// Each particle's neighbours, with itself among them any number of times.
    pub lists: &'a [&'a [u32]],
    /// The bits of each density once it has been asked for, and zero until then.
    pub densities: &'a [AtomicU32],
}

fn nearness(apart: Vec3) -> f32 {
    (1.0 - apart.length_squared() / (SUPPORT * SUPPORT)).max(0.0)
}

fn polynomial(terms: [f32; 5], u: f32) -> f32 {
    terms.iter().rev().fold(0.0, |sum, term| sum * u + term)
}

impl<'a> Crowd<'a> {
    pub fn origin(&self, slot: usize) -> usize {
        (self.places[slot].extra & ORIGIN) as usize
    }

    pub fn row(&self, slot: usize) -> &'a [f32] {
        let width = self.shared.inputs.program.row_width();
        &self.rows[self.origin(slot) * width..][..width]
    }

    fn traits(&self, slot: usize) -> &Traits {
        &self.traits[self.origin(slot)]
    }

    /// The others within the kernel's support, each with the way to it in spacings.
    fn around(&'a self, slot: usize) -> impl Iterator<Item = (usize, Vec3)> {
        let (own, scale) = (self.places[slot].position, self.shared.obstacles.scale);
        self.lists[slot].iter().filter_map(move |&other| {
            let place = &self.places[other as usize];
            let apart = scale.between(own, place.position);
            let counts = other as usize != slot && place.extra & DEAD == 0 && nearness(apart) > 0.0;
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
        if self.motions[slot].extra < REACH {
            density += self.shared.obstacles.contacts(self.places[slot].position, 0.0).density().0;
        }
        self.densities[slot].store(density.to_bits(), Relaxed);
        density
    }

    fn pressure(&self, slot: usize) -> f32 {
        (self.density(slot) - 1.0).clamp(0.0, MOST_COMPRESSION)
            * self.shared.inputs.stiffness(self.shared.params)
    }

    /// The position, velocity and temperature, in SI.
    fn state(&self, slot: usize) -> (Vec3, Vec3, f32) {
        let scale = self.shared.obstacles.scale;
        let velocity = self.motions[slot].velocity * scale.spacing();
        (scale.to_metres(self.places[slot].position), velocity, temperature_of(self.traits(slot).heat))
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
    crowd: &'a Crowd<'a>,
    slot: usize,
    row: &'a mut [f32],
}

impl<'a> ParticleView<'a> {
    /// `row` is a copy of the particle's attributes.
    pub(crate) fn new(crowd: &'a Crowd<'a>, slot: usize, row: &'a mut [f32], sums: &'a mut [i64]) -> Self {
        let (position, velocity, temperature) = crowd.state(slot);
        let context = Context::new(crowd.shared, sums, crowd.traits(slot).id);
        Self { position, velocity, temperature, acceleration: Vec3::ZERO, context, crowd, slot, row }
    }

    /// Its [id](crate::Particle::id).
    pub fn id(&self) -> u32 {
        self.crowd.traits(self.slot).id
    }

    /// Whether it is ice.
    pub fn is_frozen(&self) -> bool {
        self.crowd.traits(self.slot).is_frozen()
    }

    /// Where it was when the tick began, m.
    pub fn previous_position(&self) -> Vec3 {
        self.crowd.shared.obstacles.scale.to_metres(self.crowd.traits(self.slot).previous)
    }

    /// Its density before this stage, kg/m³: the liquid's own in the bulk, and less at the surface.
    pub fn density(&self) -> f32 {
        self.crowd.density(self.slot) * self.rest_density()
    }

    /// Its pressure before this stage, above that of the air, Pa.
    pub fn pressure(&self) -> f32 {
        self.crowd.pressure(self.slot)
    }

    /// The value of one of its attributes.
    pub fn get<T: Value>(&self, attribute: Attribute<T>) -> T {
        T::from_floats(&self.row[self.crowd.shared.inputs.program.attributes[attribute.0].range()])
    }

    /// Changes one of its attributes. Neighbours see that after the stage.
    pub fn set<T: Value>(&mut self, attribute: Attribute<T>, value: T) {
        let numbers = &mut self.row[self.crowd.shared.inputs.program.attributes[attribute.0].range()];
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
        let crowd = self.crowd;
        crowd.around(self.slot).map(move |(slot, apart)| Neighbour { crowd, slot, apart })
    }

    /// What the stage has changed, beside the row; `None` if all must be dropped.
    pub(crate) fn finish(&mut self) -> Option<Edit> {
        let Self { position, velocity, temperature, acceleration, crowd, slot, .. } = *self;
        let state = [position, velocity, acceleration, Vec3::splat(temperature)];
        if !(self.context.admits(bytemuck::cast_slice(&state)) && self.context.admits(self.row)) {
            return None;
        }
        let (shared, before, mut edit) = (crowd.shared, crowd.state(slot), Edit::default());
        if temperature != before.2 {
            edit.heat = Some(heat_at(temperature.clamp(-273.15, 10_000.0)));
        }
        if crowd.places[slot].extra & RIGID != 0 {
            self.row[0] = 0.0;
            return Some(edit);
        }
        let scale = shared.obstacles.scale;
        if velocity != before.1 || acceleration != Vec3::ZERO {
            let acceleration = limited(acceleration, STRONGEST);
            let fastest = shared.params.max_speed * scale.spacing();
            edit.velocity =
                Some(limited(velocity + acceleration * shared.seconds, fastest) / scale.spacing());
            edit.acceleration = acceleration.length();
        }
        if position != before.0 {
            // By the difference, since metres are coarser than units far from the origin.
            let step = scale.to_units(position - before.0);
            edit.position = shared.place_of(position).map(|_| crowd.places[slot].position.wrapping_add(step));
            if edit.position.is_none() {
                self.remove();
            }
        }
        Some(edit)
    }
}

/// Shortens a vector, also one whose square would overflow.
fn limited(vector: Vec3, most: f32) -> Vec3 {
    vector.clamp(Vec3::splat(-1e15), Vec3::splat(1e15)).clamp_length_max(most)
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
    crowd: &'a Crowd<'a>,
    slot: usize,
    /// In spacings.
    apart: Vec3,
}

impl Neighbour<'_> {
    /// The way to it from the stage's particle, m.
    pub fn offset(&self) -> Vec3 {
        self.apart * self.crowd.shared.inputs.spacing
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
        self.apart * (u * polynomial(GRADIENT, u) / self.crowd.shared.inputs.spacing)
    }

    /// World position, m.
    pub fn position(&self) -> Vec3 {
        self.crowd.state(self.slot).0
    }

    /// Velocity, m/s.
    pub fn velocity(&self) -> Vec3 {
        self.crowd.state(self.slot).1
    }

    /// Temperature, °C.
    pub fn temperature(&self) -> f32 {
        self.crowd.state(self.slot).2
    }

    /// Density, kg/m³.
    pub fn density(&self) -> f32 {
        self.crowd.density(self.slot) * self.crowd.shared.inputs.rest_density
    }

    /// Pressure, Pa.
    pub fn pressure(&self) -> f32 {
        self.crowd.pressure(self.slot)
    }

    /// Its [id](crate::Particle::id).
    pub fn id(&self) -> u32 {
        self.crowd.traits(self.slot).id
    }

    /// Whether it is ice.
    pub fn is_frozen(&self) -> bool {
        self.crowd.traits(self.slot).is_frozen()
    }

    /// The value of one of its attributes.
    pub fn get<T: Value>(&self, attribute: Attribute<T>) -> T {
        let range = self.crowd.shared.inputs.program.attributes[attribute.0].range();
        T::from_floats(&self.crowd.row(self.slot)[range])
    }
}
