//! The controllers of all free bodies, and the impulses that they owe the host.

use std::collections::BTreeMap;

use glam::Vec3;

use super::{Controller, CoupledBody, Proxy};
use crate::{
    config::Conditions,
    key::{BodyId, Key},
};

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

/// One for each free body in or near the water.
#[derive(Clone, Debug, Default)]
pub struct Controllers(pub BTreeMap<BodyId, Controller>);

impl Controllers {
    pub fn take_impulses(&mut self) -> Vec<Impulse> {
        let owed = |(&body, controller): (&BodyId, &mut Controller)| {
            controller.take_owed().map(|[linear, angular]| Impulse { body, linear, angular })
        };
        self.0.iter_mut().filter_map(owed).collect()
    }

    /// For a change of the tick's length, s.
    pub fn stretch(&mut self, from: f32, to: f32) {
        self.0.values_mut().for_each(|controller| controller.stretch(from, to));
    }

    /// Hands a body an impulse in N s that is not the water's, so that its proxy takes part in it.
    pub fn refund(&mut self, body: Key, impulse: Vec3) {
        if let Some(controller) = self.0.get_mut(&BodyId::Collider(body)) {
            controller.owed[0] += impulse;
        }
    }

    /// Notes where a new tick has each proxy. It forgets the bodies that it left out, unless it only settles the water.
    pub fn follow(&mut self, coupled: &[CoupledBody], is_settling: bool) {
        self.0.retain(|&id, controller| {
            let found = CoupledBody::find(coupled, id);
            controller.index = found.and_then(|body| body.index);
            found.is_some() || is_settling
        });
    }

    /// Takes in what a tick reports of its bodies. The `later` ticks are still in flight, each for so many seconds. Conditions are its own,
    /// and those of the next tick.
    pub fn observe<'a>(
        &mut self,
        coupled: &[CoupledBody],
        (proxies, answers): (&[Proxy], &[i32]),
        later: impl Iterator<Item = (&'a [CoupledBody], f32)> + Clone,
        [then, conditions]: [Conditions; 2],
    ) {
        for body in coupled {
            let Some(controller) = self.0.get_mut(&body.id) else { continue };
            let Some(index) = body.index else {
                controller.hold(conditions);
                continue;
            };
            let later = later
                .clone()
                .filter_map(|(coupled, seconds)| Some((CoupledBody::find(coupled, body.id)?, seconds)));
            let ahead = body.lookout.map(|lookout| lookout.read(answers));
            controller.observe(&proxies[index as usize], body, then);
            controller.steer(later, ahead, conditions);
        }
    }
}
