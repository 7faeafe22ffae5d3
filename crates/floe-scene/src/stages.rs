//! A scene's custom stages, and the lines that their faults are blamed on.

use crate::Scene;
use crate::error::{Error, Place, Result};
use floe::World;
use floe::custom::Program;
use std::collections::HashMap;

#[derive(Clone, Debug)]
pub(crate) struct Stages {
    pub program: Program,
    pub file: Place,
    /// Where each name was last declared.
    pub places: HashMap<String, Place>,
    pub wetness: Option<String>,
}

impl Stages {
    pub fn blame(&self, cause: floe::Error) -> Error {
        match &cause {
            floe::Error::Wgsl { file, line, message, .. } => {
                Place::file(file).at_line(*line as usize).error(message)
            }
            floe::Error::Program { name, .. } => self.places.get(name).unwrap_or(&self.file).error(cause),
            _ => self.file.error(cause),
        }
    }

    /// A scene without stages leaves the host's own program alone.
    pub fn start(&self, world: &mut World) -> Result<()> {
        if self.program.is_empty() {
            return Ok(());
        }
        world.set_program(self.program.clone()).map_err(|cause| self.blame(cause))
    }
}

impl Scene {
    /// Its custom stages, which a [`Player`](crate::Player) starts. They are WGSL, so unless there are
    /// none the scene needs the GPU backend.
    pub fn program(&self) -> &Program {
        &self.stages.program
    }

    /// The channel of the [program](Self::program) that should be drawn as wetness on the floor.
    pub fn wetness(&self) -> Option<&str> {
        self.stages.wetness.as_deref()
    }
}
