// Links each block to its neighbours and groups, and finds the viewpoints of its contested nodes.

import package::constants::GROUP_LEVELS;
import package::pressure::block_table::{find_block, insert, key_of, uniform_block_count};
import package::pressure::storage::{GROUPS, NEIGHBOURS, place_of, set_header};
import package::pressure::visibility::{ROW_THREADS, clear_extremes, find_viewpoints};

// A warp of its own does the linking, while the others look at the water.
const FIRST_LINKER = 128u;

@compute @workgroup_size(FIRST_LINKER + 32u)
fn link_blocks(
    @builtin(local_invocation_index) thread: u32,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    const_assert 25u * ROW_THREADS <= FIRST_LINKER;
    let count = uniform_block_count(thread);
    for (var block = group.x; block < count; block += groups.x) {
        let place = place_of(block);
        clear_extremes(thread);
        let way = thread - FIRST_LINKER;
        if way < 6u {
            let step = vec3<u32>(vec3(way % 3u) == vec3(0u, 1u, 2u));
            set_header(block, NEIGHBOURS + way, find_block(select(place + step, place - step, way < 3u)));
        }
        let level = way - 6u;
        if level < GROUP_LEVELS {
            set_header(block, GROUPS + level, insert(key_of(place >> vec3(level + 1u), level + 1u)).x);
        }
        find_viewpoints(block, thread);
    }
}
