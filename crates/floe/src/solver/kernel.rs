//! The smoothing kernel and the constants that follow from it.
//!
//! With `u = 1 - r² / SUPPORT²`, a neighbour adds `u⁴` to the density. Being a polynomial in `r²`,
//! it needs no square root; its width matches the cubic spline of the same support.

/// The distance at which particles stop feeling each other.
pub const SUPPORT: f32 = 2.0;

/// The distance within which particles are listed as neighbours.
pub const SEARCH: f32 = 2.05;

/// New water nearer than this to older water is left out.
pub const CROWDED: f32 = 0.95;

/// Pressure grows no further beyond this compression, so that crushed water does not explode.
pub const MOST_COMPRESSION: f32 = 0.25;

/// Makes the density one on a cubic lattice.
pub const DENSITY_SCALE: f32 = 1.0 / lattice_sum(4);

/// The kernel's gradient is `-GRADIENT_SCALE u³ r`.
pub const GRADIENT_SCALE: f32 = 8.0 * DENSITY_SCALE / (SUPPORT * SUPPORT);

/// A pair exchanges `VISCOSITY_SCALE ν u³ (Δv·r) r`, which is `ν ∇²v` in the continuum.
pub const VISCOSITY_SCALE: f32 = 30.0 / volume_integral(3, 4);

/// The fastest rate at which a unit of viscosity damps any motion, in water at twice rest density.
pub const FASTEST_DAMPING: f32 = 2.0 * 1.4 * VISCOSITY_SCALE * volume_integral(3, 2) / 3.0;

/// A pair attracts by `COHESION_SCALE σ u (1 - 2u) r`, which gives a flat surface the tension σ by
/// the integral of Rayleigh, `σ = (π / 8) ∫ r⁴ f(r) dr`.
pub const COHESION_SCALE: f32 = 32.0 / (volume_integral(1, 3) - 2.0 * volume_integral(2, 3));

/// The sum of `uⁿ` over a cubic lattice.
const fn lattice_sum(n: u32) -> f32 {
    let (mut sum, mut site) = (0.0, 0_i32);
    while site < 343 {
        let (x, y, z) = (site % 7 - 3, site / 7 % 7 - 3, site / 49 - 3);
        let square = (x * x + y * y + z * z) as f32;
        sum += power((1.0 - square / (SUPPORT * SUPPORT)).max(0.0), n);
        site += 1;
    }
    sum
}

/// The integral of `uⁿ rᵐ` over space.
const fn volume_integral(n: u32, m: u32) -> f32 {
    let (mut integral, mut k) = (4.0 * std::f32::consts::PI * power(SUPPORT, m + 3) / (m + 3) as f32, 1);
    while k <= n {
        integral *= (2 * k) as f32 / (m + 3 + 2 * k) as f32;
        k += 1;
    }
    integral
}

const fn power(base: f32, exponent: u32) -> f32 {
    if exponent == 0 { 1.0 } else { base * power(base, exponent - 1) }
}
