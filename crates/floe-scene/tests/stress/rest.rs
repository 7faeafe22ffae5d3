//! Once its sources have stopped, water gains no energy, and comes to rest.

use floe::{Headless, Particle, glam::Vec3};
use floe_scene::{Player, TICKS_PER_SECOND};

/// Crowded water rises as it is eased apart, and ice melts. Neither counts as a gain for this long, s.
const GRACE: f32 = 3.0;

/// The energy may exceed its lowest so far by that of a lift of this share of the water's extent, plus half a spacing.
const GAIN: f32 = 0.02;

/// Water is at rest once its rms speed has stayed under this share of `√(g L)` for a second, where `L` is its extent.
const FROUDE: f32 = 0.02;

/// Surface tension keeps up parasitic currents, of under this share of the capillary speed at one spacing.
const TREMBLING: f32 = 0.15;

/// It has this many times `√(L / g)` for that, which is some 60 periods of its longest wave.
const PATIENCE: f32 = 250.0;

/// A swirl in a round tank can outlast that, but must be under this share by then.
const LINGERING: f32 = 0.1;

/// Returns false if the water still lingers in motion.
pub fn comes_to_rest(name: &str, mut water: Headless, mut player: Player) -> bool {
    // Weightless water would drift for ever, and ice is not the water's to stop.
    let mut settings = water.world().settings().clone();
    let (g, spacing) = (9.81, water.world().spacing());
    let gravity = settings.gravity.normalize_or(Vec3::NEG_Y) * g;
    (settings.gravity, settings.air_temperature) = (gravity, None);
    let trembling = TREMBLING * (settings.surface_tension / (settings.density * spacing)).sqrt();
    let others = settings.liquids.iter().map(|liquid| liquid.density);
    let densities: Vec<f32> = [settings.density].into_iter().chain(others).collect();
    let density = |particle: &Particle| densities[usize::from(particle.liquid)];
    water.world_mut().set_settings(settings).unwrap();
    water.world_mut().melt_all();

    let has_bodies = player.solids().any(|solid| solid.free);
    let (mut lowest, mut extent, mut calm_since) = (f32::INFINITY, 8.0 * spacing, 0.0);
    let patience = |extent: f32| GRACE + PATIENCE * (extent / g).sqrt();
    for tick in 1.. {
        // A ball may roll to and fro in a bowl for ever, so late on the bodies are held.
        if (tick as f32) < patience(extent) / 2.0 * TICKS_PER_SECOND as f32 {
            player.before_tick(water.world_mut()).unwrap();
        }
        water.step().unwrap();
        water.finish().unwrap();
        player.after_tick(water.world_mut()).unwrap();
        if tick % 6 != 0 {
            continue;
        }
        let (time, particles) = (tick as f32 / TICKS_PER_SECOND as f32, water.particles().unwrap());
        let Some(first) = particles.first().map(|particle| particle.position) else { return true };
        extent = particles.iter().map(|particle| particle.position.distance(first)).fold(extent, f32::max);
        let square_speed = mean(&particles, |particle| particle.velocity.length_squared());
        // By mass: a heavy liquid that sinks pays for the rise of a light one.
        let energy = mean(&particles, |particle| {
            density(particle) * (particle.velocity.length_squared() / 2.0 - gravity.dot(particle.position))
        }) / mean(&particles, density);
        // A body has energy of its own to give.
        if time > GRACE && !has_bodies {
            let gain = (energy - lowest) / g;
            assert!(
                gain < GAIN * extent + spacing / 2.0,
                "{name}: gained {} spacings by {time} s",
                gain / spacing
            );
            lowest = lowest.min(energy);
        }
        let froude = (square_speed.sqrt() - trembling) / (g * extent).sqrt();
        calm_since = if froude < FROUDE { calm_since } else { time };
        if time > calm_since.max(GRACE) + 1.0 {
            return true;
        }
        if time > patience(extent) {
            assert!(froude < LINGERING, "{name}: Froude number {froude} after {time} s");
            break;
        }
    }
    false
}

fn mean(particles: &[Particle], of: impl Fn(&Particle) -> f32) -> f32 {
    (particles.iter().map(|particle| f64::from(of(particle))).sum::<f64>() / particles.len() as f64) as f32
}
