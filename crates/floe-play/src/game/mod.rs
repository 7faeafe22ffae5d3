//! A side-scrolling puzzle of water, ice, oil and lava.
//!
//! The rules need no renderer, so the tests play them headless. `art`, `input`, `loading`, `sound` and `ui` add the rest.

mod art;
mod burns;
mod changes;
mod conditions;
mod hero;
mod hints;
mod input;
mod lamps;
mod level;
mod loading;
mod machines;
mod progress;
mod rehearsal;
mod reload;
mod script;
mod showreel;
pub mod sound;
mod spells;
mod stage;
mod ui;
mod zones;

use avian3d::prelude::*;
use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*, render::renderer::RenderAdapterInfo};
use bevy_floe::prelude::*;

use self::progress::{Campaign, Phase};
pub use self::{
    level::Level,
    rehearsal::Rehearsal,
    showreel::{bench, record},
};
use crate::{quality::Quality, window};

/// Opens a window of `size` pixels, and plays `levels` in order.
pub fn play(levels: Vec<Level>, quality: Option<Quality>, size: UVec2) -> anyhow::Result<()> {
    anyhow::ensure!(!levels.is_empty(), "there are no levels");
    let exit = window::app("Floe", size)?
        .add_plugins((Rules { levels, quality }, art::plugin, ui::plugin, input::plugin))
        .add_plugins((loading::plugin, sound::listening::plugin, sound::speaker::plugin, one_thread))
        .run();
    anyhow::ensure!(exit.is_success(), "the game stopped on an error");
    Ok(())
}

/// Runs each schedule on one thread. With so few entities, waking workers costs more than the systems do.
fn one_thread(app: &mut App) {
    for part in app.sub_apps_mut().iter_mut() {
        for (_, schedule) in
            part.world_mut().get_resource_mut::<Schedules>().iter_mut().flat_map(|all| all.iter_mut())
        {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
    }
}

/// The order of a tick's work.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SystemSet)]
enum Turn {
    Decide,
    Move,
    React,
    /// Takes note of what has happened.
    Notice,
}

/// Everything that decides what happens.
struct Rules {
    levels: Vec<Level>,
    /// `None` leaves it to the machine.
    quality: Option<Quality>,
}

impl Plugin for Rules {
    fn build(&self, app: &mut App) {
        app.add_plugins((PhysicsPlugins::default(), FloePlugin))
            .insert_resource(Campaign::new(self.levels.clone(), self.quality.is_none()))
            .init_state::<Phase>()
            .configure_sets(FixedUpdate, (Turn::Decide, Turn::Move, Turn::React, Turn::Notice).chain())
            .add_plugins((hero::plugin, machines::plugin, progress::plugin, script::plugin))
            .add_plugins((spells::plugin, stage::plugin, zones::plugin, reload::plugin))
            .add_plugins((changes::plugin, conditions::plugin, hints::plugin, lamps::plugin, burns::plugin));
    }

    fn finish(&self, app: &mut App) {
        let suited = app.world().get_resource::<RenderAdapterInfo>().map(Quality::for_adapter);
        app.insert_resource(self.quality.or(suited).unwrap_or(Quality::Low));
    }
}
