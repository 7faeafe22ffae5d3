//! Keeps apart the water on the two sides of a thin wall.
//!
//! A node belongs to all particles around it, even if it lies in a wall, which lets the grid reach into pipes and
//! gaps narrower than itself. But it is *contested* if one of those particles is behind the wall of another. Then it
//! belongs only to those that can see its *viewpoint*, the particle nearest to it.

use glam::{IVec3, UVec3, Vec3A};
use rayon::prelude::*;

use super::{
    blocks::{ABSENT, Block, Blocks},
    nodes::{BLOCK_NODES, Corner, Scene, corners_in_block},
    survey::Survey,
};
use crate::{
    dispatch::{CHUNK, bytes_held, fit},
    particles::Position,
};

/// A particle is behind a wall's plane from this far on. With less, rounding contests the nodes of a plain floor;
/// with more, water that is pressed to the far side is missed.
pub const BEHIND: f32 = 0.15;

#[derive(Default)]
pub struct Viewpoints {
    /// For each node, the slot of its viewpoint if it is contested.
    slots: Vec<u32>,
    hidden: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Water<'a> {
    scene: Scene<'a>,
    positions: &'a [Position],
    surveys: &'a [Survey],
}

impl Viewpoints {
    /// Notes in each survey the nodes that are hidden from its particle.
    pub fn hide_nodes(
        &mut self,
        scene: Scene,
        blocks: &Blocks,
        positions: &[Position],
        surveys: &mut [Survey],
    ) {
        let water = Water { scene, positions, surveys };
        fit(&mut self.slots, blocks.len() * BLOCK_NODES);
        let each = self.slots.par_chunks_mut(BLOCK_NODES).zip(&blocks.list).with_min_len(8);
        if !each.map(|(out, block)| water.find_viewpoints(block, out)).reduce(|| false, |a, b| a | b) {
            return;
        }
        fit(&mut self.hidden, surveys.len());
        self.hidden.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, out)| {
            let (mut last, mut viewpoints) = (UVec3::MAX, [ABSENT; 8]);
            for (slot, out) in (chunk * CHUNK..).zip(out) {
                let cube = scene.locate(scene.sorted.anchor(slot)).0;
                if std::mem::replace(&mut last, cube) != cube {
                    viewpoints =
                        blocks.corners(cube).map(|node| self.slots.get(node).copied().unwrap_or(ABSENT));
                }
                let is_hidden = |&corner: &usize| {
                    viewpoints[corner] != ABSENT && water.are_parted(slot, viewpoints[corner] as usize)
                };
                *out = (0..8).filter(is_hidden).map(|corner| 1 << corner).sum();
            }
        });
        surveys.iter_mut().zip(&self.hidden).for_each(|(survey, &hidden)| survey.hidden = hidden);
    }

    pub fn bytes(&self) -> usize {
        bytes_held(&self.slots) + bytes_held(&self.hidden)
    }
}

/// Which of six ways a normal faces: down each axis, then up each.
#[inline(always)]
fn facing(normal: Vec3A) -> usize {
    let axis = normal.abs().max_position();
    axis + 3 * usize::from(normal[axis] > 0.0)
}

impl Water<'_> {
    /// Returns whether any node is contested.
    fn find_viewpoints(&self, block: &Block, out: &mut [u32]) -> bool {
        out.fill(ABSENT);
        if !block.is_by_wall || !self.may_be_contested(block.place) {
            return false;
        }
        // For each node, the nearest particle by a wall that faces each way, and then the nearest of all.
        let mut nearest = [[(0.0, ABSENT); 7]; BLOCK_NODES];
        self.flowing_around(block.place, |slot, cube, within| {
            let way = self.surveys[slot].is_by_wall().then(|| facing(self.surveys[slot].wall().0));
            corners_in_block(cube, |corner, node| {
                let weight = Corner::new(corner, within).weight;
                for way in way.into_iter().chain([6]) {
                    if weight > nearest[node][way].0 {
                        nearest[node][way] = (weight, slot as u32);
                    }
                }
            });
        });
        self.flowing_around(block.place, |slot, cube, _| {
            corners_in_block(cube, |_, node| {
                let is_behind =
                    |&(_, other): &(f32, u32)| other != ABSENT && self.is_behind(slot, other as usize);
                if out[node] == ABSENT && nearest[node][..6].iter().any(is_behind) {
                    out[node] = nearest[node][6].1;
                }
            });
        });
        out.iter().any(|&slot| slot != ABSENT)
    }

    /// A quick test that clears the blocks of a square room: whether some water lies past the point at which other
    /// water meets a wall, along the axis that the wall faces.
    fn may_be_contested(&self, place: UVec3) -> bool {
        let (mut low, mut high, mut feet) =
            (IVec3::MAX, IVec3::MIN, [i32::MAX, i32::MAX, i32::MAX, i32::MIN, i32::MIN, i32::MIN]);
        self.flowing_around(place, |slot, _, _| {
            let position = self.positions[slot].value;
            (low, high) = (low.min(position), high.max(position));
            if self.surveys[slot].is_by_wall() {
                let (normal, distance) = self.surveys[slot].wall();
                let (way, depth) = (facing(normal), self.scene.walls.scale.units(distance + BEHIND));
                feet[way] = match way {
                    0..3 => feet[way].min(position[way] + depth),
                    _ => feet[way].max(position[way - 3] - depth),
                };
            }
        });
        (0..3).any(|axis| high[axis] > feet[axis] || low[axis] < feet[axis + 3])
    }

    #[inline(always)]
    fn flowing_around(&self, place: UVec3, mut visit: impl FnMut(usize, IVec3, Vec3A)) {
        self.scene.around_block(
            place,
            #[inline(always)]
            |slot, cube, within| {
                if self.surveys[slot].has(Survey::FLOWS) {
                    visit(slot, cube, within);
                }
            },
        );
    }

    /// Whether a particle is behind the wall of another.
    #[inline(always)]
    fn is_behind(&self, slot: usize, other: usize) -> bool {
        let (normal, distance) = self.surveys[other].wall();
        let apart = self.scene.walls.scale.between(self.positions[other].value, self.positions[slot].value);
        normal.dot(apart.into()) + distance < -BEHIND
    }

    fn are_parted(&self, slot: usize, other: usize) -> bool {
        let is_behind_ice =
            |one, other: usize| self.surveys[other].has(Survey::BY_ICE) && self.is_behind(one, other);
        self.surveys[slot].has(Survey::FLOWS)
            && (is_behind_ice(slot, other)
                || is_behind_ice(other, slot)
                || !self.scene.walls.sees(self.positions[slot].value, self.positions[other].value))
    }
}
