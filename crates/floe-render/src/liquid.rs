//! The uniform that every water shader reads.

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec3};

use crate::palette::Palette;
use crate::{Look, ParticleColor, View};

/// The ripples repeat after this long, s, so that their phase keeps its precision.
const RIPPLE_LOOP: f64 = 64.0;
/// The wetness table counts no further than this and the longest drying, s. Then all is dry at once.
const WET_LOOP: f64 = 64_000.0;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Liquid {
    pub up: Vec3,
    gravity: f32,
    absorption: Vec3,
    refractive_index: f32,
    scattering: Vec3,
    roughness: f32,
    pub grid_size: UVec3,
    pub max_particles: u32,
    pub spacing: f32,
    pub seconds: f32,
    clock: f32,
    ripples: f32,
    foam: f32,
    step: u32,
    color_min: f32,
    color_max: f32,
    color_by: u32,
    refraction_steps: u32,
    reflection_steps: u32,
    /// The number of slots for foam; 0 when there is none.
    pub specks: u32,
    dye: f32,
    /// 1 if each particle is drawn as a sphere.
    pub spheres: u32,
    pub crossings: u32,
    shaft_steps: u32,
    /// 0 if nothing looks wet.
    pub drying_seconds: f32,
    pub wet_clock: f32,
    /// 1 if the host draws the liquids.
    pub meshed: u32,
    /// Slow work is done in one step of so many.
    turns: u32,
    pub palette: Palette,
}

impl Liquid {
    /// For step number `step`, which lasts `seconds` and ends `elapsed` seconds after the first began.
    pub fn new(
        look: &Look,
        spacing: f32,
        max_particles: u32,
        seconds: f32,
        (step, elapsed): (u32, f64),
    ) -> Self {
        let (material, budget) = (look.material, look.quality.budget());
        let (color_by, color_min, color_max) = match look.particle_color {
            ParticleColor::Speed { low, high } => (0, low, high),
            ParticleColor::Density { low, high } => (1, low, high),
            ParticleColor::Temperature { low, high } => (2, low, high),
        };
        let foams = look.liquids.iter().flatten().chain([&material]).any(|it| it.foam > 0.0);
        Self {
            up: (-look.gravity).normalize_or(Vec3::Y),
            gravity: look.gravity.length(),
            absorption: material.absorption,
            refractive_index: material.refractive_index,
            scattering: material.scattering,
            roughness: material.roughness,
            grid_size: grid_size(max_particles),
            max_particles,
            spacing,
            seconds,
            clock: (elapsed / RIPPLE_LOOP).fract() as f32,
            ripples: material.ripples,
            foam: material.foam,
            dye: material.dye,
            spheres: look.view.shows_spheres().into(),
            crossings: if look.view.shows_spheres() || look.view == View::Mesh {
                0
            } else {
                budget.crossings
            },
            shaft_steps: budget.shaft_steps,
            drying_seconds: if budget.wets && look.view == View::Surface { look.drying_seconds } else { 0.0 },
            wet_clock: (elapsed % WET_LOOP) as f32,
            meshed: (look.view == View::Mesh).into(),
            turns: if seconds < 0.02 { 2 } else { 1 },
            palette: Palette::new(look),
            step,
            color_min,
            color_max,
            color_by,
            refraction_steps: budget.refraction_steps,
            reflection_steps: budget.reflection_steps,
            specks: if foams && look.view.is_shaded() { budget.foam_specks } else { 0 },
        }
    }

    /// Whether this step does the slow work that has this number.
    pub fn is_turn_of(&self, work: u32) -> bool {
        self.seconds > 0.0 && self.step % self.turns == work % self.turns
    }

    /// How many specks of spray may be drawn as drops. As `DROP_EVERY` in `foam/speck.wgsl`.
    pub fn spray_drops(&self) -> u32 {
        self.specks / 16
    }

    /// The same liquid, for another set of particles.
    pub fn sized_for(&self, max_particles: u32) -> Self {
        Self { grid_size: grid_size(max_particles), max_particles, ..*self }
    }
}

/// About one bucket for each particle, in a block that is wider than it is high.
fn grid_size(max_particles: u32) -> UVec3 {
    let bits = max_particles.next_power_of_two().ilog2().clamp(12, 20);
    let wide = bits.div_ceil(3);
    UVec3::new(1 << wide, 1 << (bits - 2 * wide), 1 << wide)
}

#[cfg(test)]
#[test]
fn layout_matches_the_shader() {
    crate::gpu::testing::assert_layout!(
        "liquid",
        "Liquid",
        Liquid {
            up,
            gravity,
            absorption,
            refractive_index,
            scattering,
            roughness,
            grid_size,
            max_particles,
            spacing,
            seconds,
            clock,
            ripples,
            foam,
            step,
            color_min,
            color_max,
            color_by,
            refraction_steps,
            reflection_steps,
            specks,
            dye,
            spheres,
            crossings,
            shaft_steps,
            drying_seconds,
            wet_clock,
            meshed,
            turns,
            palette,
        }
    );
}
