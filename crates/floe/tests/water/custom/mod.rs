//! Custom stages. Each is written twice, as WGSL and as a closure, and must pass the same test.

mod adding;
mod given;
mod grids;
mod keeping;
mod liquids;
mod mistakes;
mod particles;

use floe::{
    Headless, World,
    custom::{CellStage, CellView, GridId, ParticleView, Program, Stage, Value, Wgsl, When},
    glam::vec3,
};

use crate::rig::{Backend, pool};

fn function(name: &str, body: &str) -> Wgsl {
    Wgsl::new(format!("{name}.wgsl"), format!("fn {name}() {{ {body} }}"))
}

fn stage(
    name: &str,
    when: When,
    body: &str,
    code: impl Fn(&mut ParticleView) + Send + Sync + 'static,
) -> Stage {
    Stage::new(name, when).wgsl(function(name, body)).rust(code)
}

fn cell_stage(
    name: &str,
    grid: GridId,
    body: &str,
    code: impl Fn(&mut CellView) + Send + Sync + 'static,
) -> CellStage {
    CellStage::new(name, When::Tick, grid).wgsl(function(name, body)).rust(code)
}

fn start(backend: Backend, mut world: World, program: Program) -> Headless {
    world.set_program(program).unwrap();
    backend.start(world)
}

/// 384 particles at rest, 0.6 m deep.
fn still_pool() -> World {
    pool(vec3(0.8, 1.5, 0.8), vec3(0.8, 0.6, 0.8))
}

/// An attribute in order of the particles' ids.
fn values<T: Value>(water: &mut Headless, name: &str) -> Vec<(u32, T)> {
    let mut values = water.snapshot().unwrap().attribute(name).unwrap();
    values.sort_by_key(|(id, _)| *id);
    assert!(!values.is_empty());
    values
}
