//! Keeps the systems of a feature that a game never uses off its main thread.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use bevy::prelude::*;

/// A run condition that holds once any entity has had this component. It holds from then on, so
/// that the systems also see the last of them go.
pub(crate) fn once_used<C: Component>(app: &mut App) -> impl Fn() -> bool + Clone + use<C> {
    let world = app.world_mut();
    let flag = Arc::new(AtomicBool::new(world.query::<&C>().iter(world).next().is_some()));
    let raised = flag.clone();
    world.add_observer(move |_: On<Add, C>| raised.store(true, Ordering::Relaxed));
    is_raised(flag)
}

/// Not generic: with caches as cold as a frame leaves them, code of its own would cost as much as the system.
fn is_raised(flag: Arc<AtomicBool>) -> impl Fn() -> bool + Clone {
    move || flag.load(Ordering::Relaxed)
}
