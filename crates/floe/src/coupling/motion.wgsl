// Moves the colliders along with the water. The bodies are dealt out to workgroups, each with all its
// colliders, so that a barrier can stand between the two.

import package::boundary::collider_part::colliders;
import package::constants::{LOAD_COPIES, NO_BODY};
import package::coupling::proxy::{advance_proxy, begin_proxy, bodies, proxies, turn_by};
import package::geometry::fixed_point::to_units;
import package::geometry::math::compose;
import package::params::params;

const THREADS = 256u;

// The loads, four words at a time.
var<storage, read_write> load_quads: array<vec4<i32>>;

fn is_dealt(body: u32, group: u32, groups: u32) -> bool {
    return body != NO_BODY && body % groups == group;
}

fn take_motion(index: u32, body: u32) {
    colliders[index].velocity = bodies[body].velocity + proxies[body].velocity;
    colliders[index].spin = bodies[body].spin + proxies[body].spin;
}

@compute @workgroup_size(THREADS)
fn place_bodies(
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    for (var body = group.x + lane * groups.x; body < params.body_count; body += THREADS * groups.x) {
        proxies[body] = begin_proxy(bodies[body]);
    }
    storageBarrier();
    for (var index = lane; index < params.collider_count; index += THREADS) {
        let body = colliders[index].body;
        if is_dealt(body, group.x, groups.x) {
            take_motion(index, body);
            colliders[index].shape.pivot += to_units(proxies[body].translation);
            colliders[index].shape.rotation = compose(proxies[body].rotation, colliders[index].shape.rotation);
        }
    }
}

@compute @workgroup_size(THREADS)
fn move_bodies(
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    for (var body = group.x + lane * groups.x; body < params.body_count; body += THREADS * groups.x) {
        var first = vec4(0);
        var second = vec4(0);
        for (var copy = 0u; copy < LOAD_COPIES; copy++) {
            first += load_quads[2u * (body * LOAD_COPIES + copy)];
            let last = load_quads[2u * (body * LOAD_COPIES + copy) + 1u];
            second = vec4(second.xyz + last.xyz, second.w | last.w);
        }
        proxies[body] = advance_proxy(bodies[body], proxies[body], first, second);
        for (var half = 0u; half < 2u * LOAD_COPIES; half++) {
            load_quads[2u * body * LOAD_COPIES + half] = vec4(0);
        }
    }
    storageBarrier();
    for (var index = lane; index < params.collider_count; index += THREADS) {
        let body = colliders[index].body;
        if is_dealt(body, group.x, groups.x) {
            take_motion(index, body);
            colliders[index].shape.pivot += to_units(colliders[index].velocity * params.dt);
            colliders[index].shape.rotation = normalize(compose(turn_by(colliders[index].spin * params.dt), colliders[index].shape.rotation));
        }
    }
}
