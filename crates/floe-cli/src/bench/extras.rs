//! What colliders, bodies, queries, meshes, liquids and ice add to the cost.

use std::f32::consts::TAU;
use std::time::Instant;

use anyhow::Result;
use floe::{Mesh, Query, Shape, World};
use floe_scene::{BuiltIn, Scene};
use glam::{UVec2, Vec2, Vec3, vec3};

use super::cost::{Cost, paced_step};
use super::{Bench, Table};
use crate::simulation::Simulation;

impl Bench<'_> {
    pub fn colliders(&self) -> Result<Table> {
        let block =
            |x: f32, z: f32| format!("[[collider]]\nbox = [0.2, 0.2, 0.2]\nposition = [{x}, 0.1, {z}]\n");
        let few: String =
            (0..7).map(|at| block(1.5 + 0.3 * at as f32, 0.4 + 0.7 * (at % 2) as f32)).collect();
        let dry = (0..992).map(|at| block((at % 32) as f32 * 0.5 - 6.0, (at / 32) as f32 * 0.5 + 2.0));
        let many = few.clone() + &dry.collect::<String>();
        Ok(self.cost_with(&many)?.over(&self.cost_with(&few)?))
    }

    /// The crates start on the floor in front of the water, which picks them up.
    pub fn bodies(&self) -> Result<Table> {
        let crates = (0..64).map(|at| {
            let (x, z) = (1.15 + 0.22 * (at / 6) as f32, 0.15 + 0.24 * (at % 6) as f32);
            format!("[[collider]]\nbox = [0.15, 0.15, 0.15]\nposition = [{x}, 0.075, {z}]\ndensity = 500\n")
        });
        let loaded = self.cost(&self.dam_break_with(&crates.collect::<String>())?, ask_64_queries)?;
        Ok(loaded.over(&self.cost_with("")?))
    }

    pub fn bake(&self) -> Result<Table> {
        let mesh = bumpy_ring(500, 100)?;
        let start = Instant::now();
        let bytes = mesh.bake(self.scene.spacing())?;
        let mut table = Table::default();
        table
            .count("triangles", mesh.triangles().len() as u64)
            .number("seconds", start.elapsed().as_secs_f64());
        table.count("threads", rayon::current_num_threads() as u64);
        table.number("memory_mib", bytes as f64 / f64::from(1 << 20));
        Ok(table)
    }

    /// The dam break's water as four layers, each lighter than the one below.
    pub fn liquids(&self) -> Result<Table> {
        let cost = |densities: &[u32]| {
            let mut text =
                "spacing = 1\n[[collider]]\nbox = [4, 3, 1.5]\nposition = [2, 1.5, 0.75]\nhollow = true\n"
                    .to_string();
            for (number, density) in densities.iter().enumerate().skip(1) {
                text += &format!("[liquids.{number}]\ndensity = {density}\n");
            }
            for (layer, [bottom, top]) in
                [[0.0, 0.4], [0.4, 0.8], [0.8, 1.2], [1.2, 1.5_f64]].into_iter().enumerate()
            {
                text += &format!(
                    "[[water]]\nbox = [1, {}, 1.5]\nposition = [0.5, {}, 0.75]\n",
                    top - bottom,
                    bottom.midpoint(top)
                );
                text += &if (1..densities.len()).contains(&layer) {
                    format!("liquid = '{layer}'\n")
                } else {
                    String::new()
                };
            }
            self.cost(&Scene::parse(&text)?.with_spacing(self.scene.spacing()), |_| Ok(()))
        };
        Ok(cost(&[1000, 900, 800, 700])?.over(&cost(&[1000])?))
    }

    /// Idle, a heat shape lies far from the water. At work, frost sweeps the far end of the tank and
    /// a flame follows it.
    pub fn ice(&self) -> Result<Table> {
        let idle = "[[heat]]\nsphere = 0.5\nposition = [9, 0, 0]\ntemperature = -20";
        let sweep = |celsius, x| {
            let path = format!("[{{ time = 0.5 }}, {{ time = 2, position = [{}, 0, 0.75] }}]", x - 2.0_f32);
            format!(
                "[[heat]]\nbox = [1, 0.6, 1]\nposition = [{x}, 0, 0.75]\npath = {path}\ntemperature = {celsius}\n"
            )
        };
        let plain = self.cost_with("")?;
        let mut table = Table::default();
        table.group("idle", self.cost_with(idle)?.over(&plain));
        table.group("at_work", self.cost_with(&(sweep(-40, 3.0) + &sweep(60, 4.2)))?.over(&plain));
        table.group("freezing_all", self.freeze_all()?);
        Ok(table)
    }

    /// The longest that a tick keeps the calling thread at a game's pace, Rapier included.
    fn freeze_all(&self) -> Result<Table> {
        let mut simulation = self.start(&self.dam_break_with("")?)?;
        let longest = |simulation: &mut Simulation| {
            (0..15).try_fold((0.0, 0.0), |(most, all_late): (f64, f64), _| {
                paced_step(simulation).map(|(calling, late)| (most.max(calling), all_late + late))
            })
        };
        longest(&mut simulation)?;
        let (before, _) = longest(&mut simulation)?;
        simulation.water.world_mut().freeze_all();
        let (after, late) = longest(&mut simulation)?;
        let mut table = Table::default();
        table.number("longest_call_ms_before", before).number("longest_call_ms", after);
        table.number("worker_late_ms", late);
        table.count("frozen", simulation.water.finish()?.frozen());
        table.count("pieces", simulation.water.world().ice_pieces().count() as u64);
        Ok(table)
    }

    fn cost_with(&self, tables: &str) -> Result<Cost> {
        self.cost(&self.dam_break_with(tables)?, |_| Ok(()))
    }

    /// The dam break with more tables.
    fn dam_break_with(&self, tables: &str) -> Result<Scene> {
        let text = format!("{}\n{tables}", BuiltIn::named("dam_break")?.text());
        Ok(Scene::parse(&text)?.with_spacing(self.scene.spacing()))
    }
}

/// Strips of heights, volumes and rays, all through the dam break's tank.
fn ask_64_queries(world: &mut World) -> floe::Result<()> {
    (0..64).try_for_each(|key| {
        let at = vec3(0.25 + 0.5 * (key % 8) as f32, 0.3, 0.1 + 0.18 * (key / 8) as f32);
        let query = match key % 8 {
            0 => Query::heights(vec3(4.0, 3.0, 0.1), UVec2::new(32, 1)).at(vec3(2.0, 1.5, at.z)),
            column if column % 2 == 1 => Query::volume(Shape::Sphere { radius: 0.2 }).at(at),
            _ => Query::ray(Vec3::NEG_Y, 3.0).at(at.with_y(3.0)),
        };
        world.set_query(key, query)
    })
}

/// A closed ring 4 m across, of twice `along` times `around` triangles.
fn bumpy_ring(along: u32, around: u32) -> floe::Result<Mesh> {
    let cells = || (0..along).flat_map(|u| (0..around).map(move |v| (u, v)));
    let vertices = cells().map(|(u, v)| {
        let (u, v) = (TAU * u as f32 / along as f32, TAU * v as f32 / around as f32);
        let tube = Vec2::from_angle(v) * (0.5 + 0.05 * (24.0 * u).sin() * (8.0 * v).sin());
        vec3((1.5 + tube.x) * u.cos(), tube.y, (1.5 + tube.x) * u.sin())
    });
    let at = |u, v| u % along * around + v % around;
    let triangles = cells().flat_map(|(u, v)| {
        [[at(u, v), at(u, v + 1), at(u + 1, v + 1)], [at(u, v), at(u + 1, v + 1), at(u + 1, v)]]
    });
    Mesh::new(vertices.collect(), triangles.collect())
}
