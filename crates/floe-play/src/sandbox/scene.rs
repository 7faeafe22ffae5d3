//! Plays the open scene, and reloads it when one of its files is saved.

use std::{path::Path, time::Duration};

use bevy::{
    ecs::system::SystemParam, prelude::*, render::renderer::RenderAdapterInfo,
    time::common_conditions::on_real_timer,
};
use bevy_floe::prelude::*;

use super::{
    Action, Detail, Notices, Turn,
    crates::Crate,
    detail,
    source::{Source, Stamps},
};

const LOOK_EVERY: Duration = Duration::from_millis(200);

pub fn plugin(app: &mut App) {
    app.add_message::<Opened>().add_systems(Startup, |mut stage: Stage| stage.open()).add_systems(
        Update,
        (act, reload.run_if(on_real_timer(LOOK_EVERY)), keep_stages).chain().in_set(Turn::Act),
    );
}

/// Another scene has begun, and not just a new version of the last.
#[derive(Message)]
pub struct Opened;

#[derive(Resource)]
pub struct OpenScene {
    /// The last version that could be read.
    pub source: Source,
    /// Those of the last attempt to read it.
    watched: Stamps,
    /// Whether its stages are newer than those that the scene starts with.
    has_new_stages: bool,
}

impl OpenScene {
    pub fn new(source: Source) -> Self {
        Self { watched: source.stamps.clone(), source, has_new_stages: false }
    }

    /// Has the newest stages take over at the next tick.
    pub fn queue_stages(&self, floe: &mut Floe) {
        if self.has_new_stages {
            let program = self.source.scene.program().clone();
            floe.queue(|world| world.set_program(program));
        }
    }
}

#[derive(SystemParam)]
struct Stage<'w, 's> {
    commands: Commands<'w, 's>,
    open: ResMut<'w, OpenScene>,
    floe: ResMut<'w, Floe>,
    config: ResMut<'w, WaterConfig>,
    settings: ResMut<'w, WaterSettings>,
    assets: ResMut<'w, Assets<WaterSceneAsset>>,
    notices: ResMut<'w, Notices>,
    opened: MessageWriter<'w, Opened>,
    detail: Res<'w, Detail>,
    adapter: Option<Res<'w, RenderAdapterInfo>>,
    playing: Query<'w, 's, (Entity, &'static mut WaterScene)>,
    crates: Query<'w, 's, Entity, With<Crate>>,
}

impl Stage<'_, '_> {
    fn open(&mut self) {
        self.start(None);
        self.opened.write(Opened);
    }

    /// Plays the scene from its start, at this spacing or else at the one that suits it.
    fn start(&mut self, spacing: Option<f32>) {
        let scene = &self.open.source.scene;
        let suited = detail::suited(scene, self.config.backend, self.adapter.as_deref());
        let spacing = spacing.unwrap_or_else(|| self.detail.spacing(scene, suited));
        self.config.capacity = detail::capacity(scene, spacing, suited);
        let scene = WaterScene::new(self.assets.add(scene.clone())).spacing(spacing);
        self.open.has_new_stages = false;
        // The presets that were poured into the last one.
        let last = self.playing.iter().find_map(|(_, last)| self.assets.get(&last.handle));
        self.settings.liquids.truncate(last.map_or(0, |last| last.settings().liquids.len()));
        self.playing.iter().for_each(|(entity, _)| self.commands.entity(entity).despawn());
        self.commands.spawn(scene);
        self.clear_crates();
    }

    fn clear_crates(&mut self) {
        self.crates.iter().for_each(|entity| self.commands.entity(entity).try_despawn());
    }

    fn spacing(&self) -> Option<f32> {
        self.playing.iter().next()?.1.spacing
    }

    fn open_another(&mut self, path: &Path) {
        match Source::read(path).0 {
            Ok(source) => {
                self.notices.tell(format!("Opened {}", source.name()));
                *self.open = OpenScene::new(source);
                self.open();
            }
            Err(fault) => self.notices.complain(fault),
        }
    }
}

fn act(mut actions: MessageReader<Action>, mut stage: Stage) {
    for action in actions.read() {
        match action {
            Action::Open(path) => stage.open_another(path),
            Action::Respace(spacing) => {
                let (scene, backend) = (&stage.open.source.scene, stage.config.backend);
                let suited = detail::suited(scene, backend, stage.adapter.as_deref());
                stage.config.capacity = detail::capacity(scene, *spacing, suited);
                stage.playing.iter_mut().for_each(|(_, mut scene)| scene.spacing = Some(*spacing));
                stage.clear_crates();
            }
            Action::Reset => {
                stage.floe.reset();
                stage.clear_crates();
            }
            _ => {}
        }
    }
}

fn reload(mut stage: Stage) {
    if !stage.open.watched.are_stale() {
        return;
    }
    let source;
    (source, stage.open.watched) = Source::read(&stage.open.source.path);
    let source = match source {
        Ok(source) => source,
        Err(fault) => {
            return stage.notices.complain(format!("{fault}\nThe last good version keeps running."));
        }
    };
    let old = std::mem::replace(&mut stage.open.source, source);
    if stage.open.source.has_level_of(&old) {
        stage.open.has_new_stages = true;
        stage.open.queue_stages(&mut stage.floe);
        stage.notices.tell("Reloaded the stages");
    } else {
        // A new spacing in the file is wanted as it is, unless the command line has fixed one.
        let (was, is) = (old.scene.spacing(), stage.open.source.scene.spacing());
        let is_respaced = was != is && *stage.detail == Detail::Suited;
        stage.start(if is_respaced { Some(is) } else { stage.spacing() });
        stage.notices.tell("Reloaded the scene");
    }
}

fn keep_stages(mut restarts: MessageReader<WaterRestarted>, open: Res<OpenScene>, mut floe: ResMut<Floe>) {
    if restarts.read().count() > 0 {
        open.queue_stages(&mut floe);
    }
}
