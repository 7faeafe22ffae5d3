//! Brings nearly still water to rest.
//!
//! The coarse pressure keeps particles simmering, at a few hundredths of a ripple's speed. So once nothing moves fast,
//! the water gets a viscosity. While other water does, that goes by each pool's own speeds.

/// That viscosity, in units of a ripple's speed times the spacing. With less, a pool never sleeps; with more, the last
/// waves die in plain sight.
pub const VISCOSITY: f32 = 0.25;

/// It begins when the fastest particle has under this share of a ripple's speed, and is whole from half of that down.
const CALM_BELOW: f32 = 0.7;

/// A collider's speed counts this many times there. With less, a stone sinks as through syrup; with more, a float bobs on.
const STIRRING: f32 = 5.0;

/// The level and free bodies grip the water by these shares of it. With less, a puddle or a float rocks for ever;
/// with more, long waves die and stones sink slowly.
pub const GRIP: f32 = 0.05;
pub const BODY_GRIP: f32 = 0.45;

/// How much of it water gets, from the speeds of a ripple, the fastest particle and the fastest collider. All are in m/s.
pub fn share(ripple: f32, water_speed: f32, collider_speed: f32) -> f32 {
    let stir = water_speed.max(STIRRING * collider_speed);
    (2.0 * (1.0 - stir / CALM_BELOW / ripple.max(1e-9))).clamp(0.0, 1.0)
}
