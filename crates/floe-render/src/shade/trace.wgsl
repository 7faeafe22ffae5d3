// Screen-space refraction and reflection: marches rays through the depth buffer. With HOST_SCENE they meet the
// host's own picture, for the pass that is still making `behind`.

import package::camera::{NOTHING, camera, clamp_pixel, on_screen, pixel_size, project};
import package::liquid::liquid;
import package::samplers::bilinear;
import package::shade::lights::{lights, sky};
import package::surface::layers::{WATER, surface_depth};
import package::surface::scene::{host_color_at, scene_depth_at};

var behind: texture_2d<f32>;
var behind_depth: texture_2d<f32>;

fn behind_depth_at(pixel: vec2<f32>) -> vec2<f32> {
    @if(HOST_SCENE) return scene_depth_at(pixel);
    @else return textureLoad(behind_depth, clamp_pixel(camera, vec2<i32>(floor(pixel))), 0).xy;
}

fn behind_at(pixel: vec2<f32>) -> vec3<f32> {
    @if(HOST_SCENE) return host_color_at(vec2<u32>(clamp_pixel(camera, vec2<i32>(pixel)))).rgb;
    @else return textureSampleLevel(behind, bilinear, pixel / vec2<f32>(camera.size), 0.0).rgb;
}

// Whether what a pixel shows lies behind the water there or, where there is none, behind `depth`.
fn is_behind_water(pixel: vec2<f32>, depth: f32) -> bool {
    let water = textureLoad(surface_depth, clamp_pixel(camera, vec2<i32>(floor(pixel))), 0)[WATER];
    let scene = behind_depth_at(pixel).x;
    return on_screen(camera, vec3(pixel, NOTHING)) && (scene > water || (water >= NOTHING && scene > depth));
}

// How far a ray goes, up to `reach`, before it passes behind something that is in or beyond the water.
fn distance_to_scene(start: vec3<f32>, direction: vec3<f32>, reach: f32, clearance: f32) -> f32 {
    let depth = dot(start, camera.forward);
    var before = vec2(0.0, clearance);
    for (var step = 1u; step <= liquid.refraction_steps; step++) {
        let distance = reach * f32(step) / f32(liquid.refraction_steps);
        let seen = project(camera, start + direction * distance);
        let scene = behind_depth_at(seen.xy).y;
        if scene > depth {
            let gap = min(scene - seen.z, 4.0 * reach);
            if gap <= 0.0 {
                return mix(before.x, distance, before.y / max(before.y - gap, 1e-9));
            }
            before = vec2(distance, gap);
        }
    }
    return min(reach, before.x + before.y);
}

// As `distance_to_scene`, for a ray whose end is known: it only stops at what it meets, and not at what it passes behind.
// The second distance is where to take its colour: if its end is hidden, that is where it was last in sight.
fn distance_to_obstacle(start: vec3<f32>, direction: vec3<f32>, reach: f32) -> vec2<f32> {
    let stride = reach / f32(liquid.refraction_steps);
    var was_hidden = false;
    var last_seen = reach;
    for (var step = 1u; step <= liquid.refraction_steps; step++) {
        let seen = project(camera, start + direction * min(stride * f32(step), reach - liquid.spacing));
        let is_hidden = seen.z > behind_depth_at(seen.xy).y;
        if is_hidden && !was_hidden {
            let distance = bisect_crossing(start, direction, stride * vec2(f32(step) - 1.0, f32(step))).y;
            let after = project(camera, start + direction * distance);
            if after.z - behind_depth_at(after.xy).x < 0.1 * stride + liquid.spacing {
                return vec2(distance);
            }
            last_seen = max(distance - 0.05 * stride - liquid.spacing, 0.0);
        }
        was_hidden = is_hidden;
    }
    // What is in front of the water is left to `refracted_color`.
    let is_covered = was_hidden && is_behind_water(project(camera, start + direction * reach).xy, dot(start, camera.forward));
    return vec2(reach, select(reach, last_seen, is_covered));
}

// The colour at `aim`. If something in front of the water is in the way there, the picture is mirrored back
// from its edge towards `own`, which hides the gap better than a smear or a jump.
fn refracted_color(own: vec2<f32>, aim: vec2<f32>, depth: f32) -> vec3<f32> {
    // The bend eases off towards the edge of the picture, beyond which there is nothing to see.
    let room = 0.6 * select(own, vec2<f32>(camera.size) - own, aim > own);
    let strain = (aim - own) / room;
    let wanted = own + room * strain * inverseSqrt(1.0 + strain * strain);
    var pixel = wanted;
    if !is_behind_water(wanted, depth) {
        var clear = 0.0;
        for (var half = 0.5; half > 0.01; half *= 0.5) {
            clear += select(0.0, half, is_behind_water(mix(own, wanted, clear + half), depth));
        }
        pixel = mix(own, wanted, max(2.0 * clear - 1.0, 0.0));
    }
    return color_behind_water(own, pixel, depth);
}

// The colour at a pixel, of only what lies behind the water. If nothing there does, it is that at `own`.
fn color_behind_water(own: vec2<f32>, pixel: vec2<f32>, depth: f32) -> vec3<f32> {
    var sum = vec4(1e-3 * behind_at(own), 1e-3);
    for (var corner = 0; corner < 4; corner++) {
        let tap = floor(pixel - 0.5) + 0.5 + vec2(f32(corner & 1), f32(corner >> 1u));
        let weights = 1.0 - abs(pixel - tap);
        if is_behind_water(tap, depth) {
            sum += weights.x * weights.y * vec4(textureLoad(behind, vec2<u32>(tap), 0).rgb, 1.0);
        }
    }
    return sum.rgb / sum.a;
}

// Narrows down where a ray goes behind the scene, between two distances along it.
fn bisect_crossing(start: vec3<f32>, direction: vec3<f32>, between: vec2<f32>) -> vec2<f32> {
    var ends = between;
    for (var halving = 0; halving < 5; halving++) {
        let middle = 0.5 * (ends.x + ends.y);
        let probe = project(camera, start + direction * middle);
        ends = select(vec2(middle, ends.y), vec2(ends.x, middle), probe.z > behind_depth_at(probe.xy).x);
    }
    return ends;
}

// What a ray from the surface meets on screen, with how sure that is in alpha. Past the sides of the picture
// and behind things in front, the scene is taken to go on as it was last seen.
fn screen_space_trace(start: vec3<f32>, direction: vec3<f32>) -> vec4<f32> {
    return trace_up_to(lights.reflected_height, start, direction);
}

// What is more than `max_height` metres above the start gives way to the sky.
fn trace_up_to(max_height: f32, start: vec3<f32>, direction: vec3<f32>) -> vec4<f32> {
    let view_height = pixel_size(camera, dot(start, camera.forward)) * f32(camera.size.y);
    let reach = max(1.5 * view_height, 60.0 * liquid.spacing);
    // The pixel where the ray was last in sight, and the scene's depth there.
    var last = vec3(project(camera, start).xy, NOTHING);
    var passed = 0.0;
    var is_hidden = false;
    for (var step = 1u; step <= liquid.reflection_steps; step++) {
        let share = f32(step) / f32(liquid.reflection_steps);
        var distance = reach * share * share * (0.2 + 0.8 * share);
        let seen = project(camera, start + direction * distance);
        if !on_screen(camera, vec3(0.0, seen.yz)) {
            break;
        }
        let scene = behind_depth_at(seen.xy).x;
        var hit = false;
        if seen.z <= scene {
            last = vec3(seen.xy, scene);
        } else if !is_hidden {
            let ends = bisect_crossing(start, direction, vec2(passed, distance));
            let before = project(camera, start + direction * ends.x);
            let after = project(camera, start + direction * ends.y);
            hit = after.z - behind_depth_at(after.xy).x < 6.0 * (ends.y - ends.x) + liquid.spacing;
            last = select(vec3(before.xy, behind_depth_at(before.xy).x), after, hit);
            distance = select(distance, ends.y, hit);
        }
        if hit || (seen.z > scene && seen.z > last.z) {
            let margin = min(last.y, f32(camera.size.y) - last.y) / f32(camera.size.y);
            let height = max(distance * dot(direction, liquid.up), 0.0) / max_height;
            return vec4(behind_at(last.xy), saturate(20.0 * margin) * saturate(1.0 - 0.8 * sqrt(height)));
        }
        is_hidden = seen.z > scene;
        passed = distance;
    }
    return vec4(0.0);
}

fn reflection(start: vec3<f32>, direction: vec3<f32>) -> vec3<f32> {
    let scene = screen_space_trace(start, direction);
    return mix(sky(direction), scene.rgb, scene.a);
}
