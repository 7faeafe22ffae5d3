//! The level as sleeping water sees it: what stands where, and what has changed since the last tick.
//!
//! Things are told apart by what they are, not by their keys. So a level that is set again after a restore has not changed.

use glam::{Quat, Vec3};

use crate::{
    boundary::{Collider, colliders::Placed},
    geometry::{Bounds, Pose, Scale, Shape},
    key::BodyId,
};

/// A collider, or the zone of a drain, a pause or a source of heat.
#[derive(Clone, Copy, Debug)]
pub struct Fixture {
    /// Snapshots store these. With other words in it, sleeping water would wake when it is restored.
    pub hash: u64,
    pub bounds: Bounds,
}

fn mixed(seed: u64, numbers: impl IntoIterator<Item = f32>) -> u64 {
    let mix = |hash: u64, number: f32| {
        (hash ^ u64::from(number.to_bits())).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
    };
    numbers.into_iter().fold(seed, mix)
}

fn numbers(shape: &Shape, pose: Pose) -> impl Iterator<Item = f32> + use<> {
    let kind = match shape {
        Shape::Cuboid { .. } => 0.0,
        Shape::Sphere { .. } => 1.0,
        Shape::Cylinder { .. } => 2.0,
        Shape::Capsule { .. } => 3.0,
        Shape::Mesh(_) => 4.0,
        Shape::Compound(_) => 5.0,
    };
    [shape.local_box().1.extend(kind), pose.position.extend(0.0), pose.rotation.into()]
        .into_iter()
        .flat_map(|row| row.to_array())
}

impl Fixture {
    /// As the next tick leaves it. Where a free body is does not count: see [`FreeBody`].
    pub fn collider(placed: &Placed, scale: Scale) -> Self {
        let Collider { shape, pose, hollow, open_top, mass, temperature, anchors_ice, .. } = &placed.collider;
        let flags =
            [hollow, open_top, anchors_ice].iter().fold(1, |flags, &&flag| 2 * flags + u64::from(flag));
        let pose = if mass.is_some() { Pose::IDENTITY } else { placed.target.unwrap_or(*pose) };
        let more = [mass.map_or(0.0, |mass| mass.kilograms()), temperature.unwrap_or(f32::MIN)];
        Self { hash: mixed(flags, numbers(shape, pose).chain(more)), bounds: placed.swept(scale) }
    }

    /// Zones of another `kind` or strength differ.
    pub fn zone(kind: u64, shape: &Shape, pose: Pose, strength: [f32; 2], scale: Scale) -> Self {
        let (min, max) = shape.bounds(pose);
        Self { hash: mixed(kind << 8, numbers(shape, pose).chain(strength)), bounds: scale.bounds(min, max) }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Fixtures {
    pub list: Vec<Fixture>,
    /// Those that may have come, with 1, and gone, with -1.
    suspects: Vec<(Fixture, i32)>,
}

impl Fixtures {
    pub fn new(list: Vec<Fixture>) -> Self {
        Self { list, suspects: Vec::new() }
    }

    /// Takes on the level as it is now, and tells of each place where something has come or gone.
    pub fn renew(&mut self, now: impl Iterator<Item = Fixture>, mut changed: impl FnMut(Bounds)) {
        let mut count = 0;
        for fixture in now {
            match self.list.get_mut(count).map(|old| std::mem::replace(old, fixture)) {
                Some(old) if old.hash == fixture.hash => {}
                Some(old) => self.suspects.extend([(old, -1), (fixture, 1)]),
                None => {
                    self.list.push(fixture);
                    self.suspects.push((fixture, 1));
                }
            }
            count += 1;
        }
        self.suspects.extend(self.list.drain(count..).map(|old| (old, -1)));
        self.suspects.sort_unstable_by_key(|(fixture, _)| fixture.hash);
        for alike in self.suspects.chunk_by(|one, other| one.0.hash == other.0.hash) {
            if alike.iter().map(|(_, sign)| sign).sum::<i32>() != 0 {
                alike.iter().for_each(|(fixture, _)| changed(fixture.bounds));
            }
        }
        self.suspects.clear();
    }
}

/// A free collider or a free piece of ice, during the next tick.
#[derive(Clone, Copy, Debug)]
pub struct FreeBody {
    pub id: BodyId,
    pub from: Pose,
    pub to: Pose,
    /// No point of it is further from its origin, m.
    pub radius: f32,
    pub swept: Bounds,
    /// Whether the water could stop without leaving it astray.
    pub can_hold: bool,
    /// Whether it is a hull that is slowly filling. A layer or two of particles find their level only while they simmer.
    pub is_flooding: bool,
}

impl FreeBody {
    /// The furthest that any point of it ends the tick from where it was at a pose, m.
    pub fn distance_from(&self, pose: Pose) -> f32 {
        // An arc cosine would lose small turns.
        let turn: Quat = self.to.rotation.normalize() * pose.rotation.normalize().conjugate();
        let sine: Vec3 = turn.xyz();
        self.to.position.distance(pose.position) + 2.0 * sine.length() * self.radius
    }

    /// A tick's are in order of id.
    pub fn find(bodies: &[Self], id: BodyId) -> Option<&Self> {
        bodies.binary_search_by_key(&id, |body| body.id).ok().map(|found| &bodies[found])
    }
}
