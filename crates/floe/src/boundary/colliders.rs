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
    /// How far it went in the last tick, m.
    travel: f32,
    /// Where that tick found it.
    before: Pose,
    /// Until the first tick after a restore: where the snapshot had it, if it did.
    rewound: Option<Option<Stance>>,
}

/// What a snapshot keeps of a collider, for the host to move it on from there.
#[derive(Clone, Copy, Debug)]
pub struct Stance {
    pub pose: Pose,
    pub rest: (Pose, u32),
    pub travel: f32,
}

impl Placed {
    fn still(collider: Collider) -> Self {
        let volume = collider.mass.map_or(0.0, |_| collider.shape.moments().volume as f32);
        Self {
            swept: collider.shape.bounds(collider.pose),
            rest: (collider.pose, 0),
            before: collider.pose,
            collider,
            target: None,
            travel: 0.0,
            rewound: None,
            volume,
        }
    }

    /// As it stood `blend` of the way through the last tick.
    pub fn blended(&self, blend: f32) -> Collider {
        let (from, to) = (self.before, self.collider.pose);
        if from == to || blend >= 1.0 {
            return self.collider.clone();
        }
        let (position, rotation) =
            (from.position.lerp(to.position, blend), from.rotation.slerp(to.rotation, blend));
        self.collider.clone().at(Pose { position, rotation })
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

    /// The furthest that any point of it goes between two poses, m.
    fn travel_between(&self, from: Pose, to: Pose) -> f32 {
        let (centre, half) = self.collider.shape.local_box();
        from.position.distance(to.position)
            + from.rotation.angle_between(to.rotation) * (centre.length() + half.length())
    }

    /// A host that has rolled back moves it on from where the snapshot had it, at about the speed that it then had.
    fn rewind_for(&mut self, target: Pose, spacing: f32) {
        let Some(saved) = self.rewound else { return };
        let saved = saved.unwrap_or(Stance { pose: target, rest: (target, 0), travel: 0.0 });
        let likely = self.travel_between(self.collider.pose, target) + 2.0 * saved.travel + spacing;
        if self.travel_between(saved.pose, target) <= likely {
            (self.collider.pose, self.rest) = (saved.pose, saved.rest);
        }
    }

    fn aim(&mut self, target: Pose, spacing: f32) {
        self.rewind_for(target, spacing);
        let Collider { shape, pose, .. } = &self.collider;
        let (from, to) = (shape.bounds(*pose), shape.bounds(target));
        let (centre, half) = shape.local_box();
        // A turning shape swings out past both of its end poses.
        let bulge = (centre.length() + half.length()) * (1.0 - pose.rotation.dot(target.rotation).abs());
        self.swept = (from.0.min(to.0) - bulge.abs(), from.1.max(to.1) + bulge.abs());
        self.target = (target != *pose).then_some(target);
    }
}

/// The `group` of a collider's parts, by which a kernel tells it from others.
pub fn mark(key: Key) -> u32 {
    crc32fast::hash(&key.get().to_le_bytes()).max(1)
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

    pub fn sweep(&mut self, key: Key, target: Pose, spacing: f32) -> Result<()> {
        self.0.get_mut(&key).ok_or(Error::UnknownKey("collider", key))?.aim(target, spacing);
        Ok(())
    }

    pub fn stances(&self) -> BTreeMap<Key, Stance> {
        let stance = |it: &Placed| {
            it.rewound.flatten().unwrap_or(Stance {
                pose: it.collider.pose,
                rest: it.rest,
                travel: it.travel,
            })
        };
        self.0.iter().map(|(&key, placed)| (key, stance(placed))).collect()
    }

    /// For a restore. Moves that were asked for before it sweep nothing.
    pub fn rewind(&mut self, saved: &BTreeMap<Key, Stance>) {
        self.finish_moves();
        self.0.iter_mut().for_each(|(key, placed)| placed.rewound = Some(saved.get(key).copied()));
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

    /// Moves all by so many metres, and renews those of these [stamps](Placed::stamp) that are theirs.
    pub fn shift(&mut self, metres: Vec3, stamps: &mut Vec<u32>) {
        let old = std::mem::take(stamps);
        for placed in self.0.values_mut() {
            let is_known = old.binary_search(&placed.stamp(placed.collider.pose)).is_ok();
            let saved = placed.rewound.iter_mut().flatten().flat_map(|it| [&mut it.pose, &mut it.rest.0]);
            for pose in [&mut placed.collider.pose, &mut placed.rest.0, &mut placed.before]
                .into_iter()
                .chain(&mut placed.target)
                .chain(saved)
            {
                pose.position += metres;
            }
            placed.swept = (placed.swept.0 + metres, placed.swept.1 + metres);
            stamps.extend(is_known.then(|| placed.stamp(placed.collider.pose)));
        }
        stamps.sort_unstable();
    }

    /// Leaves each moved collider at its target.
    pub fn finish_moves(&mut self) {
        for placed in self.0.values_mut() {
            (placed.rewound, placed.before) = (None, placed.collider.pose);
            placed.travel =
                placed.target.map_or(0.0, |target| placed.travel_between(placed.collider.pose, target));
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
