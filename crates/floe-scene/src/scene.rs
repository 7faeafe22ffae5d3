//! A scene: everything that its file says.

use crate::camera::{Camera, CameraKeys};
use crate::error::{Error, Place, Result};
use crate::object::{Blast, Fill, Joint, Object};
use crate::stages::Stages;
use crate::timeline::TICKS_PER_SECOND;
use crate::{BuiltIn, parse, text};
use floe::{Settings, World};
use std::io;
use std::path::{Path, PathBuf};

const MAX_FILE_BYTES: u64 = 64 << 20;

/// How a scene's liquid should be drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Look {
    /// Clear water.
    #[default]
    Clear,
    /// Blue-green, with much foam.
    Sea,
    /// Silty river water.
    Murky,
    /// Green and smooth.
    Slime,
    /// Amber and smooth.
    Honey,
}

/// Water, solids, taps and drains, with a timeline and a camera.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) spacing: f32,
    /// Blamed when there are too many particles.
    pub(crate) spacing_place: Place,
    pub(crate) seconds: f64,
    pub(crate) settle_seconds: f32,
    pub(crate) capacity: Option<u32>,
    pub(crate) awake_capacity: Option<u32>,
    pub(crate) settings: Settings,
    /// By the liquids' numbers.
    pub(crate) ice_frictions: Vec<f32>,
    pub(crate) look: Look,
    pub(crate) fills: Vec<Fill>,
    pub(crate) blasts: Vec<Blast>,
    pub(crate) objects: Vec<Object>,
    pub(crate) stages: Stages,
    pub(crate) camera: CameraKeys,
    pub(crate) has_hosted_bodies: bool,
    pub(crate) files: Vec<PathBuf>,
    /// Tells it from other scenes, in a snapshot.
    pub(crate) fingerprint: u32,
}

impl Scene {
    /// Reads a scene file, and the models that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_from(path.as_ref(), &text::read_file)
    }

    /// The same, but `read` gives the bytes of each file: for an engine's assets or an archive.
    pub fn load_with(path: impl AsRef<Path>, read: impl Fn(&Path) -> io::Result<Vec<u8>>) -> Result<Self> {
        Self::load_from(path.as_ref(), &|path, _| read(path))
    }

    fn load_from(path: &Path, files: text::Files) -> Result<Self> {
        let file = Place::file(path.display());
        let bytes = files(path, MAX_FILE_BYTES)
            .map_err(|cause| file.error(format!("cannot read the scene: {cause}")))?;
        let mut scene =
            parse::scene(&text::decode(&bytes), file, path.parent().unwrap_or(Path::new("")), files)?;
        scene.files.insert(0, path.into());
        Ok(scene)
    }

    /// Reads a scene from text. Its models are looked for from the current folder.
    pub fn parse(text: &str) -> Result<Self> {
        parse::scene(text, Place::file("scene"), Path::new(""), &text::read_file)
    }

    /// Reads the file of that name if there is one, and otherwise the built-in scene.
    pub fn open(file_or_name: impl AsRef<Path>) -> Result<Self> {
        let path = file_or_name.as_ref();
        let is_bare_name = path.extension().is_none() && path.components().count() == 1;
        if path.is_file() || !is_bare_name {
            return Self::load(path);
        }
        let name = path.to_string_lossy();
        let missing =
            |cause: Error| Place::file(&name).error(format!("no such file, and {}", cause.message()));
        BuiltIn::named(&name).map_err(missing)?.scene()
    }

    /// The same scene with another distance between particles, m. [`world`](Self::world) checks it.
    #[must_use]
    pub fn with_spacing(self, spacing: f32) -> Self {
        Self { spacing, spacing_place: self.spacing_place.whole_file(), ..self }
    }

    /// The distance between particles at rest, m.
    pub fn spacing(&self) -> f32 {
        self.spacing
    }

    /// The most particles that are awake at one time, if the scene sets a limit.
    pub fn awake_capacity(&self) -> Option<u32> {
        self.awake_capacity
    }

    /// The files that it was read from: its own, its models and its stages.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// How long the scene runs, s.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The same scene for a host whose own physics engine moves the colliders and the ice.
    ///
    /// A [`Player`](crate::Player) then only puts each collider in when its time comes, and takes it
    /// out. It leaves the world's impulses and ice events alone.
    #[must_use]
    pub fn with_hosted_bodies(self) -> Self {
        Self { has_hosted_bodies: true, ..self }
    }

    /// [Bakes](floe::Mesh::bake) its meshes. Call it on another thread to spare a player the wait.
    pub fn bake(&self) -> Result<()> {
        self.objects
            .iter()
            .try_for_each(|it| it.shape.bake(self.spacing).map_err(|cause| it.place.error(cause)))
    }

    /// Its liquid, gravity and limits.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The coefficient of friction between ice and other solids.
    pub fn ice_friction(&self) -> f32 {
        self.solid_friction(0)
    }

    /// The same for the solid of the liquid of this number.
    pub fn solid_friction(&self, liquid: u8) -> f32 {
        *self.ice_frictions.get(usize::from(liquid)).unwrap_or(&self.ice_frictions[0])
    }

    /// How its liquid should be drawn.
    pub fn look(&self) -> Look {
        self.look
    }

    /// The scene's camera for a picture of this width over height. Keys left out frame the scene.
    pub fn camera(&self, aspect: f32) -> Camera {
        self.camera.resolve(self, aspect)
    }

    /// The index of the collider that a joint is mounted on, if it is not the world.
    pub(crate) fn mount(&self, joint: &Joint) -> Option<usize> {
        let (name, _) = joint.to.as_ref()?;
        self.objects.iter().position(|object| object.name() == Some(name))
    }

    /// The objects that are free bodies, with their indices.
    pub(crate) fn free_bodies(&self) -> impl Iterator<Item = (usize, &Object)> {
        self.objects.iter().enumerate().filter(|(_, object)| object.body().is_some())
    }

    /// An empty world with the scene's spacing, capacity and settings, for a [`Player`](crate::Player).
    ///
    /// `report_lag` is the age of the world's reports, in ticks.
    pub fn world(&self, report_lag: u32) -> Result<World> {
        let build = |capacity| {
            let builder = World::builder(self.spacing).tick_seconds(1.0 / TICKS_PER_SECOND as f32);
            let mut world = builder
                .capacity(capacity)
                .awake_capacity(self.awake_capacity.unwrap_or(capacity))
                .report_lag(report_lag)
                .build()?;
            world.set_settings(self.settings.clone()).map(|()| world)
        };
        let blame = |cause: floe::Error| self.spacing_place.error(cause);
        // The capacity can only be worked out from a valid spacing.
        build(1).map_err(blame)?;
        build(self.capacity()?).map_err(blame)
    }
}
