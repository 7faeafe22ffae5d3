//! Runs a closure for each particle. The water changes only when all have run.

use std::sync::atomic::AtomicU32;

use rayon::prelude::*;

use super::join;
use crate::{
    cpu::arrays::{Arrays, CHUNK, fit, lists},
    custom::{
        Crowd, Edit, JUMP, ParticleView, Surroundings,
        sums::{FIRST_FAULT, HEATED, PUSHED},
    },
    solver::state::{DEAD, ORIGIN, PAUSED},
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
        first_arrival: Option<usize>,
        shared: &Surroundings,
        arrays: &mut Arrays,
        rows: &mut [f32],
    ) -> Vec<i64> {
        let Arrays { places, motions, traits, chunks, .. } = arrays;
        let (program, count) = (&shared.inputs.program, places.len());
        let (width, no_sums) = (program.row_width(), || vec![0; program.reported_sums()]);
        fit(&mut self.rows, count * width);
        fit(&mut self.edits, count);
        self.densities.clear();
        self.densities.resize_with(count, AtomicU32::default);
        let all_lists = chunks.iter().flat_map(|chunk| lists(&chunk.neighbours, &chunk.counts));
        let lists: Vec<_> = all_lists.take(count).map(|(list, _)| list.as_flattened()).collect();
        let crowd =
            Crowd { shared, places, motions, traits, rows, lists: &lists, densities: &self.densities };

        let slots = (self.rows.par_chunks_exact_mut(width), &mut self.edits).into_par_iter().enumerate();
        let parts = slots.with_min_len(CHUNK).fold(no_sums, |mut sums, (slot, (row, edit))| {
            *edit = None;
            let is_due = crowd.places[slot].extra & (DEAD | PAUSED) == 0
                && crowd.origin(slot) >= first_arrival.unwrap_or(0);
            if is_due && crowd.row(slot)[0] == 0.0 {
                row.copy_from_slice(crowd.row(slot));
                let mut particle = ParticleView::new(&crowd, slot, row, &mut sums);
                code(&mut particle);
                *edit = particle.finish();
                let is_faulty = particle.context.is_faulty.get();
                sums[FIRST_FAULT + stage] += i64::from(is_faulty);
            }
            if let Some(edit) = edit {
                sums[HEATED] += i64::from(edit.heat.is_some());
                sums[PUSHED] = sums[PUSHED].max(edit.acceleration.to_bits().into());
            }
            sums
        });
        let sums = parts.reduce(no_sums, join);

        let left = self.edits.iter().zip(self.rows.chunks_exact(width));
        for ((place, motion), (edit, row)) in places.iter_mut().zip(motions).zip(left) {
            let Some(edit) = edit else { continue };
            let origin = (place.extra & ORIGIN) as usize;
            rows[origin * width..][..width].copy_from_slice(row);
            motion.velocity = edit.velocity.unwrap_or(motion.velocity);
            if let Some(heat) = edit.heat {
                traits[origin].heat = heat;
            }
            if let Some(position) = edit.position {
                if first_arrival.is_some()
                    || shared.obstacles.scale.between(place.position, position).length() > JUMP
                {
                    traits[origin].previous = position;
                }
                // No clearance is known at the new place.
                (place.position, motion.extra) = (position, 0.0);
            }
        }
        sums
    }

    pub fn bytes(&self) -> usize {
        4 * (self.rows.capacity() + self.densities.capacity())
            + self.edits.capacity() * size_of::<Option<Edit>>()
    }
}
