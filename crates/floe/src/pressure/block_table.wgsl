// A hash table of the blocks, and of their groups. Threads fill it in any order, so a block's index differs from run
// to run; but no result depends on it, since all sums that cross blocks are integers.

import package::constants::{ABSENT, ENTRIES_PER_BLOCK, GROUP, TABLE_HEADER_QUADS};
import package::dispatch::slot_of;
import package::params::params;
import package::pressure::nodes::{corner_offset, node_index};
import package::pressure::storage::{ENTRY, PLACE, set_header};

// A header, and then entries of eight words.
var<storage, read_write> block_table: array<atomic<u32>>;
// The same for kernels that only read, four words at a time.
var<storage, read> block_table_quads: array<vec4<u32>>;

// Copies of the solver's two dot products, a quad of digits each. Atomics on one address queue up.
var<storage, read_write> dots: array<atomic<u32>>;
var<storage, read> dot_quads: array<vec4<u32>>;

// The words of the header.
const BLOCK_COUNT = 0u;
const IS_CONTESTED = 1u;

// The words of an entry, after the two of its key. A group's residual and diagonal follow, two words each.
const INDEX = 2u;
const IS_BY_WALL = 3u;

fn entry_count() -> u32 {
    return ENTRIES_PER_BLOCK * params.max_blocks;
}

fn first_quad_of(entry: u32) -> u32 {
    return TABLE_HEADER_QUADS + 2u * entry;
}

// Level 0 is of blocks. A place has 17 bits, and neither word of a key is zero.
fn key_of(place: vec3<u32>, level: u32) -> vec2<u32> {
    return vec2(place.x | ((place.y & 0x1fffu) << 18u), (place.y >> 13u) | (place.z << 5u) | (level << 24u)) | vec2(1u << 31u);
}

fn home_of(key: vec2<u32>) -> u32 {
    let mixed = key.x * 0x9e3779b1u + key.y * 0x85ebca77u;
    return (((mixed ^ (mixed >> 15u)) * 0xc2b2ae3du) >> 4u) % entry_count();
}

fn next_entry(entry: u32) -> u32 {
    return select(entry + 1u, 0u, entry + 1u == entry_count());
}

// What a word of a key holds once this has been offered to it, and whether the offer was taken.
fn offer(word: u32, value: u32) -> vec2<u32> {
    var held = atomicLoad(&block_table[word]);
    while held == 0u {
        let tried = atomicCompareExchangeWeak(&block_table[word], 0u, value);
        if tried.exchanged {
            return vec2(value, 1u);
        }
        held = tried.old_value;
    }
    return vec2(held, 0u);
}

// A key's entry, and whether this thread made it. Any thread that agrees with the first word may set the second, so
// none waits for another. It gives up if the table is full, which takes too many blocks.
fn insert(key: vec2<u32>) -> vec2<u32> {
    var entry = home_of(key);
    for (var tries = 1u; tries <= entry_count(); tries++) {
        if offer(4u * first_quad_of(entry), key.x).x == key.x {
            let second = offer(4u * first_quad_of(entry) + 1u, key.y);
            if second.x == key.y {
                return vec2(entry, second.y);
            }
        }
        if tries % 16u == 0u && atomicLoad(&block_table[BLOCK_COUNT]) > params.max_blocks {
            break;
        }
        entry = next_entry(entry);
    }
    return vec2(0u);
}

// Bit n is set if a cube's upper corners along axis n are in the next block.
fn crossings_of(cube: vec3<u32>) -> u32 {
    return dot(vec3<u32>((cube & vec3(3u)) == vec3(3u)), vec3(1u, 2u, 4u));
}

fn claim_block(place: vec3<u32>, is_by_wall: bool) {
    let key = key_of(place, 0u);
    // Most claims have been made before, and one trip to memory shows that.
    let home = 4u * first_quad_of(home_of(key));
    let held = vec3(atomicLoad(&block_table[home]), atomicLoad(&block_table[home + 1u]), atomicLoad(&block_table[home + IS_BY_WALL]));
    if all(held.xy == key) && held.z >= u32(is_by_wall) {
        return;
    }
    let found = insert(key);
    let first = 4u * first_quad_of(found.x);
    if is_by_wall {
        atomicStore(&block_table[first + IS_BY_WALL], 1u);
    }
    if found.y == 1u {
        let block = atomicAdd(&block_table[BLOCK_COUNT], 1u);
        atomicStore(&block_table[first + INDEX], block);
        if block < params.max_blocks {
            set_header(block, ENTRY, found.x);
            for (var axis = 0u; axis < 3u; axis++) {
                set_header(block, PLACE + axis, place[axis]);
            }
        }
    }
}

// Makes the blocks that a cube's corners are in.
fn claim_blocks(cube: vec3<u32>, is_by_wall: bool) {
    let crossed = crossings_of(cube);
    // Goes through the subsets of those bits.
    for (var corner = crossed;; corner = (corner - 1u) & crossed) {
        claim_block((cube >> vec3(2u)) + corner_offset(corner), is_by_wall);
        if corner == 0u {
            break;
        }
    }
}

var<workgroup> claims: array<vec4<u32>, GROUP>;
// The threads whose claims none of the few before them covers.
var<workgroup> distinct: array<u32, GROUP>;
var<workgroup> distinct_count: atomic<u32>;

// The same for each thread that `wants` to. Threads share out the corners, since one that took all eight in turn would
// hold up the kernel. All must call it, once.
fn claim_blocks_together(lane: u32, wants: bool, cube: vec3<u32>, is_by_wall: bool) {
    let claim = vec4(cube >> vec3(2u), select(0u, crossings_of(cube) | 8u | (u32(is_by_wall) << 4u), wants));
    claims[lane] = claim;
    if lane == 0u {
        atomicStore(&distinct_count, 0u);
    }
    workgroupBarrier();
    var is_new = wants;
    for (var back = 1u; back <= 4u; back++) {
        let before = claims[max(lane, back) - back];
        is_new &= lane < back || any(before.xyz != claim.xyz) || (claim.w & ~before.w) != 0u;
    }
    if is_new {
        distinct[atomicAdd(&distinct_count, 1u)] = lane;
    }
    workgroupBarrier();
    let corners = 8u * atomicLoad(&distinct_count);
    for (var corner = lane; corner < corners; corner += GROUP) {
        let theirs = claims[distinct[corner / 8u]];
        if (corner & 7u & ~theirs.w) == 0u {
            claim_block(theirs.xyz + corner_offset(corner), (theirs.w & 16u) != 0u);
        }
    }
}

fn table_quad(quad: u32) -> vec4<u32> {
    @if(WRITES_TABLE) return vec4(
        atomicLoad(&block_table[4u * quad]), atomicLoad(&block_table[4u * quad + 1u]),
        atomicLoad(&block_table[4u * quad + 2u]), atomicLoad(&block_table[4u * quad + 3u]),
    );
    @else return block_table_quads[quad];
}

// None if there were too many.
fn block_count() -> u32 {
    @if(WRITES_TABLE) let count = atomicLoad(&block_table[BLOCK_COUNT]);
    @else let count = block_table_quads[0][BLOCK_COUNT];
    return select(count, 0u, count > params.max_blocks);
}

var<workgroup> shared_count: u32;

// The same, for the bound of a loop that has barriers.
fn uniform_block_count(lane: u32) -> u32 {
    if lane == 0u {
        shared_count = block_count();
    }
    return workgroupUniformLoad(&shared_count);
}

// Only while there are blocks, and so the table has room.
fn find_block(place: vec3<u32>) -> u32 {
    let key = key_of(place, 0u);
    var entry = home_of(key);
    var held = table_quad(first_quad_of(entry));
    while held.x != 0u && any(held.xy != key) {
        entry = next_entry(entry);
        held = table_quad(first_quad_of(entry));
    }
    return select(held[INDEX], ABSENT, held.x == 0u);
}

// The block of each corner of a cube.
fn blocks_at(cube: vec3<u32>) -> array<u32, 8> {
    let crossed = crossings_of(cube);
    var blocks: array<u32, 8>;
    for (var corner = crossed;; corner = (corner - 1u) & crossed) {
        let block = find_block((cube >> vec3(2u)) + corner_offset(corner));
        for (var index = 0u; index < 8u; index++) {
            blocks[index] = select(blocks[index], block, (index & crossed) == corner);
        }
        if corner == 0u {
            break;
        }
    }
    return blocks;
}

// A corner's index in its block.
fn node_at(cube: vec3<u32>, corner: u32) -> u32 {
    return node_index(cube + corner_offset(corner));
}

@compute @workgroup_size(GROUP)
fn clear_blocks(@builtin(global_invocation_id) thread: vec3<u32>) {
    if slot_of(thread) < 4u * first_quad_of(entry_count()) {
        atomicStore(&block_table[slot_of(thread)], 0u);
    }
    if slot_of(thread) < arrayLength(&dots) {
        atomicStore(&dots[slot_of(thread)], 0u);
    }
}
