// Ice: a cloudy body with cracks inside and frost on top. Every pattern is in the piece's own frame.

import package::camera::{camera, centre_of, pixel_size, point_at, ray_through};
import package::cloud::splat::{FROZEN, PieceFrame, piece_frames};
import package::liquid::liquid;
import package::math::random3;
import package::noise::noise3;
import package::shade::lights::{
    ICE_SHADE, ambient, fogged, fresnel, glints, lights, point_light_glow, sky, sun_visibility, sunbeam_at,
};
import package::surface::layers::{ICE, column_at, dye_at, normal_in, surface_depth};
import package::surface::medium::medium_at;

var<storage> nearest: array<vec2<u32>>;

const ICE_INDEX = 1.31;

// The light caught by cracks along a ray, in spacings. Cracks are patches on three families of planes, so each
// crossing is found exactly, and slides behind the surface as the view changes.
fn cracks_along(start: vec3<f32>, direction: vec3<f32>, reach: f32, grain: f32) -> f32 {
    var normals = array(vec3(0.83, 0.31, 0.46), vec3(-0.48, 0.35, 0.8), vec3(0.45, 0.78, -0.43));
    var caught = 0.0;
    for (var family = 0; family < 3; family++) {
        let normal = normals[family] / 7.0;
        let slant = dot(direction, normal);
        let place = dot(start, normal) + 0.05 * grain;
        let distance = select(fract(place), 1.0 - fract(place), slant > 0.0) / max(abs(slant), 1e-3);
        if distance < reach {
            let pattern = noise3((start + direction * distance) * 0.22 + f32(family) * 17.0);
            let extent = smoothstep(0.1, 0.16, pattern.x + 0.08 * grain);
            let streaks = 0.65 + 0.35 * sin(14.0 * pattern.y);
            caught += extent * streaks * exp(-0.4 * distance) * (1.0 - distance / reach);
        }
    }
    return caught;
}

fn frame_at(pixel: vec2<u32>) -> PieceFrame {
    return piece_frames[nearest[pixel.y * camera.size.x + pixel.x].y & 255u];
}

// With BLEND, the layer of ice also holds opaque liquids.
fn is_frozen_at(pixel: vec2<u32>) -> bool {
    return (nearest[pixel.y * camera.size.x + pixel.x].y & FROZEN) != 0u;
}

// In spacings.
fn place_in(frame: PieceFrame, point: vec3<f32>) -> vec3<f32> {
    return (frame.rotation * (point + (camera.eye - frame.anchor)) + frame.anchor_in_piece) / liquid.spacing;
}

// The ice of a coloured liquid is drawn as if it were dyed.
fn dye_of_ice(pixel: vec2<u32>, color: vec3<f32>) -> vec4<f32> {
    let dye = dye_at(centre_of(pixel));
    if all(color == vec3(1.0)) {
        return dye;
    }
    return vec4(mix(color, dye.rgb, dye.a), 1.0);
}

fn shade_ice(pixel: vec2<u32>, depth: f32, color: vec3<f32>, behind: vec3<f32>) -> vec3<f32> {
    let point = point_at(camera, centre_of(pixel), depth);
    let direction = normalize(ray_through(camera, centre_of(pixel)).step);
    let frame = frame_at(pixel);
    let place = place_in(frame, point);
    let blur = pixel_size(camera, depth) / liquid.spacing;
    let broad = noise3(place * 0.17);
    let middling = noise3(place * 0.6 + 2.0 * broad);
    let fine = noise3(place * 2.7) * (1.0 - smoothstep(0.15, 0.5, blur));

    let plain = normal_in(surface_depth, ICE, pixel, depth);
    let column = column_at(centre_of(pixel));
    let thickness = column.ice / liquid.spacing + 0.5;
    let upward = dot(plain, liquid.up);
    let frost = smoothstep(-0.2, 0.85, 0.6 * broad.x + 0.3 * middling.x + 0.25 * fine.x + 0.22 * upward + 0.15 / thickness);
    let normal = normalize(plain + (0.14 * middling + (0.03 + 0.16 * frost) * fine) * frame.rotation);
    let inward = refract(direction, normal, 1.0 / ICE_INDEX);

    let point_light = point_light_glow(point);
    let on_top = sunbeam_at(point + plain * liquid.spacing).tint;
    let within = sunbeam_at(point + inward * min(0.5 * thickness, 4.0) * liquid.spacing).tint;
    let open = sun_visibility(point, plain);
    let inner_light = ambient() + point_light + 0.6 * lights.sun * open * within;
    // Light that has wandered far inside comes out blue.
    let dye = dye_of_ice(pixel, color);
    let medium = medium_at(centre_of(pixel));
    let dyed = 1.0 - exp(-medium.dye * dye.a * column.ice);
    let blue = mix(vec3(0.66, 0.82, 0.92), vec3(0.09, 0.34, 0.58), 1.0 - exp(-0.08 * thickness));
    let milk = mix(blue, 0.85 * dye.rgb, dyed) * (1.0 + 0.3 * broad.y);
    let cracks = cracks_along(place, frame.rotation * inward, min(thickness, 7.0), middling.z + 0.4 * fine.z);
    let cloud = 1.0 - exp(-0.1 * thickness * (1.0 + 0.6 * broad.z) - 0.3);
    var own = inner_light * (milk * cloud + 0.5 * cracks * vec3(0.8, 0.92, 1.0));
    var through = (1.0 - cloud) * exp(-ICE_SHADE * thickness - medium.absorption * column.water) * mix(vec3(1.0), dye.rgb, dyed);

    let rime = 0.72 * frost;
    let direct = lights.sun * open * on_top * saturate(0.75 * dot(normal, lights.to_sun) + 0.25);
    own = mix(own, vec3(0.72, 0.85, 0.95) * mix(vec3(1.0), color, 0.6) * (ambient() + point_light + 0.7 * direct), rime);
    let mirror = fresnel(-dot(normal, direction), ICE_INDEX) * (1.0 - rime);
    own = mix(own, sky(reflect(direction, normal)), mirror);
    through *= (1.0 - rime) * (1.0 - mirror);

    // Each crystal of frost is a tiny mirror with a tilt of its own.
    let crystal = random3(vec3<u32>(vec3<i32>(floor(place * 5.0))));
    let facet = normalize(plain + 1.8 * (crystal - 0.5) * frame.rotation);
    let speck = saturate(1.0 - 1.6 * length(fract(place * 5.0) - 0.5)) * (1.0 - smoothstep(0.2, 0.6, blur));
    own += on_top * glints(point, normal, -direction, 0.03 + 0.25 * frost, ICE_INDEX);
    own += on_top * glints(point, facet, -direction, 0.07, 1.8) * speck * (0.2 + frost);
    return fogged(point, own, through) + behind * through;
}
