// Anisotropic kernels: fits an ellipsoid to each surface particle's neighbours, after Yu and Turk 2013.
// Lengths are in spacings. With STILL, the results go into a page of still water.

import package::cloud::grid::{
    ALONE_BELOW, FULL_WEIGHT, Point, SurfaceSample, around, bucket_of, buckets, cell_of, drawn, motions, octant_of, points,
    points_in, set_smear, streamers, surface_samples,
};
import package::cloud::neighbourhood::{
    LANES, Neighbourhood, is_neighbour, is_opaque_point, lane_moments, moments_of, neighbourhood_of,
};
import package::cloud::splat::{
    ALONE, AtomicSplats, DROP, DROP_RADIUS, FROZEN, OPAQUE, PIECE_SLOTS, Splat, TOP_SURFACE, sphere_of, splat_from,
};
import package::liquid::{liquid, lively_speed};
import package::math::{scaling, unit_or};
import package::still::keep::{keep, keep_without_splat};

// The points that may be on the surface.
struct Outermost {
    count: atomic<u32>,
    list: array<u32>,
}

var<storage, read_write> outermost: Outermost;
var<workgroup> outermost_count: u32;
var<storage, read_write> atomic_splats: AtomicSplats;
var<storage, read_write> piece_anchors: array<atomic<u32>, PIECE_SLOTS>;

// How far below a particle on a flat surface the mean of its neighbours lies.
const FLAT_OFFSET = 0.35;

// Whether all but two of the 27 octants at and around a point's own hold particles.
fn is_surrounded(own: Point) -> bool {
    let octant = octant_of(own.position);
    let first = (octant - 1) >> vec3(1u);
    var held = 0u;
    for (var which = 0; which < 8; which++) {
        let step = vec3(which & 1, (which >> 1u) & 1, which >> 2u);
        let range = buckets.ranges[bucket_of(first + step)];
        // Along each axis, both halves of the point's own cell count, and the near half of the other.
        let halves = select(select(vec3(0xaau, 0xccu, 0xf0u), vec3(0x55u, 0x33u, 0x0fu), step == vec3(1)), vec3(255u), first + step == octant >> vec3(1u));
        let is_own = range.y != 0u && all(cell_of(points[range.x].position) == first + step);
        held += select(0u, countOneBits((range.y >> 24u) & halves.x & halves.y & halves.z), is_own);
    }
    return held >= 25u;
}

// The same for ice and opaque liquids, which not every particle surrounds.
fn is_interior(own: Point) -> bool {
    for (var which = 0; which < 27; which++) {
        let cell = around(cell_of(own.position), which);
        let range = points_in(cell);
        if range.y - range.x < 8u {
            return false;
        }
        let first = points[range.x];
        if any(cell_of(first.position) != cell) || !is_neighbour(own, first) {
            return false;
        }
    }
    return true;
}

struct Axes {
    directions: mat3x3<f32>,
    deviations: vec3<f32>,
}

// The Jacobi eigenvalue method. Each turn clears the xy term and then cycles the axes.
fn principal_axes(covariance: mat3x3<f32>) -> Axes {
    var matrix = covariance;
    var directions = scaling(1.0);
    for (var turn = 0; turn < 9; turn++) {
        let gap = matrix[0].x - matrix[1].y;
        let twice = 2.0 * matrix[0].y;
        let tangent = twice * select(-1.0, 1.0, gap >= 0.0) / (abs(gap) + length(vec2(gap, twice)) + 1e-12);
        let cosine = inverseSqrt(1.0 + tangent * tangent);
        let sine = tangent * cosine;
        let rotation = mat3x3(-sine, cosine, 0.0, 0.0, 0.0, 1.0, cosine, sine, 0.0);
        matrix = transpose(rotation) * matrix * rotation;
        directions = directions * rotation;
    }
    return Axes(directions, sqrt(max(vec3(matrix[0].x, matrix[1].y, matrix[2].z), vec3(0.0))));
}

// Plain smoothing shrinks water away from its walls and rounds its edges. So in the bulk a particle moves only
// by how much its offset differs from that of a flat face or a square edge.
fn smoothing_shift(near: Neighbourhood, deviations: vec3<f32>) -> vec3<f32> {
    let offset = length(near.mean);
    let faces = dot(1.0 - smoothstep(vec3(0.52), vec3(0.7), deviations), vec3(1.0));
    let expected = FLAT_OFFSET * sqrt(max(faces, 1.0));
    let level = clamp(1.6 * (offset - expected) - 0.08, -0.5, 0.7) * smoothstep(0.05, 0.22, offset);
    return unit_or(near.mean, vec3(0.0)) * mix(0.85 * offset, level, smoothstep(3.8, 5.4, near.weight));
}

// Air is beaten in where water collides, and at crests that run outward (Ihmsen et al. 2012).
fn aeration_of(near: Neighbourhood, velocity: vec3<f32>) -> f32 {
    let speed = length(velocity);
    let trapped = smoothstep(0.16, 0.9, near.closing / lively_speed());
    let outrunning = smoothstep(0.4, 0.9, -dot(unit_or(near.mean, vec3(0.0)), velocity) / max(speed, 1e-6));
    let crest = outrunning * smoothstep(0.3, 0.6, length(near.mean));
    // Drops that have been torn off trail a little spray.
    let torn = 1.0 - smoothstep(1.5, 3.5, near.weight);
    return mix(saturate(trapped + 0.9 * crest), 0.12, torn) * smoothstep(0.5, 2.5, speed);
}

fn add_splat(index: u32, splat: Splat) {
    @if(STILL) keep(index, splat);
    @else atomic_splats.list[atomicAdd(&atomic_splats.count, 1u)] = splat;
}

@compute @workgroup_size(128)
fn find_outermost(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= buckets.total {
        return;
    }
    @if(STILL) keep_without_splat(id.x);
    @else {
        surface_samples[id.x] = SurfaceSample();
        set_smear(id.x, vec3(0.0), 1.0);
    }
    let own = points[id.x];
    if !(own.piece == 0u && is_surrounded(own)) && !(own.piece != 0u && is_interior(own)) {
        outermost.list[atomicAdd(&outermost.count, 1u)] = id.x;
    }
}

fn fit_ellipsoid(index: u32, near: Neighbourhood) {
    let own = points[index];
    let velocity = motions[index].velocity;
    let frozen = own.piece != 0u && !is_opaque_point(own);
    let offset = length(near.mean);
    let outward = unit_or(-near.mean, vec3(0.0));
    @if(!STILL) surface_samples[index] =
        SurfaceSample(outward * min(offset / FLAT_OFFSET, 1.0), select(aeration_of(near, velocity), 0.0, frozen));
    let is_alone = !frozen && near.weight < ALONE_BELOW;
    @if(!STILL) {
        let haste = smoothstep(0.8, 1.3, length(velocity) / lively_speed()) * (1.0 - smoothstep(100.0, 150.0, f32(near.crowd)));
        if is_alone || (haste > 0.0 && own.piece == 0u && liquid.crossings + liquid.meshed > 0u) {
            let slot = atomicAdd(&streamers.count, 1u);
            streamers.list[slot].index = index;
            streamers.list[slot].weight = near.weight;
            streamers.list[slot].haste = haste;
            atomicStore(&streamers.list[slot].best, 0u);
        }
        if is_alone {
            return;
        }
    }
    if offset < 0.04 && near.weight > 0.92 * FULL_WEIGHT {
        return;
    }

    let axes = principal_axes(near.covariance);
    var radii = DROP_RADIUS + 0.25 * axes.deviations + 0.65 * smoothstep(vec3(0.5), vec3(0.78), axes.deviations);
    var tag = 0u;
    let rise = dot(outward, liquid.up);
    if frozen {
        // Ice stands a little proud, so that level water meets it in a clear line.
        radii += 0.12 * smoothstep(1.0, 4.0, near.weight);
        let slot = own.piece % PIECE_SLOTS;
        tag = FROZEN | slot;
        @if(!STILL) atomicMax(&piece_anchors[slot], (u32(min(near.weight, 15.0) * 16.0) << 24u) | index);
    } else if rise > 0.3 && offset > 0.18 {
        tag = TOP_SURFACE;
    }
    tag |= select(0u, DROP, !frozen && near.weight < 2.5) | select(0u, ALONE, is_alone) | select(0u, OPAQUE, is_opaque_point(own));
    let along = axes.directions;
    let shape = mat3x3(along[0] * radii.x, along[1] * radii.y, along[2] * radii.z) * transpose(along);
    let centre = own.position + smoothing_shift(near, axes.deviations) * liquid.spacing;
    let edge = (outward - rise * liquid.up) * smoothstep(0.0, 0.4, rise) * smoothstep(3.8, 5.0, near.weight);
    add_splat(index, splat_from(centre, shape, tag, edge * smoothstep(0.1, 0.3, offset)));
}

@compute @workgroup_size(128)
fn fit_ellipsoids(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    if thread == 0u {
        outermost_count = atomicLoad(&outermost.count);
    }
    let count = workgroupUniformLoad(&outermost_count);
    for (var first = group.x * (128u / LANES); first < count; first += groups.x * (128u / LANES)) {
        let index = outermost.list[min(first + thread / LANES, count - 1u)];
        if liquid.specks > 0u {
            lane_moments[thread] = moments_of(index, thread % LANES, true);
        } else {
            lane_moments[thread] = moments_of(index, thread % LANES, false);
        }
        workgroupBarrier();
        if thread < 128u / LANES && first + thread < count {
            fit_ellipsoid(outermost.list[first + thread], neighbourhood_of(thread));
        }
        workgroupBarrier();
    }
}

@compute @workgroup_size(128)
fn fit_spheres(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= buckets.total {
        return;
    }
    let motion = motions[id.x];
    add_splat(id.x, sphere_of(drawn.particles[motion.source], length(motion.velocity)));
}
