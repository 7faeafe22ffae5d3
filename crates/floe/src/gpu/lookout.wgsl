// Once a window, finds how far each particle can go before a solid or a force matters to it, and lists
// the eight nearest solids that it can meet unless it strays too far.

@group(0) @binding(4) var<storage, read> places: array<Place>;
@group(0) @binding(5) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(6) var<storage, read_write> lists: array<vec4<u32>>;
@group(0) @binding(7) var<storage, read_write> shore: Shore;

// Room for a particle, and for a free body, to stray beyond where its speed takes it. One particle
// that outruns its list and walks the tree holds up a whole substep, so the first is generous.
const LEEWAY = 2.5;
const BODY_LEEWAY = 0.75;

const NONE = 0xffffffffu;
const DISTANCE_STEPS = 256.0;

// No face of a solid comes nearer to a place during the window.
fn least_distance(index: u32, place: vec3<i32>) -> f32 {
    let arm = between(solids[index].pivot, place);
    let point = own_point(index, arm);
    let flags = solids[index].flags;
    var apart: f32;
    if solids[index].kind == MESH {
        let leaf = mesh_leaf(solids[index].mesh, point);
        apart = select(0.0, leaf.clearance, leaf.list == 0u);
    } else {
        apart = outer_surface(solids[index].kind, solids[index].size, point).w;
        apart = select(apart, abs(apart), (flags & THIN) != 0u);
    }
    if (flags & FIXED) != 0u {
        return apart;
    }
    let approach = length(velocity_at(index, arm)) + length(solids[index].spin) * LOOKOUT;
    return apart - approach * window_seconds() - select(0.0, BODY_LEEWAY, (flags & FREE) != 0u);
}

// A moving solid's box holds wherever it may be in the whole tick; this is about where it is now.
fn may_reach(index: u32, low: vec3<i32>, high: vec3<i32>) -> bool {
    if (solids[index].flags & FIXED) != 0u {
        return true;
    }
    let size = solids[index].size;
    let arm = rotate(solids[index].rotation, solids[index].offset);
    let radius = select(length(size), size.x + size.y, solids[index].kind == CAPSULE);
    let speed = length(velocity_at(index, arm)) + length(solids[index].spin) * radius;
    let middle = solids[index].pivot + to_units(arm);
    return length(between(middle, clamp(middle, low, high))) < radius + speed * window_seconds() + BODY_LEEWAY + LOOKOUT;
}

fn distance_to_box(index: u32, place: vec3<i32>) -> f32 {
    let outside = abs(between(place, clamp(place, solids[index].low, solids[index].high)));
    return max(outside.x, max(outside.y, outside.z));
}

@compute @workgroup_size(GROUP)
fn lookout(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let slot = min(slot_of(thread), params.slots - 1u);
    let place = places[slot].position;
    let tag = select(EMPTY, places[slot].extra, slot == slot_of(thread));
    let motion = motions[slot];
    let is_liquid = (tag & (RIGID | DEAD)) == 0u;
    let horizon = REACH + min(length(motion.velocity) * window_seconds(), 100.0) + LEEWAY;
    var unlisted = horizon;
    // The tree's boxes already allow for the solids' own motion, and for LOOKOUT.
    let margin = max(unlisted - LOOKOUT, 0.0);
    mark_nearby(lane, is_liquid, place, i32(margin * params.units_per_spacing), 0u, params.tree_end);
    if tag == EMPTY || (tag & RIGID) != 0u {
        return;
    }

    // In the tree's order, on which the hiding of faces depends.
    var listed = vec4(NONE);
    var count = 0u;
    // For when more than eight are in sight: each is a distance over an index, nearest first.
    var nearest = array(NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE);
    var least = unlisted;
    for (var index = next_nearby(); index < params.tree_end; index = next_nearby()) {
        if solids[index].kind == BRANCH || distance_to_box(index, place) > margin {
            continue;
        }
        let apart = least_distance(index, place);
        least = min(least, apart);
        if apart >= horizon {
            continue;
        }
        let entry = (~index & 0xffffu) << (count % 2u * 16u);
        listed ^= select(vec4(0u), vec4(entry), vec4(0u, 1u, 2u, 3u) == vec4(count / 2u));
        count++;
        var spare = (u32(max(apart, 0.0) * DISTANCE_STEPS) << 16u) | (index & 0xffffu);
        for (var k = 0u; k < 8u; k++) {
            let further = max(nearest[k], spare);
            nearest[k] = min(nearest[k], spare);
            spare = further;
        }
        unlisted = min(unlisted, f32(spare >> 16u) / DISTANCE_STEPS);
    }
    if is_watched() {
        let even = vec4(nearest[0], nearest[2], nearest[4], nearest[6]) & vec4(0xffffu);
        let odd = vec4(nearest[1], nearest[3], nearest[5], nearest[7]) << vec4(16u);
        lists[params.list_blocks * params.slots + slot] = vec4(vec3<u32>(place), bitcast<u32>(unlisted - REACH));
        lists[(params.list_blocks + 1u) * params.slots + slot] = select(listed, even | odd, count > 8u);
    }
    for (var force = params.drains_end; force < params.forces_end; force++) {
        least = min(least, REACH - 0.01 + distance_to_box(force, place));
    }

    // Where no solid moves, the last substep's wall density still holds.
    motions[slot].extra = select(min(motion.extra, 0.0), least, least >= REACH);
    if least < REACH {
        shore.rows[atomicAdd(&shore.count, 1u)].w = slot;
    }
}
