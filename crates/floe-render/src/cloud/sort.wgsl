// A counting sort of the particles in sight. Buckets take their ranges from one counter, in any order, which saves a scan.

import package::cloud::grid::{COUNT_MASK, Motion, OPAQUE_PIECE, Point, bucket_of, buckets, cell_of, drawn, motions, octant_of, points};
import package::draw_particle::{DrawParticle, drawn_boiling, drawn_liquid};
import package::liquid::{is_opaque, liquid};
import package::math::is_finite;
import package::sight::{MARGIN, is_seen};

struct AtomicRange {
    start: u32,
    count: atomic<u32>,
}

struct AtomicBuckets {
    total: atomic<u32>,
    boiling: atomic<u32>,
    ranges: array<AtomicRange>,
}

var<storage, read_write> atomic_buckets: AtomicBuckets;
var<storage, read_write> ranks: array<u32>;

// The rank of a particle that is not drawn.
const CULLED = 0xffffffffu;

fn piece_of(particle: DrawParticle) -> u32 {
    @if(BLEND) return select(
        min(particle.piece, OPAQUE_PIECE - 1u), OPAQUE_PIECE, particle.piece == 0u && is_opaque(drawn_liquid(particle)));
    @else return particle.piece;
}

fn drawn_count() -> u32 {
    return min(drawn.count, liquid.max_particles);
}

@compute @workgroup_size(128)
fn count(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var index = id.x; index < drawn_count(); index += 128u * groups.x) {
        let particle = drawn.particles[index];
        let position = particle.position;
        var rank = CULLED;
        if is_finite(position) && all(abs(position) < vec3(1e8 * liquid.spacing)) && is_seen(position, MARGIN) {
            let bucket = bucket_of(cell_of(position));
            let before = atomicAdd(&atomic_buckets.ranges[bucket].count, 1u);
            let octant = (COUNT_MASK + 1u) << u32(dot(octant_of(position) & vec3(1), vec3(1, 2, 4)));
            if (before & octant) == 0u {
                atomicOr(&atomic_buckets.ranges[bucket].count, octant);
            }
            rank = before & COUNT_MASK;
        }
        ranks[index] = rank;
        if drawn_boiling(particle) {
            atomicAdd(&atomic_buckets.boiling, 1u);
        }
    }
}

@compute @workgroup_size(128)
fn allocate(@builtin(global_invocation_id) id: vec3<u32>) {
    let wanted = atomicLoad(&atomic_buckets.ranges[id.x].count) & COUNT_MASK;
    if wanted > 0u {
        atomic_buckets.ranges[id.x].start = atomicAdd(&atomic_buckets.total, wanted);
    }
}

@compute @workgroup_size(128)
fn scatter(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var index = id.x; index < drawn_count(); index += 128u * groups.x) {
        if ranks[index] != CULLED {
            let particle = drawn.particles[index];
            let slot = buckets.ranges[bucket_of(cell_of(particle.position))].x + ranks[index];
            let velocity = select(vec3(0.0), particle.velocity, is_finite(particle.velocity));
            points[slot] = Point(particle.position, piece_of(particle));
            motions[slot] = Motion(clamp(velocity, vec3(-1e4), vec3(1e4)), index);
        }
    }
}
