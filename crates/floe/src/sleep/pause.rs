//! Places where time stands still for the water.

use glam::Vec3;
use rayon::prelude::*;

use crate::{
    dispatch::{CHUNK, fit},
    geometry::{MeshStore, Pose, Primitive, Shape},
    params::Params,
    particles::{Kind, Particles, PausedState, PressureState, Velocity},
};

/// Stops time for the water inside a shape, which then costs little: for what is off screen.
///
/// Paused water keeps its place, speed and heat, and dams the water around it. Emitters in the shape
/// wait, and free bodies that the water touches there are held where they are.
#[derive(Clone, Debug, PartialEq)]
pub struct Pause {
    pub(crate) shape: Shape,
    pub(crate) pose: Pose,
}

impl Pause {
    /// A pause of this shape at the origin.
    pub fn new(shape: Shape) -> Self {
        Self { shape, pose: Pose::IDENTITY }
    }

    /// Places it.
    pub fn at(mut self, pose: impl Into<Pose>) -> Self {
        self.pose = pose.into();
        self
    }
}

/// Holds the particles that doze or are in any pause still for a tick, or drops those that doze. New water needs one tick
/// to find its room, and free ice goes where its body does.
pub fn pause(
    (params, meshes): (&Params, &MeshStore),
    pauses: &[Primitive],
    older: usize,
    particles: &mut Particles,
) {
    let Particles { positions, velocities, densities, paused, pressure_states, .. } = particles;
    fit(paused, older);
    let rows = (positions, velocities, &*densities, &*pressure_states, paused)
        .into_par_iter()
        .with_min_len(8 * CHUNK);
    rows.filter(|row| !row.0.tag.is_dead()).for_each(|(position, velocity, &density, state, paused)| {
        let is_dozing = state.has(PressureState::DOZING);
        if is_dozing && params.drops_dozing != 0 {
            position.tag = position.tag.with(Kind::Rejected);
        } else if is_dozing || !position.tag.is(Kind::Carried) && meshes.any_holds(pauses, position.value) {
            position.tag = position.tag.with(Kind::Paused);
            *paused = PausedState { velocity: velocity.value, density };
            *velocity = Velocity { value: Vec3::ZERO, clearance: 0.0 };
        }
    });
}

/// Gives them their velocities back, at the end of the tick.
pub fn resume(Particles { positions, velocities, paused, .. }: &mut Particles) {
    (&*positions, velocities).into_par_iter().with_min_len(16 * CHUNK).for_each(|(position, velocity)| {
        if position.tag.is(Kind::Paused) {
            velocity.value = paused[position.tag.origin()].velocity;
        }
    });
}
