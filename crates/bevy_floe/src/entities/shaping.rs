//! Where an entity's shape comes from, and how far its bake has got.

use std::sync::Arc;

use bevy::{prelude::*, tasks::Task};
use floe::Shape;

use super::{patience::Wait, placement::Placement};

/// Makes a shape, or finds that there is nothing for water to meet. Unless it is quick, that happens on another thread.
#[derive(Clone)]
pub(crate) struct Recipe {
    pub make: Arc<dyn Fn() -> floe::Result<Option<Shape>> + Send + Sync>,
    pub is_quick: bool,
}

/// The shape that a physics engine gives an entity, with its scale applied.
#[derive(Component, Clone)]
#[cfg_attr(not(feature = "avian"), allow(dead_code, reason = "only Avian gives one"))]
pub(crate) struct EngineShape {
    pub recipe: Recipe,
    /// Changes whenever the shape does.
    pub signature: u64,
    /// m³, of a dynamic body.
    pub volume: f32,
}

/// On an entity that needs a shape: what the last one was made from, and the one that is being made.
#[derive(Component, Default)]
#[require(Placement)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Shaping {
    pub(super) source: Option<Source>,
    pub(super) scale: Mat3,
    /// The spacings of the last attempt, m.
    pub(super) spacings: Vec<f32>,
    pub(super) task: Option<Task<Made>>,
    /// For meshes that are missing.
    pub(super) wait: Wait,
}

/// What came of a recipe. A mesh may be refused at one spacing, and serve at another.
#[derive(Default)]
pub(super) struct Made {
    pub shape: Option<Shape>,
    pub baked_for: Option<Vec<f32>>,
    pub refusals: Vec<floe::Error>,
}

impl Made {
    /// For a shape that needs no bake.
    pub fn plain(outcome: floe::Result<Option<Shape>>) -> Self {
        match outcome {
            Ok(shape) => Self { shape, ..default() },
            Err(refusal) => Self { refusals: vec![refusal], ..default() },
        }
    }

    pub fn bake(mut self, mut spacings: Vec<f32>) -> Self {
        if let Some(shape) = &self.shape {
            spacings
                .retain(|&spacing| shape.bake(spacing).map_err(|cause| self.refusals.push(cause)).is_ok());
            self.baked_for = Some(spacings);
        }
        self
    }
}

#[derive(PartialEq)]
pub(super) enum Source {
    Given,
    Engine(u64),
    Meshes(Vec<AssetId<Mesh>>),
}

impl Shaping {
    /// Whether its shape is still to come.
    pub(super) fn is_pending(&self) -> bool {
        self.source.is_none() || self.task.is_some()
    }
}
