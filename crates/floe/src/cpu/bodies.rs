//! Moves the solids along with the water.

use std::mem;

use super::arrays::{Arrays, CHUNK};
use crate::{
    solver::{Drift, Sums},
    world::Plan,
};

#[derive(Default)]
pub struct Bodies {
    pub drifts: Vec<Drift>,
    last_drifts: Vec<Drift>,
    sums: Vec<Sums>,
}

impl Bodies {
    pub fn begin(&mut self, plan: &mut Plan) {
        mem::swap(&mut self.drifts, &mut self.last_drifts);
        self.drifts.clear();
        self.drifts.extend(plan.bodies.iter().map(|body| body.begin(&self.last_drifts)));
        for solid in plan.obstacles.tree.iter_mut().chain(&mut plan.zones.sealed) {
            if let Some(body) = plan.bodies.get(solid.body as usize) {
                body.place(solid, &self.drifts[solid.body as usize], plan.obstacles.scale);
            }
        }
    }

    pub fn advance(&mut self, arrays: &Arrays, plan: &mut Plan) {
        self.sums.clear();
        self.sums.resize(plan.bodies.len(), Sums::default());
        let chunks = &arrays.chunks[..arrays.places.len().div_ceil(CHUNK)];
        for (body, push) in chunks.iter().flat_map(|chunk| &chunk.pushes) {
            for (sum, part) in self.sums[*body as usize].iter_mut().zip(push) {
                *sum = sum.wrapping_add(*part);
            }
        }
        for ((body, drift), &sums) in plan.bodies.iter().zip(&mut self.drifts).zip(&self.sums) {
            body.advance(drift, sums, &plan.params);
        }
        for solid in &mut plan.obstacles.tree {
            if let Some(body) = plan.bodies.get(solid.body as usize) {
                body.carry(solid, &self.drifts[solid.body as usize], plan.obstacles.scale, plan.params.dt);
            }
        }
    }
}
