// The water around a body that is too slender for particles to press on.

import package::constants::{GROUP, MAX_POINTS, SURFACE_LEAN};
import package::coupling::proxy::{bodies, proxies};
import package::geometry::fixed_point::{between, to_units};
import package::geometry::math::{normalize_or, rotate};
import package::params::params;
import package::particles::state::{is_fluid, liquid_of, load_position, load_velocity};
import package::pressure::nodes::{length_of_row, locate_cube, row_of_cubes, slot_in_row};
import package::sph::kernel::nearness_in;

struct Around {
    motion: vec4<f32>,
    lean: vec3<f32>,
    mass: f32,
}

var<private> liquids: u32;

fn around(position: vec3<i32>) -> Around {
    let first = locate_cube(position).cube - 1u;
    var sums: Around;
    for (var index = 0u; index < 9u; index++) {
        let row = row_of_cubes(first + vec3(0u, index % 3u, index / 3u), 3u);
        for (var at = 0u; at < length_of_row(row); at++) {
            let other = load_position(slot_in_row(row, at));
            let apart = between(position, other.value);
            let u = select(0.0, nearness_in(apart, 1.0), is_fluid(other.tag));
            sums.motion += vec4(load_velocity(slot_in_row(row, at)).value, 1.0) * (u * u);
            sums.lean += apart * (u * u);
            sums.mass += params.liquids[liquid_of(other.tag)].density * (u * u);
            liquids |= u32(u > 0.0) << liquid_of(other.tag);
        }
    }
    return sums;
}

@compute @workgroup_size(GROUP)
fn immerse(@builtin(global_invocation_id) thread: vec3<u32>) {
    let index = thread.x;
    if index >= params.body_count || bodies[index].volume == 0.0 {
        return;
    }
    let body = bodies[index];
    let up = -normalize_or(params.gravity_kick, vec3(0.0));
    let points = clamp(u32(length(body.half_length)), 1u, MAX_POINTS);
    let halfway = proxies[index].translation + (body.velocity + proxies[index].velocity) * (params.tick_seconds / 2.0);
    var flow: vec4<f32>;
    var arms: vec4<f32>;
    var immersed = 0.0;
    for (var point = 0u; point < points; point++) {
        let along = f32(2u * point + 1u) / f32(points) - 1.0;
        let arm = rotate(proxies[index].rotation, body.middle + body.half_length * along);
        let sums = around(body.pivot + to_units(halfway + arm));
        let wet = saturate(1.5 + dot(sums.lean, up) / (SURFACE_LEAN * max(sums.motion.w, 1e-6))) * min(sums.motion.w, 1.0);
        flow += sums.motion;
        arms += vec4(arm, 1.0) * (wet / f32(points) * sums.mass / max(sums.motion.w, 1e-6));
        immersed += wet / f32(points);
    }
    let lift = -params.gravity_kick * (body.volume / params.dt);
    proxies[index].lift = lift * arms.w;
    proxies[index].lift_torque = cross(arms.xyz, lift);
    proxies[index].flow = flow.xyz / max(flow.w, 1e-6);
    proxies[index].displaced = immersed * body.volume;
    proxies[index].liquids = liquids;
}
