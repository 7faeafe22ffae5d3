// What particles do to a body in one substep.

import package::boundary::collider_part::{arm_to, colliders};
import package::constants::{IMPULSE_SCALE, LOAD_COPIES, STIFFNESS_SCALE};
import package::geometry::math::unrotate;
import package::params::params;

// Eight words for each copy of each body's load.
var<storage, read_write> loads: array<atomic<i32>>;

// Atomics on one address queue up, so threads add to different copies.
var<private> load_copy: u32;

// The liquid that pushes.
var<private> load_liquid: u32;

fn push(index: u32, at: vec3<i32>, kick: vec3<f32>, stiffness: vec3<f32>) {
    let density = params.liquids[load_liquid].density;
    let impulse = kick * density;
    let arm = arm_to(index, at);
    let linear = vec3<i32>(round(impulse * (params.dt * IMPULSE_SCALE)));
    let angular = vec3<i32>(round(cross(arm, impulse) * colliders[index].inverse_radius * (params.dt * IMPULSE_SCALE)));
    let turning = unrotate(colliders[index].shape.rotation, cross(arm, stiffness));
    let felt = colliders[index].inverse_mass * dot(stiffness, stiffness) + dot(colliders[index].inverse_inertia, turning * turning);
    let first = (colliders[index].body * LOAD_COPIES + load_copy) * 8u;
    for (var axis = 0u; axis < 3u; axis++) {
        atomicAdd(&loads[first + axis], linear[axis]);
        atomicAdd(&loads[first + 3u + axis], angular[axis]);
    }
    atomicAdd(&loads[first + 6u], max(i32(ceil(min(felt * density, 100.0) * STIFFNESS_SCALE)), 1));
    if params.is_mixed != 0u {
        atomicOr(&loads[first + 7u], 1 << load_liquid);
    }
}
