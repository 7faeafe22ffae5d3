// Links each block to its neighbours and groups, and finds the viewpoints of its contested nodes.

import package::constants::{BLOCK_NODES, GROUP_LEVELS};
import package::pressure::block_table::{find_block, insert, key_of, uniform_block_count};
import package::pressure::storage::{GROUPS, NEIGHBOURS, place_of, set_header};
import package::pressure::visibility::find_viewpoints;

@compute @workgroup_size(BLOCK_NODES)
fn link_blocks(
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    let count = uniform_block_count(lane);
    for (var block = group.x; block < count; block += groups.x) {
        let place = place_of(block);
        if lane < 6u {
            let step = vec3<u32>(vec3(lane % 3u) == vec3(0u, 1u, 2u));
            set_header(block, NEIGHBOURS + lane, find_block(select(place + step, place - step, lane < 3u)));
        }
        // In another warp, so that the two searches overlap.
        let level = lane - 32u;
        if level < GROUP_LEVELS {
            set_header(block, GROUPS + level, insert(key_of(place >> vec3(level + 1u), level + 1u)).x);
        }
        find_viewpoints(block, lane);
    }
}
