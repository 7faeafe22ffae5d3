//! A game's own stages, with their WGSL as assets.

use bevy::{
    asset::{AssetLoader, AssetPath, LoadContext, io::Reader},
    prelude::*,
};
use floe::custom::{Program, Wgsl};

use crate::{
    config::WaterSettings,
    extra::Each,
    messages::Faults,
    overrides::Overrides,
    schedules::{Phase, Run},
    simulation::{loading::Load, per_water::PerWater, waters::Waters},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<WaterProgram>().add_systems(Run::Prepare, install.in_set(Phase::Program));
    if app.is_plugin_added::<AssetPlugin>() {
        app.init_asset::<StageFile>()
            .register_asset_loader(StageLoader)
            .add_systems(Run::Prepare, read_files.in_set(Phase::Choose));
    }
}

/// The custom stages that the main water runs, or inside an [`Extra`](crate::Extra), another. It dereferences to the [`Program`], and any change to it
/// compiles that again. A scene that has stages runs its own instead.
///
/// ```
/// use bevy::prelude::*;
/// use bevy_floe::{floe::custom::{Stage, When}, prelude::*};
///
/// fn add_stage(mut program: ResMut<WaterProgram>, assets: Res<AssetServer>) {
///     program.attribute("age", 0.0);
///     let wgsl = program.load(&assets, "expire.wgsl");
///     program.add_stage(Stage::new("expire", When::Tick).wgsl(wgsl));
/// }
/// ```
#[derive(Resource, Clone, Debug, Default, Deref, DerefMut)]
pub struct WaterProgram {
    #[deref]
    program: Program,
    /// Each with its path, and whether its text is in the program.
    files: Vec<(Handle<StageFile>, String, bool)>,
}

impl WaterProgram {
    /// WGSL from an asset, for this program's stages. The water waits for it, and compiles it again
    /// when it is reloaded; after a mistake, the last good version runs on.
    pub fn load<'a>(&mut self, assets: &AssetServer, path: impl Into<AssetPath<'a>>) -> Wgsl {
        let path = path.into();
        let name = path.to_string();
        self.files.push((assets.load(path), name.clone(), false));
        Wgsl::new(name, "")
    }

    fn is_complete(&self) -> bool {
        self.files.iter().all(|&(.., is_read)| is_read)
    }
}

impl From<Program> for WaterProgram {
    fn from(program: Program) -> Self {
        Self { program, files: Vec::new() }
    }
}

#[derive(Asset, TypePath, Debug)]
struct StageFile(String);

/// It claims no extension, since `.wgsl` is that of Bevy's shaders.
#[derive(TypePath)]
struct StageLoader;

impl AssetLoader for StageLoader {
    type Asset = StageFile;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> std::io::Result<StageFile> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(StageFile(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into()))
    }
}

fn read_files(
    mut waters: Waters,
    mut programs: Each<WaterProgram>,
    assets: Res<Assets<StageFile>>,
    server: Res<AssetServer>,
    mut events: MessageReader<AssetEvent<StageFile>>,
    mut faults: Faults,
) {
    let edited: Vec<_> = events.read().copied().collect();
    for floe in waters.iter_mut() {
        let Some(mut program) = programs.of(floe.entity()) else {
            floe.set_loading(Load::Stages, false);
            continue;
        };
        let was_awaited = floe.awaits(Load::Stages) || program.is_changed();
        let mut is_loading = false;
        for index in 0..program.files.len() {
            let (handle, name, is_read) = &program.files[index];
            match (assets.get(handle), server.load_state(handle)) {
                (Some(file), _) if !is_read || edited.iter().any(|event| event.is_modified(handle)) => {
                    let wgsl = Wgsl::new(name, &file.0);
                    program.replace_wgsl(wgsl);
                    program.files[index].2 = true;
                }
                (Some(_), _) => {}
                (None, bevy::asset::LoadState::Failed(cause)) if was_awaited => {
                    faults.report(floe.entity(), cause)
                }
                (None, state) => is_loading |= !state.is_failed(),
            }
        }
        floe.set_loading(Load::Stages, is_loading);
    }
}

/// Before a restore, so that a snapshot's attributes have somewhere to go.
fn install(
    mut waters: Waters,
    mut programs: Each<WaterProgram>,
    mut settings: Each<WaterSettings>,
    overrides: Res<Overrides>,
    mut installed: Local<PerWater<(u32, u32, bool)>>,
    mut missing_liquid: Local<PerWater<Option<String>>>,
    mut faults: Faults,
) {
    for floe in waters.iter_mut().filter(|floe| floe.lifecycle().builds() > 0) {
        let (own, overrides) = (programs.of(floe.entity()), overrides.of(floe.entity()));
        let now = (floe.lifecycle().builds(), overrides.revision(), own.is_some());
        let (Some(settings), missing) = (settings.of(floe.entity()), missing_liquid.of(floe.id())) else {
            continue;
        };
        let has_come = |name: &mut String| floe.world().settings().liquid_names().any(|own| own == name);
        let is_outdated =
            (std::mem::replace(installed.of(floe.id()), now) != now) | missing.take_if(has_come).is_some();
        let program = match (overrides.program(), own) {
            (Some(scene), _) if is_outdated => scene.clone(),
            (None, Some(own)) if (is_outdated || own.is_changed()) && own.is_complete() => {
                own.program.clone()
            }
            (None, None) if is_outdated => Program::default(),
            _ => continue,
        };
        if settings.liquid_names().ne(floe.world().settings().liquid_names()) {
            // The program may name them. A fault in the settings is reported at the next tick.
            _ = floe.world_mut().set_settings(settings.0.clone());
        }
        let outcome = floe.world_mut().set_program(program);
        *missing = match &outcome {
            Err(floe::Error::UnknownLiquid { name, .. }) => Some(name.clone()),
            _ => None,
        };
        faults.check(floe.entity(), outcome);
    }
}
