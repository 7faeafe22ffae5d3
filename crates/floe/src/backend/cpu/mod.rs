//! The CPU backend: threads and vector instructions. [`stages`] says what each stage of a tick calls.

mod profile;
mod spin;
mod stages;
#[cfg(test)]
mod tests;

use std::{mem, time::Duration};

use fearless_simd::Level;
use profile::Profile;
use stages::Solver;

use crate::{
    custom::{Map, Target, cpu::CpuProgram},
    error::{Result, check_memory},
    particles::{DrawParticle, Particle},
    pending::Pending,
    snapshot::Snapshot,
    step::Plan,
    world::World,
};

/// About what the arrays take.
const BYTES_PER_PARTICLE: usize = 480;

/// Water simulated on the CPU, by rayon's current thread pool.
///
/// The result is the same, bit for bit, for any number of threads.
pub struct CpuWater {
    world: World,
    plan: Plan,
    solver: Solver,
    profile: Profile,
    is_spinning: bool,
}

impl CpuWater {
    /// Simulates this world. Memory follows the number of particles, not the capacity.
    pub fn new(mut world: World) -> Self {
        world.level.custom.target = Target::Cpu;
        let (plan, solver) = (Plan::new(world.config.scale), Solver::new(Level::new()));
        Self { world, plan, solver, profile: Profile::default(), is_spinning: false }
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
        self.run_tick()?;
        self.world.wait_for_ice();
        Ok(())
    }

    /// The same, but the next tick may not be ready.
    pub(super) fn run_tick(&mut self) -> Result<()> {
        let Self { world, plan, solver, profile, is_spinning } = self;
        world.program().check_for_cpu()?;
        check_memory(world.state.spawned.records().len(), BYTES_PER_PARTICLE)?;
        solver.shrink();
        world.plan(plan, &mut |_| true);
        let (is_skipped, reply) = (plan.is_skipped, plan.reply.take());
        let mut run = || {
            solver.start(plan);
            for index in 0..plan.stages.len() {
                let stage = plan.stages[index];
                profile.time(stage.name(plan), || solver.run(stage, plan));
            }
            solver.end(plan);
        };
        match is_skipped {
            true => run(),
            false => spin::in_pool(run, *is_spinning),
        }
        reply.into_iter().for_each(|reply| reply.send(mem::take(&mut plan.readback)));
        world.retire();
        Ok(())
    }

    /// Every particle, in no useful order, with any water that was added since the last tick.
    pub fn particles(&self) -> Vec<Particle> {
        let phases = self.world.settings().phases();
        let held = self.solver.particles.records().map(|record| {
            record.moved(self.world.state.streaming.shift).to_particle(self.world.config.scale, &phases)
        });
        held.chain(self.world.host_particles()).collect()
    }

    /// Replaces the contents of `out` with the particles as they were `blend` of the way (0 to 1)
    /// through the last tick.
    pub fn draw_particles(&self, blend: f32, out: &mut Vec<DrawParticle>) {
        self.draw_awake(blend, out);
        self.world.sleeping_water().for_each(|water| out.extend(water.draw_particles()));
    }

    /// The same without the [sleeping water](World::sleeping_water).
    pub fn draw_awake(&self, blend: f32, out: &mut Vec<DrawParticle>) {
        let (particles, phases) = (&self.solver.particles, self.world.settings().phases());
        out.clear();
        out.extend((0..particles.len()).map(|slot| {
            particles.drawn(slot, (blend, self.world.state.streaming.shift), self.world.config.scale, &phases)
        }));
        self.solver.program.tint(&self.world.level.custom.program, out);
    }

    /// A [channel](crate::custom::Program::channel) as the last tick left it.
    pub fn channel(&self, name: &str) -> Result<Map> {
        let (index, map) = self.world.blank_map(name)?;
        Ok(Map { values: self.solver.program.channel(&self.world.level.custom.program, index), ..map })
    }

    /// The water and all that the world remembers.
    pub fn snapshot(&self) -> Snapshot {
        self.world.state.ice.wait(u64::MAX);
        self.unfinished_snapshot()
    }

    pub(super) fn request_snapshot(&self) -> Pending<Snapshot> {
        let mut snapshot = Some(self.unfinished_snapshot());
        Pending::new(move || snapshot.take_if(|snapshot| snapshot.state.is_complete()))
    }

    /// It may lack a labelling of ice that is still running.
    fn unfinished_snapshot(&self) -> Snapshot {
        let mut snapshot = self.world.start_snapshot();
        (snapshot.records, snapshot.custom) =
            (self.solver.particles.records().collect(), self.solver.program.save());
        snapshot
    }

    /// Goes back to a snapshot from either backend. The colliders, emitters and drains stay as they are.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let snapshot = self.world.restore(snapshot)?;
        self.load(&snapshot);
        Ok(())
    }

    /// Takes what a backend holds of a snapshot, and leaves the world as it is.
    pub(super) fn load(&mut self, snapshot: &Snapshot) {
        self.solver = Solver::new(self.solver.level);
        self.solver.program = CpuProgram::restored(&snapshot.custom);
        self.solver.particles.extend(snapshot.records.iter().copied());
    }

    /// Removes all water and sets the clock to zero. The settings and the level stay.
    pub fn reset(&mut self) {
        self.world.reset();
        self.solver = Solver::new(self.solver.level);
    }

    /// Whether a second thread stays awake through each tick; not by default. That makes small ticks faster
    /// where threads are slow to wake, as in a virtual machine, and keeps a core busy meanwhile.
    pub fn set_spinning(&mut self, on: bool) {
        self.is_spinning = on;
    }

    /// The memory that the particles take, in bytes.
    pub fn memory_bytes(&self) -> u64 {
        (self.solver.bytes() + self.world.state.sleep.bytes()) as u64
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
