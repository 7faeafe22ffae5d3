//! The questions that a host has set, and the probes that ask them.

use std::collections::BTreeMap;

use glam::{Quat, UVec2, Vec3};

use super::{Layout, Probe, Probes, immersion, probe::RAY_RADIUS, splashes};
use crate::{
    boundary::{Colliders, colliders::mark},
    config::Conditions,
    coupling::bodies::Mover,
    error::{Error, FARTHEST, Result, check_range},
    geometry::{Bounds, MeshStore, Pose, Shape},
    key::Key,
    settings::Settings,
};

/// A question that the world answers at every tick.
///
/// ```
/// use floe::{Headless, Query, Shape, Water, glam::Vec3};
/// # let mut world = floe::World::builder(0.1).build()?;
/// world.add_water(&Water::new(Shape::Cuboid { size: Vec3::ONE }))?;
/// world.set_query(0, Query::ray(Vec3::NEG_Y, 5.0).at(Vec3::Y * 2.0))?;
/// let mut water = Headless::cpu(world);
/// while water.world().answer(0).is_none() {
///     water.step()?;
/// }
/// let hit = water.world().answer(0).and_then(|answer| answer.hit());
/// assert!(hit.is_some_and(|hit| (hit.distance - 1.5).abs() < 0.1));
/// # Ok::<(), floe::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    kind: Kind,
    pose: Pose,
    pub(crate) liquid: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Heights { size: Vec3, columns: UVec2 },
    Volume(Shape),
    Ray { direction: Vec3, length: f32 },
    Immersion(Key),
    ShapeImmersion(Shape),
    Noise { radius: f32 },
}

const MAX_COLUMNS: u64 = 1 << 16;

impl Query {
    fn new(kind: Kind) -> Self {
        Self { kind, pose: Pose::IDENTITY, liquid: None }
    }

    /// The surface in a box of this size in m, split into columns along its own x and z; at most
    /// 65,536, and each best a spacing or more wide. Spray is ignored. Turn it only about y.
    pub fn heights(size: Vec3, columns: UVec2) -> Self {
        Self::new(Kind::Heights { size, columns })
    }

    /// The volume and mean velocity inside a shape, with [events](super::Event) when water enters and leaves.
    pub fn volume(shape: Shape) -> Self {
        Self::new(Kind::Volume(shape))
    }

    /// The first water or ice within `length` in m along a direction of its own frame. Spray and
    /// colliders do not stop it.
    pub fn ray(direction: Vec3, length: f32) -> Self {
        Self::new(Kind::Ray { direction, length })
    }

    /// How far the collider under this key is under water, wherever it goes, and the current around it. Water behind
    /// a wall does not count.
    pub fn immersion(collider: impl Into<Key>) -> Self {
        Self::new(Kind::Immersion(collider.into()))
    }

    /// The same for a shape that is no collider.
    pub fn immersion_of(shape: Shape) -> Self {
        Self::new(Kind::ShapeImmersion(shape))
    }

    /// How loud the water is within this radius in m, to drive a looping sound.
    pub fn noise(radius: f32) -> Self {
        Self::new(Kind::Noise { radius })
    }

    /// Places it.
    pub fn at(mut self, pose: impl Into<Pose>) -> Self {
        self.pose = pose.into();
        self
    }

    /// Has it see only the liquid of this name, and its solid.
    pub fn only(mut self, liquid: impl Into<String>) -> Self {
        self.liquid = Some(liquid.into());
        self
    }

    pub(crate) fn check(&self, spacing: f32) -> Result<()> {
        self.pose.check()?;
        match self.kind {
            Kind::Heights { size, columns } => {
                Shape::Cuboid { size }.check()?;
                check_range("columns", columns.as_u64vec2().element_product(), 1..=MAX_COLUMNS, "in all")
            }
            Kind::Volume(ref shape) => shape.check().and_then(|()| shape.bake(spacing)),
            Kind::Ray { direction, length } => {
                direction
                    .try_normalize()
                    .ok_or_else(|| Error::invalid("direction", direction, "finite and not zero"))?;
                check_range("length", length, 0.0..=FARTHEST, "m")
            }
            Kind::Immersion(_) => Ok(()),
            Kind::ShapeImmersion(ref shape) => shape.check(),
            Kind::Noise { radius } => Shape::Sphere { radius }.check(),
        }
    }
}

/// The questions that a host has set.
#[derive(Debug, Default)]
pub struct Queries {
    pub by_key: BTreeMap<Key, Query>,
    pub listens_for_splashes: bool,
}

impl Queries {
    pub fn poses_mut(&mut self) -> impl Iterator<Item = &mut Pose> {
        self.by_key.values_mut().map(|query| &mut query.pose)
    }

    pub fn has_immersion(&self) -> bool {
        self.by_key.values().any(|query| matches!(query.kind, Kind::Immersion(_) | Kind::ShapeImmersion(_)))
    }

    /// Adds each question's probes to a tick, and its layout. All water is within `region`, and that which is awake was last `seen`.
    pub fn gather(
        &self,
        (region, seen): (Bounds, Bounds),
        (colliders, movers): (&Colliders, &[Mover]),
        (settings, conditions): (&Settings, Conditions),
        meshes: &mut MeshStore,
        probes: &mut Probes,
        layouts: &mut Vec<(Option<Key>, Layout)>,
    ) {
        let (scale, spacing) = (meshes.scale, conditions.spacing);
        for (&key, Query { kind, pose, liquid }) in &self.by_key {
            let mut ask = |layout: Layout, shape: &Shape, pose, probe: Probe| {
                let tells = !settings.liquids.is_empty()
                    && !matches!(layout, Layout::Heights { .. } | Layout::Noise { .. });
                let probe = Probe {
                    spared: settings.all_but(liquid),
                    by_liquid: u32::from(tells) * layout.words(),
                    ..probe
                };
                meshes.zones(shape, pose, region, |zone| {
                    probes.list.push(Probe { zone, first_word: probes.words, ..probe })
                });
                for layout in [layout].into_iter().chain(tells.then_some(Layout::Liquids)) {
                    probes.words += layout.words();
                    layouts.push((Some(key), layout));
                }
            };
            match *kind {
                Kind::Heights { size, columns } => {
                    let layout = Layout::Heights {
                        bottom: pose.position.y - size.y / 2.0,
                        columns: columns.element_product(),
                    };
                    ask(layout, &Shape::Cuboid { size }, *pose, Probe::heights(columns));
                }
                Kind::Immersion(collider) => {
                    let Some(placed) = colliders.get(collider) else { continue };
                    let (layout, shape, pose, probe) =
                        immersion::ask(placed.next_bounds(), mark(collider), spacing);
                    ask(layout, &shape, pose, probe);
                }
                Kind::ShapeImmersion(ref shape) => {
                    let (layout, shape, pose, probe) = immersion::ask(shape.bounds(*pose), 0, spacing);
                    ask(layout, &shape, pose, probe);
                }
                Kind::Noise { radius } => {
                    let (centre, probe) = (pose.position, splashes::noise_probe(conditions));
                    ask(Layout::Noise { centre, radius }, &Shape::Sphere { radius }, centre.into(), probe);
                }
                Kind::Volume(ref shape) => ask(Layout::Volume, shape, *pose, Probe::new(Probe::VOLUME)),
                Kind::Ray { direction, length } => {
                    let (start, direction) = (pose.position, (pose.rotation * direction).normalize());
                    // Beyond the water it would only lose precision.
                    let (min, max) = (scale.to_metres(region.min), scale.to_metres(region.max));
                    let length = length.min((start - min).abs().max((start - max).abs()).length());
                    let along = Pose::new(
                        start + direction * length / 2.0,
                        Quat::from_rotation_arc(Vec3::Y, direction),
                    );
                    let tube = Shape::Capsule { radius: RAY_RADIUS * spacing, height: length };
                    ask(Layout::Ray { start, direction, length }, &tube, along, Probe::new(Probe::RAY));
                }
            }
        }
        if self.listens_for_splashes && !seen.is_empty() {
            splashes::listen((movers, seen), conditions, meshes, probes, layouts);
        }
    }
}
