//! Reports, and the steps in flight.

use std::sync::Arc;

use glam::IVec3;

use super::{
    Bounds,
    bodies::{Carried, Drift},
    custom::Results,
    ice::Change,
    queries::Asked,
    sleep::{Cell, Collected, Totals},
};
use crate::{
    ice::PhaseChange,
    snapshot::convert::{Stores, stored},
    step::Readback,
};

stored! {
    struct Report = crate::step::Report {
        tick: u64 => tick,
        particles: u32 => particles,
        frozen: u32 => frozen,
        paused: u32 => paused,
        is_asleep: bool => is_asleep,
        #[serde(default)] sleeping: u32 => sleeping,
        #[serde(default)] waiting: u32 => waiting,
        #[serde(default)] hash: u32 => hash,
        emitted: u64 => emitted,
        drained: u64 => drained,
        #[serde(default)] evaporated: u64 => evaporated,
        #[serde(default)] flowing: u32 => flowing,
        emitters_paused: bool => emitters_paused,
        compression: f32 => compression,
        substeps: u32 => substeps,
        fastest: f32 => fastest,
        #[serde(default)] crowded_ticks: u32 => crowded_ticks,
    }
}

stored! {
    struct Flight = crate::step::InFlight {
        tick: u64 => tick,
        #[serde(default)] seconds: f32 => seconds,
        is_skipped: bool => is_skipped,
        #[serde(default)] asleep: Totals => asleep,
        #[serde(default)] woken: u32 => woken,
        #[serde(default)] left: u32 => left,
        #[serde(default)] middle: f64 => middle,
        #[serde(default)] max_cells: u32 => max_cells,
        #[serde(default)] shift: IVec3 => shift,
        #[serde(default = "nowhere")] released: Bounds => released,
        substeps: u32 => substeps,
        sound_speed: f32 => sound_speed,
        arrived: u32 => spawned,
        emitted: u32 => emitted,
        #[serde(default)] sounded: Option<u32> => sounded,
        emitters_paused: bool => emitters_paused,
        arrival_bounds: Bounds => spawn_bounds,
        #[serde(default)] arrival_liquids: u32 => spawn_liquids,
        arrival_speed: f32 => spawn_speed,
        speed_gained: f32 => speed_gained,
        travel: f32 => travel,
        carried: Vec<Carried> => coupled,
        asked: Vec<(Option<u64>, Asked)> => layouts,
        velocity_unit: f32 => velocity_unit,
        particle_mass: f32 => particle_mass,
        outcome: Outcome => readback,
    }
}

fn nowhere() -> Bounds {
    Stores::save(&crate::geometry::Bounds::default())
}

stored! {
    struct Outcome = crate::step::Readback {
        tally: Tally => statistics,
        drifts: Vec<Drift> => proxies,
        answers: Vec<i32> => answers,
        changes: Vec<Change> => changes,
        custom: Results => custom,
        #[serde(default)] cells: Vec<Cell> => cells,
        #[serde(default)] collected: Option<Collected> => collected,
    }
}

/// Of the outcomes that wait for a labelling, only the changes count.
impl Stores<Arc<[PhaseChange]>> for Outcome {
    fn save(changes: &Arc<[PhaseChange]>) -> Self {
        Stores::save(&Readback { changes: changes.clone(), ..Readback::default() })
    }

    fn load(self) -> Arc<[PhaseChange]> {
        self.changes.load()
    }
}

stored! {
    /// Some files have no `churn`.
    struct Tally = crate::particles::Statistics {
        low: IVec3 => min,
        particles: u32 => particles,
        high: IVec3 => max,
        drained: u32 => drained,
        unemitted: u32 => rejected,
        compression: u32 => compression,
        compression_squared: u32 => compression_squared,
        fastest: f32 => max_speed,
        changing: u32 => changes_due,
        changed: u32 => changes,
        frozen: u32 => frozen,
        paused: u32 => paused,
        #[serde(default)] churn: u32 => square_mach,
        #[serde(default)] crowded: u32 => crowded,
        #[serde(default)] hash: u32 => hash,
        #[serde(default)] dozing: u32 => dozing,
        #[serde(default)] cells: u32 => cells,
        #[serde(default)] evaporated: u32 => evaporated,
        #[serde(default)] flowing: u32 => flowing,
    } transient { collected }
}
