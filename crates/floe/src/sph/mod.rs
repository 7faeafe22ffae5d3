//! The liquid: weakly compressible SPH (WCSPH).
//!
//! As in Becker and Teschner, "Weakly compressible SPH for free surface flows" (2007), pressure follows
//! from density by an equation of state. It is only what the [coarse pressure](crate::pressure) leaves. With
//! `r = xᵢ - xⱼ`, and density in rest densities, a substep is:
//!
//! | | | Where |
//! |---|---|---|
//! | Density | `ρᵢ = Σ W(r) + ρ_wall` | [`density`] |
//! | Pressure | `pᵢ = c² (ρᵢ - 1)` within limits, or a pull where `ρᵢ < 1` | [`density`], [`room`], [`cohesion`] |
//! | Its force | `aᵢ = -Σ (pᵢ + pⱼ) ∇W(r)` | [`forces`] |
//! | Viscosity | `aᵢ = VISCOSITY_SCALE ν Σ u³ ((vⱼ - vᵢ)·r) r` | [`viscosity`] |
//! | Surface tension | `aᵢ = ∇·(σ |n| (I - n̂ n̂))` | [`surface_tension`] |
//! | Between liquids | Weights by density, a tension and a drift | [`interface`] |
//! | Motion | `v += a dt`, then `x += (v + ANTICIPATION a dt) dt` | [`integrator`] |
//!
//! Floe's own are the [`kernel`], the anticipation, and the control of `c` in [`time_step`]. It also
//! takes `ρ = 1` in the forces, and a linear equation of state in place of Tait's. `docs/method.md` explains each term.

pub mod calm;
pub mod cohesion;
pub mod density;
pub mod forces;
pub mod integrator;
pub mod interface;
pub mod kernel;
pub mod pairs;
pub mod room;
pub mod super_stepping;
pub mod surface_tension;
pub mod time_step;
pub mod viscosity;

pub use time_step::{Demand, Schedule, TimeStepper};
