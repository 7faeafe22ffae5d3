//! Upright boxes in position units.

use glam::IVec3;
use serde::{Deserialize, Serialize};

/// An upright box; the default is empty.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub low: IVec3,
    pub high: IVec3,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { low: IVec3::MAX, high: IVec3::MIN }
    }
}

impl Bounds {
    pub const ALL: Self = Self { low: IVec3::MIN, high: IVec3::MAX };

    pub fn at(place: IVec3) -> Self {
        Self { low: place, high: place }
    }

    pub fn is_empty(self) -> bool {
        self.low.cmpgt(self.high).any()
    }

    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn grown(self, units: i32) -> Self {
        if self.is_empty() {
            return self;
        }
        let margin = IVec3::splat(units);
        Self { low: self.low.saturating_sub(margin), high: self.high.saturating_add(margin) }
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.low.cmple(other.high).all() && other.low.cmple(self.high).all()
    }

    pub fn size(self) -> IVec3 {
        self.high.saturating_sub(self.low).max(IVec3::ZERO)
    }
}
