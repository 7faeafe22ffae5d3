// Gives drops their shapes, and joins a stream that has thinned out into drops or clumps, each to the next.
// Lengths are in spacings.

import package::cloud::grid::{ALONE_BELOW, KERNEL_RADIUS, OPAQUE_PIECE, motions, points, points_in, set_smear, streamers};
import package::cloud::splat::{ALONE, AtomicSplats, DROP, DROP_RADIUS, OPAQUE, drop_shape, spheroid, splat_from};
import package::liquid::liquid;
import package::math::unit_or;

var<storage, read_write> atomic_splats: AtomicSplats;

// A follower is looked for in two by two cells of each of eight slabs.
const SEARCHED_CELLS = 32u;
const MAX_LINK = 17.0;
// A streamer's `best` is a score over the index of its follower.
const INDEX_BITS = 23u;

// The way from one point to another, and in w how sure it is, from 0 to 1, that the other follows it in a stream.
fn link_to(own: u32, other: u32, weight: f32) -> vec4<f32> {
    let velocity = motions[own].velocity;
    let speed = length(velocity);
    let back = -velocity / speed;
    let offset = (points[other].position - points[own].position) / liquid.spacing;
    let along = dot(offset, back);
    // The follower is where this one was, and has yet to gain what this one has from its fall.
    let delay = along * liquid.spacing / (0.5 * (speed + length(motions[other].velocity)));
    let on_arc = offset + 0.5 * liquid.up * liquid.gravity * delay * delay / liquid.spacing;
    var unlike = length(motions[other].velocity - liquid.up * liquid.gravity * delay - velocity) / speed;
    // A clump reaches past itself, and wobbles. Among drops, some line up by chance.
    var min_gap = 0.8 * min(weight, 5.5);
    if weight < ALONE_BELOW {
        min_gap = 0.5;
        unlike *= max(0.25 * along, 1.0);
    }
    let sure = (1.0 - smoothstep(0.8, 1.2, length(on_arc - back * dot(on_arc, back)))) * (1.0 - smoothstep(0.12, 0.22, unlike))
        * saturate(MAX_LINK - along) * f32(along > min_gap && points[other].piece == points[own].piece);
    return vec4(offset, sure);
}

@compute @workgroup_size(128)
fn find_followers(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let count = atomicLoad(&streamers.count);
    for (var item = id.x / SEARCHED_CELLS; item < count; item += 128u / SEARCHED_CELLS * groups.x) {
        if streamers.list[item].haste == 0.0 {
            continue;
        }
        let own = streamers.list[item].index;
        let start = points[own].position / (KERNEL_RADIUS * liquid.spacing);
        let back = -motions[own].velocity;
        let size = abs(back);
        let axis = select(select(vec3(0.0, 0.0, 1.0), vec3(0.0, 1.0, 0.0), size.y >= size.z), vec3(1.0, 0.0, 0.0), size.x >= max(size.y, size.z));
        let slab = floor(dot(start, axis)) + sign(dot(back, axis)) * f32(id.x % SEARCHED_CELLS / 4u) + 0.5;
        let middle = start + back * (slab - dot(start, axis)) / dot(back, axis);
        let cell = floor(middle + axis.yzx * (f32(id.x & 1u) - 0.5) + axis.zxy * (f32((id.x >> 1u) & 1u) - 0.5));
        let range = points_in(vec3<i32>(cell));
        var best = 0u;
        for (var other = range.x; other < range.y; other++) {
            let link = link_to(own, other, streamers.list[item].weight);
            let score = u32(500.0 * link.w / (1.0 + 0.4 * length(link.xyz)));
            best = max(best, select(0u, (score << INDEX_BITS) | other, score > 0u));
        }
        if best != 0u {
            atomicMax(&streamers.list[item].best, best);
        }
    }
}

fn add_drop(index: u32, weight: f32, link: vec4<f32>) {
    let drop = drop_shape(DROP_RADIUS + 0.1 * saturate(2.0 * (weight - 1.0)), motions[index].velocity);
    let apart = max(length(link.xyz), 0.5);
    // A rope holds one particle's volume in each link, or a little less, to go with the drops that it breaks into.
    let rope = spheroid(unit_or(link.xyz, liquid.up), 0.3 + 0.85 * apart, min(0.52 * inverseSqrt(apart) + 0.06, 0.46));
    let centre = points[index].position + 0.5 * link.w * link.xyz * liquid.spacing;
    let tag = DROP | ALONE | select(0u, OPAQUE, points[index].piece == OPAQUE_PIECE);
    atomic_splats.list[atomicAdd(&atomic_splats.count, 1u)] =
        splat_from(centre, drop * (1.0 - link.w) + rope * link.w, tag, vec3(0.0));
}

@compute @workgroup_size(128)
fn join_streams(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var item = id.x; item < atomicLoad(&streamers.count); item += 128u * groups.x) {
        let index = streamers.list[item].index;
        let weight = streamers.list[item].weight;
        let best = atomicLoad(&streamers.list[item].best);
        var link = vec4(0.0);
        if best != 0u {
            link = link_to(index, best % (1u << INDEX_BITS), weight);
            link.w = smoothstep(0.0, 0.5, link.w) * streamers.list[item].haste;
        }
        set_smear(index, link.xyz * link.w, max(smoothstep(1.02, 1.3, weight), link.w));
        if weight < ALONE_BELOW {
            add_drop(index, weight, link);
        }
    }
}
