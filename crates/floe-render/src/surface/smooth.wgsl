// The narrow-range filter (Truong and Yuksel 2018) on water and ice depth at once. Each round takes four pairs
// of opposite samples on a ring, and the rings shrink from round to round, so the cost is the same at any
// distance. A pair is judged by its midpoint, which leaves a plane as it is at any slant.

import package::camera::{NOTHING, camera, centre_of, pixel_size};
import package::liquid::liquid;
import package::surface::layers::{ICE, WATER, column_at};
import package::surface::nearest::{OF_DROP, depth_of, kind_of};

struct Ring {
    // The ring's radius in spacings, and the power that takes its radius in pixels towards 1.
    radius: f32,
    power: f32,
    turn: vec2<f32>,
}

var<uniform> ring: Ring;
var<storage> nearest: array<vec2<u32>>;
var rough: texture_2d<f32>;
var smoothed: texture_storage_2d<rg32float, write>;

// The first round reads the rasteriser's keys.
fn depths_at(pixel: vec2<i32>) -> vec2<f32> {
    @if(FIRST) {
        let keys = nearest[pixel.y * i32(camera.size.x) + pixel.x];
        return select(vec2(depth_of(keys.x), bitcast<f32>(~keys.y)), vec2(NOTHING), keys == vec2(0u));
    }
    @else return textureLoad(rough, pixel, 0).xy;
}

fn smooth_layer(pixel: vec2<i32>, depth: f32, layer: u32, thickness: f32) -> f32 {
    let texel = pixel_size(camera, depth) / liquid.spacing;
    let widest = min(ring.radius / texel, 0.2 * f32(camera.size.y));
    let radius = pow(max(widest, 0.01), ring.power);
    let span = radius * texel;
    // Wide rings only flatten what is nearly flat, which keeps crests and edges sharp.
    let wide = smoothstep(0.5, 1.5, span);
    let range = mix(0.9, 0.4, wide);
    let limit = 2.0 + 8.0 * span;
    let room = min(pixel, vec2<i32>(camera.size) - 1 - pixel);
    var direction = ring.turn * max(radius, 1.0);
    var total = 0.0;
    var sum = 0.0;
    for (var pair = 0; pair < 4; pair++) {
        let offset = clamp(vec2<i32>(round(direction)), -room, room);
        direction = 0.70710678 * vec2(direction.x - direction.y, direction.x + direction.y);
        let ends = vec2(depths_at(pixel + offset)[layer], depths_at(pixel - offset)[layer]);
        let steps = clamp((ends - depth) / liquid.spacing, vec2(-limit), vec2(limit));
        let slope = 0.5 * (steps.x - steps.y);
        // In perspective it is the inverse of depth that is linear across a plane.
        let bend = 0.5 * (steps.x + steps.y) - camera.perspective * slope * slope * liquid.spacing / depth;
        let allowed = range * min(length(vec2(1.0, slope / max(span, texel))), 5.0);
        // Nearer samples belong to another surface and are ignored. Farther ones are clamped.
        let stray = max(-bend, bend * wide) / allowed;
        let weight = (1.0 - smoothstep(0.4, 1.0, stray))
            * (1.0 - smoothstep(0.6, 1.0, max(abs(steps.x), abs(steps.y)) / limit));
        total += weight;
        sum += weight * min(bend, 0.5 * allowed);
    }
    // A lone drop is round already, and would only be flattened.
    let strength = saturate(radius) * smoothstep(0.15, 0.7, thickness / liquid.spacing);
    let smoothed_depth = depth + liquid.spacing * strength * sum / (total + 0.6);
    return clamp(smoothed_depth, camera.near, camera.far);
}

@compute @workgroup_size(16, 8)
fn narrow_range(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= camera.size) {
        return;
    }
    var depths = depths_at(vec2<i32>(id.xy));
    let is_body = depths[WATER] < NOTHING && kind_of(nearest[id.y * camera.size.x + id.x].x) < OF_DROP;
    var layer = select(ICE, WATER, is_body);
    for (; layer <= ICE && depths[min(layer, ICE)] < NOTHING; layer++) {
        let column = column_at(centre_of(id.xy));
        depths[layer] = smooth_layer(vec2<i32>(id.xy), depths[layer], layer, column.water + column.ice);
    }
    textureStore(smoothed, id.xy, depths.xyxy);
}
