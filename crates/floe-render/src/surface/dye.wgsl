// Adds up the particles' tints along each ray, in the same pyramid as the water. The sums are of red, green and
// blue times strength, and of strength, in spacings.

import package::camera::{camera, project};
import package::cloud::source::{index_of, particle_at, particle_items, tint_at};
import package::surface::pyramid::{TAPS, UNIT, atomic_sums, finer, footprint_of, from_above, is_in_view, level, sums, tap_of};

fn add_tint(index: u32, seen: vec3<f32>) {
    let tint = tint_at(index);
    let footprint = footprint_of(seen);
    if tint.a == 0.0 || footprint.amount == 0.0 {
        return;
    }
    for (var tap = 0; tap < TAPS; tap++) {
        let part = tap_of(footprint, tap);
        let shares = vec4<u32>(vec4(tint.rgb, 1.0) * tint.a * part.share + 0.5);
        for (var k = 0u; k < 4u && shares.a > 0u; k++) {
            atomicAdd(&atomic_sums[4u * part.texel + k], shares[k]);
        }
    }
}

@compute @workgroup_size(128)
fn add_tints(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var item = id.x; item < particle_items(); item += 128u * groups.x) {
        let index = index_of(item);
        let seen = project(camera, particle_at(index).position - camera.eye);
        if is_in_view(seen) {
            add_tint(index, seen);
        }
    }
}

@compute @workgroup_size(16, 8)
fn upsample_tints(@builtin(global_invocation_id) id: vec3<u32>) {
    if all(id.xy < level.size) {
        let slot = 4u * (level.first + id.y * level.size.x + id.x);
        let own = vec4<f32>(vec4(sums[slot], sums[slot + 1u], sums[slot + 2u], sums[slot + 3u])) / UNIT;
        textureStore(finer, id.xy, min(own + from_above(id.xy), vec4(6e4)));
    }
}
