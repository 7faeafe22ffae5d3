//! A scene that is playing on a backend, with a stopwatch: what `run`, `render` and `bench` share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use floe::{Headless, Report, Snapshot};
use floe_scene::{Player, Scene, TICKS_PER_SECOND};
use serde::Serialize;

use crate::backend::{Backend, Choice};
use crate::progress::{self, count, seconds_at};
use crate::{interrupt, say};

/// Lets a GPU work on one tick while the next two are prepared. Being fixed, it makes runs repeat.
const REPORT_LAG: u32 = 2;

/// The options that `run` and `render` share.
#[derive(clap::Args)]
pub struct SceneOptions {
    /// A scene file, or the name of a built-in scene
    scene: PathBuf,
    /// Where to simulate
    #[arg(long, value_enum, default_value = "auto")]
    pub backend: Choice,
    /// The time to stop at, in seconds [default: the scene's]
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// The distance between particles, in metres [default: the scene's]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    spacing: Option<f32>,
    /// Carry on from a state that `run --save` wrote
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// How many ticks late the water's push reaches free bodies, to try a game's conditions
    #[arg(long, value_name = "TICKS", default_value_t = REPORT_LAG, hide_short_help = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=16))]
    report_lag: u32,
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds));
    number.ok_or("it must be a number of seconds from 0 to 1e9, such as 2.5")
}

impl SceneOptions {
    pub fn read(&self) -> Result<Scene> {
        let scene = Scene::open(&self.scene)?;
        Ok(self.spacing.into_iter().fold(scene, Scene::with_spacing))
    }

    /// Every file that the run reads.
    pub fn inputs(&self, scene: &Scene) -> Vec<PathBuf> {
        scene.files().iter().chain(&self.resume).cloned().collect()
    }

    /// How many ticks it will run.
    pub fn ticks(&self, scene: &Scene) -> u64 {
        let saved = self.resume.as_ref().and_then(|path| Snapshot::load(path).ok());
        last_tick(self.seconds.unwrap_or(scene.seconds())).saturating_sub(saved.map_or(0, |it| it.tick()))
    }

    /// Starts or resumes the scene.
    pub fn start(&self, scene: Scene) -> Result<Simulation> {
        let seconds = self.seconds.unwrap_or(scene.seconds());
        let backend = Backend::open_for(self.backend, &scene)?;
        let Some(path) = &self.resume else {
            return Simulation::start_with_lag(scene, backend, seconds, self.report_lag);
        };
        let resumed = Simulation::resume(scene, backend, seconds, self.report_lag, path);
        resumed.with_context(|| format!("cannot resume from {}", path.display()))
    }
}

pub struct Simulation {
    pub water: Headless,
    pub player: Player,
    pub backend: Backend,
    first_tick: u64,
    last_tick: u64,
    stepping: Duration,
    /// Set while ticks are under way.
    stepping_since: Option<Instant>,
    totals: Totals,
}

impl Simulation {
    pub fn start(scene: Scene, backend: Backend, seconds: f64) -> Result<Self> {
        Self::start_with_lag(scene, backend, seconds, REPORT_LAG)
    }

    fn start_with_lag(scene: Scene, mut backend: Backend, seconds: f64, report_lag: u32) -> Result<Self> {
        let mut water = backend.start(&scene, report_lag)?;
        let player = Player::start(scene, water.world_mut())?;
        water.settle()?;
        Ok(Self::new(water, player, backend, seconds))
    }

    fn resume(
        scene: Scene,
        mut backend: Backend,
        seconds: f64,
        report_lag: u32,
        path: &Path,
    ) -> Result<Self> {
        let snapshot = Snapshot::load(path)?;
        let time = seconds_at(snapshot.tick());
        ensure!(
            snapshot.tick() <= last_tick(seconds),
            "it was saved at {time:.2} s, after the end at {seconds} s; --seconds is the time to stop at"
        );
        let mut water = backend.start(&scene, report_lag)?;
        water.restore(&snapshot)?;
        let (saved, spacing) = (snapshot.spacing(), scene.spacing());
        if saved != spacing {
            crate::say(format_args!(
                "note: the water is resampled from spacing {saved} to {spacing}; with --spacing {saved} it resumes exactly"
            ));
            // Resampling keeps clear of colliders, and those are placed by the snapshot's time.
            Player::resume(scene.clone(), water.world_mut(), &snapshot)?;
            water.restore(&snapshot)?;
        }
        let player = Player::resume(scene, water.world_mut(), &snapshot)?;
        Ok(Self::new(water, player, backend, seconds))
    }

    fn new(water: Headless, player: Player, backend: Backend, seconds: f64) -> Self {
        let first_tick = water.world().tick();
        Self {
            water,
            player,
            backend,
            first_tick,
            last_tick: last_tick(seconds),
            stepping: Duration::ZERO,
            stepping_since: None,
            totals: Totals { newest_tick: first_tick, ..Totals::default() },
        }
    }

    pub fn tick(&self) -> u64 {
        self.water.world().tick()
    }

    pub fn last_tick(&self) -> u64 {
        self.last_tick
    }

    /// Runs to the end or to Ctrl-C. `visit` sees every tick, the first too, and is told which is last.
    pub fn play(&mut self, mut visit: impl FnMut(&mut Self, bool) -> Result<()>) -> Result<()> {
        let bar = progress::bar(self.last_tick - self.tick());
        loop {
            let is_last = self.tick() >= self.last_tick || interrupt::has_come();
            for warning in self.player.take_warnings() {
                bar.suspend(|| say(format_args!("warning: {warning}")));
            }
            visit(self, is_last)?;
            if is_last {
                return self.pause().map(drop);
            }
            self.step()?;
            if !bar.is_hidden() {
                let particles = count(self.water.world().report().particles());
                bar.set_message(format!("{:.2} s, {particles} particles", seconds_at(self.tick())));
                bar.inc(1);
            }
        }
    }

    pub fn step(&mut self) -> Result<()> {
        self.stepping_since.get_or_insert_with(Instant::now);
        self.player.before_tick(self.water.world_mut())?;
        self.water.step()?;
        self.player.after_tick(self.water.world_mut())?;
        self.totals.note(self.water.world().report());
        Ok(())
    }

    /// Waits for the device, and stops the stopwatch until the next step. Call it before any output.
    pub fn pause(&mut self) -> Result<Report> {
        let report = self.water.finish()?;
        self.stepping += self.stepping_since.take().map_or(Duration::ZERO, |since| since.elapsed());
        Ok(report)
    }

    pub fn snapshot(&mut self) -> Result<Snapshot> {
        self.pause()?;
        Ok(self.player.complete(self.water.snapshot()?))
    }

    pub fn summary(&mut self) -> Result<Summary> {
        let report = self.pause()?;
        let mut totals = self.totals.clone();
        totals.note(&report);
        let reports = totals.reports.max(1) as f64;
        let world = self.water.world();
        let total = |name: &str| Some((name.into(), world.total(name)?.into()));
        Ok(Summary {
            totals: world.program().totals().filter_map(total).collect(),
            stage_faults: world.stage_faults().map(|(stage, count)| (stage.into(), count)).collect(),
            backend: self.backend.name(),
            adapter: self.backend.adapter(),
            spacing: self.water.world().spacing(),
            first_tick: self.first_tick,
            last_tick: self.tick(),
            interrupted: self.tick() < self.last_tick,
            particles: self.water.particles()?.len() as u32,
            sleeping: report.sleeping(),
            capacity: self.water.world().capacity(),
            emitted: report.emitted(),
            drained: report.drained(),
            evaporated: report.evaporated(),
            liquids: self.water.world().settings().liquid_names().map(String::from).collect(),
            emitters_paused: totals.emitters_paused,
            mean_compression: totals.compression / reports,
            substeps: totals.substeps as f64 / reports,
            memory_bytes: self.water.memory_bytes(),
            stepping_seconds: self.stepping.as_secs_f64(),
        })
    }
}

fn last_tick(seconds: f64) -> u64 {
    (seconds * f64::from(TICKS_PER_SECOND)).round() as u64
}

/// Sums over the reports of a run.
#[derive(Clone, Default)]
struct Totals {
    newest_tick: u64,
    reports: u64,
    compression: f64,
    substeps: u64,
    emitters_paused: bool,
}

impl Totals {
    fn note(&mut self, report: &Report) {
        if report.tick() > self.newest_tick {
            self.newest_tick = report.tick();
            self.reports += 1;
            self.compression += f64::from(report.compression());
            self.substeps += u64::from(report.substeps());
            self.emitters_paused |= report.emitters_paused();
        }
    }
}

/// What `summary.json` holds.
#[derive(Serialize)]
pub struct Summary {
    pub backend: &'static str,
    pub adapter: String,
    pub spacing: f32,
    pub first_tick: u64,
    pub last_tick: u64,
    pub interrupted: bool,
    pub particles: u32,
    pub sleeping: u32,
    pub capacity: u32,
    pub emitted: u64,
    pub drained: u64,
    pub evaporated: u64,
    /// Their names, in order of their numbers.
    pub liquids: Vec<String>,
    pub emitters_paused: bool,
    pub mean_compression: f64,
    /// The mean per tick.
    pub substeps: f64,
    pub memory_bytes: u64,
    pub stepping_seconds: f64,
    /// Those of the scene's stages, at the last report.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub totals: BTreeMap<String, Vec<f64>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub stage_faults: BTreeMap<String, u64>,
}

impl Summary {
    pub fn ms_per_tick(&self) -> f64 {
        1000.0 * self.stepping_seconds / (self.last_tick - self.first_tick).max(1) as f64
    }

    /// Tells the user how the run went.
    pub fn tell(&self) {
        let verb = if self.interrupted { "Stopped at" } else { "Simulated to" };
        let (time, particles) = (seconds_at(self.last_tick), count(self.particles));
        let flow = match (self.emitted, self.drained) {
            (0, 0) => String::new(),
            (emitted, drained) => format!(", {} emitted, {} drained", count(emitted), count(drained)),
        };
        let steam = if self.evaporated > 0 {
            format!(", {} boiled away", count(self.evaporated))
        } else {
            String::new()
        };
        say(format_args!("{verb} {time:.2} s on {}: {particles} particles{flow}{steam}.", self.adapter));
        if self.last_tick > self.first_tick {
            say(format_args!(
                "{:.2} ms per tick ({:.2}× real time), {:.1} substeps, {:.2}% compression.",
                self.ms_per_tick(),
                1000.0 * seconds_at(1) / self.ms_per_tick(),
                self.substeps,
                100.0 * self.mean_compression
            ));
        }
        for (stage, &faults) in &self.stage_faults {
            let faults = count(faults);
            say(format_args!(
                "The stage `{stage}` yielded NaN or infinity, an unknown liquid or too many particles {faults} times; those results were dropped."
            ));
        }
        if self.emitters_paused {
            let capacity = count(self.capacity);
            say(format_args!(
                "Emitters held back, in a full tank or at the scene's `capacity` of {capacity} particles."
            ));
        }
    }
}
