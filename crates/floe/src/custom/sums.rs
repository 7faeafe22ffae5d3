//! What stages add up. The sums are 64-bit integers, so the order of adding does not matter.

use std::collections::BTreeMap;

use super::{Additions, Field, Program, addition::ADDED_LISTS};
use crate::queries::sum::Summand;
pub use crate::queries::sum::{MAX_SUM_TERM, SUM_SCALE, to_term};

/// The first sums: whether heat is called for, the bits of the strongest acceleration in m/s², on a GPU the length of
/// each list of added particles, and each stage's faults. The totals follow.
pub const HEATED: usize = 0;
pub const PUSHED: usize = 1;
pub const FIRST_ADDED: usize = 2;
pub const FIRST_FAULT: usize = FIRST_ADDED + ADDED_LISTS;

/// What the stages of one tick report.
#[derive(Clone, Debug, Default)]
pub struct Results {
    pub totals: BTreeMap<String, Vec<f64>>,
    /// For the stages that had any.
    pub faults: BTreeMap<String, u64>,
    pub has_heated: bool,
    /// m/s².
    pub strongest: f32,
    pub added: Option<Additions>,
}

impl Program {
    pub(crate) fn first_total(&self) -> usize {
        FIRST_FAULT + self.stages.len()
    }

    /// How many sums a tick reports.
    pub(crate) fn reported_sums(&self) -> usize {
        self.first_total() + Field::end(&self.totals)
    }

    /// The attribute of this name, for a query to sum.
    pub(crate) fn summand(&self, name: &str) -> Option<Summand> {
        let Field { name, initial, offset, .. } = self.attribute_named(name).ok()?;
        Some(Summand { name: name.clone(), column: *offset as u32, initial: initial.clone() })
    }

    pub(crate) fn results(&self, sums: &[i64], added: Option<Additions>) -> Results {
        let total = |total: &Field| {
            let sums = sums[self.first_total()..][total.range()].iter().zip(&total.initial);
            let values = sums.map(|(&sum, &start)| f64::from(start) + sum as f64 / f64::from(SUM_SCALE));
            (total.name.clone(), values.collect())
        };
        let faults = self.stages.iter().zip(&sums[FIRST_FAULT..]).filter(|(_, count)| **count > 0);
        Results {
            totals: self.totals.iter().map(total).collect(),
            faults: faults.map(|(stage, &count)| (stage.name.clone(), count as u64)).collect(),
            has_heated: sums[HEATED] != 0,
            strongest: f32::from_bits(sums[PUSHED] as u32),
            added,
        }
    }
}
