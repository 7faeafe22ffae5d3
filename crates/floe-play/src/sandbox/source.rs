//! Reads a scene, and notes the files that it was made from.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use floe_scene::Scene;

/// Each file's time and length when it was read; `None` if it was missing.
#[derive(Clone, Default)]
pub struct Stamps(BTreeMap<PathBuf, Option<(SystemTime, u64)>>);

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let about = fs::metadata(path).ok()?;
    Some((about.modified().ok()?, about.len()))
}

impl Stamps {
    pub fn are_stale(&self) -> bool {
        self.0.iter().any(|(path, known)| stamp(path) != *known)
    }
}

#[derive(Clone)]
pub struct Source {
    /// A file, or the name of a built-in scene.
    pub path: PathBuf,
    pub scene: Scene,
    pub stamps: Stamps,
    /// A hash of each of its files, apart from those of WGSL.
    level: BTreeMap<PathBuf, u64>,
}

impl Source {
    /// The stamps come back on failure too: mending one of those files is what may help.
    pub fn read(path: &Path) -> (floe_scene::Result<Self>, Stamps) {
        let (stamps, hashes) = (RefCell::new(Stamps::default()), RefCell::new(BTreeMap::new()));
        let read = |path: &Path| {
            stamps.borrow_mut().0.insert(path.into(), stamp(path));
            // A pipe or a device may never end.
            if !fs::metadata(path)?.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            let (bytes, mut hasher) = (fs::read(path)?, DefaultHasher::new());
            bytes.hash(&mut hasher);
            hashes.borrow_mut().insert(path.to_path_buf(), hasher.finish());
            Ok(bytes)
        };
        let is_file = path.is_file() || path.extension().is_some();
        let scene = if is_file { Scene::load_with(path, read) } else { Scene::open(path) };
        let (stamps, mut level) = (stamps.into_inner(), hashes.into_inner());
        let source = scene.map(|scene| {
            level.retain(|file, _| {
                file == path || !scene.program().wgsl_files().any(|it| Path::new(it) == file)
            });
            Self { path: path.into(), scene, stamps: stamps.clone(), level }
        });
        (source, stamps)
    }

    /// Whether they differ in nothing but their stages' files.
    pub fn has_level_of(&self, other: &Self) -> bool {
        self.level == other.level
    }

    /// Its file's name without folders or extensions.
    pub fn name(&self) -> String {
        self.path.file_prefix().unwrap_or_default().to_string_lossy().into()
    }
}
