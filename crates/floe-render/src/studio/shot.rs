//! What one picture holds.

use floe::{Pose, Shape};

use super::Camera;
use crate::{Material, ParticleColor, ParticleSource, Quality, View};

/// A solid thing in the backdrop.
#[derive(Clone, Debug, PartialEq)]
pub struct Solid {
    pub(super) shape: Shape,
    pub(super) pose: Pose,
    pub(super) hollow: bool,
    pub(super) free: bool,
}

impl Solid {
    /// A fixed, filled solid.
    pub fn new(shape: Shape, pose: Pose) -> Self {
        Self { shape, pose, hollow: false, free: false }
    }

    /// Makes it a container. Only its floor and far walls are drawn, so that the camera sees into it.
    pub fn hollow(self, hollow: bool) -> Self {
        Self { hollow, ..self }
    }

    /// Marks it as a free body, such as a floating crate, which is coloured apart.
    pub fn free(self, free: bool) -> Self {
        Self { free, ..self }
    }
}

/// Everything in one [`Studio`](super::Studio) picture.
#[derive(Clone, Copy, Debug)]
pub struct Shot<'a> {
    pub(super) camera: Camera,
    pub(super) particles: ParticleSource<'a>,
    pub(super) spacing: f32,
    pub(super) solids: &'a [Solid],
    pub(super) view: View,
    pub(super) material: Material,
    pub(super) quality: Quality,
    pub(super) particle_color: ParticleColor,
}

impl<'a> Shot<'a> {
    /// Clear water with no solids. `spacing` is the distance between particles at rest, m.
    pub fn new(camera: Camera, particles: ParticleSource<'a>, spacing: f32) -> Self {
        Self {
            camera,
            particles,
            spacing,
            solids: &[],
            view: View::default(),
            material: Material::default(),
            quality: Quality::default(),
            particle_color: ParticleColor::default(),
        }
    }

    /// Sets the solids around and in the water.
    pub fn solids(self, solids: &'a [Solid]) -> Self {
        Self { solids, ..self }
    }

    /// Sets what the picture shows.
    pub fn view(self, view: View) -> Self {
        Self { view, ..self }
    }

    /// Sets the look of the liquid.
    pub fn material(self, material: Material) -> Self {
        Self { material, ..self }
    }

    /// Sets the quality level.
    pub fn quality(self, quality: Quality) -> Self {
        Self { quality, ..self }
    }

    /// Sets what colours the particles when they are drawn one by one.
    pub fn particle_color(self, particle_color: ParticleColor) -> Self {
        Self { particle_color, ..self }
    }
}
