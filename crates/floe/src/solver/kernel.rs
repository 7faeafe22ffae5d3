//! The smoothing kernel and the constants that follow from it.
//!
//! With `u = 1 - r² / SUPPORT²`, a neighbour adds a polynomial in `u` to the density, so no square
//! root is needed. Particles lock into a lattice, and water turns to jelly, as far as the kernel's
//! Fourier transform is not zero at the lattice's wave numbers. These coefficients minimise the
//! largest `k² |Ŵ(k)|` from `k = 5.5` up, by linear programming.

/// The distance at which particles stop feeling each other.
pub const SUPPORT: f32 = 2.0;

/// The distance within which particles are listed as neighbours.
pub const SEARCH: f32 = 2.01;

/// New water nearer than this to older water is left out.
pub const CROWDED: f32 = 0.95;

/// Pressure grows no further beyond this compression, so that crushed water does not explode.
pub const MOST_COMPRESSION: f32 = 0.25;

/// The coefficients of `u²` to `u⁶`, before scaling.
const SHAPE: [f32; 5] = [0.151, -0.383, 1.54, -1.378, 1.069];

/// A neighbour adds `u² DENSITY(u)` to the density, which is one on a cubic lattice. Polynomials
/// have their constant term first.
pub const DENSITY: [f32; 5] = {
    let (mut on_lattice, mut scaled, mut n) = (0.0, SHAPE, 0);
    while n < SHAPE.len() {
        on_lattice += SHAPE[n] * lattice_sum(n as u32 + 2);
        n += 1;
    }
    while n > 0 {
        n -= 1;
        scaled[n] /= on_lattice;
    }
    scaled
};

/// What a particle adds to its own density.
pub const OWN_DENSITY: f32 = DENSITY[0] + DENSITY[1] + DENSITY[2] + DENSITY[3] + DENSITY[4];

/// The kernel's gradient is `-u GRADIENT(u) r`.
pub const GRADIENT: [f32; 5] = {
    let (mut gradient, mut n) = (DENSITY, 0);
    while n < DENSITY.len() {
        gradient[n] *= (n + 2) as f32 * 2.0 / (SUPPORT * SUPPORT);
        n += 1;
    }
    gradient
};

/// A particle moves by its new velocity plus this share of its last kick. That damps sound, which
/// would keep a pool bouncing, and leaves waves alone.
pub const ANTICIPATION: f32 = 0.21;

/// A pair exchanges `VISCOSITY_SCALE ν u³ (Δv·r) r`, which is `ν ∇²v` in the continuum.
pub const VISCOSITY_SCALE: f32 = 30.0 / volume_integral(3, 4);

/// The fastest rate at which a unit of viscosity damps any motion, in water at twice rest density.
pub const FASTEST_DAMPING: f32 = 2.0 * 1.4 * VISCOSITY_SCALE * volume_integral(3, 2) / 3.0;

/// `SLOPE_SCALE Σ u² r` is the gradient of the share of space that is not water.
pub const SLOPE_SCALE: f32 = 3.0 / volume_integral(2, 2);

/// Disorder alone gives slopes up to this, which are no surface.
pub const NORMAL_NOISE: f32 = 0.05;

/// Particles sample only the wet side of that gradient, and crowd there. With this factor a drop
/// swings at about Rayleigh's period.
pub const TENSION_SCALE: f32 = 3.5;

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
pub const fn volume_integral(n: u32, m: u32) -> f32 {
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
