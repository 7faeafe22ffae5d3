//! Where each entity is at the end of a fixed tick.

use bevy::{
    ecs::{entity_disabling::Disabled, query::Allow},
    platform::collections::HashMap,
    prelude::*,
};
use floe::{Key, Pose, Shape};

use super::{
    frames::{Ancestors, EnginePose, Frame},
    key::{WaterKey, key_of},
    shape::WaterShape,
    shaping::EngineShape,
};
use crate::{
    config::WaterConfig,
    extra::Extra,
    messages::Faults,
    owners::{ForWater, Owners},
};

/// An entity as the water sees it. It counts as changed only when it has.
#[derive(Component)]
#[require(Transform)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Placement {
    owner: Option<ForWater>,
    pub key: Key,
    /// Not the key if another entity has that.
    wanted_key: Option<Key>,
    /// Its parent's, in the world.
    frame: Frame,
    pub pose: Pose,
    /// Where it was last found, m. Shifts of the origin round this and the pose apart.
    found: Vec3,
    /// After a shift: how far from there rounding alone may have put it, m.
    slack: Option<f32>,
    /// What happens to its shape before the pose: a scale, and under a stretched parent a shear.
    pub stretch: Mat3,
    /// Stretched, and baked. `None` until then, and if it needs none.
    pub shape: Option<Shape>,
    /// The spacings that the shape is baked for, m. `None` if it needs no bake.
    pub baked_for: Option<Vec<f32>>,
    /// Only for an entity that asks about the water around it.
    pub solidity: Solidity,
    pub liquid: Option<NamedLiquid>,
}

/// An entity's [`WaterLiquid`](crate::WaterLiquid).
pub(crate) struct NamedLiquid {
    pub name: String,
    /// How many of the waters that it may act on have that liquid.
    pub known_in: usize,
}

/// What an entity is to the water.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Solidity {
    Nothing,
    Container,
    Solid,
}

impl Default for Placement {
    fn default() -> Self {
        Self {
            owner: None,
            key: Key::new(0),
            wanted_key: None,
            frame: Frame::default(),
            pose: Pose::IDENTITY,
            found: Vec3::ZERO,
            slack: None,
            stretch: Mat3::IDENTITY,
            solidity: Solidity::Nothing,
            shape: None,
            baked_for: None,
            liquid: None,
        }
    }
}

pub(super) fn assign(mut placed: Query<(Entity, &mut Placement)>, owners: Owners, mut faults: Faults) {
    for (entity, mut placement) in &mut placed {
        let owner = owners.of(entity);
        if placement.owner != owner {
            placement.owner = owner;
            if let Some(named) = placement.water().filter(|&named| owners.is_dry(named)) {
                let cause = format!("its `ForWater` names {named}, which has no `Extra<WaterConfig>`");
                faults.report(Some(entity), cause);
            }
        }
    }
}

/// A water that was disabled has missed what changed meanwhile.
pub(super) fn catch_up(
    enabled: On<Remove, Disabled>,
    waters: Query<(), (With<Extra<WaterConfig>>, Allow<Disabled>)>,
    mut placed: Query<&mut Placement>,
) {
    if waters.contains(enabled.entity) {
        placed.iter_mut().for_each(|mut placement| placement.set_changed());
    }
}

pub(super) fn place(
    mut placed: Query<(
        Entity,
        &mut Placement,
        (Ref<Transform>, Option<Ref<EnginePose>>),
        Option<&ChildOf>,
        Option<&WaterKey>,
        (Has<EngineShape>, Has<WaterShape>),
    )>,
    ancestors: Ancestors,
    keys: Query<&WaterKey>,
    mut holders: Local<HashMap<WaterKey, Entity>>,
    mut faults: Faults,
) {
    // Siblings mostly follow each other.
    let mut frame = (None, Frame::default());
    for (entity, mut placement, (transform, engine), parent, key, (has_engine_shape, has_own_shape)) in
        &mut placed
    {
        let is_new = placement.wanted_key.is_none();
        let wanted = key_of(entity, key);
        if placement.wanted_key != Some(wanted) {
            (placement.key, placement.wanted_key) = (wanted, Some(wanted));
            if let Some(key) = key {
                let holder = holders.entry(*key).or_insert(entity);
                if *holder != entity && keys.get(*holder) == Ok(key) {
                    faults.report(
                        Some(entity),
                        format!("its `WaterKey` is also {holder}'s; give each its own"),
                    );
                    placement.key = key_of(entity, None);
                } else {
                    *holder = entity;
                }
            }
        }
        let parent = parent.map(ChildOf::parent);
        if frame.0 != parent {
            frame = (parent, Frame::of(parent, &ancestors));
        }
        let has_moved = transform.is_changed() || engine.as_ref().is_some_and(Ref::is_changed);
        let slack = placement.bypass_change_detection().slack.take();
        if !is_new && !has_moved && slack.is_none() && placement.frame == frame.1 {
            continue;
        }
        placement.bypass_change_detection().frame = frame.1;
        let own = frame.1.child(&transform, engine.as_deref());
        let (pose, stretch) =
            if has_engine_shape && !has_own_shape { own.as_simulated() } else { own.as_drawn() };
        let last = std::mem::replace(&mut placement.bypass_change_detection().found, pose.position);
        let stays = !is_new && last.abs_diff_eq(pose.position, slack.unwrap_or(0.0));
        if placement.pose != pose && !(stays && placement.pose.rotation == pose.rotation) {
            placement.pose = pose;
        }
        // Rounding under a parent that turns must not have it baked again.
        if !placement.stretch.abs_diff_eq(stretch, 1e-5 * stretch.diagonal().abs().max_element()) {
            placement.stretch = stretch;
        }
    }
}

impl Placement {
    /// Follows the origin, with the very sum that the world makes.
    pub fn shift(&mut self, to: Vec3) {
        let reach = self.found.abs() + to.abs() + Vec3::from(self.frame.drawn.translation).abs();
        *self.slack.get_or_insert(0.0) += 4.0 * f32::EPSILON * reach.max_element();
        self.pose.position -= to;
        self.found -= to;
    }

    /// The one water that it fills or asks about; `None` is the main one.
    pub fn water(&self) -> Option<Entity> {
        ForWater::water(self.owner)
    }

    /// Whether one of its components stands in a water. One that `is_shared` is in all, unless the entity has an owner.
    pub fn is_in(&self, water: Option<Entity>, is_shared: bool) -> bool {
        self.water() == water || is_shared && self.owner.is_none()
    }

    /// The name of the liquid that it gives or picks.
    pub fn liquid(&self) -> Option<&str> {
        self.liquid.as_ref().map(|liquid| liquid.name.as_str())
    }

    /// Its shape, if water of this spacing in m can take that without a bake.
    pub fn shape_for(&self, spacing: f32) -> Option<&Shape> {
        self.shape.as_ref().filter(|_| self.baked_for.as_ref().is_none_or(|baked| baked.contains(&spacing)))
    }

    /// Along its own axes; negative where it is mirrored.
    pub fn scale(&self) -> Vec3 {
        self.stretch.diagonal()
    }

    /// A direction of the entity's own frame, in that of the pose.
    pub fn direction(&self, own: Vec3) -> Vec3 {
        own * self.scale().signum()
    }

    /// Its key, once it has been placed.
    pub fn key(&self) -> Option<Key> {
        self.wanted_key.map(|_| self.key)
    }
}
