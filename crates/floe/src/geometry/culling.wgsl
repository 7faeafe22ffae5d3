// A workgroup's particles lie close together, so its threads share the search for the primitives that
// any of them may meet. That beats a walk of the BVH each, which is one long chain of loads.

import package::constants::{GROUP, SHAPELESS};
import package::root::{may_reach, primitive_at, skip_from};

// Primitives whose indices differ by a multiple of this share a mark.
const MARKS = 32u * GROUP;

// So few are simply all tried.
const FEW_PRIMITIVES = 8u;

var<workgroup> group_box: array<atomic<u32>, 6>;
var<workgroup> marks: array<atomic<u32>, GROUP>;

var<private> nearby_count: u32;
var<private> marks_word: u32;
var<private> marks_left: u32;
var<private> last_nearby: u32;

// Marks those of the kernel's `count` primitives whose boxes come within `margin` of any thread's position,
// and that its `may_reach` passes for the box around all that. All threads must call it, once.
fn mark_nearby(lane: u32, is_present: bool, position: vec3<i32>, margin: i32, count: u32) {
    nearby_count = count;
    last_nearby = nearby_count;
    if count <= FEW_PRIMITIVES {
        marks_left = (1u << nearby_count) - 1u;
        return;
    }
    atomicStore(&marks[lane], 0u);
    atomicStore(&group_box[lane % 6u], 0u);
    workgroupBarrier();
    // Both corners are kept as greatest distances from an end.
    const MIDDLE = 1u << 31u;
    for (var axis = 0u; axis < 3u && is_present; axis++) {
        atomicMax(&group_box[axis], ~(u32(position[axis] - margin) ^ MIDDLE));
        atomicMax(&group_box[3u + axis], u32(position[axis] + margin) ^ MIDDLE);
    }
    workgroupBarrier();
    let group_min = vec3<i32>(~vec3(atomicLoad(&group_box[0]), atomicLoad(&group_box[1]), atomicLoad(&group_box[2])) ^ vec3(MIDDLE));
    let group_max = vec3<i32>(vec3(atomicLoad(&group_box[3]), atomicLoad(&group_box[4]), atomicLoad(&group_box[5])) ^ vec3(MIDDLE));
    let share = (nearby_count + GROUP - 1u) / GROUP;
    let share_end = min((lane + 1u) * share, count);
    for (var index = lane * share; index < share_end;) {
        let shape = primitive_at(index);
        let meets = all(group_max >= shape.min) && all(group_min <= shape.max);
        if meets && shape.kind != SHAPELESS && may_reach(index, group_min, group_max) {
            atomicOr(&marks[index % MARKS / 32u], 1u << (index % 32u));
        }
        index = max(index + 1u, select(skip_from(index), 0u, meets));
    }
    workgroupBarrier();
    marks_left = atomicLoad(&marks[0]);
}

// The next marked primitive, in the same order for every workgroup; after the last, the count.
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
    return last_nearby;
}
