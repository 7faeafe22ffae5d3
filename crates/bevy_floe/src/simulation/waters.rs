//! All the waters of an app: the main one, and one for each entity that asks for it.

use std::iter::once;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::resource::Floe;
use crate::{
    config::{WaterConfig, WaterSettings},
    extra::Extra,
};

pub(super) fn plugin(app: &mut App) {
    app.insert_resource(Floe::new(None))
        .register_type::<Extra<WaterConfig>>()
        .register_type::<Extra<WaterSettings>>()
        .add_observer(|added: On<Add, Extra<WaterConfig>>, mut commands: Commands| {
            commands.entity(added.entity).try_insert_if_new(parts(added.entity));
        })
        .add_observer(|removed: On<Remove, Extra<WaterConfig>>, mut commands: Commands| {
            commands.entity(removed.entity).try_remove::<Extra<Floe>>();
        });
    let world = app.world_mut();
    let early: Vec<_> = world.query_filtered::<Entity, With<Extra<WaterConfig>>>().iter(world).collect();
    early.into_iter().for_each(|entity| _ = world.entity_mut(entity).insert_if_new(parts(entity)));
}

fn parts(entity: Entity) -> impl Bundle {
    (Extra(Floe::new(Some(entity))), Extra(WaterSettings::default()))
}

/// The main water comes first. It is named by `None`, and an extra one by its entity.
#[derive(SystemParam)]
pub(crate) struct Waters<'w, 's> {
    main: ResMut<'w, Floe>,
    extras: Query<'w, 's, &'static mut Extra<Floe>>,
}

impl Waters<'_, '_> {
    pub fn iter(&self) -> impl Iterator<Item = &Floe> {
        once(&*self.main).chain(self.extras.iter().map(|extra| &extra.0))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Floe> {
        once(&mut *self.main).chain(self.extras.iter_mut().map(|extra| &mut extra.into_inner().0))
    }

    /// Those that take part in the ticks. One that is refused or has failed holds up no other.
    pub fn working(&mut self) -> impl Iterator<Item = &mut Floe> {
        self.iter_mut().filter(|floe| floe.lifecycle().is_working())
    }

    pub fn get(&self, water: Option<Entity>) -> Option<&Floe> {
        water.map_or(Some(&*self.main), |entity| self.extras.get(entity).ok().map(|extra| &extra.0))
    }

    pub fn get_mut(&mut self, water: Option<Entity>) -> Option<&mut Floe> {
        match water {
            None => Some(&mut *self.main),
            Some(entity) => self.extras.get_mut(entity).ok().map(|extra| &mut extra.into_inner().0),
        }
    }

    /// Whether none has ticked since it was built, reset or restored.
    pub fn are_fresh(&self) -> bool {
        self.iter().all(|floe| floe.lifecycle().is_fresh())
    }
}
