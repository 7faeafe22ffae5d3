//! What every closure can reach.

use std::{
    cell::Cell,
    sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed},
};

use glam::{IVec3, Vec3};

use super::{
    Array, Channel, Grid, GridId, Inputs, LiquidId, Parameter, Total, Value, addition::AddedLists,
    sums::to_term,
};
use crate::{
    boundary::Walls,
    geometry::{Scale, bake::MAX_CLEARANCE},
    params::Params,
};

/// What all calls of one stage share.
pub(crate) struct Shared<'a> {
    pub inputs: &'a Inputs,
    pub params: &'a Params,
    pub walls: Walls<'a>,
    /// The values of all channels, what the stage has added to them, and for each whether it has.
    pub cells: &'a [f32],
    pub deposits: &'a [AtomicI64],
    pub is_touched: &'a [AtomicBool],
    pub added: &'a AddedLists,
    /// The substeps before the stage, and its index.
    pub stage_at: (u32, u32),
    pub time: f32,
    pub seconds: f32,
    pub seed: u32,
}

impl Shared<'_> {
    /// The seed of one run of a stage, as the GPU has it too.
    pub fn seed(tick: u32, substep: u32, stage: usize) -> u32 {
        scramble(scramble(tick) ^ substep).wrapping_add(stage as u32)
    }

    /// The units of a world position, if it is within the water's reach.
    pub fn units_of(&self, position: Vec3) -> Option<IVec3> {
        let place = self.walls.scale.to_units(position);
        let edge = IVec3::splat(Scale::EDGE);
        (position.is_finite() && place.clamp(-edge, edge) == place).then_some(place)
    }
}

/// The PCG hash (Jarzynski and Olano 2020).
pub(super) fn scramble(bits: u32) -> u32 {
    let state = bits.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    let word = (state >> ((state >> 28) + 4) ^ state).wrapping_mul(277_803_737);
    word >> 22 ^ word
}

/// The colliders' distance field at one point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColliderSample {
    /// To the nearest surface, m; negative inside a solid. It is at most three spacings. For a mesh
    /// further off than one spacing it is a lower bound.
    pub distance: f32,
    /// Away from that surface; zero where none is within three spacings.
    pub normal: Vec3,
    /// That of the surface, m/s; zero where none is within one spacing.
    pub velocity: Vec3,
}

/// The parameters, arrays, totals, grids and colliders, as a stage's closure sees them.
///
/// # Panics
///
/// A call may panic if it is given a handle of another program.
pub struct Context<'a> {
    pub(crate) shared: &'a Shared<'a>,
    /// This thread's part of the reported sums.
    sums: &'a [Cell<i64>],
    random: Cell<u32>,
    /// Of its particle or cell, and how many particles that has added.
    pub(super) id: u32,
    pub(super) added: Cell<u32>,
    /// kg/m³.
    pub(super) rest_density: f32,
    /// Whether anything has been dropped as a fault.
    pub(crate) is_faulty: Cell<bool>,
}

impl<'a> Context<'a> {
    /// For the particle of this id, or the cell of this number.
    pub(crate) fn new(shared: &'a Shared<'a>, sums: &'a mut [i64], id: u32) -> Self {
        let (sums, random) = (Cell::from_mut(sums).as_slice_of_cells(), scramble(shared.seed) ^ id);
        let rest_density = shared.inputs.rest_density;
        Self {
            shared,
            sums,
            random: random.into(),
            id,
            added: 0.into(),
            rest_density,
            is_faulty: false.into(),
        }
    }

    /// The time since the world began, s.
    pub fn time(&self) -> f32 {
        self.shared.time
    }

    /// The length of the substep in a substep stage, and otherwise that of the tick, s.
    pub fn step_seconds(&self) -> f32 {
        self.shared.seconds
    }

    /// The distance between particles at rest, m.
    pub fn spacing(&self) -> f32 {
        self.shared.inputs.spacing
    }

    /// The density at rest of the liquid that the particle had before this stage, kg/m³. For a cell, the main liquid's.
    pub fn rest_density(&self) -> f32 {
        self.rest_density
    }

    /// The mass of a particle of that liquid, kg.
    pub fn particle_mass(&self) -> f32 {
        self.rest_density() * self.spacing().powi(3)
    }

    /// The [number](crate::Settings::liquid_number) of a liquid; 255 if the settings have it no longer.
    pub fn liquid_number(&self, liquid: LiquidId) -> u8 {
        self.shared.inputs.liquids[liquid.0]
    }

    /// The world's gravity, m/s².
    pub fn gravity(&self) -> Vec3 {
        self.shared.inputs.gravity
    }

    /// A new number from 0 to just under 1. A replay, and the same stage in WGSL, get the same ones.
    pub fn random(&self) -> f32 {
        self.random.update(scramble);
        (self.random.get() >> 8) as f32 / (1 << 24) as f32
    }

    /// The value of a parameter.
    pub fn parameter<T: Value>(&self, parameter: Parameter<T>) -> T {
        let inputs = self.shared.inputs;
        let width = inputs.program.parameters[parameter.0].initial().len();
        T::from_floats(&inputs.parameters[parameter.0].as_ref()[..width])
    }

    /// The items of an array.
    pub fn items<T: Value>(&self, array: Array<T>) -> impl ExactSizeIterator<Item = T> + use<'a, T> {
        let inputs = self.shared.inputs;
        inputs.items(array.0).chunks_exact(inputs.program.arrays[array.0].width()).map(T::from_floats)
    }

    /// One item of an array; zero past its end.
    pub fn item<T: Value>(&self, array: Array<T>, index: usize) -> T {
        let blank = &self.shared.inputs.program.arrays[array.0].initial;
        let item = self.shared.inputs.items(array.0).chunks_exact(blank.len()).nth(index);
        T::from_floats(item.unwrap_or(blank))
    }

    /// Adds to a total.
    pub fn add_to_total<T: Value>(&self, total: Total<T>, value: T) {
        let program = &self.shared.inputs.program;
        if self.check_finite(value.floats()) {
            let sums = &self.sums[program.first_total()..][program.totals[total.0].range()];
            sums.iter()
                .zip(value.floats())
                .for_each(|(sum, &x)| sum.update(|sum| sum.wrapping_add(to_term(x))));
        }
    }

    /// A grid as it stands, with its conversions between the world and cells.
    pub fn grid(&self, grid: GridId) -> &'a Grid {
        &self.shared.inputs.grids[grid.0]
    }

    /// The value that a cell had before this stage. Outside the grid it is that of the nearest cell.
    pub fn load<T: Value>(&self, channel: Channel<T>, cell: IVec3) -> T {
        let (grid, values, width) = self.channel(channel.0);
        T::from_floats(&values[grid.number_of(cell) * width..][..width])
    }

    /// The value at a world position before this stage, blended between cells.
    pub fn sample<T: Value>(&self, channel: Channel<T>, position: Vec3) -> T {
        let (grid, values, width) = self.channel(channel.0);
        T::from_floats(&grid.blend(values, width, position).as_ref()[..width])
    }

    /// Adds to a cell when this stage is over. Outside the grid nothing happens.
    pub fn add_to_cell<T: Value>(&self, channel: Channel<T>, cell: IVec3, value: T) {
        if self.check_finite(value.floats()) {
            self.deposit(channel.0, cell, value.floats(), 1.0);
        }
    }

    /// Shares a value out among the cells around a world position, when this stage is over.
    pub fn splat<T: Value>(&self, channel: Channel<T>, position: Vec3, value: T) {
        if self.check_finite(value.floats()) && self.check_finite(position.as_ref()) {
            for (cell, weight) in self.channel(channel.0).0.corners(position) {
                self.deposit(channel.0, cell, value.floats(), weight);
            }
        }
    }

    /// The colliders' distance field at a world position.
    pub fn collider_at(&self, position: Vec3) -> ColliderSample {
        let (walls, spacing) = (self.shared.walls, self.spacing());
        let mut sample =
            ColliderSample { distance: MAX_CLEARANCE * spacing, normal: Vec3::ZERO, velocity: Vec3::ZERO };
        let Some(place) = self.shared.units_of(position) else { return sample };
        let contacts = walls.contacts(place, 0.0);
        if let Some(face) = contacts.first() {
            let (distance, velocity) = (face.distance * spacing, face.velocity * spacing);
            return ColliderSample { distance, normal: face.normal.into(), velocity: velocity.into() };
        }
        if contacts.clearance < MAX_CLEARANCE {
            let beside = |axis: Vec3| walls.contacts(walls.scale.moved(place, axis / 16.0), 0.0).clearance;
            sample.distance = contacts.clearance * spacing;
            sample.normal = (Vec3::from(Vec3::AXES.map(beside)) - contacts.clearance).normalize_or_zero();
        }
        sample
    }

    /// Whether these numbers are finite; it is a fault if they are not.
    pub(crate) fn check_finite(&self, numbers: &[f32]) -> bool {
        self.check(numbers.iter().all(|number| number.is_finite()))
    }

    /// The same for whether the world has this liquid.
    pub(super) fn check_liquid(&self, liquid: u8) -> bool {
        self.check(u32::from(liquid) < self.shared.inputs.liquid_count)
    }

    pub(super) fn check(&self, is_sound: bool) -> bool {
        self.is_faulty.update(|was| was || !is_sound);
        is_sound
    }

    fn channel(&self, channel: usize) -> (&'a Grid, &'a [f32], usize) {
        let program = &self.shared.inputs.program;
        let field = &program.channels[channel];
        (self.grid(program.homes[channel]), &self.shared.cells[field.range()], field.width())
    }

    fn deposit(&self, channel: usize, cell: IVec3, value: &[f32], weight: f32) {
        let (grid, _, width) = self.channel(channel);
        if !grid.holds(cell) {
            return;
        }
        if !self.shared.is_touched[channel].load(Relaxed) {
            self.shared.is_touched[channel].store(true, Relaxed);
        }
        let first = self.shared.inputs.program.channels[channel].offset + grid.number_of(cell) * width;
        for (sum, number) in self.shared.deposits[first..][..width].iter().zip(value) {
            sum.fetch_add(to_term(number * weight), Relaxed);
        }
    }
}
