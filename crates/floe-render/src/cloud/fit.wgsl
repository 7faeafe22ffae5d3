// Anisotropic kernels: fits an ellipsoid to each surface particle's neighbours, after Yu and Turk 2013.
// Lengths are in spacings. With STILL, the results go into a page of still water.

import package::cloud::grid::{
    ALONE_BELOW, FULL_WEIGHT, KERNEL_RADIUS, OPAQUE_PIECE, Point, SurfaceSample, around, bucket_of, buckets, cell_of, drawn,
    kernel_weight, motions, octant_of, points, points_in, set_smear, streamers, surface_samples,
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
var<storage, read_write> atomic_splats: AtomicSplats;
var<storage, read_write> piece_anchors: array<atomic<u32>, PIECE_SLOTS>;

// How far below a particle on a flat surface the mean of its neighbours lies.
const FLAT_OFFSET = 0.35;

struct Neighbourhood {
    weight: f32,
    mean: vec3<f32>,
    covariance: mat3x3<f32>,
    // The mean speed at which neighbours close in, m/s.
    closing: f32,
    // The points in all 27 cells: over 400 in the bulk.
    crowd: u32,
}

// Water counts ice as a neighbour, so that it lies flat against it. Ice counts only its own piece, so that
// its shape is still. An opaque liquid counts all but the clear ones, so that it has a surface under them.
fn is_neighbour(own: Point, other: Point) -> bool {
    return (own.piece == 0u) | (own.piece == other.piece) | (is_opaque_point(own) & (other.piece != 0u));
}

fn is_opaque_point(point: Point) -> bool {
    @if(BLEND) return point.piece == OPAQUE_PIECE;
    @else return false;
}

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

fn neighbourhood_of(own: Point, velocity: vec3<f32>) -> Neighbourhood {
    var total = 0.0;
    var sum = vec3(0.0);
    var squares = vec3(0.0);
    var products = vec3(0.0);
    var closing = 0.0;
    var crowd = 0u;
    let home = cell_of(own.position);
    let scale = 1.0 / liquid.spacing;
    let within = own.position / (KERNEL_RADIUS * liquid.spacing) - vec3<f32>(home);
    for (var which = 0; which < 27; which++) {
        var range = points_in(around(home, which));
        crowd += range.y - range.x;
        let step = vec3<f32>(around(vec3(0), which));
        let gap = max(step * (0.5 * step + 0.5 - within), vec3(0.0));
        // What is as far as this weighs next to nothing.
        range.y = select(range.y, range.x, dot(gap, gap) > 0.8);
        // Four at a time and without branches, so that the loads wait for memory together.
        for (var first = range.x; first < range.y; first += 4u) {
            for (var next = 0u; next < 4u; next++) {
                let index = min(first + next, range.y - 1u);
                let other = points[index];
                let offset = (other.position - own.position) * scale;
                let counts = (first + next < range.y) & is_neighbour(own, other);
                let weight = select(0.0, kernel_weight(offset, KERNEL_RADIUS), counts);
                total += weight;
                sum += weight * offset;
                squares += weight * offset * offset;
                products += weight * offset.yzx * offset.zxy;
                if liquid.specks > 0u {
                    closing += weight * max(dot(velocity - motions[index].velocity, offset), 0.0);
                }
            }
        }
    }
    total = max(total, 1.0);
    let mean = sum / total;
    let d = squares / total - mean * mean;
    let s = products / total - mean.yzx * mean.zxy;
    return Neighbourhood(total, mean, mat3x3(d.x, s.z, s.y, s.z, d.y, s.x, s.y, s.x, d.z), closing / total, crowd);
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

// It leaves early, with one thread for each point. In a loop, or in a function that returns the splat, it is a
// quarter slower on an H200.
@compute @workgroup_size(128)
fn fit_ellipsoids(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= atomicLoad(&outermost.count) {
        return;
    }
    let index = outermost.list[id.x];
    let own = points[index];
    let velocity = motions[index].velocity;
    let near = neighbourhood_of(own, velocity);
    let frozen = own.piece != 0u && !is_opaque_point(own);
    let offset = length(near.mean);
    let outward = unit_or(-near.mean, vec3(0.0));
    @if(!STILL) surface_samples[index] =
        SurfaceSample(outward * min(offset / FLAT_OFFSET, 1.0), select(aeration_of(near, velocity), 0.0, frozen));
    let is_alone = !frozen && near.weight < ALONE_BELOW;
    @if(!STILL) {
        let haste = smoothstep(0.8, 1.3, length(velocity) / lively_speed()) * (1.0 - smoothstep(100.0, 150.0, f32(near.crowd)));
        if is_alone || (haste > 0.0 && own.piece == 0u && liquid.crossings > 0u) {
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
fn fit_spheres(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= buckets.total {
        return;
    }
    let motion = motions[id.x];
    add_splat(id.x, sphere_of(drawn.particles[motion.source], length(motion.velocity)));
}
