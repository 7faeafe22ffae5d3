// Adds up `shares` in a pyramid, as the thickness is. The sums are signed.

import package::camera::{camera, centre_of, clamp_pixel, in_hole, pixel_size, project};
import package::cloud::source::{drawn_at, index_of, particle_at, particle_items, velocity_at};
import package::draw_particle::{drawn_liquid, drawn_temperature};
import package::liquid::{liquid, lively_speed, material_index};
import package::samplers::bilinear;
import package::surface::layers::{ICE, WATER, surface_depth};
import package::surface::pyramid::{Footprint, TAPS, UNIT, atomic_sums, footprint_from, is_in_view, level, levels, sums, tap_of};
import package::surface::scene::{is_in_opaque_liquid, is_submerged};
import package::surface::shares::{DEPTH_UNIT, HEAT_UNIT, SPEED_UNIT, shares};

var new_shares: texture_storage_2d_array<rgba16float, write>;

// The weight of a particle right at the surface. With less, that of deeper ones is lost to rounding.
const FULL_SHARE = 64.0;

fn finest_rank() -> f32 {
    var rank = 0u;
    for (; rank < 15u && levels[rank].size.x == 0u; rank++) {}
    return f32(rank);
}

fn add_to_layer(footprint: Footprint, layer: u32, values: vec4<f32>) {
    for (var tap = 0; tap < TAPS; tap++) {
        let part = tap_of(footprint, tap);
        let amounts = vec4<i32>(round(values * part.share));
        for (var channel = 0u; channel < 4u; channel++) {
            if amounts[channel] != 0 {
                let slot = 4u * (part.texel * (liquid.palette.count + 1u) + layer) + channel;
                atomicAdd(&atomic_sums[slot], bitcast<u32>(amounts[channel]));
            }
        }
    }
}

fn depths_at(pixel: vec2<f32>) -> vec2<f32> {
    return textureLoad(surface_depth, clamp_pixel(camera, vec2<i32>(floor(pixel))), 0).xy;
}

// `inside` says whether the camera is in any liquid, and in an opaque one.
fn add_particle(index: u32, seen: vec3<f32>, inside: vec2<bool>) {
    let footprint = footprint_from(finest_rank(), seen);
    if footprint.amount == 0.0 {
        return;
    }
    let particle = drawn_at(index);
    let is_body = particle_at(index).frozen;
    let is_solid = particle.piece != 0u;
    let layer = select(WATER, ICE, is_body);
    let depths = depths_at(seen.xy);
    // From inside a liquid, the near plane is its surface.
    let surrounds = !is_solid && select(inside.x, inside.y, is_body);
    let front = select(depths[layer], camera.near, surrounds);
    let behind = max(seen.z - front, 0.0);
    // From a low angle, a particle of the top layer is far behind the surface at its own pixel.
    let top = project(camera, particle.position - camera.eye + 0.5 * liquid.spacing * liquid.up);
    let gap = select(min(behind, abs(top.z - depths_at(top.xy)[layer]) + 0.5 * liquid.spacing), behind, surrounds);
    let sunk = gap / max(liquid.spacing, 2.0 * pixel_size(camera, seen.z));
    let weight = FULL_SHARE / ((1.0 + sunk * sunk) * (1.0 + sunk * sunk));

    // What lies behind a body counts only where there is nothing else.
    let amount = select(select(1.0, 0.02, seen.z > depths[ICE] + liquid.spacing), 0.0, is_body);
    let depth = min(behind / (DEPTH_UNIT * liquid.spacing), 16.0);
    let own = vec4(amount, amount * depth, select(vec2(weight, 0.0), vec2(0.0, weight), is_solid));
    add_to_layer(footprint, material_index(drawn_liquid(particle)), own);
    if is_body {
        let velocity = clamp(velocity_at(index) / (SPEED_UNIT * lively_speed()), vec3(-4.0), vec3(4.0));
        add_to_layer(footprint, liquid.palette.count, weight * vec4(velocity, drawn_temperature(particle) / HEAT_UNIT));
    }
}

@compute @workgroup_size(128)
fn add_all(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var item = id.x; item < particle_items(); item += 128u * groups.x) {
        let index = index_of(item);
        let seen = project(camera, particle_at(index).position - camera.eye);
        if !in_hole(camera, seen.xy) {
            add_particle(index, seen, vec2(false));
        }
    }
}

@compute @workgroup_size(128)
fn add_visible(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var item = id.x; item < particle_items(); item += 128u * groups.x) {
        let index = index_of(item);
        let particle = particle_at(index);
        let seen = project(camera, particle.position - camera.eye);
        // A body may show beside a solid that hides all its particles' centres.
        if particle.frozen || is_in_view(seen) {
            add_particle(index, seen, vec2(is_submerged(seen.xy), is_in_opaque_liquid(seen.xy)));
        }
    }
}

// `shares` is the level above.
@compute @workgroup_size(16, 8)
fn upsample(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= level.size) {
        return;
    }
    let layers = liquid.palette.count + 1u;
    let uv = centre_of(id.xy) / vec2<f32>(2u * textureDimensions(shares));
    for (var layer = 0u; layer < layers; layer++) {
        let slot = 4u * ((level.first + id.y * level.size.x + id.x) * layers + layer);
        let own = vec4<f32>(bitcast<vec4<i32>>(vec4(sums[slot], sums[slot + 1u], sums[slot + 2u], sums[slot + 3u])));
        let above = select(textureSampleLevel(shares, bilinear, uv, layer, 0.0), vec4(0.0), level.is_top == 1u);
        textureStore(new_shares, id.xy, layer, clamp(own / UNIT + above, vec4(-6e4), vec4(6e4)));
    }
}
