// Adds up the water along each ray. The sums are of water, water times its liveliness, and ice, in spacings.

import package::camera::{camera, centre_of, in_hole, project, ray_through};
import package::cloud::source::{Particle, index_of, particle_at, particle_items};
import package::liquid::{liquid, lively_speed};
import package::surface::pyramid::{Level, UNIT, atomic_sums, finer, footprint_of, from_above, is_in_view, level, levels, sums, tap_of};

// The threads that share a particle: two for each of three texels in a row, so that their atomics meet in the cache.
const LANES = 6u;

fn add_particle(particle: Particle, seen: vec3<f32>, lane: u32) {
    let footprint = footprint_of(seen);
    let liveliness = select(sqrt(saturate(particle.speed / lively_speed() - 0.04)), 0.0, particle.frozen);
    let channel = select(2u * u32(particle.frozen), 1u, lane % 2u == 1u);
    for (var row = 0; row < 3; row++) {
        let part = tap_of(footprint, 3 * row + i32(lane / 2u));
        let amount = u32(part.share * select(1.0, liveliness, channel == 1u) + 0.5);
        if amount > 0u {
            atomicAdd(&atomic_sums[3u * part.texel + channel], amount);
        }
    }
}

@compute @workgroup_size(128)
fn add_all(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var item = id.x; item < LANES * particle_items(); item += 128u * groups.x) {
        let particle = particle_at(index_of(item / LANES));
        let seen = project(camera, particle.position - camera.eye);
        if !in_hole(camera, seen.xy) {
            add_particle(particle, seen, item % LANES);
        }
    }
}

@compute @workgroup_size(128)
fn add_visible(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var item = id.x; item < LANES * particle_items(); item += 128u * groups.x) {
        let particle = particle_at(index_of(item / LANES));
        let seen = project(camera, particle.position - camera.eye);
        if is_in_view(seen) {
            add_particle(particle, seen, item % LANES);
        }
    }
}

fn sum_in(within: Level, texel: vec2<u32>) -> vec3<f32> {
    let slot = 3u * (within.first + texel.y * within.size.x + texel.x);
    return vec3<f32>(vec3(sums[slot], sums[slot + 1u], sums[slot + 2u])) / UNIT;
}

fn summed(texel: vec2<u32>) -> vec3<f32> {
    return min(sum_in(level, texel) + from_above(texel).xyz, vec3(6e4));
}

// A level with all that are above it, each of which would be too small to be worth a dispatch.
@compute @workgroup_size(16, 8)
fn sum_the_top(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= level.size) {
        return;
    }
    var total = sum_in(level, id.xy);
    var centre = centre_of(id.xy);
    for (var rank = 0; rank < 16; rank++) {
        let above = levels[rank];
        if above.first > level.first {
            centre *= 0.5;
            for (var corner = 0; corner < 4; corner++) {
                let tap = floor(centre - 0.5) + vec2(f32(corner & 1), f32(corner >> 1u));
                let weights = 1.0 - abs(centre - 0.5 - tap);
                total += weights.x * weights.y * sum_in(above, min(vec2<u32>(max(tap, vec2(0.0))), above.size - 1u));
            }
        }
    }
    textureStore(finer, id.xy, vec4(min(total, vec3(6e4)), 0.0));
}

@compute @workgroup_size(16, 8)
fn upsample(@builtin(global_invocation_id) id: vec3<u32>) {
    if all(id.xy < level.size) {
        textureStore(finer, id.xy, vec4(summed(id.xy), 0.0));
    }
}

// The last level turns spacings of depth into metres along the ray.
@compute @workgroup_size(16, 8)
fn finish(@builtin(global_invocation_id) id: vec3<u32>) {
    if all(id.xy < level.size) {
        let total = summed(id.xy);
        let metres = total.xz * liquid.spacing * length(ray_through(camera, 2.0 * centre_of(id.xy)).step);
        textureStore(finer, id.xy, min(vec4(metres.x, total.y / max(total.x, 0.01), metres.y, 0.0), vec4(6e4)));
    }
}
