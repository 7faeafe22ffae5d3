//! The colliders that a host has set.

use std::collections::BTreeMap;

use glam::Vec3;

use super::{Bvh, Collider};
use crate::{
    error::{Error, Result},
    geometry::{Bounds, MeshStore, Pose, Scale, Shape, bake::CONTACT_RANGE},
    key::Key,
};

/// A collider, and where it goes during the next tick.
#[derive(Debug)]
pub struct Placed {
    pub collider: Collider,
    pub target: Option<Pose>,
    /// The lowest and highest corners of all that it covers during the next tick, m.
    swept: (Vec3, Vec3),
    /// That of its solid, m³; zero unless it is a free body.
    pub volume: f32,
    /// Where it last stood still, and how many ticks ago.
    rest: (Pose, u32),
}

impl Placed {
    fn still(collider: Collider) -> Self {
        let volume = collider.mass.map_or(0.0, |_| collider.shape.moments().volume as f32);
        Self {
            swept: collider.shape.bounds(collider.pose),
            rest: (collider.pose, 0),
            collider,
            target: None,
            volume,
        }
    }

    pub fn swept(&self, scale: Scale) -> Bounds {
        scale.bounds(self.swept.0, self.swept.1)
    }

    /// Where ice can be frozen fast to it during the next tick, if any can.
    pub fn anchoring(&self, scale: Scale) -> Option<Bounds> {
        self.collider.can_anchor().then(|| self.swept(scale).grown(scale.units(CONTACT_RANGE)))
    }

    /// Where it stood, if it anchors ice and has begun to move so lately that some may still be held there.
    pub fn just_left(&self) -> Option<Pose> {
        const LATELY: u32 = 16;
        (self.collider.can_anchor() && self.target.is_some() && self.rest.1 < LATELY).then_some(self.rest.0)
    }

    /// Its lowest and highest corners at the end of the next tick, m.
    pub fn next_bounds(&self) -> (Vec3, Vec3) {
        self.collider.shape.bounds(self.target.unwrap_or(self.collider.pose))
    }

    /// Tells a collider at this pose from one that has another place or size. Snapshots store these.
    pub fn stamp(&self, pose: Pose) -> u32 {
        let (_, half) = self.collider.shape.local_box();
        crc32fast::hash(bytemuck::bytes_of(&[
            pose.position.extend(0.0),
            pose.rotation.into(),
            half.extend(0.0),
        ]))
    }

    fn aim(&mut self, target: Pose) {
        let Collider { shape, pose, .. } = &self.collider;
        let (from, to) = (shape.bounds(*pose), shape.bounds(target));
        let (centre, half) = shape.local_box();
        // A turning shape swings out past both of its end poses.
        let bulge = (centre.length() + half.length()) * (1.0 - pose.rotation.dot(target.rotation).abs());
        self.swept = (from.0.min(to.0) - bulge.abs(), from.1.max(to.1) + bulge.abs());
        self.target = (target != *pose).then_some(target);
    }
}

/// The host's colliders, in order of key.
#[derive(Debug, Default)]
pub struct Colliders(BTreeMap<Key, Placed>);

impl Colliders {
    pub fn get(&self, key: Key) -> Option<&Placed> {
        self.0.get(&key)
    }

    pub fn set(&mut self, key: Key, collider: Collider) {
        self.0.insert(key, Placed::still(collider));
    }

    pub fn sweep(&mut self, key: Key, target: Pose) -> Result<()> {
        self.0.get_mut(&key).ok_or(Error::UnknownKey("collider", key))?.aim(target);
        Ok(())
    }

    pub fn remove(&mut self, key: Key) -> Option<Placed> {
        self.0.remove(&key)
    }

    /// Those that water on these layers meets.
    pub fn on_layers(&self, layers: u32) -> impl Iterator<Item = (Key, &Placed)> {
        self.0
            .iter()
            .map(|(&key, placed)| (key, placed))
            .filter(move |(_, placed)| placed.collider.layers & layers != 0)
    }

    /// Builds a BVH of those that reach into `region`, standing where the next tick finds them.
    pub fn build_still(&self, layers: u32, region: Bounds, bvh: &mut Bvh, meshes: &mut MeshStore) {
        let scale = meshes.scale;
        for (_, placed) in self.on_layers(layers).filter(|(_, placed)| placed.swept(scale).meets(region)) {
            bvh.add(&placed.collider, meshes);
        }
        bvh.build();
    }

    /// Those that reach into `region`, and that placed water might fill by mistake: free bodies, and closed containers.
    pub fn hulls_in(&self, layers: u32, region: Bounds, scale: Scale) -> impl Iterator<Item = &Placed> {
        let near = self
            .on_layers(layers)
            .map(|(_, placed)| placed)
            .filter(move |placed| placed.swept(scale).meets(region));
        near.filter(|Placed { collider, .. }| {
            let (is_thin, is_free) = (collider.hollow || collider.open_top, collider.mass.is_some());
            match &collider.shape {
                Shape::Mesh(mesh) => is_free || is_thin && mesh.volume().has_solid(),
                shape => {
                    is_free && (is_thin || matches!(shape, Shape::Compound(_)))
                        || is_thin && !collider.open_top
                }
            }
        })
    }

    /// The free body whose box is nearest to a position, if any is within `range`, and half its second longest side; all in m.
    pub fn body_at(&self, position: Vec3, range: f32) -> Option<(Key, f32)> {
        let free = self.0.iter().filter(|(_, placed)| placed.collider.mass.is_some());
        let distance = |placed: &Placed| position.clamp(placed.swept.0, placed.swept.1).distance(position);
        let (&key, placed) = free
            .filter(|(_, placed)| distance(placed) < range)
            .min_by_key(|(_, placed)| distance(placed).to_bits())?;
        let half = placed.collider.shape.local_box().1;
        Some((key, half.element_sum() - half.min_element() - half.max_element()))
    }

    /// Where those that move during the next tick may have anchored ice.
    pub fn released(&self, scale: Scale) -> impl Iterator<Item = Bounds> {
        self.0
            .values()
            .filter(|placed| placed.target.is_some())
            .filter_map(move |placed| placed.anchoring(scale))
    }

    /// The lowest point of any during the next tick, m.
    pub fn lowest(&self) -> Option<f32> {
        self.0.values().map(|placed| placed.swept.0.y).reduce(f32::min)
    }

    /// Leaves each moved collider at its target.
    pub fn finish_moves(&mut self) {
        for placed in self.0.values_mut() {
            placed.rest = if placed.target.is_some() {
                (placed.rest.0, placed.rest.1.saturating_add(1))
            } else {
                (placed.collider.pose, 0)
            };
            if let Some(target) = placed.target.take() {
                placed.collider.pose = target;
                placed.swept = placed.collider.shape.bounds(target);
            }
        }
    }
}
