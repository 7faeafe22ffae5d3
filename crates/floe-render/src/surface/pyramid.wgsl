// Sums along each ray. A particle goes into the level of a pyramid where it is about one texel wide, so it costs
// the same however near it is; then the levels are summed from the top down.

import package::camera::{camera, centre_of, pixel_size};
import package::liquid::liquid;
import package::samplers::bilinear;
import package::surface::scene::scene_depth_at;

// Spacings are counted in these parts.
const UNIT = 16384.0;

struct Level {
    size: vec2<u32>,
    first: u32,
    is_top: u32,
}

var<uniform> levels: array<Level, 16>;
var<uniform> level: Level;
var<storage, read_write> atomic_sums: array<atomic<u32>>;
var<storage> sums: array<u32>;
var coarser: texture_2d<f32>;
var finer: texture_storage_2d<rgba16float, write>;

// A quadratic B-spline.
fn tap_weights(t: f32) -> vec3<f32> {
    return vec3(0.5 * (1.0 - t) * (1.0 - t), 0.5 + t * (1.0 - t), 0.5 * t * t);
}

// Where a particle falls in the pyramid. Its amount is zero if it is not in the picture.
struct Footprint {
    into: Level,
    corner: vec2<i32>,
    amount: f32,
    columns: vec3<f32>,
    rows: vec3<f32>,
}

fn footprint_of(seen: vec3<f32>) -> Footprint {
    return footprint_from(0.0, seen);
}

// In a pyramid whose levels start at the rank `finest`.
fn footprint_from(finest: f32, seen: vec3<f32>) -> Footprint {
    let across = liquid.spacing / pixel_size(camera, seen.z);
    let rank = u32(clamp(ceil(log2(0.46 * across)), finest, 15.0));
    let into = levels[rank];
    let texel = f32(2u << rank);
    let at = seen.xy / texel;
    if seen.z < camera.near || any(at < vec2(-1.0)) || any(at > vec2<f32>(into.size) + 1.0) {
        return Footprint();
    }
    let amount = UNIT * across * across / (texel * texel) * abs(camera.plane_scale.y / camera.plane_scale.x);
    let columns = tap_weights(fract(at.x)) * amount;
    return Footprint(into, vec2<i32>(floor(at)) - 1, amount, columns, tap_weights(fract(at.y)));
}

const TAPS = 9;

// One of a footprint's texels. Its share is zero if it is outside its level.
struct Tap {
    texel: u32,
    share: f32,
}

fn tap_of(footprint: Footprint, tap: i32) -> Tap {
    let place = vec2<u32>(footprint.corner + vec2(tap % 3, tap / 3));
    let share = select(0.0, footprint.columns[tap % 3] * footprint.rows[tap / 3], all(place < footprint.into.size));
    return Tap(footprint.into.first + place.y * footprint.into.size.x + place.x, share);
}

// Leaves out only particles that are well hidden, or water would thin out around things in front of it.
fn is_in_view(seen: vec3<f32>) -> bool {
    let margin = 2.0 * liquid.spacing / pixel_size(camera, seen.z);
    var farthest = scene_depth_at(seen.xy).y;
    for (var corner = 0; corner < 4 && seen.z > farthest; corner++) {
        let offset = margin * (2.0 * vec2(f32(corner & 1), f32(corner >> 1u)) - 1.0);
        farthest = max(farthest, scene_depth_at(seen.xy + offset).y);
    }
    return seen.z <= farthest;
}

fn from_above(texel: vec2<u32>) -> vec4<f32> {
    let above = textureSampleLevel(coarser, bilinear, centre_of(texel) / vec2<f32>(2u * textureDimensions(coarser)), 0.0);
    return select(above, vec4(0.0), level.is_top == 1u);
}
