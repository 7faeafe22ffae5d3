//! What the main water has as resources, an extra water has as components.

use bevy::{
    ecs::{component::Mutable, system::SystemParam},
    prelude::*,
};

/// One of the water's resources, as a component of an extra water. It dereferences to that.
///
/// An entity with an `Extra<WaterConfig>` is a water of its own, beside the main one. The entity and its descendants belong
/// to it, and so does what names it in a [`ForWater`](crate::ForWater). Its particles and its ice go when it does.
///
/// | Around | If you give none |
/// |---|---|
/// | [`WaterConfig`](crate::WaterConfig) | The entity is no water. |
/// | [`WaterSettings`](crate::WaterSettings) | It gets the defaults. |
/// | `WaterLook` | It looks like the main water. |
/// | [`WaterProgram`](crate::WaterProgram) | It runs no custom stages. |
/// | [`Floe`](crate::Floe) | The plugin always adds this one. |
///
/// ```
/// use bevy::prelude::*;
/// use bevy_floe::prelude::*;
///
/// fn fountain(mut commands: Commands) {
///     let jet = WaterEmitter::nozzle(0.03, 0.01).toward(Vec3::Y);
///     commands.spawn((Extra(WaterConfig::new(0.02).capacity(30_000)), jet));
/// }
///
/// fn winter(mut waters: Query<&mut Extra<Floe>>) {
///     waters.iter_mut().for_each(|mut floe| floe.freeze_all());
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Deref, DerefMut)]
#[reflect(Component)]
pub struct Extra<T: Resource>(pub T);

/// A resource of the main water's, and its like on each extra one.
#[derive(SystemParam)]
pub(crate) struct Each<'w, 's, T: Resource<Mutability = Mutable>> {
    main: ResMut<'w, T>,
    extras: Query<'w, 's, &'static mut Extra<T>>,
}

impl<T: Resource<Mutability = Mutable>> Each<'_, '_, T> {
    /// That of an extra water's entity, or with `None` the main water's.
    pub fn of(&mut self, water: Option<Entity>) -> Option<Mut<'_, T>> {
        match water {
            None => Some(self.main.reborrow()),
            Some(entity) => Some(self.extras.get_mut(entity).ok()?.map_unchanged(|extra| &mut extra.0)),
        }
    }
}
