//! The CPU backend: threads and vector instructions. Each stage has a twin of the same name in `gpu`.

mod arrays;
mod begin;
mod bodies;
mod companion;
mod confine;
mod custom;
mod density;
mod finish;
mod forces;
mod headless;
mod heat;
mod ice;
mod lanes;
mod phase;
mod probes;
mod search;
mod sort;
mod tension;
#[cfg(test)]
mod tests;
mod thick;

use std::{mem, time::Duration};

use arrays::Arrays;
use bodies::Bodies;
use custom::Custom;
use fearless_simd::Level;

use crate::{
    DrawParticle, Particle, Result, Snapshot, World,
    custom::Target,
    error::check_memory,
    particle::Record,
    profile::Profile,
    solver::{Tally, state},
    world::{Memory, Plan},
};

/// About what the arrays take.
const BYTES_PER_PARTICLE: usize = 400;

/// Water simulated on the CPU, by rayon's current thread pool.
///
/// The result is the same, bit for bit, for any number of threads.
pub struct CpuWater {
    world: World,
    plan: Plan,
    arrays: Arrays,
    bodies: Bodies,
    custom: Custom,
    profile: Profile,
}

impl CpuWater {
    /// Simulates this world. Memory follows the number of particles, not the capacity.
    pub fn new(mut world: World) -> Self {
        world.custom.target = Target::Cpu;
        let (plan, arrays) = (Plan::new(&world), Arrays::new(Level::new()));
        Self {
            world,
            plan,
            arrays,
            bodies: Bodies::default(),
            custom: Custom::default(),
            profile: Profile::default(),
        }
    }

    /// The world that it simulates.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to change before the next tick.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Runs one tick. It fails only if new water does not fit in memory, or the world came with a custom
    /// stage that has no closure.
    pub fn step(&mut self) -> Result<()> {
        self.world.program().check_for_cpu()?;
        check_memory(self.world.arrivals.len(), BYTES_PER_PARTICLE)?;
        self.world.plan(&mut self.plan);
        if self.plan.is_skipped {
            self.skip_plan();
        } else {
            companion::with_companion(|| self.run_plan());
        }
        self.world.catch_up_waiting();
        Ok(())
    }

    fn run_plan(&mut self) {
        let Self { plan, arrays, bodies, custom, profile, .. } = self;
        let mut dropped = Tally::EMPTY;
        let has_free_ice = plan.has_free_ice();
        begin::take_in(arrays, &plan.arrivals);
        bodies.begin(plan);
        if !plan.assignments.is_empty() {
            profile.time("ice", || ice::ice_assign(arrays, plan));
        }
        profile.time("begin", || begin::begin(arrays, plan));
        custom.begin(arrays, plan, &mut dropped);
        if has_free_ice {
            profile.time("ice", || ice::ice_carry(arrays, plan));
        }
        for (window, substeps) in plan.schedule.windows().enumerate() {
            profile.time("sort", || sort::sort(arrays, plan, &mut dropped));
            profile.time("search", || search::search(arrays, &plan.params));
            if window == 0 && plan.has_tentative {
                search::turn_away_crowded(arrays, &plan.params);
            }
            for left in (0..substeps).rev() {
                custom.substep(arrays, plan, profile);
                for pass in plan.schedule.thick.passes() {
                    let diffusion = plan.schedule.thick.weights()[pass];
                    profile.time("thick", || thick::thick(arrays, &plan.params, diffusion));
                }
                if plan.params.tension_kick > 0.0 {
                    profile.time("tension", || tension::tension(arrays, &plan.params));
                }
                profile.time("density", || density::density(arrays, plan));
                profile.time("forces", || forces::forces(arrays, plan, plan.schedule.is_viscous(left)));
                if !plan.bodies.is_empty() {
                    profile.time("bodies", || bodies.advance(arrays, plan));
                }
                if has_free_ice {
                    profile.time("ice", || ice::ice_carry(arrays, plan));
                }
            }
        }
        if plan.needs_confining() {
            profile.time("ice", || confine::confine(arrays, plan));
        }
        plan.outcome.custom = custom.finish(arrays, plan, profile);
        let mut tally = profile.time("finish", || finish::finish(arrays, &plan.params)).join(dropped);
        plan.outcome.changes.clear();
        if plan.has_heat {
            profile.time("heat", || heat::heat(arrays, plan, &mut tally));
            profile.time("heat", || phase::phase(arrays, plan, &mut tally));
        }
        plan.outcome.tally = tally;
        plan.outcome.drifts.clone_from(&bodies.drifts);
        self.answer();
    }

    fn skip_plan(&mut self) {
        self.profile.time("begin", || begin::doze(&mut self.arrays));
        let outcome = &mut self.plan.outcome;
        (outcome.tally, outcome.custom) = Default::default();
        outcome.drifts.clear();
        outcome.changes.clear();
        self.answer();
    }

    fn answer(&mut self) {
        let Self { plan, arrays, profile, .. } = self;
        plan.outcome.answers.clear();
        if plan.answer_words > 0 {
            profile.time("probes", || probes::probes(arrays, plan));
        }
        if let Some(mailbox) = plan.mailbox.take() {
            mailbox.post(mem::take(&mut plan.outcome));
        }
    }

    fn records(&self) -> Vec<Record> {
        let rows = self.arrays.places.iter().zip(&self.arrays.motions).zip(&self.arrays.traits);
        rows.map(|((place, motion), traits)| state::join(place, motion, traits)).collect()
    }

    /// Every particle, in no useful order, with any water that was added since the last tick.
    pub fn particles(&self) -> Vec<Particle> {
        self.world.particles(&self.records())
    }

    /// Replaces the contents of `out` with the particles as they were `blend` of the way (0 to 1)
    /// through the last tick.
    pub fn draw_particles(&self, blend: f32, out: &mut Vec<DrawParticle>) {
        let Arrays { places, motions, traits, .. } = &self.arrays;
        let drawn = |((place, motion), traits)| state::drawn(place, motion, traits, blend, self.world.scale);
        out.clear();
        out.extend(places.iter().zip(motions).zip(traits).map(drawn));
        self.custom.tint(&self.world.custom.program, out);
    }

    /// The water and all that the world remembers.
    pub fn snapshot(&self) -> Snapshot {
        self.world.progress.ice.wait(u64::MAX);
        Snapshot::new(Memory { custom: self.custom.save(), ..self.world.memory() }, self.records())
    }

    /// Goes back to a snapshot from either backend. The colliders, emitters and drains stay as they are.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.world.recall(snapshot)?;
        self.arrays = Arrays::new(self.arrays.level);
        self.custom = Custom::restored(&snapshot.memory().custom);
        begin::take_in(&mut self.arrays, snapshot.records());
        Ok(())
    }

    /// Removes all water and sets the clock to zero. The settings and the level stay.
    pub fn reset(&mut self) {
        self.world.reset();
        self.custom = Custom::default();
        self.arrays = Arrays::new(self.arrays.level);
    }

    /// The memory that the particles take, in bytes.
    pub fn memory_bytes(&self) -> u64 {
        (self.arrays.bytes() + self.custom.bytes()) as u64
    }

    /// Starts timing each stage from zero, or stops.
    pub fn set_profiling(&mut self, on: bool) {
        self.profile = Profile::new(on);
    }

    /// The time that each stage has taken since profiling began.
    pub fn stage_times(&self) -> Vec<(&'static str, Duration)> {
        self.profile.totals()
    }
}
