//! Each particle's neighbours.

use super::lanes::{Block, LANES};
use crate::dispatch::bytes_held;

/// The most blocks of four in a GPU's list: water at about 1.35 times rest density. A particle with more
/// neighbours walks the grid in every stage, and longer lists cost memory for all.
pub const MAX_LIST_BLOCKS: u32 = 12;

/// Lists are cut down to this where a device's largest buffer holds no more: 1.25 times rest density.
pub const MIN_LIST_BLOCKS: u32 = 11;

/// The lists of one chunk of particles on the CPU.
#[derive(Default)]
pub struct Lists {
    /// Each particle's neighbours, itself among them, padded to whole blocks with itself.
    pub(super) neighbours: Vec<u32>,
    /// Each particle's number of neighbours, less the padding.
    pub(super) counts: Vec<u32>,
}

impl Lists {
    /// Each particle's neighbours, and how many of those are padding.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (&[Block], u32)> {
        let mut rest = self.neighbours.as_chunks().0;
        self.counts.iter().map(move |&count| {
            let own;
            (own, rest) = rest.split_at((count as usize).div_ceil(LANES));
            (own, count.wrapping_neg() % LANES as u32)
        })
    }

    pub fn bytes(&self) -> usize {
        bytes_held(&self.neighbours) + bytes_held(&self.counts)
    }
}
