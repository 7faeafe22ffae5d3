//! What one picture holds.

use floe::{Collider, Key, Pose, Shape, custom::Map};

use super::Camera;
use crate::{Look, Material, ParticleColor, ParticleSource, Quality, Renderer, StillWater, Style, View};
use glam::Vec3;

/// A solid thing in the backdrop.
#[derive(Clone, Debug, PartialEq)]
pub struct Solid {
    pub(super) shape: Shape,
    pub(super) pose: Pose,
    pub(super) hollow: bool,
    pub(super) open_top: bool,
    pub(super) free: bool,
}

impl Solid {
    /// A fixed, filled solid.
    pub fn new(shape: Shape, pose: Pose) -> Self {
        Self { shape, pose, hollow: false, open_top: false, free: false }
    }

    /// Makes it a container. Only its floor and far walls are drawn, so that the camera sees into it.
    pub fn hollow(self, hollow: bool) -> Self {
        Self { hollow, ..self }
    }

    /// Makes it a container with no lid on its own +y side.
    pub fn open_top(self, open_top: bool) -> Self {
        Self { open_top, ..self }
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
    pub(super) still: &'a [StillWater],
    pub(super) spacing: f32,
    pub(super) solids: &'a [Solid],
    colliders: Option<&'a [(Key, Collider)]>,
    pub(super) wetness: Option<&'a Map>,
    pub(super) look: Look,
}

impl<'a> Shot<'a> {
    /// Clear water with no solids. `spacing` is the distance between particles at rest, m.
    pub fn new(camera: Camera, particles: ParticleSource<'a>, spacing: f32) -> Self {
        Self {
            camera,
            particles,
            still: &[],
            spacing,
            solids: &[],
            colliders: None,
            wetness: None,
            look: Look::default(),
        }
    }

    /// Sets the water that does not move, which is drawn with the particles.
    pub fn still(self, still: &'a [StillWater]) -> Self {
        Self { still, ..self }
    }

    /// Sets the solids around and in the water.
    pub fn solids(self, solids: &'a [Solid]) -> Self {
        Self { solids, ..self }
    }

    /// Sets what the water is cut off at, if that is not just the solids.
    pub fn colliders(self, colliders: &'a [(Key, Collider)]) -> Self {
        Self { colliders: Some(colliders), ..self }
    }

    pub(super) fn give_to(&self, renderer: &mut Renderer) {
        let of_solid = |(key, it): (u64, &Solid)| {
            (key.into(), Collider::new(it.shape.clone()).at(it.pose).hollow(it.hollow).open_top(it.open_top))
        };
        match self.colliders {
            Some(colliders) => renderer.set_colliders(colliders),
            None => renderer.set_colliders(&Vec::from_iter((0..).zip(self.solids).map(of_solid))),
        }
        renderer.set_still(self.still);
    }

    /// Makes the solids look wet where they touch a plane whose first number, from 0 to 1, says so. They then have
    /// no wetness of the renderer's own.
    pub fn wetness(self, wetness: Option<&'a Map>) -> Self {
        let drying_seconds = if wetness.is_some() { 0.0 } else { Look::default().drying_seconds };
        Self { wetness, look: Look { drying_seconds, ..self.look }, ..self }
    }

    /// Sets whether the particles' tints colour the water.
    pub fn tinted(self, tinted: bool) -> Self {
        Self { look: Look { tinted, ..self.look }, ..self }
    }

    /// Sets what the picture shows.
    pub fn view(self, view: View) -> Self {
        Self { look: Look { view, ..self.look }, ..self }
    }

    /// Sets the look of the main liquid.
    pub fn material(self, material: Material) -> Self {
        Self { look: Look { material, ..self.look }, ..self }
    }

    /// Sets the looks of the other liquids, from number 1 on. Any beyond number 15 are ignored.
    pub fn liquids(self, materials: impl IntoIterator<Item = Material>) -> Self {
        let mut materials = materials.into_iter();
        Self { look: Look { liquids: std::array::from_fn(|_| materials.next()), ..self.look }, ..self }
    }

    /// Sets how clear liquids are shaded.
    pub fn style(self, style: Style) -> Self {
        Self { look: Look { style, ..self.look }, ..self }
    }

    /// Sets the quality level.
    pub fn quality(self, quality: Quality) -> Self {
        Self { look: Look { quality, ..self.look }, ..self }
    }

    /// Sets what colours the particles when they are drawn one by one.
    pub fn particle_color(self, particle_color: ParticleColor) -> Self {
        Self { look: Look { particle_color, ..self.look }, ..self }
    }

    /// Sets the simulation's gravity, m/s², which spray falls by.
    pub fn gravity(self, gravity: Vec3) -> Self {
        Self { look: Look { gravity, ..self.look }, ..self }
    }
}
