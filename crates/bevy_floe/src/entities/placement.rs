//! Where each entity is at the end of a fixed tick.

use bevy::{platform::collections::HashMap, prelude::*};
use floe::{Key, Pose, Shape};

use super::{
    frames::{Ancestors, EnginePose, Frame},
    key::{WaterKey, key_of},
    shape::WaterShape,
    shaping::EngineShape,
};
use crate::messages::Faults;

/// An entity as the water sees it. It counts as changed only when it has.
#[derive(Component)]
#[require(Transform)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Placement {
    pub key: Key,
    /// Not the key if another entity has that.
    wanted_key: Option<Key>,
    /// Its parent's, in the world.
    frame: Frame,
    pub pose: Pose,
    /// What happens to its shape before the pose: a scale, and under a stretched parent a shear.
    pub stretch: Mat3,
    /// Stretched, and baked for the water's spacing. `None` until then, and if it needs none.
    pub shape: Option<Shape>,
    /// Only for an entity that asks about the water around it.
    pub solidity: Solidity,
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
            key: Key::new(0),
            wanted_key: None,
            frame: Frame::default(),
            pose: Pose::IDENTITY,
            stretch: Mat3::IDENTITY,
            solidity: Solidity::Nothing,
            shape: None,
        }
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
        if !is_new && !has_moved && placement.frame == frame.1 {
            continue;
        }
        placement.bypass_change_detection().frame = frame.1;
        let own = frame.1.child(&transform, engine.as_deref());
        let (pose, stretch) =
            if has_engine_shape && !has_own_shape { own.as_simulated() } else { own.as_drawn() };
        if placement.pose != pose {
            placement.pose = pose;
        }
        // Rounding under a parent that turns must not have it baked again.
        if !placement.stretch.abs_diff_eq(stretch, 1e-5 * stretch.diagonal().abs().max_element()) {
            placement.stretch = stretch;
        }
    }
}

impl Placement {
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
