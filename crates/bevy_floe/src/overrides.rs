//! What a playing scene decides in place of the game. The layers below `scene` know it only by this.

use bevy::prelude::*;
use floe::custom::Program;

pub(crate) struct SceneOverrides {
    /// m.
    pub spacing: f32,
    pub min_capacity: u32,
    pub awake_capacity: Option<u32>,
    /// If it is empty, the game's runs.
    pub program: Program,
    /// Whether the scene's own physics engine takes the water's impulses and ice.
    pub moves_bodies: bool,
    /// Of each liquid's solid, by its number.
    #[cfg(feature = "avian")]
    pub solid_frictions: [f32; floe::MAX_LIQUIDS],
}

#[derive(Resource, Default)]
pub(crate) struct Overrides {
    scene: Option<SceneOverrides>,
    revision: u32,
}

impl Overrides {
    #[cfg(feature = "scene")]
    pub fn set(&mut self, scene: Option<SceneOverrides>) {
        self.scene = scene;
        self.revision += 1;
    }

    /// Those that hold for a water. A scene plays in the main one.
    pub fn of(&self, water: Option<Entity>) -> &Self {
        static NONE: Overrides = Overrides { scene: None, revision: 0 };
        if water.is_none() { self } else { &NONE }
    }

    pub fn scene(&self) -> Option<&SceneOverrides> {
        self.scene.as_ref()
    }

    /// Counts the changes of scene.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    pub fn scene_moves_bodies(&self) -> bool {
        self.scene().is_some_and(|scene| scene.moves_bodies)
    }

    /// The program that runs in place of the game's.
    pub fn program(&self) -> Option<&Program> {
        self.scene().map(|scene| &scene.program).filter(|program| !program.is_empty())
    }
}
