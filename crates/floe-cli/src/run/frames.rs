//! The files of each tick that is written out.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result};
use floe::{MAX_LIQUIDS, Particle};
use floe_export::SurfaceMesh;

use super::ply;
use crate::atomic_write::{AtomicWrite, cannot_write};
use crate::outputs::{Folder, Kind};
use crate::simulation::Simulation;

pub const PARTICLES: Kind =
    Kind { name: "particles_#.ply", mark: b"temperature\nproperty uint id\nproperty uchar frozen" };

macro_rules! surfaces {
    ($($number:literal)+) => {
        [$([surface(concat!("water", $number, "_#.ply")), surface(concat!("ice", $number, "_#.ply"))]),+]
    };
}

/// The mesh of each liquid, and of its solid.
pub const SURFACES: [[Kind; 2]; MAX_LIQUIDS] = surfaces!("" 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

const fn surface(name: &'static str) -> Kind {
    Kind { name, mark: b"\ncomment Floe's surface\n" }
}

/// A GPU that waits for the disk lowers its clocks, so this many frames are written while it goes on.
const MAX_IN_FLIGHT: usize = 3;

/// Removes an earlier run from a folder, once there is room for this one's first frame. A run that resumes where
/// that one had got to is the same run, so what came before stays. Returns the tick from which the folder is clear.
pub fn make_way(folder: &Folder, simulation: &mut Simulation) -> Result<u64> {
    if !folder.has_old_run() {
        return Ok(0);
    }
    let (path, mut bytes) = (PARTICLES.path(&folder.path, simulation.tick()), Vec::new());
    ply::write(&simulation.water.particles()?, &mut bytes)?;
    fs::write(AtomicWrite::new(&path)?.path(), &bytes).with_context(|| cannot_write(&path))?;
    let first = if fs::read(&path).is_ok_and(|written| written == bytes) { simulation.tick() } else { 0 };
    folder.clear_from(first).map(|()| first)
}

pub struct Frames {
    folder: PathBuf,
    with_meshes: bool,
    count: u64,
    underway: VecDeque<JoinHandle<Result<()>>>,
}

impl Frames {
    pub fn new(folder: &Path, with_meshes: bool) -> Self {
        Self { folder: folder.into(), with_meshes, count: 0, underway: VecDeque::new() }
    }

    pub fn add(&mut self, simulation: &mut Simulation) -> Result<()> {
        simulation.pause()?;
        let frame = Frame {
            folder: self.folder.clone(),
            with_meshes: self.with_meshes,
            tick: simulation.tick(),
            spacing: simulation.water.world().spacing(),
            particles: simulation.water.particles()?,
        };
        self.count += 1;
        // Meshing takes every core, and so does water that is not on a GPU.
        if self.with_meshes || !simulation.backend.is_hardware_gpu() {
            return frame.write();
        }
        self.wait_until(MAX_IN_FLIGHT - 1)?;
        let writer = thread::Builder::new().spawn(move || frame.write());
        self.underway.push_back(writer.context("cannot start a thread to write from")?);
        Ok(())
    }

    /// Waits for the last files, and returns how many frames there were.
    pub fn finish(mut self) -> Result<u64> {
        self.wait_until(0).map(|()| self.count)
    }

    fn wait_until(&mut self, max_in_flight: usize) -> Result<()> {
        while self.underway.len() > max_in_flight
            && let Some(writer) = self.underway.pop_front()
        {
            writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        }
        Ok(())
    }
}

/// A run that fails leaves no file half written.
impl Drop for Frames {
    fn drop(&mut self) {
        self.underway.drain(..).for_each(|writer| _ = writer.join());
    }
}

struct Frame {
    folder: PathBuf,
    with_meshes: bool,
    tick: u64,
    spacing: f32,
    particles: Vec<Particle>,
}

impl Frame {
    fn write(&self) -> Result<()> {
        let create = |kind: Kind| AtomicWrite::new(&kind.path(&self.folder, self.tick));
        create(PARTICLES)?.write(|file| Ok(ply::write(&self.particles, file)?))?;
        if self.with_meshes {
            for (index, &kind) in SURFACES.as_flattened().iter().enumerate() {
                let own = self
                    .particles
                    .iter()
                    .filter(|it| 2 * usize::from(it.liquid) + usize::from(it.frozen) == index);
                let places = Vec::from_iter(own.map(|it| it.position));
                if index == 0 || !places.is_empty() {
                    let mesh = SurfaceMesh::around(&places, self.spacing)?;
                    create(kind)?.write(|file| Ok(mesh.write_ply(file)?))?;
                }
            }
        }
        Ok(())
    }
}
