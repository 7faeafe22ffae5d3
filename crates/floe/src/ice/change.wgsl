// What the device and the host tell each other of rigid ice.

import package::particles::statistics::statistics;

struct PhaseChange {
    place: vec3<i32>,
    id: u32,
    velocity: vec3<f32>,
    piece: u32,
    hold: vec2<u32>,
    liquid: u32,
}

// From the host, in order of id.
var<storage, read> assignments: array<PhaseChange>;

// For the host, in any order.
var<storage, read_write> phase_changes: array<PhaseChange>;

fn report_change(change: PhaseChange) {
    phase_changes[atomicAdd(&statistics.changes, 1u)] = change;
}
