//! Versions 1 and 2 of the format. The second has sleeping water and several liquids, which a reader of the first would lose.
//!
//! They are released, so nothing on the left of a `=>` ever changes. A field may be added
//! with a default, which is what older files get. One that no longer means anything is dropped, and its name is not used again.
//!
//! A file is the magic bytes, a `u32` version, four sections and a CRC-32 of all before it, all
//! little-endian. Each section is a `u64` length and that many bytes: a [`Memory`] as CBOR, the
//! [`Particle`]s, those that wait for the next tick, and the host's data.

mod bodies;
mod custom;
mod ice;
mod liquids;
mod queries;
pub mod sleep;
mod steps;

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::convert::{Stores, stored};
use crate::{
    coupling::Controllers,
    key::{Key, PieceId},
    particles::{
        PressureState, Record, Statistics,
        piece::{matter, split_matter},
    },
    queries::Answers,
    sources::SpawnQueue,
    step::State,
    thermal::HeatState,
};

#[derive(Serialize, Deserialize)]
pub struct Memory {
    /// m.
    pub spacing: f32,
    pub capacity: u32,
    pub progress: Progress,
    pub custom: custom::Saved,
    #[serde(default)]
    pub stances: BTreeMap<u64, Stance>,
}

stored! {
    struct Stance = crate::boundary::colliders::Stance {
        pose: ice::Pose => pose,
        rest: (ice::Pose, u32) => rest,
        travel: f32 => travel,
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Particle {
    position: IVec3,
    id: u32,
    velocity: Vec3,
    heat: f32,
    density: f32,
    /// The lowest is set if it is new and tentative, or older and dozing. The others are those of a [`PressureState`].
    flags: u32,
    /// With its liquid in the top four bits.
    piece: u32,
    place: [u32; 2],
}

impl Stores<Record> for Particle {
    fn save(
        &Record { position, id, velocity, heat, density, pressure_state, is_tentative, liquid, piece, bond }: &Record,
    ) -> Self {
        Self {
            position,
            id,
            velocity,
            heat,
            density,
            flags: pressure_state.0 | u32::from(is_tentative),
            piece: matter(liquid, piece),
            place: bond,
        }
    }

    fn load(self) -> Record {
        let Self { position, id, velocity, heat, density, flags, piece, place } = self;
        let (liquid, piece) = split_matter(piece);
        Record {
            position,
            id,
            velocity,
            heat,
            density,
            pressure_state: PressureState(flags & !1),
            is_tentative: flags & 1 != 0,
            liquid,
            piece,
            bond: place,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    tick: u64,
    next_id: u32,
    settings: Settings,
    pace: Pace,
    /// Version 1 has none, so its water opens awake.
    #[serde(default)]
    islands: Option<sleep::Sleep>,
    #[serde(default)]
    streaming: sleep::Streaming,
    taps: BTreeMap<u64, Tap>,
    lowest: Option<f32>,
    settling_ticks: u32,
    report: steps::Report,
    bounds: Bounds,
    only_temperature: Option<f32>,
    has_heat: bool,
    #[serde(default)]
    hottest: Option<f32>,
    changing: u32,
    ice: ice::Ice,
    links: BTreeMap<bodies::BodyId, bodies::Link>,
    answers: BTreeMap<u64, queries::Answer>,
    events: Vec<queries::Event>,
    custom: custom::Remembered,
    in_flight: Vec<steps::Flight>,
    #[serde(default)]
    stamps: Vec<u32>,
}

/// The particles of the spawn queue have a section of their own.
impl Stores<State> for Progress {
    fn save(state: &State) -> Self {
        let State {
            tick,
            settings,
            settling_ticks,
            lowest,
            report,
            bounds,
            spawned,
            emitters,
            time_stepper,
            controllers: Controllers(controllers),
            heat: HeatState { only_temperature, is_active, hottest, changes_due },
            ice,
            answers: Answers { by_key, events },
            sleep,
            streaming,
            custom,
            in_flight,
            spare: _,
            stamps,
        } = state;
        Self {
            tick: *tick,
            next_id: spawned.next_id,
            settings: Stores::save(settings),
            pace: Stores::save(time_stepper),
            islands: Some(Stores::save(sleep)),
            streaming: Stores::save(streaming),
            taps: Stores::save(emitters),
            lowest: *lowest,
            settling_ticks: *settling_ticks,
            report: Stores::save(report),
            bounds: Stores::save(bounds),
            only_temperature: *only_temperature,
            has_heat: *is_active,
            hottest: *hottest,
            changing: *changes_due,
            ice: Stores::save(ice),
            links: Stores::save(controllers),
            answers: Stores::save(by_key),
            events: Stores::save(events),
            custom: Stores::save(custom),
            in_flight: Stores::save(in_flight),
            stamps: stamps.clone(),
        }
    }

    fn load(self) -> State {
        let mut spawned = SpawnQueue::default();
        spawned.next_id = self.next_id;
        State {
            tick: self.tick,
            settings: self.settings.load(),
            settling_ticks: self.settling_ticks,
            lowest: self.lowest,
            report: self.report.load(),
            bounds: self.bounds.load(),
            spawned,
            emitters: self.taps.load(),
            time_stepper: self.pace.load(),
            controllers: Controllers(self.links.load()),
            heat: HeatState {
                only_temperature: self.only_temperature,
                is_active: self.has_heat,
                hottest: self.hottest,
                changes_due: self.changing,
            },
            ice: self.ice.load(),
            answers: Answers { by_key: self.answers.load(), events: self.events.load() },
            sleep: self.islands.map(Stores::load).unwrap_or_default(),
            streaming: self.streaming.load(),
            custom: self.custom.load(),
            in_flight: self.in_flight.load(),
            spare: None,
            stamps: self.stamps,
        }
    }
}

impl Stores<Key> for u64 {
    fn save(key: &Key) -> Self {
        key.get()
    }

    fn load(self) -> Key {
        Key::new(self)
    }
}

impl Stores<PieceId> for u32 {
    fn save(id: &PieceId) -> Self {
        id.get()
    }

    fn load(self) -> PieceId {
        PieceId(self)
    }
}

stored! {
    struct Bounds = crate::geometry::Bounds {
        low: IVec3 => min,
        high: IVec3 => max,
    }
}

stored! {
    struct Settings = crate::settings::Settings {
        gravity: Vec3 => gravity,
        density: f32 => density,
        viscosity: f32 => viscosity,
        surface_tension: f32 => surface_tension,
        ice_density: f32 => ice_density,
        conduction: f32 => conduction,
        air_temperature: Option<f32> => air_temperature,
        compression: f32 => compression,
        max_speed: f32 => max_speed,
        max_acceleration: f32 => max_acceleration,
        wall_friction: f32 => wall_friction,
        wall_bounce: f32 => wall_bounce,
        layers: u32 => layers,
        kill_height: Option<f32> => kill_height,
        sleep: bool => sleep,
        #[serde(default = "one")] cohesion: f32 => cohesion,
        #[serde(default = "never")] ice_strength: f32 => ice_strength,
        #[serde(default = "yes")] coarse_pressure: bool => coarse_pressure,
        #[serde(default)] freezing_point: f32 => freezing_point,
        #[serde(default = "never")] boiling_point: f32 => boiling_point,
        #[serde(default = "liquids::heat_capacity")] heat_capacity: f32 => heat_capacity,
        #[serde(default = "liquids::heat_of_fusion")] heat_of_fusion: f32 => heat_of_fusion,
        #[serde(default = "liquids::heat_of_vaporisation")] heat_of_vaporisation: f32 => heat_of_vaporisation,
        #[serde(default)] temperature: Option<f32> => temperature,
        #[serde(default)] liquids: Vec<liquids::Liquid> => liquids,
    }
}

fn one() -> f32 {
    1.0
}

/// So that what stood when it was saved still stands, and hot water stays.
fn never() -> f32 {
    f32::INFINITY
}

fn yes() -> bool {
    true
}

stored! {
    /// Some files have no `churn`.
    struct Pace = crate::sph::TimeStepper {
        load: f32 => mean_pressure,
        goal: f32 => goal_substeps,
        sound_speed: f32 => sound_speed,
        compression: f32 => compression,
        #[serde(default)] churn: f32 => square_speed,
        paused_load: f32 => paused_pressure,
    }
}

stored! {
    struct Tap = crate::sources::emitter::EmitterState {
        owed: f64 => owed,
        turn: u64 => sites_tried,
        #[serde(default)] position: Option<Vec3> => position,
        #[serde(default)] velocity: Vec3 => velocity,
        #[serde(default)] stride: u32 => stride,
        #[serde(default)] idle: u32 => idle,
        #[serde(default)] carried: Vec3 => carried,
    }
}

/// In version 1, water slept in its backend, and a tick that it skipped reported nothing. Has those repeat the last report.
pub fn migrate(state: &mut State) {
    let (report, bounds) = (&state.report, state.bounds);
    let mut last = Statistics {
        min: bounds.min,
        max: bounds.max,
        particles: report.particles,
        frozen: report.frozen,
        paused: report.paused,
        ..Statistics::EMPTY
    };
    for step in &mut state.in_flight {
        let mut readback = step.readback.wait().clone();
        last = if step.is_skipped {
            Statistics { drained: 0, rejected: 0, ..last }
        } else {
            readback.statistics
        };
        readback.statistics = last;
        step.readback = readback.into();
    }
}
