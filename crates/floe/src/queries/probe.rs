//! Zones that measure the water inside them, in whole numbers, so that the order of adding does not matter.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, UVec2, UVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use crate::{
    boundary::Walls,
    coupling::lookout::{LOOKOUT_BINS, LOOKOUT_STEPS, LOOKOUT_WORDS},
    dispatch::CHUNK,
    geometry::{Bounds, Primitive, sequence::chance},
    liquid::{LiquidSet, MAX_LIQUIDS},
    params::Params,
    particles::{Particles, Record, piece::LIQUID},
    substance::STEAM,
};

/// Lengths are answered in whole steps of this many to a spacing.
pub const LENGTH_SCALE: f32 = 256.0;

/// A volume's sums are spread over copies, since one address takes atomics slowly. Runs of slots take turns.
pub const VOLUME_COPIES: u32 = 16;
pub const VOLUME_RUN: u32 = 128;
/// Each copy: water, ice, and the water's velocity.
pub const VOLUME_WORDS: u32 = 5;

/// Words by liquid are in this many copies, each with two for each liquid: for that, and for its solid. They count particles,
/// or have the nearest that a ray meets.
pub const LIQUID_COPIES: u32 = 4;
pub const LIQUID_WORDS: u32 = 2 * MAX_LIQUIDS as u32;

/// Each bin of splashes: weight, and weight times the place in the bin in these steps.
pub const SPLASH_STEPS: f32 = 16.0;
pub const SPLASH_WORDS: u32 = 4;
pub const MAX_SPLASH_WEIGHT: f32 = 1024.0;
/// A finer probe may weigh a particle at up to this many times that, which a bin's sums still hold.
pub const MAX_FINENESS: f32 = 8.0;

/// Water is at the surface if it is under less than this many spacings.
pub const SURFACE_DEPTH: f32 = 1.5;

/// Water at the surface pours past a shape, and gives it no depth, if it falls at over this many times a ripple's speed. With less, the
/// back of a wave is missed; with more, a shower drowns.
pub const POURING: f32 = 1.0;

/// An immersion is read from the rim of a grid of this many columns a side. After their tops, each has its count of
/// particles, their velocity, and the level that their pressure tells of, in these steps to a spacing.
pub const RIM: u32 = 6;
pub const RIM_WORDS: u32 = 5;
pub const HEAD_SCALE: f32 = 16.0;
pub const MAX_DEPTH: f32 = 4096.0;

/// Water of a lower density is spray. With less, drops count as the surface; with more, a film one particle
/// thick is missed.
pub const SPRAY_DENSITY: f32 = 0.62;

/// Rays hit particles of this radius. With less they slip through a lattice; with more they hit early.
pub const RAY_RADIUS: f32 = 0.72;

/// One primitive of a query, as kernels see it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Probe {
    pub zone: Primitive,
    /// How many parts its box has along each axis.
    pub bins: Vec3,
    pub kind: u32,
    /// For splashes: the velocity that gravity gives in a tick.
    pub gravity_gain: Vec3,
    /// For splashes: the weight of a unit of squared speed.
    pub splash_scale: f32,
    /// Where its answer starts.
    pub first_word: u32,
    /// For splashes: how many units of weight the least blow has.
    pub fineness: f32,
    /// For an immersion: the mark of the collider whose it is, or zero.
    pub own: u32,
    /// The liquids that it does not see.
    pub spared: LiquidSet,
    /// How far after its first word those by liquid start; zero if it has none.
    pub by_liquid: u32,
    pub padding: [u32; 3],
}

/// The probes of one tick.
#[derive(Debug, Default)]
pub struct Probes {
    pub list: Vec<Probe>,
    /// How many words they answer in.
    pub words: u32,
    /// What they start from, which is what sleeping water adds. It is empty if all are zero.
    pub initial: Vec<i32>,
}

/// A particle, with where it was when the tick began.
pub struct Sample {
    pub slot: usize,
    pub previous: IVec3,
    pub record: Record,
}

impl Probes {
    pub fn add_lookouts(&mut self, zones: &[Primitive]) {
        for &zone in zones {
            self.list.push(Probe { zone, first_word: self.words, ..Probe::new(Probe::LOOKOUT) });
            self.words += LOOKOUT_WORDS;
        }
    }
}

/// What makes whole numbers of velocities that no copy's sum can overflow.
pub fn velocity_scale(slots: u32, max_speed: f32) -> f32 {
    (1 << 30) as f32 / (slots / VOLUME_COPIES + VOLUME_RUN) as f32 / max_speed
}

pub fn probe(params: &Params, probes: &[Probe], walls: Walls, particles: &Particles, words: &[AtomicI32]) {
    particles.positions.par_chunks(CHUNK).enumerate().for_each(|(chunk, positions)| {
        let bounds = positions.iter().map(|own| Bounds::at(own.value)).fold(Bounds::default(), Bounds::join);
        for parts in probes.chunk_by(|one, other| one.zone.group == other.zone.group) {
            if !parts.iter().any(|part| part.zone.bounds().meets(bounds)) {
                continue;
            }
            for (slot, own) in (chunk * CHUNK..).zip(positions) {
                if let Some(probe) = parts.iter().find(|part| walls.meshes.zone_holds(&part.zone, own.value))
                {
                    let sample = Sample {
                        slot,
                        previous: particles.attributes[slot].previous,
                        record: particles.record(slot),
                    };
                    probe.measure(params, walls, sample, &words[probe.first_word as usize..]);
                }
            }
        }
    });
}

impl Probe {
    pub const VOLUME: u32 = 0;
    pub const HEIGHTS: u32 = 1;
    pub const RAY: u32 = 2;
    pub const SPLASHES: u32 = 3;
    pub const LOOKOUT: u32 = 4;
    pub const IMMERSION: u32 = 5;
    /// Splashes beside a body.
    pub const WAKE: u32 = 6;
    pub const NOISE: u32 = 7;
    /// What has boiled away in this tick, in the bins of splashes.
    pub const VAPOUR: u32 = 8;

    /// It has no zone and no words yet.
    pub fn new(kind: u32) -> Self {
        Self { kind, bins: Vec3::ONE, ..Self::zeroed() }
    }

    pub fn heights(columns: UVec2) -> Self {
        Self { bins: Vec3::new(columns.x as f32, 1.0, columns.y as f32), ..Self::new(Self::HEIGHTS) }
    }

    /// Adds a particle inside it to its words.
    #[inline]
    pub fn measure(
        &self,
        params: &Params,
        walls: Walls,
        Sample { slot, previous, record }: Sample,
        words: &[AtomicI32],
    ) {
        if self.spared.has(record.liquid) {
            return;
        }
        let (scale, density) = (walls.scale, params.liquid(record.liquid).density);
        let add = |word: u32, value: i32| _ = words[word as usize].fetch_add(value, Relaxed);
        let raise = |word: u32, value: f32| _ = words[word as usize].fetch_max(value as i32, Relaxed);
        let add_vector =
            |first: u32, whole: IVec3| (0..3).for_each(|axis| add(first + axis, whole[axis as usize]));
        let (position, velocity) = (record.position, record.velocity);
        let (point, size) = (self.zone.point_at(position, scale), self.zone.size);
        let share = (point / size + 1.0) / 2.0;
        let is_ice = record.piece != LIQUID;
        let (ice, is_spray) = (u32::from(is_ice), record.density < SPRAY_DENSITY && !is_ice);
        let travel = scale.between(previous, position);
        let scaled_velocity =
            || (velocity.clamp_length_max(params.max_speed) * params.velocity_scale).round().as_ivec3();
        let depth = || depth(params, &record);
        let (columns, height) = (self.bins.xz(), point.y + size.y);
        let cell = (share.xz() * columns).min(columns - 1.0).as_uvec2();
        let (column, copy) = (cell.y * columns.x as u32 + cell.x, slot as u32 / VOLUME_RUN % VOLUME_COPIES);
        let own_word = (self.by_liquid != 0).then(|| {
            self.by_liquid + copy % LIQUID_COPIES * LIQUID_WORDS + 2 * u32::from(record.liquid) + ice
        });
        let add_to_bin = |share: Vec3, weight: i32| {
            let at = (share * self.bins).clamp(Vec3::ZERO, self.bins - 1e-3);
            let (UVec3 { x, y, z }, bins) = (at.as_uvec3(), self.bins.as_uvec3());
            let bin = if self.kind == Self::NOISE { copy } else { (z * bins.y + y) * bins.x + x };
            add(bin * SPLASH_WORDS, weight);
            add_vector(bin * SPLASH_WORDS + 1, (at.fract() * SPLASH_STEPS).as_ivec3() * weight);
        };
        match self.kind {
            Self::VAPOUR if record.heat >= STEAM => add_to_bin(share, 1),
            Self::VOLUME => {
                own_word.into_iter().for_each(|word| add(word, 1));
                add(copy * VOLUME_WORDS + ice, 1);
                if !is_ice {
                    add_vector(copy * VOLUME_WORDS + 2, scaled_velocity());
                }
            }
            Self::HEIGHTS if !is_spray => raise(2 * column + ice, (height + 0.5) * LENGTH_SCALE),
            Self::IMMERSION
                if !is_ice && !is_spray && (cell.min_element() == 0 || cell.max_element() == RIM - 1) =>
            {
                let is_pouring = velocity.dot(params.gravity_kick.normalize_or_zero())
                    > POURING * params.head.sqrt()
                    && depth() < SURFACE_DEPTH;
                // On its axis, and not above the shape, which ends a spacing below the probe.
                let goal = Vec3::Y * point.y.min((size.y - 1.5).max(-0.5));
                if !is_pouring && walls.reaches(position, scale.moved(position, goal - point), self.own) {
                    raise(2 * column, (height + 0.5) * LENGTH_SCALE);
                    let sums = 2 * RIM * RIM + column * RIM_WORDS;
                    add(sums, 1);
                    own_word.into_iter().for_each(|word| add(word, 1));
                    add_vector(sums + 1, scaled_velocity());
                    add(sums + 4, ((height + depth()) * HEAD_SCALE).round() as i32);
                }
            }
            Self::RAY if !is_spray => {
                let entry = point.y - (RAY_RADIUS * RAY_RADIUS - point.xz().length_squared()).max(0.0).sqrt();
                [ice]
                    .into_iter()
                    .chain(own_word)
                    .for_each(|word| raise(word, (size.y - entry) * LENGTH_SCALE));
            }
            Self::LOOKOUT if !is_ice && !is_spray => {
                let mass = density as i32 + i32::from(chance(record.id, 0) < density.fract());
                add(((share.y * LOOKOUT_BINS as f32) as u32).min(LOOKOUT_BINS - 1), mass);
                add(
                    LOOKOUT_BINS,
                    (travel.dot(self.zone.rotation * Vec3::Y) * LOOKOUT_STEPS).round() as i32 * mass,
                );
            }
            Self::SPLASHES | Self::WAKE | Self::NOISE if !is_ice && travel != Vec3::ZERO => {
                let weight = self.blow_weight(
                    params,
                    (point, density),
                    [velocity, travel / params.tick_seconds],
                    depth,
                );
                if weight > 0 {
                    add_to_bin(
                        if self.kind == Self::NOISE { (point / size.x + 1.0) / 2.0 } else { share },
                        weight,
                    );
                }
            }
            _ => {}
        }
    }

    /// How hard a particle at a point of the zone was struck, from its last velocity and its mean over the tick.
    #[inline]
    fn blow_weight(
        &self,
        params: &Params,
        (point, density): (Vec3, f32),
        [velocity, mean]: [Vec3; 2],
        depth: impl Fn() -> f32,
    ) -> i32 {
        let gained = 2.0 * (velocity - mean);
        let blow = gained - self.gravity_gain;
        // Being borne up is no blow, which matters where they are weighed finely.
        let fine = blow.length_squared().min(gained.length_squared());
        let square = match self.kind {
            Self::NOISE => fine * (1.0 - point.length() / self.zone.size.x),
            // A wader strikes no blows, but keeps giving the surface speed.
            Self::WAKE if depth() < SURFACE_DEPTH => fine.max(2.0 * mean.dot(gained).min(mean.dot(blow))),
            // A plunge makes a pressure of its own, which is no depth.
            Self::WAKE => fine * f32::from(depth() < SURFACE_DEPTH + fine / params.head),
            _ => blow.length_squared(),
        };
        (square * density * self.splash_scale).min(MAX_SPLASH_WEIGHT * self.fineness.min(MAX_FINENESS)) as i32
    }
}

/// How many spacings of still water would give a particle the pressure that it has.
fn depth(params: &Params, record: &Record) -> f32 {
    let by_sph = (record.density - 1.0).max(0.0) * params.pressure_kick;
    let by_grid = record.pressure_state.coarse() * params.head * params.dt;
    let weight = params.gravity_kick.length();
    if weight > 0.0 {
        (if params.max_blocks > 0 { by_grid } else { by_sph } / weight).min(MAX_DEPTH)
    } else {
        0.0
    }
}
