//! Which kernels a world's next tick may need, as far as that is known before the tick is planned.

use crate::{geometry::Shape, sph::time_step, world::World};

/// Kernels that come into use together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feature {
    Water,
    /// Anything but still boxes that acts on the water.
    Shapes,
    Bodies,
    Heat,
    Drains,
    Viscosity,
    /// Several liquids, and those with a thick one.
    Liquids,
    ThickLiquids,
    Tension,
    Probes,
    Sight,
    Program,
}

impl Feature {
    pub fn is_used(self, world: &World) -> bool {
        let World { config, level, state, .. } = world;
        let mut colliders = level.colliders.on_layers(state.settings.layers).map(|(_, placed)| placed);
        match self {
            Self::Water => {
                state.max_particles() > 0
                    || !state.sleep.sleepers.is_empty()
                    || !(state.spawned.records().is_empty()
                        && level.emitters.is_empty()
                        && world.program().is_empty())
            }
            _ if !Self::Water.is_used(world) => false,
            Self::Shapes => {
                !(level.forces.steady.is_empty() && level.forces.blasts.is_empty())
                    || Self::Bodies.is_used(world)
                    || colliders.any(|placed| !matches!(placed.collider.shape, Shape::Cuboid { .. }))
            }
            Self::Bodies => {
                Self::Heat.is_used(world)
                    || colliders.any(|it| it.target.is_some() || it.collider.mass.is_some())
            }
            Self::Heat => {
                state.heat.is_active
                    || state.settings.air_temperature.is_some()
                    || !(level.heat.steady.is_empty() && level.heat.spells.is_empty())
                    || colliders.any(|placed| placed.collider.temperature.is_some())
            }
            Self::Drains => !level.drains.is_empty(),
            Self::Viscosity => {
                time_step::may_super_step(&state.settings, config.spacing(), config.tick_seconds)
            }
            Self::Liquids => !state.settings.liquids.is_empty(),
            Self::ThickLiquids => Self::Liquids.is_used(world) && Self::Viscosity.is_used(world),
            Self::Tension => time_step::may_resolve_tension(&state.settings, config.spacing()),
            Self::Probes => {
                level.queries.listens_for_splashes
                    || !level.queries.by_key.is_empty()
                    || Self::Bodies.is_used(world)
            }
            Self::Sight => level.queries.has_immersion(),
            Self::Program => !world.program().is_empty(),
        }
    }
}
