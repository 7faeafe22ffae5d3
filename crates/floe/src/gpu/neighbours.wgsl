// Calls the kernel's `visit` for each neighbour of a particle, and any number of times for the
// particle itself. `is_listed` may rule out more of a crowded particle's candidates.

@group(0) @binding(3) var<storage, read> lists: array<vec4<u32>>;

fn visit_neighbours(slot: u32, tag: u32) {
    let blocks = (tag >> BLOCKS_SHIFT) & SPILLED;
    if blocks == SPILLED {
        for (var half = 0u; half < 18u; half++) {
            let ranges = lists[half / 2u * params.slots + slot];
            let range = select(ranges.xy, ranges.zw, half % 2u == 1u);
            for (var other = range.x; other < range.y; other++) {
                if is_listed(slot, other) {
                    visit(other);
                }
            }
        }
        return;
    }
    var next = lists[slot];
    for (var block = 1u; block <= blocks; block++) {
        // Fetched a turn ahead, so that its latency hides behind the gathers.
        let others = next;
        if block < blocks {
            next = lists[block * params.slots + slot];
        }
        visit(others.x);
        visit(others.y);
        visit(others.z);
        visit(others.w);
    }
}

// The kernel's `u`, for a distance in position units.
fn nearness_of(apart: vec3<f32>) -> f32 {
    return nearness_in(apart, params.spacings_per_unit);
}

// The same for a distance in units of this many spacings.
fn nearness_in(apart: vec3<f32>, unit: f32) -> f32 {
    return saturate(1.0 - dot(apart, apart) * (unit * unit / (SUPPORT * SUPPORT)));
}

fn polynomial(terms: array<f32, 5>, u: f32) -> f32 {
    return terms[0] + u * (terms[1] + u * (terms[2] + u * (terms[3] + u * terms[4])));
}
