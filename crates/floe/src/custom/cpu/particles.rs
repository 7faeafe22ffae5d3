//! Runs a closure for each particle. The water changes only when all have run.

use std::sync::atomic::AtomicU32;

use rayon::prelude::*;

use super::join;
use crate::{
    custom::{
        Edit, ParticleView, ParticlesBefore, Shared, TELEPORT_DISTANCE,
        sums::{FIRST_FAULT, HEATED, PUSHED},
    },
    dispatch::{CHUNK, fit},
    neighbours::Lists,
    particles::{Kind, Particles, piece::matter},
};

/// What a stage leaves, by slot.
#[derive(Default)]
pub struct Scratch {
    pub rows: Vec<f32>,
    edits: Vec<Option<Edit>>,
    densities: Vec<AtomicU32>,
}

impl Scratch {
    /// Returns the stage's part of the reported sums. A spawn stage has the first new particle.
    pub fn run(
        &mut self,
        code: &(dyn Fn(&mut ParticleView) + Sync),
        stage: usize,
        first_new: Option<usize>,
        shared: &Shared,
        (particles, lists): (&mut Particles, &[Lists]),
        rows: &mut [f32],
    ) -> Vec<i64> {
        let Particles { positions, velocities, attributes, pressure_states, .. } = particles;
        let (program, count) = (&shared.inputs.program, positions.len());
        let (width, no_sums) = (program.row_width(), || vec![0; program.reported_sums()]);
        fit(&mut self.rows, count * width);
        fit(&mut self.edits, count);
        self.densities.clear();
        self.densities.resize_with(count, AtomicU32::default);
        let lists: Vec<_> = lists.iter().flat_map(Lists::iter).map(|(list, _)| list.as_flattened()).collect();
        let before = ParticlesBefore {
            shared,
            positions,
            velocities,
            attributes,
            pressure_states,
            rows,
            lists: &lists,
            densities: &self.densities,
        };

        let slots = (self.rows.par_chunks_exact_mut(width), &mut self.edits).into_par_iter().enumerate();
        let parts = slots.with_min_len(CHUNK).fold(no_sums, |mut sums, (slot, (row, edit))| {
            *edit = None;
            let tag = before.positions[slot].tag;
            let is_due = !tag.is_dead() && !tag.is(Kind::Paused) && tag.origin() >= first_new.unwrap_or(0);
            if is_due && before.row(slot)[0] == 0.0 {
                row.copy_from_slice(before.row(slot));
                let mut particle = ParticleView::new(&before, slot, row, &mut sums);
                code(&mut particle);
                *edit = particle.finish();
                let is_faulty = particle.context.is_faulty.get();
                sums[FIRST_FAULT + stage] += i64::from(is_faulty);
            }
            if let Some(edit) = edit {
                sums[HEATED] += i64::from(edit.is_heated);
                sums[PUSHED] = sums[PUSHED].max(edit.acceleration.to_bits().into());
            }
            sums
        });
        let sums = parts.reduce(no_sums, join);

        let left = self.edits.iter().zip(self.rows.chunks_exact(width));
        for ((own, velocity), (edit, row)) in positions.iter_mut().zip(velocities).zip(left) {
            let Some(edit) = edit else { continue };
            let origin = own.tag.origin();
            rows[origin * width..][..width].copy_from_slice(row);
            velocity.value = edit.velocity.unwrap_or(velocity.value);
            if let Some(heat) = edit.heat {
                attributes[origin].heat = heat;
            }
            if let Some(liquid) = edit.liquid {
                attributes[origin].matter = matter(liquid, attributes[origin].piece());
            }
            if let Some(position) = edit.position {
                if first_new.is_some()
                    || shared.walls.scale.between(own.value, position).length() > TELEPORT_DISTANCE
                {
                    attributes[origin].previous = position;
                }
                (own.value, velocity.clearance) = (position, 0.0);
            }
        }
        sums
    }

    pub fn bytes(&self) -> usize {
        4 * (self.rows.capacity() + self.densities.capacity())
            + self.edits.capacity() * size_of::<Option<Edit>>()
    }
}
