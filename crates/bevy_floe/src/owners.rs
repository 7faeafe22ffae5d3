//! Which water an entity belongs to.

use bevy::{
    ecs::{entity_disabling::Disabled, query::Allow, system::SystemParam},
    prelude::*,
};

use crate::{config::WaterConfig, extra::Extra};

/// Gives an entity and its descendants to one water, wherever they are in the hierarchy.
///
/// Without it, an entity belongs to the nearest [`Extra`] water among itself and its ancestors. If there is none, its drain,
/// force, heat or pause acts on every water, and its water, emitter, queries and channel are the main water's. Colliders
/// meet every water in any case.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component, Debug, PartialEq)]
pub enum ForWater {
    /// The water of the resources.
    Main,
    /// The water of this entity. Once that has gone, sources do nothing and queries find nothing.
    Extra(#[entities] Entity),
}

impl ForWater {
    /// The water that an owner stands for, with the main one as `None`.
    pub(crate) fn water(owner: Option<Self>) -> Option<Entity> {
        match owner? {
            Self::Main => None,
            Self::Extra(entity) => Some(entity),
        }
    }
}

#[derive(SystemParam)]
pub(crate) struct Owners<'w, 's> {
    /// The children of a disabled water must not pass to the main one.
    entities: Query<
        'w,
        's,
        (Option<&'static ForWater>, Has<Extra<WaterConfig>>, Option<&'static ChildOf>),
        Allow<Disabled>,
    >,
}

impl Owners<'_, '_> {
    /// `None` if nothing says which.
    pub fn of(&self, mut entity: Entity) -> Option<ForWater> {
        loop {
            match self.entities.get(entity).ok()? {
                (Some(&named), ..) => return Some(named),
                (None, true, _) => return Some(ForWater::Extra(entity)),
                (None, false, parent) => entity = parent?.parent(),
            }
        }
    }

    pub fn water_of(&self, entity: Entity) -> Option<Entity> {
        ForWater::water(self.of(entity))
    }

    /// Whether an entity is there, and is no water.
    pub fn is_dry(&self, entity: Entity) -> bool {
        self.entities.get(entity).is_ok_and(|(_, is_water, _)| !is_water)
    }
}
