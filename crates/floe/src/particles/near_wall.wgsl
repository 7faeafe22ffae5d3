// The particles that a collider, a force field or a piece of ice may act on, as a compact list in any
// order. Kernels for those run over the list, and so keep their threads busy.

import package::constants::{LIQUID_SHIFT, ORIGIN_MASK};
import package::particles::state::capacity;

struct NearWall {
    count: atomic<u32>,
    // Columns as long as the capacity. The first is the list, and the boundary's kernels own the rest.
    rows: array<vec4<u32>>,
}

// What the force stage found for a particle in this substep.
struct NearWallEntry {
    slot: u32,
    // Its own, or that which a rigid particle touches.
    liquid: u32,
    kick: vec3<f32>,
}

var<storage, read_write> near_wall: NearWall;

fn clear_near_wall() {
    atomicStore(&near_wall.count, 0u);
}

fn near_wall_count() -> u32 {
    return atomicLoad(&near_wall.count);
}

// For `near_wall_slot` only.
fn add_near_wall(slot: u32) {
    near_wall.rows[atomicAdd(&near_wall.count, 1u)] = vec4(vec3(0u), slot);
}

fn hand_over(entry: NearWallEntry) {
    near_wall.rows[atomicAdd(&near_wall.count, 1u)] = vec4(bitcast<vec3<u32>>(entry.kick), entry.slot | (entry.liquid << LIQUID_SHIFT));
}

fn near_wall_slot(index: u32) -> u32 {
    return near_wall.rows[index].w & ORIGIN_MASK;
}

fn near_wall_entry(index: u32) -> NearWallEntry {
    let row = near_wall.rows[index];
    return NearWallEntry(row.w & ORIGIN_MASK, row.w >> LIQUID_SHIFT, bitcast<vec3<f32>>(row.xyz));
}

fn near_wall_row(column: u32, slot: u32) -> u32 {
    return column * capacity() + slot;
}
