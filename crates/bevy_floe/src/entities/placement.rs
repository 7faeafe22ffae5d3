//! Where each entity is at the end of a fixed tick.

use bevy::{platform::collections::HashMap, prelude::*};
use floe::{Key, Pose, Shape};

use super::{WaterKey, key::key_of};
use crate::messages::Faults;

/// An entity as the water sees it. It counts as changed only when it has.
#[derive(Component)]
#[require(Transform)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Placement {
    pub key: Key,
    /// Not the key if another entity has that.
    wanted_key: Option<Key>,
    pub pose: Pose,
    pub scale: Vec3,
    /// Scaled, and baked for the water's spacing. `None` until then, and if it needs none.
    pub shape: Option<Shape>,
}

impl Default for Placement {
    fn default() -> Self {
        Self { key: Key::new(0), wanted_key: None, pose: Pose::IDENTITY, scale: Vec3::ONE, shape: None }
    }
}

/// `GlobalTransform` is a frame old here, so this walks up the hierarchy itself.
pub(super) fn place(
    mut placed: Query<(Entity, &mut Placement, &Transform, Option<&ChildOf>, Option<&WaterKey>)>,
    ancestors: Query<(&Transform, Option<&ChildOf>)>,
    keys: Query<&WaterKey>,
    mut holders: Local<HashMap<WaterKey, Entity>>,
    mut faults: Faults,
) {
    for (entity, mut placement, transform, mut parent, key) in &mut placed {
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
        let mut global = *transform;
        while let Some((above, next)) = parent.and_then(|parent| ancestors.get(parent.parent()).ok()) {
            (global, parent) = (above.mul_transform(global), next);
        }
        let pose = Pose::new(global.translation, global.rotation.normalize());
        if (placement.pose, placement.scale) != (pose, global.scale) {
            (placement.pose, placement.scale) = (pose, global.scale);
        }
    }
}

impl Placement {
    /// Its key, once it has been placed.
    pub fn key(&self) -> Option<Key> {
        self.wanted_key.map(|_| self.key)
    }
}
