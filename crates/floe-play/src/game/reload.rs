//! Reads the level's file again when it is saved.

use std::{path::Path, time::SystemTime};

use bevy::prelude::*;

use super::{
    level::Level,
    progress::{Campaign, Jump, Phase},
};

/// Seconds between looks at the file.
const INTERVAL: f32 = 0.2;

/// Why the file could not be read, while the last good version plays on.
#[derive(Default, Resource)]
pub struct Fault(pub Option<String>);

/// A file's time and length; `None` if it is missing.
pub type Stamp = Option<(SystemTime, u64)>;

pub fn stamp(path: &Path) -> Stamp {
    let about = std::fs::metadata(path).ok()?;
    Some((about.modified().ok()?, about.len()))
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Fault>().add_systems(Update, watch);
}

fn watch(
    time: Res<Time<Real>>,
    (mut campaign, mut fault): (ResMut<Campaign>, ResMut<Fault>),
    (phase, mut next): (Res<State<Phase>>, ResMut<NextState<Phase>>),
    (mut waited, mut last_seen): (Local<f32>, Local<Stamp>),
) {
    *waited += time.delta_secs();
    if *waited < INTERVAL || campaign.jump.is_some() {
        return;
    }
    *waited = 0.0;
    let current = campaign.current;
    let Some((path, read)) = &mut campaign.levels[current].file else { return };
    let now = stamp(path);
    // An editor may empty or remove the file on its way to saving it, so a change must stand for two looks.
    if std::mem::replace(&mut *last_seen, now) != now || *read == now {
        return;
    }
    *read = now;
    match Level::open(path) {
        Ok(level) => {
            (campaign.levels[current], campaign.jump, fault.0) = (level, Some(Jump::Revision), None);
            if matches!(phase.get(), Phase::Leaving | Phase::Ending) {
                next.set(Phase::Playing);
            }
        }
        Err(error) => {
            error!("{error:#}");
            fault.0 = Some(format!("{error:#}"));
        }
    }
}
