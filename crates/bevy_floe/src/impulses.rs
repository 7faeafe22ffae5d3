//! Turns each water's push on free bodies and ice into messages.

use bevy::prelude::*;

use crate::{
    bodies::Bodies,
    ice,
    messages::WaterImpulse,
    overrides::Overrides,
    schedules::{Phase, Run},
    simulation::{cadence::Cadence, per_water::PerWater, waters::Waters},
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<PerWater<Owed>>().add_systems(
        Run::Receive,
        (collect.in_set(Phase::Hear).after(ice::follow_events), pass_on.in_set(Phase::Push)),
    );
}

/// What is left of a water's impulses in the open tick.
#[derive(Default)]
pub(crate) struct Owed {
    impulses: Vec<WaterImpulse>,
    generation: u32,
}

fn collect(mut waters: Waters, bodies: Bodies, overrides: Res<Overrides>, mut owed: ResMut<PerWater<Owed>>) {
    for floe in waters.working() {
        let (water, owed) = (floe.entity(), owed.of(floe.id()));
        owed.impulses.clear();
        owed.generation = floe.lifecycle().generation();
        if overrides.of(water).scene_moves_bodies() {
            continue;
        }
        for floe::Impulse { body, linear, angular, .. } in floe.world_mut().take_impulses() {
            owed.impulses.extend(bodies.entity(body, floe).map(|entity| WaterImpulse {
                entity,
                linear,
                angular,
                water,
            }));
        }
    }
}

pub(crate) fn pass_on(
    mut waters: Waters,
    cadence: Res<Cadence>,
    mut owed: ResMut<PerWater<Owed>>,
    mut impulses: MessageWriter<WaterImpulse>,
) {
    let share = cadence.share();
    for floe in waters.working() {
        let owed = owed.of(floe.id());
        if owed.generation != floe.lifecycle().generation() {
            continue;
        }
        for left in &mut owed.impulses {
            let part = WaterImpulse { linear: left.linear * share, angular: left.angular * share, ..*left };
            (left.linear, left.angular) = (left.linear - part.linear, left.angular - part.angular);
            impulses.write(part);
        }
    }
}
