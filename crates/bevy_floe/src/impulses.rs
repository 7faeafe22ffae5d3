//! Turns the water's push on free bodies and ice into messages.

use bevy::prelude::*;

use crate::{
    bodies::Bodies,
    ice,
    messages::WaterImpulse,
    overrides::Overrides,
    schedules::{Phase, Run},
    simulation::Floe,
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Owed>().add_systems(
        Run::Receive,
        (collect.in_set(Phase::Hear).after(ice::follow_events), pass_on.in_set(Phase::Push)),
    );
}

/// What is left of the open tick's impulses.
#[derive(Resource, Default)]
pub(crate) struct Owed(Vec<WaterImpulse>);

fn collect(mut floe: ResMut<Floe>, bodies: Bodies, overrides: Res<Overrides>, mut owed: ResMut<Owed>) {
    owed.0.clear();
    if overrides.scene_moves_bodies() {
        return;
    }
    for floe::Impulse { body, linear, angular, .. } in floe.world_mut().take_impulses() {
        owed.0.extend(bodies.entity(body, &floe).map(|entity| WaterImpulse { entity, linear, angular }));
    }
}

pub(crate) fn pass_on(floe: Res<Floe>, mut owed: ResMut<Owed>, mut impulses: MessageWriter<WaterImpulse>) {
    let share = floe.cadence().share();
    for left in &mut owed.0 {
        let part = WaterImpulse { linear: left.linear * share, angular: left.angular * share, ..*left };
        (left.linear, left.angular) = (left.linear - part.linear, left.angular - part.angular);
        impulses.write(part);
    }
}
