//! What must hold across the parts of a level.

use anyhow::{bail, ensure};

use super::{LANE, Level, values::EXTENT};
use crate::game::{conditions::Condition, script::Step};

impl Level {
    pub(super) fn check(&self) -> anyhow::Result<()> {
        ensure!(self.bounds.contains(*self.start), "`start` lies outside `bounds`");
        ensure!(self.bounds.contains(*self.exit), "`exit` lies outside `bounds`");
        let names: Vec<_> = self.drives().collect();
        for (index, name) in names.iter().enumerate() {
            ensure!(!names[..index].contains(name), "two levers, wheels or lamps are named `{name}`");
        }
        let wanted = (self.taps.iter().map(|tap| &tap.worked_by))
            .chain(self.gates.iter().map(|gate| &gate.worked_by))
            .chain(self.drains.iter().filter_map(|drain| drain.worked_by.as_ref()))
            .chain(self.heat.iter().filter_map(|heat| heat.worked_by.as_ref()))
            .chain(self.conditions().filter_map(Condition::drive))
            .chain(self.hints.iter().filter_map(|hint| hint.after.as_ref()));
        for name in wanted {
            if self.drive(name).is_none() {
                bail!("no lever, wheel or lamp is named `{name}`");
            }
        }
        for condition in self.conditions() {
            if let Condition::Fuelled(name) = condition {
                ensure!(self.lamps.iter().any(|lamp| lamp.name == *name), "no lamp is named `{name}`");
            }
        }
        let built =
            self.ground.iter().map(|ground| ground.area()).chain(self.walls.iter().map(|wall| *wall.area));
        let built = built.chain(self.slopes.iter().map(|slope| slope.incline().bounds()));
        let built: f32 = built.map(|area| area.size().element_product()).sum();
        ensure!(built <= 2000.0, "the ground and the walls cover {built:.0} m², and the most is 2000");
        let strength = self.ice_strength.unwrap_or(f32::INFINITY);
        ensure!(strength >= 1000.0, "`ice_strength` is {strength} Pa, and the least is 1000");
        for boulder in &self.boulders {
            let radius = *boulder.radius;
            ensure!(
                radius <= LANE,
                "a boulder's radius is {radius} m, and the most that fits the lane is {LANE}"
            );
        }
        for step in &self.solution {
            if let Step::Walk(x) | Step::Run(x) = step {
                ensure!(x.abs() <= EXTENT, "the solution goes to x = {x}, over {EXTENT} m from the origin");
            }
        }
        let volume = self.max_water();
        ensure!(volume <= 40.0, "the level can hold {volume:.0} m³ of water, and the most is 40");
        Ok(())
    }
}
