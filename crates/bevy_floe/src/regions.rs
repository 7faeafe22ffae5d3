//! Hands the regions that have been unloaded to the game.

use bevy::prelude::*;

use crate::{
    messages::WaterUnloaded,
    schedules::{Phase, Run},
    simulation::waters::Waters,
};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Run::Receive, hand_over.in_set(Phase::Hear));
}

fn hand_over(mut waters: Waters, mut unloaded: MessageWriter<WaterUnloaded>) {
    for floe in waters.working() {
        let (water, regions) = (floe.entity(), floe.take_regions());
        unloaded.write_batch(regions.into_iter().map(|(id, region)| WaterUnloaded { id, region, water }));
    }
}
