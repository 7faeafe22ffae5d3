//! The numbers that every kernel can read.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec2, Vec3};

use crate::{
    liquid::{LiquidSet, MAX_LIQUIDS},
    substance::Phases,
};

/// One tick's constants, in solver units. A *kick* is a change of velocity in one substep.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Params {
    /// Gravity times the substep.
    pub gravity_kick: Vec3,
    /// The substep, s.
    pub dt: f32,
    pub units_per_spacing: f32,
    pub spacings_per_unit: f32,
    /// The kick from a unit gradient of compression: `c² dt`.
    pub pressure_kick: f32,
    pub max_kick: f32,
    pub max_speed: f32,
    /// Below one while settling.
    pub speed_kept: f32,
    /// Neighbours are listed where particles will be this many seconds on: half way to the next search.
    pub sort_lead: f32,
    /// No point of any collider moves faster.
    pub collider_speed: f32,
    /// A height, in position units.
    pub kill_below: i32,
    /// The height under which nothing is left to hit, in position units.
    pub floor: i32,
    /// The slot of the first new particle; no older one has a higher slot.
    pub first_new: u32,
    /// The slots in use, new particles included.
    pub slots: u32,
    /// How many of the last new particles came from emitters.
    pub emitted: u32,
    /// The nodes of the BVH, and the frames of ice that follow them from `first_ice` on.
    pub collider_count: u32,
    pub first_ice: u32,
    pub drain_count: u32,
    pub force_count: u32,
    pub probe_count: u32,
    pub heat_zone_count: u32,
    pub pause_count: u32,
    pub body_count: u32,
    pub tick_seconds: f32,
    /// Makes whole numbers of the velocities that probes add up.
    pub velocity_scale: f32,
    /// °C.
    pub air_temperature: f32,
    /// The rate at which the air pulls, times the tick.
    pub air_strength: f32,
    /// How many changes of phase the readback has room for.
    pub max_changes: u32,
    pub assignment_count: u32,
    /// The low bits of this tick's number, and of the last that the assignments of ice know of.
    pub tick: u32,
    pub assigned_tick: u32,
    /// One over the square of how far calm water goes in a tick.
    pub displacement_scale: f32,
    /// The most blocks in a GPU's list of neighbours.
    pub list_blocks: u32,
    /// The low bits of a position that a packed pressure leaves out.
    pub coarse_bits: u32,
    /// The speed that a wall takes from sparse water in a substep.
    pub pinning_kick: f32,
    /// Pressure grows no further.
    pub max_compression: f32,
    /// The steps by which the limits of eased particles rise in this tick.
    pub limit_growth: u32,
    /// The unit of coarse pressure: that under one spacing of water, on Earth or in stronger gravity.
    pub head: f32,
    /// The most that anything in the world could press with, in a particle's own heads.
    pub max_coarse_pressure: f32,
    /// Zero if there is no coarse pressure.
    pub max_blocks: u32,
    /// The runs of free bodies' volume samples.
    pub sample_runs: u32,
    /// One if some particles may be frozen or paused, else zero.
    pub has_rigid: u32,
    /// One if the coarse pressure has free bodies or ice to see to, else zero.
    pub has_displacers: u32,
    /// What wholly sparse water has on top of `wall_friction`.
    pub film_friction: f32,
    /// One if crowded water may wait to set as ice, else zero.
    pub may_wait: u32,
    /// The slot of the first that has woken. Those come before the new ones.
    pub first_woken: u32,
    /// The end of those among them that catch up on heat, and how many ticks of it a pass carries.
    pub catch_up_end: u32,
    pub catch_up_ticks: f32,
    /// See [`cell_bits`](crate::sleep::footprint::cell_bits).
    pub cell_bits: u32,
    /// Zero if there is no census.
    pub max_cells: u32,
    /// The boxes to collect from, and the `cell_bits` of their order; zero if they have none.
    pub collect_boxes: u32,
    pub collect_bits: u32,
    /// The room for what is collected on a GPU, and the length of a row.
    pub outbox_rows: u32,
    pub outbox_words: u32,
    /// One if the particles that doze leave in this tick, else zero.
    pub drops_dozing: u32,
    /// The boxes to calm, which follow those to collect from.
    pub calming_boxes: u32,
    /// One if the world has several liquids, else zero.
    pub is_mixed: u32,
    /// The bounds on the coarse pressure at a node, in heads of the main liquid.
    pub min_node_pressure: f32,
    pub max_node_pressure: f32,
    /// The time within which the coarse pressure would take away the water's divergence, s.
    pub projection_seconds: f32,
    /// See [`EASING_RATE`](crate::pressure::equation::EASING_RATE).
    pub easing_rate: f32,
    pub padding: u32,
    /// What the particles that the backend held are moved by, in position units.
    pub shift: IVec3,
    pub padding_b: u32,
    pub liquids: [LiquidParams; MAX_LIQUIDS],
}

/// Those of one liquid. Its kicks are its own accelerations, so only what passes between liquids or to a body needs its density.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct LiquidParams {
    pub phases: Phases,
    /// Over the main liquid's.
    pub density: f32,
    /// The negative compression of wholly sparse water. It is never zero.
    pub pull: f32,
    /// `VISCOSITY_SCALE ν` times the time that one viscous substep stands for. Here and in the grips, the second is for
    /// particles that are calming.
    pub viscosity_kick: Vec2,
    /// The share of its sliding speed that explicit viscosity takes from the layer at a wall in a substep.
    pub wall_grip: Vec2,
    /// The same for a free body, which takes no part in the passes of viscosity.
    pub body_grip: Vec2,
    /// What a unit of either particle's negative compression adds to a pair's `viscosity_kick`.
    pub sparse_viscosity_kick: f32,
    /// Its share of the diffusion of those passes.
    pub thickness: f32,
    /// Zero unless surface tension acts.
    pub tension_kick: f32,
    /// See [`ANTICIPATION`](crate::sph::integrator::ANTICIPATION).
    pub anticipation: f32,
    pub wall_friction: f32,
    pub wall_bounce: f32,
    /// [`STOKES_DRAG`](crate::coupling::proxy::STOKES_DRAG) times `ν`.
    pub stokes_drag: f32,
    /// A thick liquid's surface bears suction. There the coarse pressure leaks this much less.
    pub suction_hold: f32,
    /// A vacuum, in its own heads.
    pub min_coarse_pressure: f32,
    /// Thermal diffusivity times the tick.
    pub conduction: f32,
    /// The heat that warms a particle by a degree, over the main liquid's.
    pub heat_capacity: f32,
    pub padding: u32,
}

impl Params {
    #[inline(always)]
    pub fn liquid(&self, number: u8) -> &LiquidParams {
        &self.liquids[usize::from(number) % MAX_LIQUIDS]
    }

    /// The densities of the lightest and the heaviest of some liquids, over the main one's.
    pub fn densities(&self, liquids: LiquidSet) -> [f32; 2] {
        liquids.range(|number| self.liquids[number].density)
    }
}
