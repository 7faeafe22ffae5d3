//! Components that ask about the water, and hold the answer. It is as old as the report.

use bevy::{ecs::component::Mutable, prelude::*};
use floe::{Answer, Column, Hit, Key};

use super::{
    colliders::{Covered, IgnoresWater, Solid, WaterCollider},
    key::nth_key,
    placement::{Placement, Solidity},
    roles::{self, Role},
    shaping::Shaping,
};
use crate::{
    dormant::once_used,
    schedules::{Phase, Run},
    simulation::waters::Waters,
};

pub(super) fn plugin(app: &mut App) {
    app.register_type::<WaterHeights>()
        .register_type::<WaterRay>()
        .register_type::<Immersion>()
        .register_type::<WaterNoise>()
        .add_plugins((ask::<WaterHeights>, ask::<WaterRay>, ask::<Immersion>, ask::<WaterNoise>))
        .add_systems(Run::Send, note_solidity.in_set(Phase::Ask));
}

pub(super) trait Question: Component<Mutability = Mutable> + Clone + PartialEq {
    /// Which of the entity's keys it stands under.
    const NTH: u64;

    fn query(&self, placement: &Placement, spacing: f32) -> Option<floe::Query>;

    fn answered(&self, answer: &Answer) -> Self;
}

impl<Q: Question> Role for Q {
    fn set(&self, at: &Placement, world: &mut floe::World) -> Option<floe::Result<()>> {
        let query = self.query(at, world.spacing())?.at(at.pose);
        Some(world.set_query(nth_key(at.key, Q::NTH), at.liquid().into_iter().fold(query, floe::Query::only)))
    }

    fn remove(key: Key, world: &mut floe::World) {
        world.remove_query(nth_key(key, Q::NTH));
    }
}

pub(super) fn ask<Q: Question>(app: &mut App) {
    let is_used = once_used::<Q>(app);
    app.add_plugins(roles::plugin::<Q>)
        .add_systems(Run::Receive, answer::<Q>.in_set(Phase::Hear).run_if(is_used));
}

fn answer<Q: Question>(waters: Waters, mut questions: Query<(&mut Q, &Placement)>) {
    let nothing = Answer::default();
    for (mut question, placement) in &mut questions {
        let asked = placement.key().zip(waters.get(placement.water()));
        let answer = asked.and_then(|(key, floe)| floe.world().answer(nth_key(key, Q::NTH)));
        let answered = question.answered(answer.unwrap_or(&nothing));
        question.set_if_neq(answered);
    }
}

pub(super) fn note_solidity(
    waters: Waters,
    mut askers: Query<
        (&mut Placement, Option<&Solid>, Option<&WaterCollider>, Has<IgnoresWater>, Has<Covered>),
        With<Surrounded>,
    >,
) {
    for (mut placement, solid, own, is_ignored, is_covered) in &mut askers {
        let layers = waters.get(placement.water()).map_or(0, |floe| floe.world().settings().layers);
        let is_there = !is_ignored && !is_covered && solid.is_none_or(|solid| solid.is_member_of(layers));
        let solidity = match solid.map(|solid| &solid.options).or(own).filter(|_| is_there) {
            None => Solidity::Nothing,
            Some(options) if options.hollow || options.open_top => Solidity::Container,
            Some(_) => Solidity::Solid,
        };
        if placement.solidity != solidity {
            placement.solidity = solidity;
        }
    }
}

/// On an entity whose question depends on whether it is a solid.
#[derive(Component, Default)]
pub(super) struct Surrounded;

/// Finds the surface in a box around the entity, in columns. Turn it only about y.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Debug, PartialEq)]
#[require(Placement)]
pub struct WaterHeights {
    /// The box's full size, m.
    pub size: Vec3,
    /// How many columns there are along x and z. Each is best a spacing or more wide.
    pub counts: UVec2,
    #[reflect(ignore, clone)]
    columns: Vec<Column>,
}

impl WaterHeights {
    /// A box of this size in m, with so many columns along x and z.
    pub fn new(size: Vec3, counts: UVec2) -> Self {
        Self { size, counts, columns: Vec::new() }
    }

    /// A row along +x, then the next along +z. It is empty until the first answer.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }
}

impl Question for WaterHeights {
    const NTH: u64 = 1;

    fn query(&self, placement: &Placement, _: f32) -> Option<floe::Query> {
        Some(floe::Query::heights(self.size * placement.scale().abs(), self.counts))
    }

    fn answered(&self, answer: &Answer) -> Self {
        Self { columns: answer.heights().to_vec(), ..*self }
    }
}

/// Finds the first water or ice along a ray from the entity. Spray and colliders do not stop it.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Debug, PartialEq)]
#[require(Placement)]
pub struct WaterRay {
    /// In the entity's own frame.
    pub direction: Vec3,
    /// m.
    pub length: f32,
    #[reflect(ignore, clone)]
    hit: Option<Hit>,
}

impl WaterRay {
    /// A ray along a direction of the entity's own frame, `length` m long.
    pub fn new(direction: Vec3, length: f32) -> Self {
        Self { direction, length, hit: None }
    }

    /// What it met, and of which liquid.
    pub fn hit(&self) -> Option<Hit> {
        self.hit
    }
}

impl Question for WaterRay {
    const NTH: u64 = 2;

    fn query(&self, placement: &Placement, _: f32) -> Option<floe::Query> {
        Some(floe::Query::ray(placement.direction(self.direction), self.length))
    }

    fn answered(&self, answer: &Answer) -> Self {
        Self { hit: answer.hit(), ..*self }
    }
}

/// Measures how far the entity's [shape](crate::WaterShape) is under the water around it, and the current there. Water
/// behind a wall does not count.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Shaping, Surrounded)]
pub struct Immersion {
    depth: f32,
    share: f32,
    #[reflect(default)]
    full_depth: f32,
    #[reflect(default)]
    current: Vec3,
    #[reflect(default)]
    liquid: Option<u8>,
}

impl Immersion {
    /// From its lowest point up to the surface, m; at most its height.
    pub fn depth(&self) -> f32 {
        self.depth
    }

    /// That depth over its height, from 0 to 1.
    pub fn share(&self) -> f32 {
        self.share
    }

    /// From its lowest point up to the surface however far that is, m.
    pub fn full_depth(&self) -> f32 {
        self.full_depth
    }

    /// The mean velocity of the water around it, m/s.
    pub fn current(&self) -> Vec3 {
        self.current
    }

    /// The [number](crate::WaterSettings::liquid_name) of the liquid that most of that is, if there is any.
    pub fn liquid(&self) -> Option<u8> {
        self.liquid
    }
}

impl Question for Immersion {
    const NTH: u64 = 3;

    fn query(&self, placement: &Placement, spacing: f32) -> Option<floe::Query> {
        match placement.solidity {
            Solidity::Nothing => placement.shape_for(spacing).cloned().map(floe::Query::immersion_of),
            _ => Some(floe::Query::immersion(placement.key)),
        }
    }

    fn answered(&self, answer: &Answer) -> Self {
        let floe::Immersion { depth, share, full_depth, current, liquid, .. } =
            answer.immersion().unwrap_or_default();
        Self { depth, share, full_depth, current, liquid }
    }
}

/// Measures how loud the water is near the entity, to drive a looping sound. Put it on the listener.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Debug, PartialEq)]
#[require(Placement)]
pub struct WaterNoise {
    /// How far it hears, m.
    pub radius: f32,
    power: f32,
    position: Vec3,
}

impl WaterNoise {
    /// An ear that hears this far, m.
    pub fn new(radius: f32) -> Self {
        Self { radius, power: 0.0, position: Vec3::ZERO }
    }

    /// The rate at which the water takes blows, W, over the last tenth of a second. Those further off count for less. Still water gives 0.
    pub fn power(&self) -> f32 {
        self.power
    }

    /// Where that comes from on average, m.
    pub fn position(&self) -> Vec3 {
        self.position
    }
}

impl Question for WaterNoise {
    const NTH: u64 = 4;

    fn query(&self, _: &Placement, _: f32) -> Option<floe::Query> {
        Some(floe::Query::noise(self.radius))
    }

    fn answered(&self, answer: &Answer) -> Self {
        let floe::Noise { power, position, .. } = answer.noise().unwrap_or_default();
        Self { power, position, ..*self }
    }
}
