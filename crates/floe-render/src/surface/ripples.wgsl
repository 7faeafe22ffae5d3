// Ripples that are finer than the particles.

import package::camera::{camera, pixel_size, point_at, ray_through};
import package::liquid::liquid;
import package::math::PI;
import package::surface::flow::flow_at;

const WAVES = 12;
// The ripples are carried along for this share of their loop, and then start anew.
const RIDE = 1.0 / 128.0;
const LOOP_SECONDS = 64.0;

// The slope of a sum of waves that run every way, each bent by those before it. `blur` is a pixel's size, m.
fn ripple_slope(position: vec3<f32>, blur: f32) -> vec3<f32> {
    var slope = vec3(0.0);
    var wavelength = 11.0 * liquid.spacing;
    var heading = vec2(0.8, 0.6);
    var cycles = LOOP_SECONDS * sqrt(9.81 / (2.0 * PI * wavelength)) * 0.6;
    var bend = 0.0;
    var steepness = 1.0;
    for (var wave = 0; wave < WAVES && wavelength > 2.0 * blur; wave++) {
        let direction = normalize(vec3(heading.x, 0.9 * heading.x * heading.y + f32(wave % 3 - 1) * 0.6, heading.y));
        let turns = dot(position, direction) / wavelength + round(cycles) * liquid.clock + bend;
        let swing = sin(2.0 * PI * fract(turns));
        // Each wave comes in patches, or together they would weave a regular cloth.
        let patches = 1.0 + 0.8 * sin(2.0 * PI * fract(0.17 * dot(position, direction.zxy) / wavelength + 0.4 * bend));
        slope += direction * swing * patches * steepness * smoothstep(2.0, 8.0, wavelength / blur);
        bend = 0.6 * bend + 0.11 * swing;
        heading = mat2x2(-0.7374, 0.6755, -0.6755, -0.7374) * heading;
        wavelength *= 0.83;
        steepness *= 0.93;
        cycles *= 1.098;
    }
    return slope;
}

// `amount` is the material's ripples times the liquid's liveliness.
fn rippled(normal: vec3<f32>, pixel: vec2<f32>, depth: f32, amount: f32) -> vec3<f32> {
    // Upright faces are mostly water against glass or a cut-away wall, which cannot ripple.
    let strength = 0.03 * amount * smoothstep(0.05, 0.5, abs(dot(normal, liquid.up)));
    if strength <= 1e-4 {
        return normal;
    }
    let facing = abs(dot(normal, normalize(ray_through(camera, pixel).step)));
    let blur = pixel_size(camera, depth) * inverseSqrt(max(facing, 0.05));
    let position = camera.eye + point_at(camera, pixel, depth);
    let carried = flow_at(pixel) * RIDE * LOOP_SECONDS;
    var slope = vec3(0.0);
    if all(carried == vec3(0.0)) {
        slope = strength * ripple_slope(position, blur);
    } else {
        // A flow map (Vlachos 2010): two copies take turns, and each starts anew while it is faded out.
        for (var copy = 0; copy < 2; copy++) {
            let phase = fract(liquid.clock / RIDE + 0.5 * f32(copy)) - 0.5;
            slope += (1.0 - 2.0 * abs(phase)) * ripple_slope(position - carried * phase, blur);
        }
        // Copies that have moved apart partly cancel.
        let even = 1.0 - abs(4.0 * abs(fract(liquid.clock / RIDE) - 0.5) - 1.0);
        slope *= strength * (1.0 + 0.4 * even * saturate(length(carried) / (4.0 * liquid.spacing)));
    }
    return normalize(normal + slope - normal * dot(slope, normal));
}
