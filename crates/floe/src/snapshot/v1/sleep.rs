//! Sleeping water, and regions.

use std::collections::BTreeMap;

use ciborium::Value;
use glam::{DVec3, IVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{Bounds, Particle, bodies::BodyId, ice::Pose};
use crate::{
    particles::Record,
    sleep,
    snapshot::convert::{Stores, stored},
};

/// [`Particle`]s as one string of bytes.
#[derive(Serialize, Deserialize)]
pub struct Particles(Value);

impl Stores<Vec<Record>> for Particles {
    fn save(records: &Vec<Record>) -> Self {
        Self(Value::Bytes(bytemuck::cast_slice(&Vec::from_iter(records.iter().map(Particle::save))).into()))
    }

    fn load(self) -> Vec<Record> {
        let bytes = self.0.into_bytes().unwrap_or_default();
        bytes
            .chunks_exact(size_of::<Particle>())
            .map(|bytes| bytemuck::pod_read_unaligned::<Particle>(bytes).load())
            .collect()
    }
}

stored! {
    struct Extras = crate::particles::Extras {
        fields: Vec<(String, usize)> => fields,
        rows: Vec<f32> => rows,
    }
}

#[derive(Serialize, Deserialize)]
pub struct Island {
    particles: Particles,
    extras: Extras,
    cell_bits: u32,
    /// Only if it has no particles yet.
    outline: Vec<Bounds>,
}

impl Stores<sleep::Island> for Island {
    fn save(island: &sleep::Island) -> Self {
        let outline =
            island.footprint.cells.iter().filter(|_| island.records.is_empty()).map(Stores::save).collect();
        Self {
            particles: Stores::save(&island.records),
            extras: Stores::save(&island.extras),
            cell_bits: island.bits,
            outline,
        }
    }

    /// The particles are in order, so the rows of their extras stay with them.
    fn load(self) -> sleep::Island {
        let mut island = match <Particles as Stores<Vec<Record>>>::load(self.particles) {
            records if records.is_empty() => {
                sleep::Island::outline(self.outline.into_iter().map(Stores::load))
            }
            records => sleep::Island::new(&records, &Default::default(), self.cell_bits.clamp(12, 30)),
        };
        island.extras = self.extras.load();
        island
    }
}

stored! {
    struct Sleeper = crate::sleep::Sleeper {
        island: Island => island,
        offset: IVec3 => offset,
        bodies: Vec<(BodyId, Pose)> => bodies,
        since: f64 => since,
        nap: Option<f32> => nap,
        paused: u32 => paused,
        stiffness: [f32; 2] => stiffness,
        is_due: bool => is_due,
        is_new: bool => is_new,
    }
}

stored! {
    struct Sleep = crate::sleep::Sleep {
        now: f64 => now,
        sleepers: Vec<Sleeper> => sleepers,
        dozing: Dozing => dozing,
        pools: Pools => pools,
        fixtures: Vec<Fixture> => fixtures,
        stirs: Vec<Stir> => stirs,
        ice_changes: Vec<(f64, Vec<u32>)> => ice_changes,
        ticks_since_census: u32 => ticks_since_census,
        has_census: bool => has_census,
        has_overflowed: bool => has_overflowed,
    }
}

stored! {
    struct Dozing = crate::sleep::dozing::Dozing {
        pools: Vec<Sleeper> => pools,
        copy: Option<Collected> => copy,
    }
}

stored! {
    struct Collected = crate::sleep::collect::Collected {
        particles: Particles => records,
        owners: Vec<u32> => owners,
        extras: Extras => extras,
    }
}

stored! {
    struct Cell = crate::sleep::Cell {
        bounds: Bounds => bounds,
        particles: u32 => particles,
        still: u32 => still,
        paused: u32 => paused,
        square_displacement: u32 => square_displacement,
        max_speed: f32 => max_speed,
        warming: f32 => warming,
    }
}

stored! {
    struct Pool = crate::sleep::pools::Pool {
        sum: Cell => sum,
        calm_since: f64 => calm_since,
        is_gone: bool => is_gone,
    } transient { body_speed }
}

stored! {
    struct Arrival = crate::sleep::pools::Arrival {
        bounds: Bounds => bounds,
        at: f64 => at,
        calm_since: f64 => calm_since,
    }
}

#[derive(Serialize, Deserialize)]
pub struct Pools {
    seen_at: f64,
    cells: Vec<(Cell, u32)>,
    list: Vec<Pool>,
    arrivals: Vec<Arrival>,
}

impl Stores<sleep::pools::Pools> for Pools {
    fn save(sleep::pools::Pools { seen_at, cells, list, arrivals, .. }: &sleep::pools::Pools) -> Self {
        Self {
            seen_at: *seen_at,
            cells: Stores::save(cells),
            list: Stores::save(list),
            arrivals: Stores::save(arrivals),
        }
    }

    fn load(self) -> sleep::pools::Pools {
        sleep::pools::Pools::new(self.seen_at, self.cells.load(), self.list.load(), self.arrivals.load())
    }
}

stored! {
    struct Fixture = crate::sleep::fixtures::Fixture {
        hash: u64 => hash,
        bounds: Bounds => bounds,
    }
}

impl Stores<sleep::fixtures::Fixtures> for Vec<Fixture> {
    fn save(fixtures: &sleep::fixtures::Fixtures) -> Self {
        Stores::save(&fixtures.list)
    }

    fn load(self) -> sleep::fixtures::Fixtures {
        sleep::fixtures::Fixtures::new(self.load())
    }
}

stored! {
    struct Stir = crate::sleep::Stir {
        bounds: Bounds => bounds,
        speed: f32 => speed,
    }
}

stored! {
    #[derive(Default)]
    struct Totals = crate::sleep::Totals {
        particles: u32 => particles,
        frozen: u32 => frozen,
        paused: u32 => paused,
        waiting: u32 => waiting,
        hash: u32 => hash,
    }
}

stored! {
    struct Region = crate::streaming::Region {
        spacing: f32 => spacing,
        #[serde(default)] liquids: Vec<(String, super::liquids::Phases)> => liquids,
        parts: Vec<(Island, DVec3)> => parts,
    }
}

stored! {
    struct Unloading = crate::streaming::Unloading {
        region: Region => region,
        wanted: Option<(Vec3, Vec3)> => wanted,
        awaited: Option<(f64, (u32, DVec3))> => awaited,
    }
}

stored! {
    #[derive(Default)]
    struct Streaming = crate::streaming::Streaming {
        origin: DVec3 => origin,
        shift: IVec3 => shift,
        unloading: BTreeMap<u64, Unloading> => unloading,
        tokens: Vec<u64> => tokens,
    }
}
