//! The numbers that the per-particle kernels read.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{Grid, Scale, Schedule, kernel, state::COARSE_STEPS};
use crate::Settings;

/// One tick's constants. A "kick" is a change of velocity in one substep.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Params {
    pub grid: Grid,
    pub gravity_kick: Vec3,
    /// The substep, s.
    pub dt: f32,
    pub units_per_spacing: f32,
    pub spacings_per_unit: f32,
    /// The kick from a unit gradient of compression.
    pub pressure_kick: f32,
    pub viscosity_kick: f32,
    pub tension_kick: f32,
    pub max_kick: f32,
    pub max_speed: f32,
    /// Below one while settling.
    pub speed_kept: f32,
    /// The share of its sliding speed that viscosity takes from the layer at a wall in a substep.
    pub wall_grip: f32,
    pub wall_friction: f32,
    pub wall_bounce: f32,
    /// Neighbours are listed where particles will be this many seconds on: half way to the next search.
    pub lead: f32,
    /// No point of any solid moves faster.
    pub solid_speed: f32,
    /// A height, in position units.
    pub kill_below: i32,
    /// The height under which nothing is left to hit, in position units.
    pub floor: i32,
    /// The slot of the first new particle; no older one has a higher slot.
    pub first_arrival: u32,
    /// The slots in use, new particles included.
    pub slots: u32,
    /// How many of the last new particles came from emitters.
    pub emitted: u32,
    /// Where each kind of solid ends in a GPU's array of them.
    pub tree_end: u32,
    pub drains_end: u32,
    pub forces_end: u32,
    pub probes_end: u32,
    pub body_count: u32,
    pub tick_seconds: f32,
    /// See [`velocity_scale`](super::zones::velocity_scale).
    pub velocity_scale: f32,
    pub heats_end: u32,
    /// The index of the solid that carries the first slot of free ice.
    pub first_ice: u32,
    /// Thermal diffusivity times `heat_seconds`.
    pub conduction: f32,
    /// °C.
    pub air_temperature: f32,
    pub air_strength: f32,
    /// How many changes of phase the outcome has room for.
    pub most_changes: u32,
    pub assignment_count: u32,
    /// The low bits of this tick's number, and of the last that the assignments know of.
    pub tick: u32,
    pub assigned_tick: u32,
    pub pauses_end: u32,
    /// The time whose heat the tick carries, s.
    pub heat_seconds: f32,
    /// Makes a particle's stir of the square of how far it went; see [`Tally::stir`](super::Tally::stir).
    pub stir_scale: f32,
    /// The most blocks in a GPU's list of neighbours.
    pub list_blocks: u32,
    /// The low bits of a position that a [pressing](super::state::pressing) leaves out.
    pub coarse_bits: u32,
    pub sealed_end: u32,
}

impl Params {
    /// The part that follows from the liquid and the schedule.
    pub fn new(settings: &Settings, scale: Scale, schedule: &Schedule) -> Self {
        let (spacing, dt) = (scale.spacing(), schedule.dt);
        let viscosity = settings.viscosity / settings.density / spacing.powi(2);
        let tension = settings.surface_tension / settings.density / spacing.powi(3);
        // Tension that pressure cannot answer would collapse the water.
        let tension = tension.min(0.05 * (schedule.sound_speed / spacing).powi(2));
        // Particles cannot show a capillary length under a quarter of a spacing, so that costs nothing.
        let capillary_squared = tension / (settings.gravity.length() / spacing).max(1e-9);
        let resolved = (16.0 * capillary_squared - 1.0).clamp(0.0, 1.0);
        let window = schedule.substeps as f32 / schedule.searches as f32;
        Self {
            gravity_kick: settings.gravity / spacing * dt,
            dt,
            units_per_spacing: scale.units_per_spacing(),
            spacings_per_unit: scale.units_per_spacing().recip(),
            coarse_bits: (scale.units_per_spacing() as u32 / COARSE_STEPS).max(1).ilog2(),
            pressure_kick: (schedule.sound_speed / spacing).powi(2) * dt,
            viscosity_kick: kernel::VISCOSITY_SCALE
                * schedule.thin_viscosity
                * dt
                * if schedule.thin_once { window } else { 1.0 },
            tension_kick: kernel::TENSION_SCALE * tension * resolved * dt,
            max_kick: settings.max_acceleration / spacing * dt,
            max_speed: settings.max_speed / spacing,
            speed_kept: 1.0,
            // The layer is one spacing thick and its middle is half a spacing from the wall.
            wall_grip: 2.0 * viscosity * dt,
            wall_friction: settings.wall_friction,
            wall_bounce: settings.wall_bounce,
            lead: (window - 1.0) * dt / 2.0,
            ..Self::default()
        }
    }
}
