//! The grid is sparse: it has a block of nodes only where there is water, or a free body in it. So it has no
//! bounds, and spray costs nothing.

use glam::UVec3;
use rustc_hash::FxHashMap;

use super::nodes::{BLOCK_NODES, corner_offset, node_index};
use crate::dispatch::bytes_held;

/// In place of an index.
pub const ABSENT: u32 = u32::MAX;

/// A block is in a *group* of 2³ blocks, in one of 4³, and so on.
pub const GROUP_LEVELS: usize = 4;

/// A GPU's hash table has a header of this many quads, and this many entries for each block: room for it and its groups.
pub const TABLE_HEADER_QUADS: u32 = 2;
pub const ENTRIES_PER_BLOCK: u32 = 2 + GROUP_LEVELS as u32;

/// The words that a GPU keeps for each node, for each node again where there are bodies, and for a body's lift.
pub const BLOCK_COLUMNS: u32 = 16;
pub const BODY_SUM_COLUMNS: u32 = 19;
pub const LIFT_WORDS: u32 = 12;

/// The copies of the dot products that a GPU adds to.
pub const DOT_COPIES: u32 = 8;

/// The words of a GPU's hash table.
pub fn table_words(max_blocks: u32) -> u32 {
    4 * TABLE_HEADER_QUADS + 8 * ENTRIES_PER_BLOCK * max_blocks
}

/// The most blocks for this many particles and samples of bodies. Past it, SPH carries all the pressure. That takes
/// water that is spread two particles thin on average, where there is little to carry.
pub fn max_blocks(particles: u32, samples: u32) -> u32 {
    256 + particles / 128 + samples / 16
}

/// The blocks that the corners of one cube are in.
#[derive(Clone, Copy, PartialEq)]
pub struct Claim {
    first: UVec3,
    last: UVec3,
    is_by_wall: bool,
}

/// Those of one chunk of particles.
pub type Claims = Vec<Claim>;

impl Claim {
    #[inline(always)]
    pub fn new(cube: UVec3, is_by_wall: bool) -> Self {
        Self { first: cube >> 2, last: (cube + 1) >> 2, is_by_wall }
    }
}

/// All numbers that have only these bits, in order.
#[inline(always)]
fn subsets(bits: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), move |&last: &usize| {
        (last != bits).then(|| last.wrapping_sub(bits) & bits)
    })
}

#[derive(Clone, Copy)]
pub struct Block {
    /// Its first node, over four.
    pub place: UVec3,
    /// Whether some of its water touches a wall.
    pub is_by_wall: bool,
    /// The blocks below and above it along each axis.
    pub neighbours: [[u32; 3]; 2],
    pub groups: [u32; GROUP_LEVELS],
}

#[derive(Default)]
pub struct Blocks {
    pub list: Vec<Block>,
    by_place: FxHashMap<[u32; 3], u32>,
    groups: FxHashMap<(usize, [u32; 3]), u32>,
}

impl Blocks {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    /// Makes those that the particles claim, and those around more `cubes`. If they are too many, there are none.
    pub fn allocate(&mut self, claims: &[Claims], cubes: impl Iterator<Item = UVec3>, most: u32) {
        self.clear();
        // Bodies in a mere film need no grid.
        if claims.iter().all(Vec::is_empty) {
            return;
        }
        let mut last = None;
        for claim in claims.iter().flatten().copied().chain(cubes.map(|cube| Claim::new(cube, false))) {
            if last.replace(claim) != Some(claim) {
                self.grant(claim);
            }
        }
        if self.len() > most as usize {
            self.clear();
        }
        let Self { list, by_place, groups } = self;
        let find = |place: UVec3| by_place.get(&place.to_array()).copied().unwrap_or(ABSENT);
        for Block { place, neighbours, groups: own, .. } in list {
            *neighbours =
                [u32::MAX, 1].map(|step| UVec3::AXES.map(|axis| find(place.wrapping_add(axis * step))));
            *own = std::array::from_fn(|level| {
                let next = groups.len() as u32;
                *groups.entry((level, (*place >> (level as u32 + 1)).to_array())).or_insert(next)
            });
        }
    }

    fn clear(&mut self) {
        self.list.clear();
        self.by_place.clear();
        self.groups.clear();
    }

    fn grant(&mut self, Claim { first, last, is_by_wall }: Claim) {
        for place in subsets(last.cmpgt(first).bitmask() as usize).map(|index| first + corner_offset(index)) {
            let index = *self.by_place.entry(place.to_array()).or_insert(self.list.len() as u32);
            if index as usize == self.list.len() {
                self.list.push(Block { place, is_by_wall, neighbours: [[ABSENT; 3]; 2], groups: [0; _] });
            }
            self.list[index as usize].is_by_wall |= is_by_wall;
        }
    }

    /// For each corner of a cube, its index among all nodes. That of an absent one is past them.
    #[inline(always)]
    pub fn corners(&self, cube: UVec3) -> [usize; 8] {
        let crossed = (cube & 3).cmpeq(UVec3::splat(3)).bitmask() as usize;
        let mut blocks = [0; 8];
        for index in subsets(crossed) {
            let place = (cube >> 2_u32) + corner_offset(index);
            blocks[index] = self.by_place.get(&place.to_array()).map_or(self.len(), |&block| block as usize);
        }
        std::array::from_fn(|index| {
            blocks[index & crossed] * BLOCK_NODES + node_index(cube + corner_offset(index))
        })
    }

    pub fn bytes(&self) -> usize {
        bytes_held(&self.list) + 17 * self.by_place.capacity() + 33 * self.groups.capacity()
    }
}
