// Reads the field, and marches rays through it. Lengths are in spacings.

import package::field::bricks::{BRICK, CUT, FULL, NUMBER, TO_CUTS, VOID, atlas_corner, brick_at, entry_of, field};
import package::liquid::liquid;
import package::math::unit_or;
import package::samplers::bilinear;

var atlas: texture_3d<f32>;

const MAX_MARCH_STEPS = 320;

// The place of a point that is relative to the focus and in m.
fn place_from(point: vec3<f32>) -> vec3<f32> {
    return point / liquid.spacing + field.coverage.focus;
}

fn texel_in(entry: u32, brick: vec3<i32>, place: vec3<f32>) -> vec3<f32> {
    return vec3<f32>(atlas_corner((entry & NUMBER) - 1u)) + clamp(place - vec3<f32>(BRICK * brick), vec3(0.0), vec3(6.9999));
}

fn filtered(texel: vec3<f32>) -> vec4<f32> {
    return textureSampleLevel(atlas, bilinear, (texel + 0.5) * (1.0 / vec3<f32>(textureDimensions(atlas))), 0.0);
}

// A sampler blends in 256 steps, which shows as terraces from close by.
fn filtered_exactly(texel: vec3<f32>) -> vec4<f32> {
    var sum = vec4(0.0);
    for (var corner = 0u; corner < 8u; corner++) {
        let side = vec3(corner & 1u, (corner >> 1u) & 1u, corner >> 2u);
        let weights = select(1.0 - fract(texel), fract(texel), side == vec3(1u));
        sum += weights.x * weights.y * weights.z * textureLoad(atlas, vec3<u32>(texel) + side, 0);
    }
    return sum;
}

fn deepest(cuts: vec3<f32>) -> f32 {
    return max(cuts.x, max(cuts.y, cuts.z));
}

fn distance_in(entry: u32, brick: vec3<i32>, place: vec3<f32>) -> f32 {
    let texel = texel_in(entry, brick, place);
    let shape = filtered(texel);
    let free = length(shape.xyz) - shape.w;
    if (entry & CUT) == 0u {
        return free;
    }
    return max(free, deepest(filtered(vec3<f32>(TO_CUTS) + texel).xyz));
}

// About the distance to the surface, near it. It is negative inside.
fn distance_at(place: vec3<f32>) -> f32 {
    let brick = brick_at(place);
    let entry = entry_of(brick);
    if entry == 0u {
        return VOID;
    }
    return distance_in(entry, brick, place);
}

fn exact_distance_at(place: vec3<f32>) -> f32 {
    let brick = brick_at(place);
    let entry = entry_of(brick);
    if entry == 0u {
        return VOID;
    }
    let texel = texel_in(entry, brick, place);
    let shape = filtered_exactly(texel);
    let free = length(shape.xyz) - shape.w;
    if (entry & CUT) == 0u {
        return free;
    }
    let cut = deepest(filtered(vec3<f32>(TO_CUTS) + texel).xyz);
    if cut < free - 0.02 {
        return free;
    }
    return max(free, deepest(filtered_exactly(vec3<f32>(TO_CUTS) + texel).xyz));
}

// 1 in the bulk, 0.5 half a spacing from a layer of particles, and under 0.1 a spacing further.
fn weight_at(place: vec3<f32>) -> f32 {
    let brick = brick_at(place);
    let entry = entry_of(brick);
    if entry == 0u {
        return 0.0;
    }
    return filtered(vec3<f32>(TO_CUTS) + texel_in(entry, brick, place)).w;
}

struct FieldNormal {
    outward: vec3<f32>,
    // Whether the surface there lies on a collider.
    is_cut: bool,
}

fn normal_at(place: vec3<f32>, fallback: vec3<f32>) -> FieldNormal {
    let brick = brick_at(place);
    let entry = entry_of(brick);
    if entry == 0u {
        return FieldNormal(fallback, false);
    }
    let texel = texel_in(entry, brick, place);
    let shape = filtered(texel);
    if (entry & CUT) != 0u {
        let cuts = filtered(vec3<f32>(TO_CUTS) + texel).xyz;
        if deepest(cuts) > length(shape.xyz) - shape.w {
            // The slope of the same channel from side to side of the cell.
            let channel = select(select(2, 1, cuts.y >= cuts.z), 0, cuts.x == deepest(cuts));
            var slope = vec3(0.0);
            for (var axis = 0; axis < 3; axis++) {
                let along = vec3(axis) == vec3(0, 1, 2);
                let low = select(texel, floor(texel), along);
                slope[axis] = filtered(vec3<f32>(TO_CUTS) + low + vec3<f32>(along))[channel] - filtered(vec3<f32>(TO_CUTS) + low)[channel];
            }
            return FieldNormal(unit_or(slope, fallback), true);
        }
    }
    return FieldNormal(unit_or(shape.xyz, fallback), false);
}

struct Crossing {
    // Along the ray. It is the ray's reach if it does not cross the surface.
    distance: f32,
    // The rate at which `distance_at` changes there, or zero if it does not.
    slope: f32,
}

// Where a ray with a unit direction first leaves the liquid if it is `inside`, or else first enters it.
fn march(start: vec3<f32>, direction: vec3<f32>, reach: f32, inside: bool) -> Crossing {
    let side = select(1.0, -1.0, inside);
    let per_unit = 1.0 / select(direction, vec3(1e-9), abs(direction) < vec3(1e-9));
    // Distances along the ray, each with that to the surface.
    var before = vec2(0.0, 0.05);
    var after = vec2(0.0, 1.0);
    for (var step = 0; step < MAX_MARCH_STEPS; step++) {
        let place = start + direction * after.x;
        let brick = brick_at(place);
        let entry = entry_of(brick);
        var stride = 0.0;
        if entry == 0u || (entry & FULL) != 0u {
            after.y = side * select(-0.7, VOID, entry == 0u);
            let walls = (vec3<f32>(BRICK * brick) + select(vec3(0.0), vec3(f32(BRICK)), per_unit > vec3(0.0)) - place) * per_unit;
            stride = max(min(walls.x, min(walls.y, walls.z)), 0.0) + 0.02;
        } else {
            after.y = side * distance_in(entry, brick, place);
            // Inside, the distance levels off. Long strides there skip only cracks.
            stride = max(after.y * select(1.0, 2.8, inside), 0.25 + 0.002 * f32(step));
        }
        if after.y <= 0.0 || after.x >= reach {
            break;
        }
        before = after;
        after.x = min(after.x + stride, reach);
    }
    if after.y > 0.0 {
        return Crossing(reach, 0.0);
    }
    for (var round = 0; round < 3; round++) {
        // False position, kept off the ends, where it would creep.
        let distance = mix(before.x, after.x, clamp(before.y / (before.y - after.y), 0.1, 0.9));
        let found = vec2(distance, side * distance_at(start + direction * distance));
        before = select(before, found, found.y > 0.0);
        after = select(found, after, found.y > 0.0);
    }
    let slope = side * (after.y - before.y) / max(after.x - before.x, 1e-4);
    return Crossing(mix(before.x, after.x, before.y / (before.y - after.y)), slope);
}

// A crossing's distance, without the sampler's error.
fn polished(start: vec3<f32>, direction: vec3<f32>, crossing: Crossing) -> f32 {
    return crossing.distance - clamp(exact_distance_at(start + direction * crossing.distance) / crossing.slope, -0.1, 0.1);
}
