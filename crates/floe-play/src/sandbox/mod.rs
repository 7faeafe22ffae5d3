//! A window in which to try any scene: stir it, pour into it, freeze it, boil it, and tune it while it runs.
//!
//! The [`Workings`] need no renderer, so the tests drive them headless. [`open_window`] adds the rest.

mod actions;
mod camera;
mod crates;
mod detail;
mod keys;
mod liquids;
mod panel;
mod pointer;
mod props;
mod saves;
mod scene;
mod sliders;
mod source;
mod times;
mod tools;
mod wetness;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_floe::prelude::*;

pub use self::{
    actions::{Action, Notices},
    crates::Crate,
    detail::Detail,
    tools::{Hand, Tool},
};
use self::{saves::Folder, scene::OpenScene, source::Source};
use crate::quality::Quality;

/// Opens a window of `size` pixels. A `quality` of `None` leaves that to the machine.
pub fn open_window(workings: Workings, quality: Option<Quality>, size: UVec2) -> anyhow::Result<()> {
    let mut app = crate::window::app("Floe sandbox", size)?;
    app.add_plugins((
        workings,
        camera::plugin(quality),
        keys::plugin,
        panel::plugin,
        pointer::plugin,
        props::plugin,
        wetness::plugin,
    ));
    anyhow::ensure!(app.run().is_success(), "the sandbox stopped on an error");
    Ok(())
}

/// The order of a frame's work.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SystemSet)]
enum Turn {
    Listen,
    Act,
    Show,
}

/// The water, the scene, the tools and the [`Action`]s.
pub struct Workings {
    source: Source,
    detail: Detail,
    backend: Backend,
    folder: PathBuf,
}

impl Workings {
    /// Reads a scene file or a built-in scene. Screenshots and saved states go into `folder`.
    pub fn new(scene: &Path, detail: Detail, backend: Backend, folder: PathBuf) -> anyhow::Result<Self> {
        let (source, _) = Source::read(scene);
        Ok(Self { source: source?, detail, backend, folder })
    }
}

impl Plugin for Workings {
    fn build(&self, app: &mut App) {
        app.add_plugins((PhysicsPlugins::default(), FloePlugin))
            .insert_resource(WaterConfig::default().backend(self.backend))
            .insert_resource(OpenScene::new(self.source.clone()))
            .insert_resource(self.detail)
            .insert_resource(Folder(self.folder.clone()))
            .configure_sets(Update, (Turn::Listen, Turn::Act, Turn::Show).chain())
            .add_plugins((
                actions::plugin,
                crates::plugin,
                liquids::plugin,
                saves::plugin,
                scene::plugin,
                tools::plugin,
            ));
        // On a slow machine the water slows down, rather than each frame taking longer than the last.
        app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::from_millis(100));
    }
}
