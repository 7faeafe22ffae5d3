//! The sum of a custom attribute over a volume, in integers of 64 bits, so that the order of adding does not matter.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use super::{
    Probe,
    probe::{VOLUME_COPIES, VOLUME_RUN},
};

/// A sum counts in parts of one over this.
pub const SUM_SCALE: f32 = (1 << 24) as f32;

/// No one addition is larger.
pub const MAX_SUM_TERM: f32 = 1e11;

#[inline]
pub fn to_term(number: f32) -> i64 {
    (number.clamp(-MAX_SUM_TERM, MAX_SUM_TERM) * SUM_SCALE).round_ties_even() as i64
}

/// An attribute that a query sums.
#[derive(Clone, Debug)]
pub struct Summand {
    pub name: String,
    /// Where it starts in a backend's rows.
    pub column: u32,
    /// What sleeping water counts as, if it has none of this name and width.
    pub initial: Vec<f32>,
}

/// Each copy has a low and a high word for each number.
pub fn words(width: u32) -> u32 {
    width.saturating_mul(2 * VOLUME_COPIES)
}

impl Probe {
    /// Adds the value of a particle inside it to its words. `custom/gpu/sum.wgsl` has its twin.
    #[inline]
    pub fn add_to_sum(&self, (slot, liquid): (usize, u8), value: &[f32], words: &[AtomicI32]) {
        if self.spared.has(liquid) {
            return;
        }
        let first = self.sum_word + slot as u32 / VOLUME_RUN % VOLUME_COPIES * 2 * self.sum_width;
        for ([low, high], &number) in words[first as usize..].as_chunks().0.iter().zip(value) {
            let term = to_term(number);
            let (_, carries) = (low.fetch_add(term as i32, Relaxed) as u32).overflowing_add(term as u32);
            high.fetch_add(((term >> 32) as i32).wrapping_add(carries.into()), Relaxed);
        }
    }
}

/// The sum of each number.
pub fn decode(words: &[i32], width: usize) -> impl Iterator<Item = f64> {
    (0..width).map(move |number| {
        let copies = words.as_chunks().0.iter().skip(number).step_by(width);
        let sum: i128 = copies.map(|&[low, high]| i128::from(high) << 32 | i128::from(low as u32)).sum();
        sum as f64 / f64::from(SUM_SCALE)
    })
}
