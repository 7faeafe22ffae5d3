//! Steps the water with Avian, in whichever schedule and at whatever speed that runs.

use avian3d::prelude::*;
use bevy::{ecs::schedule::ScheduleLabel, prelude::*};

use crate::{
    schedules::FloeSystems,
    simulation::{clock::PhysicsClock, runner},
};

/// For when all plugins are built.
pub(crate) fn finish(app: &mut App) {
    // A game may name Avian's sets where they are empty.
    let has_step = |schedule: &&Schedule| {
        let graph = schedule.graph();
        let step = graph.system_sets.get_key(PhysicsSystems::StepSimulation.intern());
        step.is_some_and(|step| graph.hierarchy().neighbors(step.into()).next().is_some())
    };
    let found = app.world().resource::<Schedules>().iter().map(|(_, schedule)| schedule).find(has_step);
    let Some(schedule) = found.map(Schedule::label) else { return };
    if schedule == FixedUpdate.intern() || schedule == FixedPostUpdate.intern() {
        return;
    }
    runner::follow(app, schedule);
    app.configure_sets(
        schedule,
        (
            FloeSystems::Receive.before(PhysicsSystems::First),
            FloeSystems::Send.after(PhysicsSystems::Last),
            PhysicsSystems::StepSimulation.run_if(|clock: Res<PhysicsClock>| !clock.is_put_off),
        ),
    );
}

pub(super) fn follow(physics: Res<Time<Physics>>, time: Res<Time>, mut clock: ResMut<PhysicsClock>) {
    // A paused Avian still takes a step if its clock has a delta left.
    clock.seconds = Some(match physics.is_paused() {
        true => physics.delta_secs(),
        false => time.delta_secs() * physics.relative_speed(),
    });
}
