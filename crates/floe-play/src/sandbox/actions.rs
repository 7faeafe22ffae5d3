//! What keys and buttons ask for, and what the sandbox says back.

use std::{fmt::Display, path::PathBuf, time::Duration};

use bevy::{platform::time::Instant, prelude::*};
use bevy_floe::prelude::*;

use super::Turn;

const NEWS_LASTS: Duration = Duration::from_secs(5);

pub fn plugin(app: &mut App) {
    app.add_message::<Action>()
        .init_resource::<Notices>()
        .add_systems(Update, (act, hear_errors).in_set(Turn::Act));
}

/// Something for the sandbox to do.
#[derive(Message, Clone, Debug, PartialEq)]
pub enum Action {
    /// Opens a scene file, or a built-in scene.
    Open(PathBuf),
    /// Starts the scene over at this spacing, m.
    Respace(f32),
    /// Starts the scene over.
    Reset,
    /// Pauses, or carries on.
    Pause,
    /// Pauses, and runs one tick.
    Step,
    /// Turns all water to ice.
    FreezeAll,
    /// Turns all ice to water.
    MeltAll,
    /// Writes the scene's one saved state.
    Save,
    /// Goes back to it.
    Load,
    /// Writes the picture to a new file.
    Screenshot,
}

/// What there is to tell.
#[derive(Resource, Default)]
pub struct Notices {
    /// It stays until it is dismissed, or something else has gone well.
    pub fault: Option<String>,
    news: Option<(String, Instant)>,
}

impl Notices {
    /// What has just gone well.
    pub fn news(&self) -> Option<&str> {
        self.news.as_ref().filter(|(_, since)| since.elapsed() < NEWS_LASTS).map(|(text, _)| text.as_str())
    }

    pub(super) fn tell(&mut self, news: impl Display) {
        info!("{news}");
        (self.fault, self.news) = (None, Some((news.to_string(), Instant::now())));
    }

    pub(super) fn complain(&mut self, fault: impl Display) {
        error!("{fault:#}");
        (self.fault, self.news) = (Some(format!("{fault:#}")), None);
    }
}

fn act(mut actions: MessageReader<Action>, mut floe: ResMut<Floe>, mut time: ResMut<Time<Virtual>>) {
    for action in actions.read() {
        match action {
            Action::Pause if time.is_paused() => time.unpause(),
            Action::Pause => time.pause(),
            Action::Step => {
                time.pause();
                floe.step_once();
            }
            Action::FreezeAll => floe.freeze_all(),
            Action::MeltAll => floe.melt_all(),
            _ => {}
        }
    }
}

fn hear_errors(mut errors: MessageReader<WaterError>, mut notices: ResMut<Notices>) {
    if let Some(error) = errors.read().last() {
        (notices.fault, notices.news) = (Some(error.message.clone()), None);
    }
}
