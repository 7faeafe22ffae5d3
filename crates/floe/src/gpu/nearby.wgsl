// A workgroup's particles lie close together, so its threads share the search for the solids that
// any of them may meet. That beats a walk of the tree each, which is one long chain of loads.

// Solids whose indices differ by a multiple of this share a mark.
const MARKS = 32u * GROUP;

// So few are simply all tried.
const FEW_SOLIDS = 8u;

var<workgroup> group_box: array<atomic<u32>, 6>;
var<workgroup> marks: array<atomic<u32>, GROUP>;

var<private> first_nearby: u32;
var<private> nearby_count: u32;
var<private> marks_word: u32;
var<private> marks_left: u32;
var<private> last_nearby: u32;

// Marks the solids from `first` to `end` whose boxes come within `margin` of any thread's place, and
// that the kernel's `may_reach` passes for the box around all that. All threads must call it, once.
fn mark_nearby(lane: u32, is_present: bool, place: vec3<i32>, margin: i32, first: u32, end: u32) {
    first_nearby = first;
    nearby_count = end - first;
    last_nearby = nearby_count;
    if end - first <= FEW_SOLIDS {
        marks_left = (1u << nearby_count) - 1u;
        return;
    }
    // Shared memory starts at zero, so both corners are kept as greatest distances from an end.
    const MIDDLE = 1u << 31u;
    for (var axis = 0u; axis < 3u && is_present; axis++) {
        atomicMax(&group_box[axis], ~(u32(place[axis] - margin) ^ MIDDLE));
        atomicMax(&group_box[3u + axis], u32(place[axis] + margin) ^ MIDDLE);
    }
    workgroupBarrier();
    let low = vec3<i32>(~vec3(atomicLoad(&group_box[0]), atomicLoad(&group_box[1]), atomicLoad(&group_box[2])) ^ vec3(MIDDLE));
    let high = vec3<i32>(vec3(atomicLoad(&group_box[3]), atomicLoad(&group_box[4]), atomicLoad(&group_box[5])) ^ vec3(MIDDLE));
    let share = (nearby_count + GROUP - 1u) / GROUP;
    let share_end = min(first + (lane + 1u) * share, end);
    for (var index = first + lane * share; index < share_end;) {
        let meets = all(high >= solids[index].low) && all(low <= solids[index].high);
        if meets && solids[index].kind != BRANCH && may_reach(index, low, high) {
            atomicOr(&marks[(index - first) % MARKS / 32u], 1u << ((index - first) % 32u));
        }
        index = max(index + 1u, select(solids[index].skip, 0u, meets));
    }
    workgroupBarrier();
    marks_left = atomicLoad(&marks[0]);
}

// The next marked solid, in the same order for every workgroup; after the last, the end.
fn next_nearby() -> u32 {
    last_nearby += MARKS;
    if last_nearby >= nearby_count {
        while marks_left == 0u && 32u * (marks_word + 1u) < min(nearby_count, MARKS) {
            marks_word++;
            marks_left = atomicLoad(&marks[marks_word]);
        }
        last_nearby = select(32u * marks_word + firstTrailingBit(marks_left), nearby_count, marks_left == 0u);
        marks_left &= marks_left - 1u;
    }
    return first_nearby + last_nearby;
}
