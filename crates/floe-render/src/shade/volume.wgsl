// The light that a length of liquid takes and gives.

import package::liquid::liquid;
import package::math::luminance;
import package::shade::lights::{ambient, beam_in, lights, point_light_glow, sun_map, sun_visibility, sunbeam_at};
import package::sun::windows::share_inside;
import package::surface::medium::Medium;

// The light that water scatters into a ray, and the share of what is behind that comes through.
struct Volume {
    inscatter: vec3<f32>,
    transmittance: vec3<f32>,
}

// Shafts are gathered over this many spacings. Over more they would average out.
const SHAFT_DEPTH = 14.0;

// How much brighter than even light the sunbeams are that a ray crosses, since waves focus them.
fn shafts_along(start: vec3<f32>, direction: vec3<f32>, path: f32, steps: u32) -> f32 {
    let first = lights.sun_windows.axes * start;
    let way = lights.sun_windows.axes * direction * min(path, SHAFT_DEPTH * liquid.spacing);
    if steps == 0u || share_inside(lights.sun_windows.near, first) == 0.0 {
        return 1.0;
    }
    var sum = 0.0;
    for (var step = 0u; step < steps; step++) {
        let share = (f32(step) + 0.5) / f32(steps);
        let beam = beam_in(sun_map, lights.sun_windows.near, first + way * share);
        sum += (beam.w - 1.0) * saturate(beam.x / (3.0 * liquid.spacing)) * 2.0 * (1.0 - share);
    }
    return max(1.0 + 2.5 * share_inside(lights.sun_windows.near, first) * sum / f32(steps), 0.1);
}

// `path` metres of water from `start`, lit by the sun where that reaches: Beer-Lambert extinction.
fn body_of_water(
    medium: Medium, start: vec3<f32>, direction: vec3<f32>, path: f32, bubbles: f32, dye: vec4<f32>, shafts: f32,
) -> Volume {
    // Dye scatters some light in its own colour, and absorbs the other colours.
    let absorption = mix(medium.absorption, medium.dye * (1.0 - dye.rgb), dye.a);
    let scattering = mix(medium.scattering, 0.6 * medium.dye * dye.rgb, dye.a);
    let extinction = absorption + scattering;
    let through = exp(-extinction * path);
    let seen = min(path, 1.5 / max(luminance(extinction), 1e-3));
    var beam = 0.5 * (sunbeam_at(start + direction * 0.2 * seen).tint + sunbeam_at(start + direction * 0.7 * seen).tint);
    // The sun's map knows only the plain liquid, whose colour the dye replaces.
    beam = mix(beam, vec3(luminance(beam)), dye.a);
    let onward = saturate(dot(direction, lights.to_sun));
    let open = 0.5 * (sun_visibility(start + direction * 0.1 * seen, lights.to_sun)
        + sun_visibility(start + direction * 0.4 * seen, lights.to_sun));
    // A cloudy liquid blurs its shafts away.
    let focus = mix(1.0, shafts, exp(-4.0 * SHAFT_DEPTH * liquid.spacing * luminance(scattering)));
    let light = ambient() * (0.5 + 0.5 * beam) + lights.sun * open * beam * focus * (0.5 + 1.5 * onward * onward)
        + point_light_glow(start + direction * 0.3 * seen);
    let scattered = light * (1.0 - through) * scattering / max(extinction, vec3(1e-6));
    let bubble_color = light * exp(-absorption * (0.25 * seen + 8.0 * liquid.spacing));
    return Volume(mix(scattered, 0.8 * bubble_color, bubbles), through * (1.0 - bubbles));
}
