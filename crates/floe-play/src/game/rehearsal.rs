//! A level played by its script on the CPU, with no window and no renderer.

use std::fmt;

use bevy::{mesh::MeshPlugin, prelude::*, state::app::StatesPlugin, time::TimeUpdateStrategy};
use bevy_floe::prelude::*;

use super::{
    Rules,
    hero::Hero,
    hints::Advice,
    level::Level,
    machines::Drives,
    progress::{Attempt, Campaign, Jump, Phase},
    reload::Fault,
    script::Script,
    sound::{Ambience, Cue, Synth, listening},
    stage::Cargo,
};
use crate::quality::Quality;

/// A headless game, in which a script holds the controls.
pub struct Rehearsal(App);

impl Rehearsal {
    /// Sets `level` up, ready to play its solution.
    pub fn new(level: Level, quality: Quality) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default(), MeshPlugin, StatesPlugin))
            .insert_resource(Script::new(level.solution.clone()))
            .add_plugins((Rules { levels: vec![level], quality: Some(quality) }, listening::plugin))
            .add_plugins(super::one_thread)
            .insert_resource(WaterConfig::new(0.1).backend(Backend::Cpu).when_late(WhenLate::Wait))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
            .insert_resource(NextState::Pending(Phase::Playing));
        app.finish();
        app.cleanup();
        app.update();
        Self(app)
    }

    /// Keeps the script's input, but lets go of frost and fire.
    pub fn without_spells(mut self) -> Self {
        self.0.world_mut().resource_mut::<Script>().casts_spells = false;
        self
    }

    /// Plays on for some seconds of the game's time.
    pub fn advance(&mut self, seconds: f32) {
        let tick = self.0.world().resource::<Time<Fixed>>().timestep().as_secs_f32();
        for _ in 0..(seconds / tick).round() as u32 {
            self.0.update();
        }
    }

    /// Plays on as [`Self::advance`] does, and returns what `synth` makes of it: left and right samples.
    pub fn listen(&mut self, seconds: f32, synth: &mut Synth) -> Vec<[f32; 2]> {
        let tick = self.0.world().resource::<Time<Fixed>>().timestep().as_secs_f32();
        let mut samples = Vec::new();
        self.0.world_mut().resource_mut::<Messages<Cue>>().clear();
        for _ in 0..(seconds / tick).round() as u32 {
            self.0.update();
            self.0.world_mut().resource_mut::<Messages<Cue>>().drain().for_each(|cue| synth.play(cue));
            synth.set_ambience(*self.0.world().resource::<Ambience>());
            let count = (synth.sample_rate() * tick) as usize;
            samples.extend(synth.take(count));
        }
        samples
    }

    /// Plays until the hero leaves or the script ends.
    pub fn finish(&mut self) {
        while self.is_running() {
            self.0.update();
        }
    }

    /// Goes back to the last checkpoint, as the R key does.
    pub fn retry(&mut self) {
        self.0.world_mut().resource_mut::<Campaign>().jump = Some(Jump::Checkpoint);
        self.0.update();
    }

    /// Whether the script has steps left and the hero is still in the level.
    pub fn is_running(&self) -> bool {
        !self.reached_exit() && self.0.world().resource::<Script>().step().is_some()
    }

    /// Whether the level is solved.
    pub fn reached_exit(&self) -> bool {
        matches!(self.0.world().resource::<State<Phase>>().get(), Phase::Leaving | Phase::Ending)
    }

    /// Where the hero's feet are, in metres.
    pub fn feet(&self) -> Vec2 {
        self.hero().feet
    }

    /// How often the hero has gone back to a checkpoint.
    pub fn returns(&self) -> u32 {
        self.0.world().resource::<Attempt>().returns
    }

    /// The hint on the screen.
    pub fn hint(&self) -> Option<&str> {
        self.0.world().resource::<Advice>().text()
    }

    /// Why the level's file could not be read again.
    pub fn fault(&self) -> Option<&str> {
        self.0.world().resource::<Fault>().0.as_deref()
    }

    /// Where the crates, rafts and boulders are, from left to right.
    pub fn cargo(&self) -> Vec<Isometry2d> {
        let world = self.0.world();
        let Some(mut cargo) = world.try_query_filtered::<&Transform, With<Cargo>>() else {
            return Vec::new();
        };
        let flat = |place: &Transform| {
            Isometry2d::new(place.translation.xy(), Rot2::radians(place.right().xy().to_angle()))
        };
        let mut places: Vec<_> = cargo.iter(world).map(flat).collect();
        places.sort_by(|a, b| a.translation.x.total_cmp(&b.translation.x));
        places
    }

    /// The particles of water and ice.
    pub fn particles(&self) -> Vec<floe::Particle> {
        self.0.world().resource::<Floe>().particles().unwrap_or_default()
    }

    fn hero(&self) -> &Hero {
        let world = self.0.world();
        let hero = world.try_query::<&Hero>().and_then(|mut heroes| heroes.single(world).ok());
        hero.expect("a level has one hero")
    }
}

impl fmt::Display for Rehearsal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (world, hero, particles) = (self.0.world(), self.hero(), self.particles());
        let frozen = particles.iter().filter(|particle| particle.frozen).count();
        write!(out, "{:5.1} s  {:?} at {:.2}", world.resource::<Attempt>().age, hero.stance, hero.feet)?;
        write!(out, "  {} particles, {frozen} frozen", particles.len())?;
        for (name, drive) in world.resource::<Level>().drives().zip(world.resource::<Drives>().iter()) {
            write!(out, "  {name} {:.0}%", drive.travel * 100.0)?;
        }
        for place in self.cargo() {
            write!(out, "  body at {:.2}", place.translation)?;
        }
        write!(out, "  {} steps done", world.resource::<Script>().done)
    }
}
