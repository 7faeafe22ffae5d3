//! Saves and loads a scene's state, with the crates that were dropped into it.
//!
//! The file is a snapshot. Its host data is [`MAGIC`], the crates as TOML, a zero, and then the plugin's.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use bevy::prelude::*;
use bevy_floe::prelude::*;
use floe::Snapshot;
use serde::{Deserialize, Serialize};

use super::{Action, Crate, Notices, Turn, scene::OpenScene};

const MAGIC: &[u8] = b"FLOESAND";

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (write, act).in_set(Turn::Act));
}

/// Where screenshots and saved states go.
#[derive(Resource)]
pub struct Folder(pub PathBuf);

impl Folder {
    fn state_of(&self, open: &OpenScene) -> PathBuf {
        self.0.join(format!("{}.sandbox.floe", open.source.name()))
    }

    pub fn make(&self) -> Result<()> {
        fs::create_dir_all(&self.0).with_context(|| format!("cannot make the folder {}", self.0.display()))
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Extras {
    crates: Vec<Crate>,
}

fn wrap(snapshot: &Snapshot, extras: &Extras) -> Result<Snapshot> {
    let host_data = [MAGIC, toml::to_string(extras)?.as_bytes(), &[0], snapshot.host_data()].concat();
    Ok(snapshot.clone().with_host_data(host_data))
}

/// A snapshot from elsewhere has no crates.
fn unwrap(snapshot: Snapshot) -> Result<(Snapshot, Extras)> {
    let Some(own) = snapshot.host_data().strip_prefix(MAGIC) else {
        return Ok((snapshot, Extras::default()));
    };
    let mut parts = own.splitn(2, |&byte| byte == 0);
    let extras: Extras =
        toml::from_slice(parts.next().unwrap_or_default()).context("its crates are damaged")?;
    anyhow::ensure!(extras.crates.iter().all(Crate::is_sound), "its crates are damaged");
    let plugins = parts.next().unwrap_or_default().to_vec();
    Ok((snapshot.with_host_data(plugins), extras))
}

/// The crates as they were when each save was asked for.
#[derive(Default, Deref, DerefMut)]
struct Asked(Option<(PathBuf, Extras)>);

fn write(
    mut actions: MessageReader<Action>,
    mut saves: MessageReader<WaterSaved>,
    (mut floe, mut notices): (ResMut<Floe>, ResMut<Notices>),
    (folder, open): (Res<Folder>, Res<OpenScene>),
    crates: Query<&Crate>,
    mut asked: Local<Asked>,
) {
    if let Some(WaterSaved { snapshot, .. }) = saves.read().last()
        && let Some((path, extras)) = asked.take()
    {
        match folder.make().and_then(|()| Ok(wrap(snapshot, &extras)?.save(&path)?)) {
            Ok(()) => notices.tell(format!("Saved {}", path.display())),
            Err(fault) => notices.complain(fault.context("cannot save")),
        }
    }
    if actions.read().filter(|action| **action == Action::Save).count() > 0 {
        **asked = Some((folder.state_of(&open), Extras { crates: crates.iter().copied().collect() }));
        floe.save();
    }
}

fn act(
    mut actions: MessageReader<Action>,
    mut commands: Commands,
    (mut floe, mut notices, mut config): (ResMut<Floe>, ResMut<Notices>, ResMut<WaterConfig>),
    (folder, open): (Res<Folder>, Res<OpenScene>),
    crates: Query<Entity, With<Crate>>,
) {
    if actions.read().filter(|action| **action == Action::Load).count() == 0 {
        return;
    }
    let path = folder.state_of(&open);
    let (snapshot, extras) = match Snapshot::load(&path).map_err(Into::into).and_then(unwrap) {
        Ok(loaded) => loaded,
        Err(fault) => return notices.complain(fault.context("cannot load")),
    };
    // The water is resampled to the detail that is set, and may be more than the scene starts with.
    let finer = f64::from(snapshot.spacing() / floe.world().spacing()).powi(3);
    let capacity = (f64::from(snapshot.capacity()) * finer).min(floe::World::MAX_CAPACITY.into()) as u32;
    if floe.world().capacity() < capacity {
        config.capacity = capacity;
    }
    crates.iter().for_each(|entity| commands.entity(entity).try_despawn());
    // The snapshot finds each by its key, and puts it in its place.
    for saved in extras.crates {
        commands.spawn(saved.body(Transform::default()));
    }
    floe.restore(snapshot);
    open.queue_stages(&mut floe);
    notices.tell(format!("Loaded {}", path.display()));
}
