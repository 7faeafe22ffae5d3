//! What probes find in sleeping water. A backend adds what they find in the rest.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    sync::atomic::AtomicI32,
};

use bytemuck::bytes_of;
use glam::IVec3;
use rayon::prelude::*;

use super::{Sleep, Sleeper, footprint::cell_bits};
use crate::{
    boundary::{Bvh, Collider, Colliders, Walls},
    geometry::{Bounds, MeshStore, Primitive, Scale},
    key::BodyId,
    params::Params,
    queries::{Probe, Probes, probe::Sample},
};

/// An immersion's probe is rounded to this share of a spacing, so that a body which trembles keeps its answer.
const IMMERSION_STEPS: f32 = 32.0;

/// The last tick's words, by a hash of all that they depend on.
#[derive(Debug, Default)]
pub struct SleepingAnswers {
    kept: HashMap<u64, Vec<i32>>,
    last: HashMap<u64, Vec<i32>>,
}

impl SleepingAnswers {
    /// Leaves the probes' initial words. The colliders are those on these layers.
    pub fn measure(
        &mut self,
        sleep: &Sleep,
        (colliders, layers): (&Colliders, u32),
        (params, meshes): (&Params, &mut MeshStore),
        Probes { list, words, initial }: &mut Probes,
    ) {
        let (scale, bits) = (meshes.scale, cell_bits(meshes.scale));
        std::mem::swap(&mut self.kept, &mut self.last);
        let mut next = 0;
        for parts in list.chunk_by(|one, other| one.first_word == other.first_word) {
            next += parts.len();
            let region = parts.iter().map(|part| part.zone.bounds()).fold(Bounds::default(), Bounds::join);
            let near = || sleep.sleepers.iter().filter(|sleeper| sleeper.meets(region, bits));
            // Sleeping water strikes no blows, and does not boil.
            if matches!(parts[0].kind, Probe::SPLASHES | Probe::WAKE | Probe::NOISE | Probe::VAPOUR)
                || near().next().is_none()
            {
                continue;
            }
            let range =
                parts[0].first_word as usize..list.get(next).map_or(*words, |it| it.first_word) as usize;
            let has_sight = parts[0].kind == Probe::IMMERSION;
            let parts = Vec::from_iter(parts.iter().map(|part| plain(part, scale)));
            let (seen, mut hasher) = (parts[0].zone.bounds(), DefaultHasher::new());
            parts.iter().for_each(|part| bytes_of(part).hash(&mut hasher));
            near().for_each(|sleeper| (sleeper.island.id, sleeper.offset).hash(&mut hasher));
            (range.len(), params.velocity_scale.to_bits(), meshes.contents().1).hash(&mut hasher);
            if has_sight {
                sleep
                    .fixtures
                    .list
                    .iter()
                    .filter(|it| it.bounds.meets(seen))
                    .for_each(|it| it.hash.hash(&mut hasher));
            }
            let key = hasher.finish();
            let found = self.kept.entry(key).or_insert_with(|| {
                self.last.remove(&key).unwrap_or_else(|| {
                    let bvh = if has_sight {
                        walls_in(seen, near(), (colliders, layers), meshes)
                    } else {
                        Bvh::default()
                    };
                    let words = Vec::from_iter(range.clone().map(|_| AtomicI32::new(0)));
                    near().for_each(|sleeper| probe(&parts, sleeper, (params, bvh.walls(meshes)), &words));
                    words.into_iter().map(AtomicI32::into_inner).collect()
                })
            });
            initial.resize(*words as usize, 0);
            initial[range].copy_from_slice(found);
        }
        self.last.clear();
    }
}

/// A probe without what changes from tick to tick for nothing.
fn plain(probe: &Probe, scale: Scale) -> Probe {
    let mut zone = Primitive { group: 0, ..probe.zone };
    if probe.kind == Probe::IMMERSION {
        let step = scale.units(IMMERSION_STEPS.recip());
        zone.pivot = zone.pivot.saturating_add(IVec3::splat(step / 2)) & !(step - 1);
        zone.size = (zone.size * IMMERSION_STEPS).round() / IMMERSION_STEPS;
        let half = (zone.size * scale.units_per_spacing()).as_ivec3();
        zone = zone.with_bounds(Bounds {
            min: zone.pivot.saturating_sub(half),
            max: zone.pivot.saturating_add(half),
        });
    }
    Probe { zone, first_word: 0, ..*probe }
}

/// The level in a region, and the bodies that these sleepers hold there, as they were when those fell asleep.
fn walls_in<'a>(
    region: Bounds,
    sleepers: impl Iterator<Item = &'a Sleeper>,
    (colliders, layers): (&Colliders, u32),
    meshes: &mut MeshStore,
) -> Bvh {
    let (held, mut bvh) =
        (HashMap::<_, _>::from_iter(sleepers.flat_map(|it| it.bodies.iter().copied())), Bvh::default());
    for (key, placed) in colliders.on_layers(layers) {
        let pose = match placed.collider.mass {
            Some(_) => held.get(&BodyId::Collider(key)).copied(),
            None => Some(placed.target.unwrap_or(placed.collider.pose)),
        };
        if let Some(pose) = pose.filter(|_| placed.swept(meshes.scale).meets(region)) {
            bvh.add_marked(key, &Collider { pose, mass: None, ..placed.collider.clone() }, meshes);
        }
    }
    bvh.build();
    bvh
}

fn probe(parts: &[Probe], sleeper: &Sleeper, (params, walls): (&Params, Walls), words: &[AtomicI32]) {
    let (scale, island) = (walls.scale, &sleeper.island);
    let [sound_speed, _] = sleeper.stiffness;
    let params = &Params {
        pressure_kick: (sound_speed / scale.spacing()).powi(2) * params.dt,
        max_blocks: island.has_pressure.into(),
        ..*params
    };
    let region = parts.iter().map(|part| part.zone.bounds()).fold(Bounds::default(), Bounds::join);
    let may_meet = |&cell: &usize| {
        let bounds = island.footprint.cells[cell].moved(sleeper.offset);
        let (middle, radius) =
            (bounds.min + bounds.size() / 2, scale.between(bounds.min, bounds.max).length() / 2.0);
        let is_near = |zone: &Primitive| {
            zone.kind == Primitive::MESH || zone.outer_surface(zone.point_at(middle, scale)).0 <= radius + 0.1
        };
        parts.iter().any(|part| part.zone.bounds().meets(bounds) && is_near(&part.zone))
    };
    let cells = Vec::from_iter(
        island.footprint.near(region.moved(-sleeper.offset), cell_bits(scale)).filter(may_meet),
    );
    cells.into_par_iter().with_min_len(32).for_each(|cell| {
        for slot in island.range(cell) {
            let record = sleeper.record(slot);
            if let Some(part) = parts.iter().find(|part| walls.meshes.zone_holds(&part.zone, record.position))
            {
                part.measure(params, walls, Sample { slot, previous: record.position, record }, words);
            }
        }
    });
}
