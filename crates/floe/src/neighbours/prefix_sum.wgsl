// Turns the cells' counts into their starts. Workgroups cannot wait for each other, so one dispatch
// totals each span of cells and the next one scans.

import package::constants::SCAN_SPAN;
import package::neighbours::grid::neighbour_grid;

// The sort's counts and starts, four at a time.
var<storage, read_write> cell_count_quads: array<vec4<u32>>;
var<storage, read_write> span_totals: array<u32>;
var<storage, read_write> cell_start_quads: array<vec4<u32>>;

const THREADS = 256u;
const QUADS = SCAN_SPAN / THREADS / 4u;

var<workgroup> total: atomic<u32>;
var<workgroup> by_thread: array<u32, THREADS>;
var<workgroup> by_team: array<u32, 16>;

fn sum_of(quad: vec4<u32>) -> u32 {
    return quad.x + quad.y + quad.z + quad.w;
}

fn own_count(thread: u32) -> u32 {
    var sum = 0u;
    for (var quad = 0u; quad < QUADS; quad++) {
        sum += sum_of(cell_count_quads[thread * QUADS + quad]);
    }
    return sum;
}

fn add_to_total(lane: u32, term: u32) {
    if lane == 0u {
        atomicStore(&total, 0u);
    }
    workgroupBarrier();
    atomicAdd(&total, term);
}

@compute @workgroup_size(THREADS)
fn total_spans(@builtin(workgroup_id) span: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    add_to_total(lane, own_count(span.x * THREADS + lane));
    workgroupBarrier();
    if lane == 0u {
        span_totals[span.x] = atomicLoad(&total);
    }
}

@compute @workgroup_size(THREADS)
fn scan_spans(@builtin(workgroup_id) span: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let thread = span.x * THREADS + lane;
    var earlier = 0u;
    for (var other = lane; other < span.x; other += THREADS) {
        earlier += span_totals[other];
    }
    let own = own_count(thread);
    add_to_total(lane, earlier);
    by_thread[lane] = own;
    workgroupBarrier();

    // Teams of 16 threads need two barriers where a tree would need eight.
    var start = atomicLoad(&total);
    var in_team = 0u;
    for (var other = lane & ~15u; other < lane; other++) {
        in_team += by_thread[other];
    }
    if lane % 16u == 15u {
        by_team[lane / 16u] = in_team + own;
    }
    workgroupBarrier();
    start += in_team;
    for (var team = 0u; team < lane / 16u; team++) {
        start += by_team[team];
    }

    for (var quad = thread * QUADS; quad < (thread + 1u) * QUADS; quad++) {
        let count = cell_count_quads[quad];
        cell_start_quads[quad] = start + vec4(0u, count.x, count.x + count.y, count.x + count.y + count.z);
        cell_count_quads[quad] = vec4(0u);
        start += sum_of(count);
    }
    if (thread + 1u) * QUADS * 4u == neighbour_grid.mask + 1u {
        cell_start_quads[(thread + 1u) * QUADS].x = start;
    }
}
