//! Axis-aligned bounding boxes in position units.

use glam::IVec3;

/// The default is empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: IVec3,
    pub max: IVec3,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { min: IVec3::MAX, max: IVec3::MIN }
    }
}

impl Bounds {
    pub const ALL: Self = Self { min: IVec3::MIN, max: IVec3::MAX };

    pub fn at(point: IVec3) -> Self {
        Self { min: point, max: point }
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    pub fn join(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(self, units: i32) -> Self {
        if self.is_empty() {
            return self;
        }
        let margin = IVec3::splat(units);
        Self { min: self.min.saturating_sub(margin), max: self.max.saturating_add(margin) }
    }

    /// The part that is in another.
    pub fn within(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn moved(self, offset: IVec3) -> Self {
        if self.is_empty() {
            return self;
        }
        Self { min: self.min.saturating_add(offset), max: self.max.saturating_add(offset) }
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    #[inline]
    pub fn holds(self, point: IVec3) -> bool {
        self.meets(Self::at(point))
    }

    pub fn size(self) -> IVec3 {
        self.max.saturating_sub(self.min).max(IVec3::ZERO)
    }
}
