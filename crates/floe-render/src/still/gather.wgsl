// Copies the still particles around the near plane into a draw buffer. Still water keeps no grid, and these few
// are sorted into one to find where the camera is under water.

import package::cloud::grid::KERNEL_RADIUS;
import package::draw_particle::DrawParticle;
import package::sight::is_seen;
import package::still::record::{drawn_from_still, still_count, still_index, still_particles};

struct Gathered {
    count: atomic<u32>,
    particles: array<DrawParticle>,
}

var<storage, read_write> gathered: Gathered;

@compute @workgroup_size(128)
fn gather(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var item = id.x; item < still_count(); item += 128u * groups.x) {
        let index = still_index(item);
        if is_seen(still_particles[index].position, KERNEL_RADIUS) {
            let slot = atomicAdd(&gathered.count, 1u);
            if slot < arrayLength(&gathered.particles) {
                gathered.particles[slot] = drawn_from_still(index);
            }
        }
    }
}
