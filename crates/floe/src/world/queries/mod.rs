//! Questions about the water. They stand from tick to tick, and their answers come with the report.

mod answer;
mod asked;

pub use answer::{Answer, Column, Event, Hit, Immersion, Volume};
pub(crate) use asked::{Asked, Reading};
use asked::{RIM, gentlest_blow};
use glam::{Quat, UVec2, Vec3};

use super::{Flight, Key, Plan, Pose, Shape, World};
use crate::{
    error::{Error, FARTHEST, Result, check_range},
    solver::{Bounds, Solid, zones},
};

/// A question that the world answers at every tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    kind: Kind,
    pose: Pose,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Heights { size: Vec3, columns: UVec2 },
    Volume(Shape),
    Ray { direction: Vec3, length: f32 },
    Immersion(Key),
}

const MOST_COLUMNS: u64 = 1 << 16;

/// Splashes are told apart when this many spacings apart, in at most so many bins along each axis.
const SPLASH_BIN: f32 = 12.0;
const MOST_SPLASH_BINS: Vec3 = Vec3::new(16.0, 4.0, 16.0);

impl Query {
    /// The surface in a box of this size in m, split into columns along its own x and z; at most
    /// 65,536, and each best a spacing or more wide. Spray is ignored. Turn it only about y.
    pub fn heights(size: Vec3, columns: UVec2) -> Self {
        Self { kind: Kind::Heights { size, columns }, pose: Pose::IDENTITY }
    }

    /// The volume and mean velocity inside a shape, with [events](Event) when water enters and leaves.
    pub fn volume(shape: Shape) -> Self {
        Self { kind: Kind::Volume(shape), pose: Pose::IDENTITY }
    }

    /// The first water or ice within `length` in m along a direction of its own frame. Spray and
    /// colliders do not stop it.
    pub fn ray(direction: Vec3, length: f32) -> Self {
        Self { kind: Kind::Ray { direction, length }, pose: Pose::IDENTITY }
    }

    /// How far the collider under this key is under water, wherever it goes.
    pub fn immersion(collider: impl Into<Key>) -> Self {
        Self { kind: Kind::Immersion(collider.into()), pose: Pose::IDENTITY }
    }

    /// Places it.
    pub fn at(mut self, pose: impl Into<Pose>) -> Self {
        self.pose = pose.into();
        self
    }
}

impl World {
    /// Asks or changes a question. Its first answer comes [`report_lag`](Self::report_lag) ticks
    /// after the next.
    pub fn set_query(&mut self, key: impl Into<Key>, query: Query) -> Result<()> {
        query.pose.check()?;
        match query.kind {
            Kind::Heights { size, columns } => {
                Shape::Cuboid { size }.check()?;
                check_range("columns", columns.as_u64vec2().element_product(), 1..=MOST_COLUMNS, "in all")?;
            }
            Kind::Volume(ref shape) => self.check_zone(shape, query.pose)?,
            Kind::Ray { direction, length } => {
                direction
                    .try_normalize()
                    .ok_or_else(|| Error::invalid("direction", direction, "finite and not zero"))?;
                check_range("length", length, 0.0..=FARTHEST, "m")?;
            }
            Kind::Immersion(_) => {}
        }
        self.queries.insert(key.into(), query);
        Ok(())
    }

    /// Drops a question and its answer. Returns whether there was one.
    pub fn remove_query(&mut self, key: impl Into<Key>) -> bool {
        self.queries.remove(&key.into()).is_some()
    }

    /// The newest answer to a question, which is as old as the [report](Self::report).
    pub fn answer(&self, key: impl Into<Key>) -> Option<&Answer> {
        let key = key.into();
        self.progress.answers.get(&key).filter(|_| self.queries.contains_key(&key))
    }

    /// Whether to look for [splashes](Event::Splash); not by default.
    pub fn listen_for_splashes(&mut self, listen: bool) {
        self.listens_for_splashes = listen;
    }

    /// The events that have arrived since the last call, oldest first. The newest 4,096 are kept.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.progress.events)
    }

    /// Adds the probes of all questions to the plan. The water is within `region`, and was last `seen`.
    pub(super) fn gather_probes(&self, region: Bounds, seen: Bounds, plan: &mut Plan, flight: &mut Flight) {
        let mut ask = |key, asked: Asked, shape: &Shape, pose, kind, numbers, gain| {
            plan.obstacles.zone_parts(shape, pose, region, |part| {
                plan.zones
                    .probes
                    .push(Solid { velocity: gain, ..zones::probe(part, kind, plan.answer_words, numbers) });
            });
            plan.answer_words += asked.words();
            flight.asked.push((key, asked));
        };
        let spacing = self.spacing();
        for (&key, Query { kind, pose }) in &self.queries {
            let mut columns = |asked, size, pose, UVec2 { x, y }| {
                let numbers = [x as f32, y as f32, 0.0, 0.0];
                ask(Some(key), asked, &Shape::Cuboid { size }, pose, zones::HEIGHTS, numbers, Vec3::ZERO);
            };
            match *kind {
                Kind::Heights { size, columns: counts } => {
                    let asked = Asked::Heights {
                        bottom: pose.position.y - size.y / 2.0,
                        columns: counts.element_product(),
                    };
                    columns(asked, size, *pose, counts);
                }
                Kind::Immersion(collider) => {
                    let Some((low, high)) = self.next_bounds(collider) else { continue };
                    // The inner columns cover the collider, and the rim stands in the water around it.
                    let across = (high - low).max(Vec3::splat(4.0 * spacing)) * RIM as f32 / (RIM - 2) as f32;
                    let size = across.with_y(high.y - low.y + spacing);
                    let centre = low.midpoint(high).with_y(low.y + size.y / 2.0);
                    columns(
                        Asked::Immersion { height: (high.y - low.y).max(1e-6) },
                        size,
                        centre.into(),
                        UVec2::splat(RIM),
                    );
                }
                Kind::Volume(ref shape) => {
                    ask(Some(key), Asked::Volume, shape, *pose, zones::VOLUME, [0.0; 4], Vec3::ZERO)
                }
                Kind::Ray { direction, length } => {
                    let (start, direction) = (pose.position, (pose.rotation * direction).normalize());
                    // Beyond the water it would only lose precision.
                    let (low, high) = (self.scale.to_metres(region.low), self.scale.to_metres(region.high));
                    let length = length.min((start - low).abs().max((start - high).abs()).length());
                    let along = Pose::new(
                        start + direction * length / 2.0,
                        Quat::from_rotation_arc(Vec3::Y, direction),
                    );
                    let tube = Shape::Capsule { radius: zones::RAY_RADIUS * spacing, height: length };
                    ask(
                        Some(key),
                        Asked::Ray { start, direction, length },
                        &tube,
                        along,
                        zones::RAY,
                        [0.0; 4],
                        Vec3::ZERO,
                    );
                }
            }
        }
        if self.listens_for_splashes && !seen.is_empty() {
            let seen = seen.grown(self.scale.units(SPLASH_BIN / 2.0));
            let (low, high) = (self.scale.to_metres(seen.low), self.scale.to_metres(seen.high));
            let bins = ((high - low) / (SPLASH_BIN * spacing)).ceil().min(MOST_SPLASH_BINS);
            let asked = Asked::Splashes { low, bin: (high - low) / bins, bins: bins.as_uvec3() };
            let numbers = bins.extend((spacing / gentlest_blow(self.tick_seconds)).powi(2)).to_array();
            let gain = self.settings().gravity * self.tick_seconds / spacing;
            ask(
                None,
                asked,
                &Shape::Cuboid { size: high - low },
                low.midpoint(high).into(),
                zones::SPLASHES,
                numbers,
                gain,
            );
        }
    }
}
