//! Viscosity too strong for one explicit step.
//!
//! A short run of explicit passes whose lengths are the reciprocal roots of a Chebyshev polynomial
//! is stable as a whole for about the square of its number of passes. This is the super-time-stepping of
//! Alexiades, Amiez and Gremaud (1996); the order of the passes and their damping are Floe's own.

use std::f32::consts::PI;

use super::viscosity::FASTEST_DAMPING;

/// Longer runs lose precision in `f32`, and shorter ones gain less. Thicker liquids repeat the run.
pub const MAX_PASSES: usize = 8;

/// Bounds the cost of a substep. Liquid thicker than this can cover flows as if it were just that thick.
const MAX_RUNS: u32 = 8;

/// A run reverses some motions. From this diffusion up, little of a kick moves a particle before viscosity has answered
/// it, so those would grow. Runs then come in pairs.
const PAIRED_FROM: f32 = 1.5;

/// The passes that apply one substep's viscosity.
#[derive(Clone, Debug, Default)]
pub struct SuperSteps {
    weights: [f32; MAX_PASSES],
    passes: usize,
    runs: u32,
}

impl SuperSteps {
    /// `diffusion` is viscosity times the substep, in square spacings.
    pub fn new(diffusion: f32) -> Self {
        if diffusion <= 0.0 {
            return Self::default();
        }
        let longest = run(MAX_PASSES).iter().sum::<f32>();
        let runs = ((diffusion / longest).ceil() as u32).min(MAX_RUNS);
        let runs = if diffusion > PAIRED_FROM { runs.next_multiple_of(2) } else { runs };
        let each = (diffusion / runs as f32).min(longest);
        // An even count leaves the result in the array that it started in.
        let covers = |passes: &usize| run(*passes).iter().sum::<f32>() >= each;
        let passes = (2..MAX_PASSES).step_by(2).find(covers).unwrap_or(MAX_PASSES);
        let full = run(passes);
        let shrink = each / full.iter().sum::<f32>();
        Self { weights: full.map(|weight| weight * shrink), passes, runs }
    }

    /// The diffusion of each pass of a run.
    pub fn weights(&self) -> &[f32] {
        &self.weights[..self.passes]
    }

    /// That of a whole substep.
    pub fn diffusion(&self) -> f32 {
        self.weights().iter().sum::<f32>() * self.runs as f32
    }

    /// For each pass of a substep, its index into [`weights`](Self::weights).
    pub fn passes(&self) -> impl Iterator<Item = usize> {
        (0..self.runs).flat_map(|_| 0..self.passes)
    }
}

/// The longest run of this many passes that still leaves at most 0.4 of any fast motion.
fn run(passes: usize) -> [f32; MAX_PASSES] {
    let slowest = (0.8 / passes as f32).powi(2);
    let mut weights = [0.0; MAX_PASSES];
    for (pass, weight) in weights[..passes].iter_mut().enumerate() {
        // Short and long passes take turns, which keeps the values in between small.
        let root = if pass % 2 == 0 { pass / 2 } else { passes - 1 - pass / 2 };
        let cosine = ((root as f32 + 0.5) * PI / passes as f32).cos();
        *weight = 2.0 / (FASTEST_DAMPING * (1.0 + slowest + (1.0 - slowest) * cosine));
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_add_up_and_amplify_no_motion() {
        for diffusion in [0.01, 0.1, 0.5, 1.1, 4.4, 20.0] {
            let steps = SuperSteps::new(diffusion);
            let weights = || steps.passes().map(|pass| steps.weights()[pass]);
            assert!((weights().sum::<f32>() / diffusion - 1.0).abs() < 1e-4);
            assert_eq!(weights().count() % 2, 0);
            for step in 1..=1000 {
                let rate = FASTEST_DAMPING * step as f32 / 1000.0;
                let kept: f32 = weights().map(|weight| 1.0 - weight * rate).product();
                assert!(
                    kept > if diffusion > PAIRED_FROM { -1e-4 } else { -0.41 } && kept < 1.0,
                    "{kept} at {diffusion}, {rate}"
                );
            }
        }
    }
}
