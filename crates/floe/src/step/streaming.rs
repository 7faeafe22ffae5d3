//! Takes water out of a world's state, and puts loose water into it.

use std::sync::Arc;

use glam::{DVec3, IVec3, Vec3};

use super::{Plan, State};
use crate::{
    config::Config,
    geometry::{Bounds, Scale},
    ice::solids::Solids,
    key::Key,
    particles::{Extras, Record, piece::FIRST_FREE},
    sleep::{
        Island, Sleeper,
        collect::{CellBox, Collected},
        footprint::cell_bits,
    },
    streaming::{Region, Unloading, loosened},
};

/// Boxes that share a face share no position.
fn half_open(min: Vec3, max: Vec3, scale: Scale) -> Bounds {
    Bounds { min: scale.to_units(min), max: scale.to_units(max).saturating_sub(IVec3::ONE) }
}

/// Loose copies of the records that have these indices, a pool to an island.
fn loose_pools(records: &[Record], extras: &Extras, indices: &[u32], scale: Scale) -> Vec<Island> {
    let loose = Vec::from_iter(indices.iter().map(|&index| loosened(records[index as usize])));
    let all =
        Island::new(&loose, &extras.picked(indices.iter().map(|&index| index as usize)), cell_bits(scale));
    match all.pools(scale) {
        pools if pools.len() == 1 => vec![all],
        pools => pools
            .into_iter()
            .map(|pool| Island::of(&all.records, &all.extras, pool, cell_bits(scale)))
            .collect(),
    }
}

impl State {
    /// Takes in the labelling that is under way, however early.
    pub fn finish_labelling(&mut self, config: &Config) {
        self.ice.wait(u64::MAX);
        let due = self.ice.in_flight.as_ref().map_or(0, |labelling| labelling.due);
        self.ice.retire(due, config.tick_seconds, |body, impulse| self.controllers.refund(body, impulse));
    }

    fn add_to_region(
        &mut self,
        key: Key,
        (records, extras, indices): (&[Record], &Extras, &[u32]),
        origin: DVec3,
        scale: Scale,
    ) {
        self.ice.forget(indices.iter().map(|&index| &records[index as usize]));
        let parts =
            loose_pools(records, extras, indices, scale).into_iter().map(|island| (Arc::new(island), origin));
        self.streaming.unloading.entry(key).or_default().region.parts.extend(parts);
    }

    /// Takes what the host holds within two corners in m, and leaves the rest for the next tick.
    pub fn unload(&mut self, key: Key, (min, max): (Vec3, Vec3), scale: Scale) {
        let (bounds, bits, origin) = (half_open(min, max, scale), cell_bits(scale), self.streaming.origin);
        let region = Region {
            spacing: scale.spacing(),
            liquids: Region::liquids_of(&self.settings),
            parts: Vec::new(),
        };
        self.streaming.unloading.insert(key, Unloading { region, wanted: Some((min, max)), awaited: None });
        let queued = self.spawned.take_if(|_, record| bounds.holds(record.position));
        self.add_to_region(
            key,
            (&queued, &Extras::default(), &Vec::from_iter(0..queued.len() as u32)),
            origin,
            scale,
        );
        for sleeper in Vec::from_iter(self.sleep.sleepers.extract_if(.., |it| it.meets(bounds, bits))) {
            let (records, extras) = (Vec::from_iter(sleeper.records()), &sleeper.island.extras);
            let (inside, outside): (Vec<_>, Vec<_>) =
                (0..records.len() as u32).partition(|&index| bounds.holds(records[index as usize].position));
            self.add_to_region(key, (&records, extras, &inside), origin, scale);
            if inside.is_empty() {
                self.sleep.sleepers.push(sleeper);
            } else if !outside.is_empty() {
                let island = Island::of(&records, extras, outside, bits).into();
                self.sleep.sleepers.push(Sleeper { island, offset: IVec3::ZERO, is_due: true, ..sleeper });
            }
        }
    }

    /// Has the next tick take the regions' water from the backend. Returns whether it has to.
    pub(super) fn plan_unloading(&mut self, scale: Scale, plan: &mut Plan) -> bool {
        let (has_water, origin) = (self.max_particles() > 0, self.streaming.origin);
        for unloading in self.streaming.unloading.values_mut() {
            if let Some((min, max)) = unloading.wanted.take().filter(|_| has_water) {
                let (owner, bounds) = (plan.cell_boxes.len() as u32, half_open(min, max, scale));
                unloading.awaited = Some((self.sleep.now, (owner, origin)));
                plan.cell_boxes.push(CellBox::new(bounds, owner));
                self.sleep.pools.stir(bounds, self.sleep.now, cell_bits(scale));
            }
        }
        !plan.cell_boxes.is_empty()
    }

    /// Takes in what a tick collected for them, whose middle was at this time.
    pub(super) fn take_in_unloaded(&mut self, middle: f64, found: &Collected, scale: Scale) {
        let arrived = |(&key, it): (&Key, &mut Unloading)| {
            Some((key, it.awaited.take_if(|(start, _)| *start < middle)?.1))
        };
        for (key, (owner, origin)) in Vec::from_iter(self.streaming.unloading.iter_mut().filter_map(arrived))
        {
            let indices = (0..).zip(&found.owners).filter(|(_, own)| **own == owner).map(|(index, _)| index);
            self.add_to_region(key, (&found.records, &found.extras, &Vec::from_iter(indices)), origin, scale);
        }
    }

    /// Adds a sleeper of loose water. Unless it `keeps_ids`, its particles get new ones.
    pub fn add_loose(&mut self, mut sleeper: Sleeper, keeps_ids: bool, config: &Config) {
        let (island, scale) = (sleeper.island.clone(), config.scale);
        let phases = self.settings.phases();
        island
            .records
            .iter()
            .for_each(|record| self.heat.note(record.heat, &phases[usize::from(record.liquid)]));
        self.heat.is_active |= island.frozen > 0;
        if !keeps_ids || !island.rigid.is_empty() {
            let mut records = island.records.clone();
            for record in records.iter_mut().filter(|_| !keeps_ids) {
                (record.id, self.spawned.next_id) =
                    (self.spawned.next_id, self.spawned.next_id.wrapping_add(1));
            }
            if records.iter().any(|record| record.piece >= FIRST_FREE) {
                self.finish_labelling(config);
                self.ice.adopt(
                    &mut records,
                    sleeper.offset,
                    (&Solids::new(&self.settings, scale), self.tick),
                    scale,
                );
            }
            sleeper.island = Island::new(&records, &island.extras, cell_bits(scale)).into();
        }
        let bounds = sleeper.bounds();
        self.note_height(scale.to_metres(bounds.min).y);
        if !self.settings.coarse_pressure {
            sleeper.stiffness[1] = self.settings.gravity.abs().dot(scale.to_metres(bounds.size())) / 2.0;
        }
        self.sleep.sleepers.push(sleeper);
    }
}
