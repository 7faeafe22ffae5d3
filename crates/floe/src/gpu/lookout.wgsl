// Among many solids, walking their tree in every substep costs more than the water does. So each
// particle walks it once a window, and lists the solids that it can meet unless it strays too far.

@group(0) @binding(4) var<storage, read> places: array<Place>;
@group(0) @binding(5) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(6) var<storage, read_write> lists: array<vec4<u32>>;

// Room to stray beyond where its speed takes it.
const LEEWAY = 0.75;

// No face of a solid is nearer than this.
fn least_distance(index: u32, place: vec3<i32>) -> f32 {
    if solids[index].kind == MESH {
        return 0.0;
    }
    let point = own_point(index, between(solids[index].pivot, place));
    let apart = outer_surface(solids[index].kind, solids[index].size, point).w;
    return select(apart, abs(apart), (solids[index].flags & THIN) != 0u);
}

@compute @workgroup_size(GROUP)
fn lookout(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots || places[slot].extra == EMPTY {
        return;
    }
    let place = places[slot].position;
    let motion = motions[slot];
    let window = 2.0 * (params.lead + params.dt);
    let stray = length(motion.velocity) * window + LEEWAY;
    let horizon = REACH + stray + params.solid_speed * window;
    // The tree's boxes already allow for the solids' own motion, and for LOOKOUT.
    let margin = to_units(vec3(max(REACH + stray - LOOKOUT, 0.0)));

    var listed = vec4(0xffffffffu);
    var count = 0u;
    var least = LOOKOUT;
    let is_ice = (places[slot].extra & RIGID) != 0u;
    var next = select(0u, params.tree_end, is_ice);
    while next < params.tree_end {
        let index = next;
        let inside = all(place + margin >= solids[index].low) && all(place - margin <= solids[index].high);
        next = select(solids[index].skip, index + 1u, inside);
        if inside && solids[index].kind != BRANCH {
            let apart = least_distance(index, place);
            least = min(least, apart);
            if apart < horizon {
                let entry = (index ^ 0xffffu) << (count % 2u * 16u);
                listed ^= select(vec4(0u), vec4(entry), vec4(0u, 1u, 2u, 3u) == vec4(count / 2u));
                count++;
            }
        }
    }
    let trusted = select(stray, 0.0, count > 8u || is_ice);
    lists[MOST_BLOCKS * params.slots + slot] = vec4(vec3<u32>(place), bitcast<u32>(trusted));
    lists[(MOST_BLOCKS + 1u) * params.slots + slot] = listed;
    if !is_ice {
        motions[slot].extra = max(motion.extra, least);
    }
}
