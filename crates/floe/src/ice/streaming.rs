//! Ice that comes into a world, leaves it or is moved, without freezing or melting.

use std::{collections::BTreeMap, sync::Arc};

use glam::{DVec3, IVec3, Quat, Vec3};

use super::{
    Ice, PhaseChange,
    labelling::MIN_PIECE_PARTICLES,
    members::{Member, Members},
    solids::Solids,
    table::{MAX_SLOTS, PieceData, PieceMotion, Support},
};
use crate::{
    geometry::{Bounds, Scale},
    key::PieceId,
    particles::{
        Record,
        piece::{CRUMB, FIRST_FREE, HELD, MAX_PLACE, pack_place},
    },
    thermal::heat::ANCHORED,
};

/// Moves the places of held ice, which are positions in the world.
pub fn shift_changes(changes: &[PhaseChange], offset: IVec3) -> Vec<PhaseChange> {
    let moved = |&change: &PhaseChange| match change.piece & !ANCHORED {
        HELD => PhaseChange { place: change.place.wrapping_add(offset), ..change },
        _ => change,
    };
    changes.iter().map(moved).collect()
}

impl Ice {
    /// Takes these particles out of their pieces, as if they had melted.
    pub fn forget<'a>(&mut self, records: impl Iterator<Item = &'a Record>) {
        let rigid = records.filter(|record| record.piece >= HELD);
        let changes: Arc<[_]> =
            rigid.map(|record| PhaseChange { id: record.id, ..PhaseChange::default() }).collect();
        self.new_changes.extend((!changes.is_empty()).then_some(changes));
    }

    /// Makes a free piece of each set of [loose](crate::streaming) particles that share a `piece`. They are at `offset` from
    /// where they say. No labelling may be in flight.
    pub fn adopt(
        &mut self,
        records: &mut [Record],
        offset: IVec3,
        (solids, tick): (&Solids, u64),
        scale: Scale,
    ) {
        let mut pieces = BTreeMap::<u32, Vec<&mut Record>>::new();
        for record in records.iter_mut().filter(|record| record.piece >= FIRST_FREE) {
            pieces.entry(record.piece).or_default().push(record);
        }
        for mut records in pieces.into_values() {
            let bounds = records
                .iter()
                .map(|record| Bounds::at(record.position))
                .fold(Bounds::default(), Bounds::join);
            let slots = &mut self.table.slots;
            let slot = slots.iter().position(|&rests_until| rests_until <= tick).unwrap_or(slots.len());
            if records.len() < MIN_PIECE_PARTICLES
                || slot >= MAX_SLOTS
                || bounds.size().max_element() > scale.units(2.0 * MAX_PLACE)
            {
                records.iter_mut().for_each(|record| record.piece = CRUMB);
                continue;
            }
            slots.resize(slots.len().max(slot + 1), 0);
            slots[slot] = u64::MAX;
            let middle = bounds.min + bounds.size() / 2;
            let member = |it: &&mut Record| Member {
                id: it.id,
                place: it.position - middle,
                is_anchor: false,
                liquid: it.liquid,
            };
            let data = PieceData::new(
                Support::Free(slot as u32),
                Members::new(records.iter().map(member).collect()),
                solids,
                scale,
            );
            let (mut linear, mut angular) = (DVec3::ZERO, DVec3::ZERO);
            for record in &mut records {
                let (place, momentum) = (
                    scale.between(middle, record.position),
                    record.velocity * (scale.spacing() * solids.mass(record.liquid)),
                );
                (record.piece, record.bond) = (FIRST_FREE + slot as u32, pack_place(place));
                linear += momentum.as_dvec3();
                angular += (place * scale.spacing() - data.mass.centre()).cross(momentum).as_dvec3();
            }
            let spin = data.mass.mobility(Quat::IDENTITY).inverse_inertia * angular.as_vec3();
            let velocity = linear.as_vec3() / data.mass.kilograms() - spin.cross(data.mass.centre());
            let position = scale.to_metres(middle.wrapping_add(offset));
            self.motions.resize(self.table.slots.len(), PieceMotion::default());
            self.motions[slot] = PieceMotion { position, rotation: Quat::IDENTITY, velocity, spin };
            self.table.next_id += 1;
            self.table.pieces.insert(PieceId(self.table.next_id), data.into());
            self.news.insert(PieceId(self.table.next_id));
        }
    }

    /// Moves all by so many position units, which are so many metres. No labelling may be in flight.
    pub fn shift(&mut self, offset: IVec3, metres: Vec3) {
        for data in self.table.pieces.values_mut() {
            if let Support::Anchored(origin) = data.support {
                Arc::make_mut(data).support = Support::Anchored(origin.wrapping_add(offset));
            }
        }
        Arc::make_mut(&mut self.table.frost)
            .iter_mut()
            .for_each(|member| member.place = member.place.wrapping_add(offset));
        self.motions.iter_mut().for_each(|motion| motion.position += metres);
        self.new_changes.iter_mut().for_each(|changes| *changes = shift_changes(changes, offset).into());
        self.assignments = shift_changes(&self.assignments, offset).into();
        self.released = self.released.moved(offset);
        self.breaks.iter_mut().for_each(|it| it.position += metres);
    }

    /// What is left when all ice has been made loose: the host is to hear that each piece has gone.
    pub fn without_pieces(&self) -> Self {
        let mut ice =
            Self { announced: self.announced.clone(), news: self.announced.clone(), ..Self::default() };
        ice.table.next_id = self.table.next_id;
        ice
    }
}
