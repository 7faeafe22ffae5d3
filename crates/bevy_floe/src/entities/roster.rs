//! Tells when the set of solids may have changed, so that a level's thousands of still ones cost little.

use bevy::prelude::*;

/// Counts the times that a watched component has come or gone.
#[derive(Resource, Default)]
pub(crate) struct Roster(u64);

impl Roster {
    pub fn watch<B: Bundle>(app: &mut App) {
        app.init_resource::<Self>()
            .add_observer(|_: On<Insert, B>, mut roster: ResMut<Self>| roster.0 += 1)
            .add_observer(|_: On<Remove, B>, mut roster: ResMut<Self>| roster.0 += 1);
    }

    /// Whether any has since `seen`, which is brought up to date.
    pub fn has_changed(&self, seen: &mut u64) -> bool {
        std::mem::replace(seen, self.0) != self.0
    }
}
