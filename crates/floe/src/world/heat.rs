//! Sources of heat and cold.

use glam::Vec3;

use super::{Key, Plan, Pose, Shape, World};
use crate::{
    error::{FARTHEST, Result, check_range, check_temperature},
    solver::{
        Bounds, Params, Solid,
        heat::{DEFAULT_RATE, FREEZES, HEATS, MELTS},
    },
};

/// The rate at which the air pulls on the surface, 1/s.
const AIR_RATE: f32 = 1.0;

/// Conduction times the tick, in square spacings, at which even crushed ice is stable.
const MOST_CONDUCTION: f32 = 0.05;

/// An outcome has room for at least this many changes of phase, and for this share of the particles.
const FEWEST_CHANGES: u32 = 4096;
const SHARE_OF_CHANGES: u32 = 16;

/// Pulls the water and ice inside a shape toward a temperature.
#[derive(Clone, Debug, PartialEq)]
pub struct Heat {
    shape: Shape,
    pose: Pose,
    temperature: f32,
    rate: f32,
    /// Flags that make it a spell.
    spell: u32,
}

impl Heat {
    /// A source of this shape at the origin; °C.
    pub fn new(shape: Shape, celsius: f32) -> Self {
        Self { shape, pose: Pose::IDENTITY, temperature: celsius, rate: DEFAULT_RATE, spell: 0 }
    }

    /// Places it.
    pub fn at(mut self, pose: impl Into<Pose>) -> Self {
        self.pose = pose.into();
        self
    }

    /// The degrees of heat that flow in a second for each degree of difference, up to 1,000,000.
    /// Freezing or melting takes 80. At the default of 24, -20 °C freezes water of 10 °C in 0.2 s.
    pub fn rate(mut self, per_second: f32) -> Self {
        self.rate = per_second;
        self
    }
}

impl World {
    /// Starts or changes a source of heat or cold.
    pub fn set_heat(&mut self, key: impl Into<Key>, heat: Heat) -> Result<()> {
        self.check_zone(&heat.shape, heat.pose)?;
        check_temperature(heat.temperature)?;
        check_range("rate", heat.rate, 0.0..=1e6, "1/s")?;
        self.heats.insert(key.into(), heat);
        Ok(())
    }

    /// Stops a source of heat or cold. Returns whether there was one.
    pub fn remove_heat(&mut self, key: impl Into<Key>) -> bool {
        self.heats.remove(&key.into()).is_some()
    }

    /// Turns the water inside a shape to ice of -10 °C at the end of the next tick.
    pub fn freeze(&mut self, shape: &Shape, pose: impl Into<Pose>) -> Result<()> {
        self.cast(shape, pose.into(), FREEZES)
    }

    /// Turns the ice inside a shape to water of 4 °C at the end of the next tick.
    pub fn melt(&mut self, shape: &Shape, pose: impl Into<Pose>) -> Result<()> {
        self.cast(shape, pose.into(), MELTS)
    }

    /// [Freezes](Self::freeze) all water.
    pub fn freeze_all(&mut self) {
        self.spells.push(Heat { spell: FREEZES, ..everywhere() });
    }

    /// [Melts](Self::melt) all ice.
    pub fn melt_all(&mut self) {
        self.spells.push(Heat { spell: MELTS, ..everywhere() });
    }

    fn cast(&mut self, shape: &Shape, pose: Pose, spell: u32) -> Result<()> {
        self.check_zone(shape, pose)?;
        self.spells.push(Heat { spell, ..Heat::new(shape.clone(), 0.0).at(pose) });
        Ok(())
    }

    /// Adds the sources that reach into `region` to the plan.
    pub(super) fn gather_heats(&mut self, region: Bounds, plan: &mut Plan) {
        for heat in self.heats.values().chain(&self.spells) {
            let effect = [heat.temperature, heat.rate * self.tick_seconds, 0.0, 0.0];
            plan.obstacles.zone_parts(&heat.shape, heat.pose, region, |part| {
                plan.zones.heats.push(Solid { flags: heat.spell, effect, ..part });
            });
        }
        self.spells.clear();
        self.progress.has_heat |= !plan.zones.heats.is_empty()
            || self.settings().air_temperature.is_some()
            || plan.obstacles.tree.iter().any(|solid| solid.flags & HEATS != 0);
    }

    /// Fills in the parameters of the heat stages, for the heat of this many ticks.
    pub(super) fn heat_params(&self, plan: &Plan, ticks: u32, params: Params) -> Params {
        let (air, heat_seconds) = (self.settings().air_temperature, ticks as f32 * self.tick_seconds);
        // Room for all would cost a long copy from the GPU in every tick, so a sudden great change
        // that no spell announced waits until a report has told of it.
        let has_spell = plan.zones.heats.iter().any(|zone| zone.flags != 0);
        let expected = if has_spell {
            u32::MAX
        } else {
            self.progress.changing.saturating_mul(2).saturating_add(plan.arrivals.len() as u32)
        };
        Params {
            heat_seconds,
            conduction: (self.settings().conduction * heat_seconds / self.spacing().powi(2))
                .min(MOST_CONDUCTION),
            air_temperature: air.unwrap_or(0.0),
            air_strength: air.map_or(0.0, |_| AIR_RATE * heat_seconds),
            most_changes: if plan.has_heat {
                expected.max(FEWEST_CHANGES).max(params.slots / SHARE_OF_CHANGES).min(params.slots)
            } else {
                0
            },
            assignment_count: plan.assignments.len() as u32,
            assigned_tick: self.progress.ice.assigned_tick as u32,
            ..params
        }
    }
}

fn everywhere() -> Heat {
    Heat::new(Shape::Cuboid { size: Vec3::splat(8.0 * FARTHEST) }, 0.0)
}
