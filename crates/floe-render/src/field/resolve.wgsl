// Turns each brick's deposits into its nodes. The surface is that of Zhu and Bridson 2005: a point is inside if it is
// within a radius of the mean of the particles around it. A node keeps the vector from that mean, and not its length,
// so that filtering leaves sheets and ropes whole that are thinner than a cell.

import package::colliders::cut_margin;
import package::faces::{FACE_RANGE, Face, MAX_FACES, find_faces, found_face, has_colliders};
import package::field::bricks::{
    BRICK, CUT, DEPOSIT_UNIT, FULL, NO_CUT, TO_CUTS, VOID, WRAPS, atlas_corner, atomic_field, bricks, deposit_slot,
    is_in_table, position_at, site, table_slot,
};
import package::liquid::liquid;
import package::math::unit_or;
import package::surface::scene::meets_solid;

var<storage> deposits: array<vec2<u32>>;
var new_atlas: texture_storage_3d<rgba16float, write>;

// The radius in the bulk, in spacings, which puts the surface half a spacing above the top particles.
const BULK_RADIUS = 0.74;
// A brick's nodes, with two more on each side.
const SIDE = 12;
const LINES = SIDE * SIDE;
// In `findings`, above the extent.
const SOME_OUTSIDE = 1u << 24u;
const SOME_CUT = 1u << 25u;
const SOME_WRAPS = 1u << 26u;

// For each node, as halves: the weighted sum of the particles' offsets from it, and their weight.
var<workgroup> sums: array<vec2<u32>, SIDE * LINES>;
var<workgroup> entries: array<u32, 27>;
var<workgroup> findings: atomic<u32>;
var<workgroup> is_in_use: bool;

fn sum_at(slot: i32) -> vec4<f32> {
    return vec4(unpack2x16float(sums[slot].x), unpack2x16float(sums[slot].y));
}

fn set_sum(slot: i32, sum: vec4<f32>) {
    sums[slot] = vec2(pack2x16float(sum.xy), pack2x16float(sum.zw));
}

fn deposited(node: vec3<i32>) -> vec4<f32> {
    let which = (node + BRICK) / BRICK;
    let entry = entries[which.x + 3 * (which.y + 3 * which.z)];
    if entry == 0u {
        return vec4(0.0);
    }
    let words = deposits[deposit_slot(entry, node + BRICK - BRICK * which)];
    let weight = words.x & 0xffffu;
    let y = bitcast<i32>(words.y << 16u) >> 16u;
    return vec4<f32>(vec4(bitcast<i32>(words.x) >> 16u, y, (bitcast<i32>(words.y) - y) >> 16u, i32(weight))) / DEPOSIT_UNIT;
}

// Blurs a line of nodes by 1, 2, 1.
fn blur_line(first: i32, stride: i32, axis: vec3<f32>) {
    var before = sum_at(first);
    var own = sum_at(first + stride);
    for (var node = 1; node < SIDE - 1; node++) {
        let after = sum_at(first + (node + 1) * stride);
        set_sum(first + node * stride, 0.25 * (before + 2.0 * own + after + vec4(axis * (after.w - before.w), 0.0)));
        before = own;
        own = after;
    }
}

const MIN_WEIGHT = 2e-3;

// How much the vectors of two neighbours along an axis point at each other.
fn convergence(low: vec4<f32>, high: vec4<f32>, axis: i32) -> f32 {
    return select(0.0, high[axis] / high.w - low[axis] / low.w, min(low.w, high.w) > MIN_WEIGHT);
}

// Midway between two bodies the mean is near too, though no liquid is. There the vectors converge.
fn gap_at(slot: i32, sum: vec4<f32>) -> f32 {
    var gap = 0.0;
    var stride = 1;
    for (var axis = 0; axis < 3; axis++) {
        gap += max(max(convergence(sum_at(slot - stride), sum, axis), convergence(sum, sum_at(slot + stride), axis)), 0.0);
        stride *= SIDE;
    }
    return gap;
}

fn radius_of(weight: f32, outward: vec3<f32>, gap: f32) -> f32 {
    // How many particles at the mean would give this weight: 1 for a drop, 2.3 in a rope and 5.2 in a sheet.
    let gathered = weight * 11.94 * exp(min(dot(outward, outward), 4.0) / 1.75);
    return BULK_RADIUS * pow(min(gathered / 6.2, 1.0), 0.36) - 1.3 * smoothstep(0.8, 1.5, gap);
}

// A host that gives no colliders still has its picture: water that ends just short of what it shows is taken to lie
// against an upright face.
fn face_in_picture(place: vec3<f32>, outward: vec3<f32>) -> Face {
    let level = outward - liquid.up * dot(outward, liquid.up);
    let onward = unit_or(level, vec3(0.0));
    let meets = length(level) > 0.15 && meets_solid(liquid.spacing * (place - site.focus_place), liquid.spacing * onward) > 0.5;
    return Face(-onward, select(FACE_RANGE, 0.99 * FACE_RANGE, meets), 0u, false);
}

// Gives its `findings`.
fn resolve_node(number: u32, brick: vec3<i32>, node: vec3<i32>) -> u32 {
    let slot = dot(node + 2, vec3(1, SIDE, LINES));
    let sum = sum_at(slot);
    var shape = vec4(0.0, 0.0, 0.0, -VOID);
    var cuts = vec3(NO_CUT);
    var wraps = false;
    if sum.w > MIN_WEIGHT {
        var outward = -sum.xyz / sum.w;
        let gap = gap_at(slot, sum);
        let radius = radius_of(sum.w, outward, gap);
        if length(outward) > 0.04 || sum.w < 0.9 {
            // The faces are looked for from the liquid's side of them.
            let back = outward * smoothstep(0.3, 0.6, length(outward));
            find_faces(position_at(vec3<f32>(BRICK * brick + node) - back));
            var behind_mean = 0u;
            for (var rank = 0u; rank < MAX_FACES; rank++) {
                var face = found_face(rank);
                if rank == 0u && site.takes_all == 0u && !has_colliders() {
                    face = face_in_picture(vec3<f32>(BRICK * brick + node) - back, outward);
                }
                if face.distance < FACE_RANGE {
                    behind_mean += u32(dot(face.normal, back) > 0.2);
                    // The liquid goes straight on into a face, where it is cut off square.
                    outward -= face.normal * min(dot(outward, face.normal), 0.0);
                    let past = cut_margin(face) - face.distance - dot(face.normal, back);
                    cuts = select(cuts, max(cuts, vec3(past)), abs(face.normal) > vec3(0.4));
                    // Inside a hull's edge, the next node is past another face, and no channel would say so for both.
                    cuts = select(cuts, max(cuts, vec3(past)), gap > 0.15 && past > 0.2);
                }
            }
            // Where liquid lies round the edge of a hull, its mean is inside that edge.
            cuts = select(cuts, vec3(3.0 * VOID), behind_mean > 1u && gap > 0.3);
            wraps = gap > 0.15 && any(cuts > vec3(0.0));
        }
        shape = vec4(outward, radius);
    }
    let texel = atlas_corner(number) + vec3<u32>(node);
    textureStore(new_atlas, texel, shape);
    textureStore(new_atlas, texel + TO_CUTS, vec4(cuts, deposited(node).w));
    let cut = max(cuts.x, max(cuts.y, cuts.z));
    let outside = max(length(shape.xyz) - shape.w, cut);
    let planes = vec3(1u, 0x100u, 0x10000u) << vec3<u32>(node);
    return select(0u, planes.x | planes.y | planes.z, outside < 0.6)
        | select(0u, SOME_OUTSIDE, outside > -0.05) | select(0u, SOME_CUT, cut > NO_CUT) | select(0u, SOME_WRAPS, wraps);
}

@compute @workgroup_size(LINES)
fn resolve_bricks(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let lane = i32(thread);
    let brick = bricks[group.x].coordinates;
    if lane == 0 {
        is_in_use = bricks[group.x].extent != 0u;
        atomicStore(&findings, 0u);
    }
    if !workgroupUniformLoad(&is_in_use) {
        return;
    }
    let coverage = atomic_field.coverage;
    if lane < 27 {
        let other = brick + vec3(lane % 3, lane / 3 % 3, lane / 9) - 1;
        entries[lane] = 0u;
        if is_in_table(coverage, other) {
            entries[lane] = atomicLoad(&atomic_field.table[table_slot(coverage, other)]);
        }
    }
    workgroupBarrier();
    let line = vec2(lane % SIDE, lane / SIDE);
    for (var z = 0; z < SIDE; z++) {
        set_sum(lane + LINES * z, deposited(vec3(line, z) - 2));
    }
    blur_line(lane, LINES, vec3(0.0, 0.0, 1.0));
    workgroupBarrier();
    blur_line(line.x + LINES * line.y, SIDE, vec3(0.0, 1.0, 0.0));
    workgroupBarrier();
    blur_line(SIDE * lane, 1, vec3(1.0, 0.0, 0.0));
    workgroupBarrier();
    var own = 0u;
    for (var node = lane; node < 512; node += LINES) {
        own |= resolve_node(group.x, brick, vec3(node & 7, (node >> 3u) & 7, node >> 6u));
    }
    atomicOr(&findings, own);
    workgroupBarrier();
    if lane == 0 {
        let found = atomicLoad(&findings);
        let is_full = (found & SOME_OUTSIDE) == 0u;
        bricks[group.x].extent = select(found & 0xffffffu, 0u, is_full);
        let flags = select(0u, FULL, is_full) | select(0u, CUT, (found & SOME_CUT) != 0u)
            | select(0u, WRAPS, (found & SOME_WRAPS) != 0u);
        atomicOr(&atomic_field.table[table_slot(coverage, brick)], flags);
    }
}
