//! Couples the water with Avian, if the app has it: colliders and masses in, forces and ice out.

mod bodies;
pub(crate) mod clock;
mod ice;
mod loading;
mod saved;
#[cfg(feature = "scene")]
mod scene;
#[cfg(feature = "scene")]
mod scene_colliders;
mod shapes;
mod welds;

use avian3d::prelude::*;
use bevy::prelude::*;

#[cfg(feature = "scene")]
use crate::scene::playing::WaterScene;
use crate::{
    config::WaterSettings,
    dormant::once_used,
    entities::roster::Roster,
    extra::Extra,
    ice::IcePiece,
    impulses,
    schedules::{FloeSystems, Phase, Run},
    simulation::clock::decide,
};

/// The systems that run only in an app with Avian's plugins.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct WithAvian;

pub(crate) fn plugin(app: &mut App) {
    Roster::watch::<bodies::Structure>(app);
    let has_frozen = once_used::<IcePiece>(app);
    let is_present = || WithAvian.run_if(resource_exists::<Time<Physics>>);
    app.add_observer(ice::follow_origin)
        .configure_sets(Run::Prepare, is_present())
        .configure_sets(Run::Receive, is_present())
        .configure_sets(Run::Send, is_present())
        .configure_sets(FixedPostUpdate, FloeSystems::Send.after(PhysicsSystems::Last))
        .add_systems(
            Run::Prepare,
            (
                saved::restore_bodies.in_set(Phase::Rebind),
                saved::save_bodies.after(Phase::Rebind).before(Phase::Save),
            )
                .in_set(WithAvian),
        )
        .add_systems(
            Run::Receive,
            (
                (clock::follow, share_gravity).before(decide).in_set(Phase::Decide),
                saved::restore_bodies.in_set(Phase::Hear),
                (ice::embody, ice::build, welds::release)
                    .chain()
                    .run_if(has_frozen.clone())
                    .in_set(Phase::React),
                bodies::push.after(impulses::pass_on).in_set(Phase::Push),
            )
                .in_set(WithAvian),
        )
        .add_systems(
            Run::Send,
            (
                ice::load.run_if(has_frozen).in_set(Phase::Weigh),
                (bodies::track, bodies::describe, loading::await_constructors).in_set(Phase::Describe),
            )
                .in_set(WithAvian),
        );
    #[cfg(feature = "scene")]
    app.add_plugins(scene_plugin);
}

#[cfg(feature = "scene")]
fn scene_plugin(app: &mut App) {
    let has_scene = once_used::<WaterScene>(app);
    let host = scene::host.before(Phase::Choose).run_if(has_scene.clone());
    let follow_paths = scene::follow_paths.in_set(Phase::Tidy).run_if(has_scene);
    app.add_systems(Run::Prepare, host.in_set(WithAvian))
        .add_systems(Run::Receive, follow_paths.in_set(WithAvian))
        .add_observer(scene::embody);
}

/// Whichever of the two has changed gives its value to the other. Extra waters follow, or bodies would float wrongly in them.
fn share_gravity(
    mut settings: ResMut<WaterSettings>,
    mut extras: Query<&mut Extra<WaterSettings>>,
    mut gravity: ResMut<Gravity>,
    mut shared: Local<Option<Vec3>>,
) {
    let last = shared.unwrap_or(Gravity::default().0);
    let is_usable = |gravity: Vec3| gravity != last && gravity.is_finite();
    if is_usable(gravity.0) {
        (settings.gravity, *shared) = (gravity.0, Some(gravity.0));
    } else if is_usable(settings.gravity) {
        (gravity.0, *shared) = (settings.gravity, Some(settings.gravity));
    }
    let shared = shared.unwrap_or(last);
    extras.iter_mut().filter(|extra| extra.gravity != shared).for_each(|mut extra| extra.gravity = shared);
}
