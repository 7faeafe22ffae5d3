// Summation density, and the compression that follows from it.

import package::constants::{DENSITY, EMPTY_TAG, GROUP, KIND_PAUSED, OWN_DENSITY};
import package::dispatch::slot_of;
import package::neighbours::lists::{first_block, visit_list};
import package::params::params;
import package::particles::near_wall::clear_near_wall;
import package::particles::packing::{
    as_unpacked, pack_pressure, pack_pressure_of, packed_position_unit, packed_positions, packed_pressures, unpack_position,
};
import package::particles::state::{kind_of, liquid_in, load_position, load_scalars, load_velocity, origin_of, set_final_state};
import package::sph::cohesion::pull_at;
import package::sph::kernel::{nearness_in, polynomial};
import package::sph::room::felt_compression;

struct Sample {
    velocity: vec3<f32>,
    density: f32,
}

// Written in viscous substeps, which the last of a tick is. The force stage gathers these velocities while
// it overwrites the particles' own.
var<storage, read_write> samples: array<Sample>;

var<private> own_slot: u32;
var<private> own_position: vec3<i32>;
var<private> sum: f32 = OWN_DENSITY;

fn visit(other: u32) {
    let u = nearness_in(vec3<f32>(own_position - unpack_position(packed_positions[other])), packed_position_unit());
    sum += select(u * u, 0.0, other == own_slot) * polynomial(DENSITY, u);
}

@compute @workgroup_size(GROUP)
fn density(@builtin(global_invocation_id) thread: vec3<u32>) {
    own_slot = slot_of(thread);
    if own_slot == 0u {
        clear_near_wall();
    }
    if own_slot >= params.slots {
        return;
    }
    let first = first_block(own_slot);
    let own = load_position(own_slot);
    @if(VISCOUS) let velocity = load_velocity(own_slot).value;
    if own.tag == EMPTY_TAG {
        return;
    }
    own_position = as_unpacked(own.value);
    visit_list(own_slot, own.tag, first);
    // After the gathers, which would otherwise wait for it.
    let scalars = load_scalars(origin_of(own.tag));
    // A paused particle has no list, and keeps the density that it had.
    let unlisted = select(scalars.wall_density, scalars.density - OWN_DENSITY, kind_of(own.tag) == KIND_PAUSED);
    let total = sum + max(unlisted, 0.0);
    let felt = felt_compression(total, own.tag, scalars.pressure_state);
    if params.is_mixed == 0u {
        packed_pressures[own_slot] = pack_pressure(own, felt + pull_at(total, 0u));
    } else {
        packed_pressures[own_slot] = pack_pressure_of(own, felt + pull_at(total, liquid_in(scalars.matter)), liquid_in(scalars.matter));
    }
    @if(VISCOUS) {
        samples[own_slot] = Sample(velocity, total);
        set_final_state(own_slot, scalars.pressure_state);
    }
}
