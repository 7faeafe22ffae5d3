//! The part of a large piece that a labelling needs: what is near a change, and a rim around that.
//!
//! The rest, its *core*, touches that part only through the rim. So the piece is still in one if the change
//! leaves joined all the rim that was joined before. If it does not, the labelling takes the whole piece.

use std::collections::BTreeMap;

use glam::{IVec3, Vec3};
use rustc_hash::FxHashSet;

use super::{
    clusters::BOND_RANGE,
    components::components,
    members::{BRICK, BrickKey, Member, Members, cell_of, first_cell_of},
};
use crate::geometry::Scale;

/// Nearness is told by cubes of this many spacings, which no bond can span.
const CUBE: i32 = 2;
const _: () = assert!(BOND_RANGE <= CUBE as f32);

/// The cubes along a brick, and two more at each end.
const SIDE: usize = (BRICK / CUBE + 4) as usize;

/// A bit for each cube in and around a brick, in rows along x.
#[derive(Clone, Copy, Default, PartialEq)]
struct Mask([[u16; SIDE]; SIDE]);

impl Mask {
    fn grown(&self) -> Self {
        let around = |at: usize| at.saturating_sub(1)..(at + 2).min(SIDE);
        Self(std::array::from_fn(|z| {
            std::array::from_fn(|y| {
                let rows = self.0[around(z)].iter().flat_map(|layer| &layer[around(y)]);
                rows.fold(0, |all, row| all | row | row << 1 | row >> 1)
            })
        }))
    }

    fn has(&self, cube: IVec3) -> bool {
        self.0[cube.z as usize][cube.y as usize] >> cube.x & 1 == 1
    }
}

#[derive(Default)]
pub struct Vicinity {
    /// As they were before the change.
    pub near: Vec<Member>,
    pub rim: Vec<Member>,
    /// For each brick that has any near, the other members.
    pub kept: BTreeMap<BrickKey, Vec<Member>>,
}

impl Vicinity {
    /// Around some places in the piece's frame.
    pub fn new(members: &Members, changes: impl Iterator<Item = IVec3>, scale: Scale) -> Self {
        let cube_of = |place: IVec3| cell_of(place, scale) >> CUBE.ilog2();
        let cubes = Vec::from_iter(changes.map(cube_of).collect::<FxHashSet<_>>());
        let mut found = Self::default();
        for (&key, brick) in members.bricks(scale) {
            let (first, mut changed) = (first_cell_of(key) / CUBE - 2, Mask::default());
            for cube in cubes
                .iter()
                .map(|&cube| (cube - first).as_uvec3())
                .filter(|cube| cube.max_element() < SIDE as u32)
            {
                changed.0[cube.z as usize][cube.y as usize] |= 1 << cube.x;
            }
            if changed == Mask::default() {
                continue;
            }
            let near = changed.grown();
            let (rim, mut kept) = (near.grown(), Vec::with_capacity(brick.members.len()));
            for &member in &brick.members {
                let cube = cube_of(member.place) - first;
                if near.has(cube) {
                    found.near.push(member);
                    continue;
                }
                found.rim.extend(rim.has(cube).then_some(member));
                kept.push(member);
            }
            found.kept.extend((kept.len() < brick.members.len()).then_some((key, kept)));
        }
        found
    }

    /// Labels the rim by what joined it before the change.
    pub fn rim_labels(&self, scale: Scale) -> Vec<u32> {
        let origin = self.rim.first().map_or(IVec3::ZERO, |member| member.place);
        let points: Vec<Vec3> =
            self.rim.iter().chain(&self.near).map(|member| scale.between(origin, member.place)).collect();
        let mut labels = components(&points, &vec![0; points.len()], BOND_RANGE);
        labels.truncate(self.rim.len());
        labels
    }
}
