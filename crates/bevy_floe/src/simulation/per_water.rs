//! What a system remembers about each water.

use std::sync::{Arc, Weak};

use bevy::prelude::*;

/// Tells one water from all others, even from an earlier one on the same entity.
#[derive(Clone, Debug)]
pub(crate) struct WaterId(Weak<()>);

impl WaterId {
    /// The id of the water that holds `life`.
    pub(super) fn new(life: &Arc<()>) -> Self {
        Self(Arc::downgrade(life))
    }
}

impl PartialEq for WaterId {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

/// A value for each water, which starts as the default and is dropped after its water.
#[derive(Resource, Default)]
pub(crate) struct PerWater<T: Default + Send + Sync + 'static>(Vec<(WaterId, T)>);

impl<T: Default + Send + Sync> PerWater<T> {
    pub fn of(&mut self, water: &WaterId) -> &mut T {
        self.0.retain(|(id, _)| id.0.strong_count() > 0);
        let index = self.0.iter().position(|(id, _)| id == water).unwrap_or_else(|| {
            self.0.push((water.clone(), T::default()));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }

    pub fn get(&self, water: &WaterId) -> Option<&T> {
        self.0.iter().find(|(id, _)| id == water).map(|(_, value)| value)
    }
}
