//! Two-way coupling with a host's physics engine: poses and masses in, impulses out.

mod link;
mod mass;

use glam::Vec3;
pub(crate) use link::{Link, Pair, Terms};
pub use mass::Mass;
pub(crate) use mass::point_inertia;
use serde::{Deserialize, Serialize};

use super::{Flight, Key, Plan, Pose, World};
use crate::solver::{Body, Bounds, Scale, Solid};

/// A free body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BodyId {
    /// The collider under this key.
    Collider(Key),
    /// A free piece of ice.
    Ice(crate::PieceId),
}

/// What the water has done to a free body, for the host to apply once.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impulse {
    /// The body.
    pub body: BodyId,
    /// At its centre of mass, N s.
    pub linear: Vec3,
    /// About its centre of mass, N m s.
    pub angular: Vec3,
}

/// A free body in a tick that is in flight.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Carried {
    pub id: BodyId,
    /// Among the tick's bodies; none if the water is asleep or paused, and it is [moored](Link::moor).
    pub index: Option<u32>,
    pub advance: Pair,
}

/// Something that moves during the next tick. Lengths are in m.
pub(crate) struct Moving<'a> {
    pub from: Pose,
    pub to: Pose,
    /// The centre and half size of the box around it in its own frame.
    pub local_box: (Vec3, Vec3),
    /// Only for a free body.
    pub mass: Option<(BodyId, &'a Mass)>,
}

/// How one of a tick's bodies takes solids along.
pub(crate) struct Carrier {
    body: Body,
    index: u32,
    pivot: glam::IVec3,
    /// How far it may be from the host's path, in position units.
    straying: i32,
    is_moored: bool,
}

impl Carrier {
    /// The velocity of the pivot on the host's path in spacings/s, and the spin.
    pub fn motion(&self) -> (Vec3, Vec3) {
        (self.body.velocity, self.body.spin)
    }

    /// Makes a solid at rest part of the body, which the host keeps within `swept`.
    pub fn carry(&self, solid: Solid, swept: Bounds, scale: Scale) -> Solid {
        let solid = Solid { flags: solid.flags | if self.is_moored { Solid::MOORED } else { 0 }, ..solid };
        self.body.carrying(solid, self.index, self.pivot, scale).within(swept.grown(self.straying))
    }
}

impl World {
    /// The impulses that have arrived since the last call. Take them once a tick, when the backend
    /// is ready and before the physics engine steps; then tell the world where each body goes.
    ///
    /// Together they are the water's whole push, buoyancy and drag alike. Gravity is the host's.
    pub fn take_impulses(&mut self) -> Vec<Impulse> {
        let owed = |(&body, link): (&BodyId, &mut Link)| {
            link.take_owed().map(|[linear, angular]| Impulse { body, linear, angular })
        };
        let super::Progress { links, ice, .. } = &mut self.progress;
        links.retain(|id, _| !matches!(id, &BodyId::Ice(piece) if ice.slot_of(piece).is_none()));
        links.iter_mut().filter_map(owed).collect()
    }

    pub(crate) fn terms(&self) -> Terms {
        Terms {
            spacing: self.spacing(),
            tick_seconds: self.tick_seconds,
            delay: (self.report_lag + 1) as f32 * self.tick_seconds,
            gravity: self.settings().gravity,
            particle_mass: self.settings().density * self.spacing().powi(3),
        }
    }
}

impl super::Progress {
    /// Adds a body to the plan.
    pub(crate) fn carrier(
        &mut self,
        moving: Moving,
        terms: Terms,
        plan: &mut Plan,
        flight: &mut Flight,
    ) -> Carrier {
        let (scale, index) = (plan.obstacles.scale, plan.bodies.len() as u32);
        let own_pivot = moving.mass.map_or(Vec3::ZERO, |(_, mass)| mass.pivot());
        let at_pivot = |pose: Pose| Pose::new(pose.transform(own_pivot), pose.rotation);
        let (centre, half) = moving.local_box;
        let reach = ((centre - own_pivot).abs() + half).length();
        let mut body = Body::moving(
            at_pivot(moving.from),
            at_pivot(moving.to),
            reach,
            terms.tick_seconds,
            terms.spacing,
        );
        let (mut straying_speed, mut straying) = (0.0, 0.0);
        let is_paused = |mass: &Mass| plan.pauses(scale.to_units(moving.from.transform(mass.centre())));
        let is_moored = moving.mass.is_some_and(|(_, mass)| is_paused(mass));
        if let Some((id, mass)) = moving.mass {
            let link = self.links.entry(id).or_default();
            let mut proxy = body;
            let advance = link.free(&mut proxy, mass, moving.from, terms);
            flight.carried.push(Carried { id, index: (!is_moored).then_some(index), advance });
            if !is_moored {
                body = proxy;
                (straying_speed, straying) = link.straying(&body, terms);
                if link.index.replace(index).is_none() {
                    // After a restore, the newest drift is that of the last tick in flight.
                    body.given =
                        self.in_flight.back().and_then(|last| last.drift_of(id)).unwrap_or(body.given);
                }
            }
        }
        plan.bodies.push(body);
        plan.host_speed = plan.host_speed.max(body.fastest());
        plan.solid_speed = plan.solid_speed.max(body.fastest() + straying_speed);
        let pivot = scale.to_units(at_pivot(moving.from).position);
        Carrier { body, index, pivot, straying: scale.units(straying), is_moored }
    }

    /// Forgets the bodies that a tick left out, unless it only settles the water.
    pub(crate) fn keep_carried(&mut self, flight: &Flight, is_settling: bool) {
        self.links.retain(|id, link| {
            let found = flight.carried.binary_search_by_key(id, |carried| carried.id);
            link.index = found.ok().and_then(|at| flight.carried[at].index);
            found.is_ok() || is_settling
        });
    }
}
