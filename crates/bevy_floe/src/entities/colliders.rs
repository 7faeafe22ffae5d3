//! The components that say which entities are solids to the water.

use bevy::prelude::*;
use floe::{Collider, Mass, Shape};

use super::shaping::Shaping;

/// Makes the entity's [shape](crate::WaterShape) a solid. As its `Transform` moves, it pushes the water.
///
/// Avian's colliders need none; on them, or on their body, it only sets options.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Shaping)]
#[non_exhaustive]
pub struct WaterCollider {
    /// Whether it is a container, with a wall of no thickness.
    pub hollow: bool,
    /// Whether it is a container with no lid on its own +y side.
    pub open_top: bool,
    /// The water meets it only when these bits share one with [`floe::Settings::layers`].
    pub layers: u32,
    /// What it warms or cools the water that touches it toward, °C.
    pub temperature: Option<f32>,
    /// Whether ice that freezes against it stays put for as long as it stands still.
    pub anchors_ice: bool,
    /// Makes it a free body of a physics engine other than Avian, which gets [`WaterImpulse`](crate::WaterImpulse)s.
    #[reflect(ignore, clone)]
    pub mass: Option<Mass>,
}

impl Default for WaterCollider {
    fn default() -> Self {
        Self {
            hollow: false,
            open_top: false,
            layers: u32::MAX,
            temperature: None,
            anchors_ice: true,
            mass: None,
        }
    }
}

impl WaterCollider {
    /// A closed container, whose shape is its inside.
    pub fn container() -> Self {
        Self { hollow: true, ..default() }
    }

    /// A container with no lid.
    pub fn tank() -> Self {
        Self { open_top: true, ..Self::container() }
    }

    /// Sets its layers.
    pub fn layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Sets its temperature, °C.
    pub fn temperature(self, celsius: f32) -> Self {
        Self { temperature: Some(celsius), ..self }
    }

    /// Sets whether ice freezes fast to it.
    pub fn anchors_ice(self, anchors_ice: bool) -> Self {
        Self { anchors_ice, ..self }
    }

    /// Sets its mass.
    pub fn mass(self, mass: Mass) -> Self {
        Self { mass: Some(mass), ..self }
    }

    pub(super) fn to_collider(self, shape: Shape) -> Collider {
        let mut collider = Collider::new(shape).hollow(self.hollow).open_top(self.open_top);
        if let Some(celsius) = self.temperature {
            collider = collider.temperature(celsius);
        }
        if let Some(mass) = self.mass {
            collider = collider.mass(mass);
        }
        collider.layers(self.layers).anchors_ice(self.anchors_ice)
    }
}

/// Lets the water pass through a collider, through all of a body, or through one part of a model.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct IgnoresWater;

/// A physics engine's word on an entity that the water meets. It overrides a `WaterCollider`.
#[derive(Component, Clone, Copy, PartialEq)]
#[require(Shaping)]
pub(crate) struct Solid {
    pub options: WaterCollider,
    /// The engine's layers that it is a member of.
    pub memberships: u32,
}

impl Solid {
    /// What an entity with either component is.
    pub fn of(solid: Option<&Self>, own: Option<&WaterCollider>) -> Self {
        solid.copied().unwrap_or(Self { options: own.copied().unwrap_or_default(), memberships: u32::MAX })
    }

    /// Whether it is there for a water with these layers. The world then filters by the options' own.
    pub fn is_member_of(&self, layers: u32) -> bool {
        self.memberships == u32::MAX || self.memberships & layers != 0
    }
}

/// On an entity whose solid is another's: its body's, or its colliders'.
#[derive(Component, Clone, Copy)]
#[cfg_attr(not(feature = "avian"), allow(dead_code, reason = "only Avian has bodies"))]
pub(crate) struct Covered;
