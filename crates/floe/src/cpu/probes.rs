//! Answers the tick's queries.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use rayon::prelude::*;

use super::arrays::{Arrays, CHUNK};
use crate::{
    solver::{
        Bounds,
        zones::{self, Answered, Probed},
    },
    world::Plan,
};

pub fn probes(arrays: &mut Arrays, plan: &mut Plan) {
    let Arrays { places, motions, traits, answers, .. } = arrays;
    let (obstacles, params) = (&plan.obstacles, &plan.params);
    answers.clear();
    answers.resize_with(plan.answer_words as usize, AtomicI32::default);
    let answer = |word: u32, change| {
        match change {
            Answered::Add(value) => answers[word as usize].fetch_add(value, Relaxed),
            Answered::Max(value) => answers[word as usize].fetch_max(value, Relaxed),
        };
    };
    places.par_chunks(CHUNK).enumerate().for_each(|(run, places)| {
        let bounds =
            places.iter().map(|place| Bounds::at(place.position)).fold(Bounds::default(), Bounds::join);
        for probe in plan.zones.probes.iter().filter(|probe| probe.bounds().meets(bounds)) {
            for (slot, place) in
                (run * CHUNK..).zip(places).filter(|(_, place)| obstacles.holds(probe, place.position))
            {
                let travel = obstacles.scale.between(traits[slot].previous, place.position);
                let particle = Probed {
                    slot: slot as u32,
                    motion: motions[slot],
                    travel,
                    is_ice: traits[slot].is_frozen(),
                };
                let point = probe.own_point(obstacles.scale.between(probe.pivot, place.position));
                zones::measure(probe, point, &particle, params, answer);
            }
        }
    });
    plan.outcome.answers.extend(answers.iter().map(|word| word.load(Relaxed)));
}
