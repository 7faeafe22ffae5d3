// Fits the particles of islands that are seen for the first time, and writes them into a page.

import package::cloud::fit::fit_of;
import package::cloud::grid::{buckets, drawn, motions};
import package::still::record::{StillParticle, packed};

var<storage, read_write> new_still_particles: array<StillParticle>;
// In x, where the first of them goes.
var<uniform> destination: vec4<u32>;

@compute @workgroup_size(128)
fn keep(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var index = id.x; index < buckets.total; index += 128u * groups.x) {
        let motion = motions[index];
        new_still_particles[destination.x + motion.source] =
            packed(drawn.particles[motion.source], length(motion.velocity), fit_of(index).splat);
    }
}
