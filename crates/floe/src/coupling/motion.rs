//! Moves the colliders along with the water.

use std::mem;

use super::{
    Body, Proxy,
    load::{self, Load, Loads},
};
use crate::{boundary::ColliderPart, geometry::Scale, params::Params};

/// The most workgroups that move bodies. Loads of bodies do not coalesce, so with fewer they queue at one
/// cache; but each workgroup looks through all colliders.
pub const MAX_BODY_GROUPS: u32 = 32;

/// The CPU backend's proxies, one for each of the tick's bodies.
#[derive(Default)]
pub struct Proxies {
    pub current: Vec<Proxy>,
    last: Vec<Proxy>,
    loads: Vec<Load>,
}

impl Proxies {
    /// Starts a tick, with each collider where its proxy is.
    pub fn place_bodies(&mut self, bodies: &[Body], parts: &mut [ColliderPart], scale: Scale) {
        mem::swap(&mut self.current, &mut self.last);
        self.current.clear();
        self.current.extend(bodies.iter().map(|body| body.begin(&self.last)));
        for part in parts.iter_mut().filter(|part| part.is_moving()) {
            bodies[part.body as usize].place(part, &self.current[part.body as usize], scale);
        }
    }

    /// Ends a substep in which the particles gave these loads.
    pub fn move_bodies(
        &mut self,
        params: &Params,
        bodies: &[Body],
        loads: &[Loads],
        parts: &mut [ColliderPart],
        scale: Scale,
    ) {
        self.loads.clear();
        self.loads.resize(bodies.len(), Load::default());
        for (body, load) in loads.iter().flatten() {
            load::add(&mut self.loads[*body as usize], load);
        }
        for ((body, proxy), &load) in bodies.iter().zip(&mut self.current).zip(&self.loads) {
            body.advance(proxy, load, params);
        }
        for part in parts.iter_mut().filter(|part| part.is_moving()) {
            bodies[part.body as usize].carry(part, &self.current[part.body as usize], scale, params.dt);
        }
    }
}
