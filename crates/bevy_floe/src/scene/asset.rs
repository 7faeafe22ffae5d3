//! Scene files as assets.

use std::{
    cell::RefCell,
    collections::HashMap,
    io,
    path::{Component, Path, PathBuf},
};

use bevy::{
    asset::{AssetLoader, AssetPath, LoadContext, io::Reader},
    prelude::*,
};
use floe_scene::Scene;

/// A scene file, with the models and stages that it names. Files end in `.floe.toml`.
#[derive(Asset, TypePath, Clone, Debug, Deref)]
pub struct WaterSceneAsset(Scene);

impl From<Scene> for WaterSceneAsset {
    fn from(scene: Scene) -> Self {
        Self(scene)
    }
}

#[derive(TypePath)]
pub(super) struct SceneLoader;

impl AssetLoader for SceneLoader {
    type Asset = WaterSceneAsset;
    type Settings = ();
    type Error = BevyError;

    /// The parser cannot wait for a file, so it is run again after each one that it turns out to need.
    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Self::Asset> {
        let (own, mut bytes) = (context.path().clone(), Vec::new());
        reader.read_to_end(&mut bytes).await?;
        let mut files = HashMap::from([(own.path().to_path_buf(), Ok(bytes))]);
        loop {
            let (scene, missing) = parse(own.path(), &files);
            let Some(missing) = missing else {
                let scene = scene?;
                scene.bake()?;
                return Ok(scene.into());
            };
            let path = AssetPath::from_path_buf(tidy(&missing)).with_source(own.source().clone_owned());
            files.insert(missing, context.read_asset_bytes(path).await.map_err(|cause| cause.to_string()));
        }
    }

    fn extensions(&self) -> &[&str] {
        &["floe.toml"]
    }
}

/// The scene, and the first file that it wanted and that is not among these.
fn parse(
    path: &Path,
    files: &HashMap<PathBuf, Result<Vec<u8>, String>>,
) -> (floe_scene::Result<Scene>, Option<PathBuf>) {
    let missing = RefCell::new(None);
    let scene = Scene::load_with(path, |path| match files.get(path) {
        Some(bytes) => bytes.clone().map_err(io::Error::other),
        None => {
            missing.borrow_mut().get_or_insert(path.to_path_buf());
            Err(io::ErrorKind::WouldBlock.into())
        }
    });
    (scene, missing.into_inner())
}

/// Resolves `..`, since the file watcher knows each file by one path only.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            Component::CurDir => {}
            _ => tidy.push(part),
        }
    }
    tidy
}
