// The triangles of a mesh that are in range of a point.

import package::constants::{CONTACT_RANGE, FIRST_ENTRY, GAP_SHIFT, GAP_STEP, MAX_CLEARANCE, SOLID, SPLIT, START};
import package::geometry::mesh_store::{mesh_number, meshes};

struct Leaf {
    // Where its list starts, or zero.
    list: u32,
    // No unlisted triangle is nearer.
    clearance: f32,
    is_solid: bool,
    // The lowest corner of its cube, and its width.
    cube: vec4<f32>,
}

fn mesh_leaf(mesh: u32, point: vec3<f32>) -> Leaf {
    let grid = bitcast<vec4<f32>>(meshes[mesh]);
    let counts = meshes[mesh + 1u].xyz;
    var width = grid.w;
    let at = (point - grid.xyz) / width;
    if !(all(at >= vec3(0.0)) && all(at < vec3<f32>(counts))) {
        return Leaf(0u, MAX_CLEARANCE, false, vec4(point, 0.0));
    }
    let cube = vec3<u32>(at);
    var within = at - vec3<f32>(cube);
    var entry = mesh_number(mesh, FIRST_ENTRY + (cube.y * counts.z + cube.z) * counts.x + cube.x);
    while (entry & SPLIT) != 0u {
        let octant = vec3<u32>(within >= vec3(0.5));
        entry = mesh_number(mesh, (entry & START) + octant.x + 2u * octant.y + 4u * octant.z);
        within = 2.0 * within - vec3<f32>(octant);
        width /= 2.0;
    }
    let depth = min(within, 1.0 - within) * width;
    let clearance = CONTACT_RANGE + f32((entry & ~SOLID) >> GAP_SHIFT) * GAP_STEP + min(depth.x, min(depth.y, depth.z));
    return Leaf(entry & START, clearance, (entry & SOLID) != 0u, vec4(point - within * width, width));
}
