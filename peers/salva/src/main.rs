//! The dam break in Salva: `salva-dam-break FOLDER SPACING SECONDS [STEPS_PER_FRAME [DENSITY_ERROR]]`.
//!
//! Writes the positions to FOLDER ten times a simulated second, and prints the seconds spent stepping.

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use salva3d::LiquidWorld;
use salva3d::object::{Boundary, Fluid};
use salva3d::solver::DFSPHSolver;

type Vector = salva3d::math::Vector<f32>;

const TANK: [f32; 3] = [4.0, 3.0, 1.5];
const WATER: [f32; 3] = [1.0, 1.5, 1.5];
const FRAME_SECONDS: f32 = 0.1;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, spacing, seconds, tuning @ ..] = &arguments[..] else {
        return Err("give a folder, a spacing and a number of seconds".into());
    };
    let (spacing, seconds): (f32, f32) = (spacing.parse()?, seconds.parse()?);
    let steps: u32 = tuning.first().map_or(Ok((0.6 / spacing).round() as u32), |text| text.parse())?;

    let mut solver: DFSPHSolver = DFSPHSolver::new();
    solver.max_density_error = tuning.get(1).map_or(Ok(0.01), |text| text.parse())?;
    // One round keeps most water from shooting through the walls.
    solver.max_divergence_iter = 1;
    let mut world = LiquidWorld::new(solver, spacing / 2.0, 2.0, 1.0);
    let water = world.add_fluid(Fluid::new(cells(WATER, spacing, 0), spacing / 2.0, 1000.0, <_>::default()));
    let is_outside = |point: &Vector| (0..3).any(|axis| !(0.0..TANK[axis]).contains(&point[axis]));
    let walls = cells(TANK, spacing, 1).into_iter().filter(is_outside).collect();
    world.add_boundary(Boundary::new(walls, <_>::default()));

    let mut stepping = Duration::ZERO;
    for frame in 1..=(seconds / FRAME_SECONDS).round() as u32 {
        let start = Instant::now();
        for _ in 0..steps {
            world.step(FRAME_SECONDS / steps as f32, &Vector::new(0.0, -9.81, 0.0));
        }
        stepping += start.elapsed();
        let positions = world.fluids().get(water).ok_or("the water is gone")?.positions.iter();
        let bytes: Vec<u8> = positions.flatten().flat_map(|number| number.to_le_bytes()).collect();
        std::fs::write(Path::new(folder).join(format!("{frame:06}.f32")), bytes)?;
    }
    println!("{}", stepping.as_secs_f64());
    Ok(())
}

/// The middles of the cells of a box from the origin, and of `margin` more layers around it.
fn cells(size: [f32; 3], spacing: f32, margin: i32) -> Vec<Vector> {
    let [xs, ys, zs] = size.map(|side| -margin..(side / spacing).round() as i32 + margin);
    let mut points = Vec::new();
    for x in xs {
        for y in ys.clone() {
            let middle = |z| Vector::new(x as f32, y as f32, z as f32).add_scalar(0.5) * spacing;
            points.extend(zs.clone().map(middle));
        }
    }
    points
}
