// Writes the draw buffer. It runs between ticks, so it reads no `params`.

import package::constants::{EMPTY_TAG, FIRST_FREE, GROUP, LIQUID, MAX_LIQUIDS};
import package::dispatch::slot_of;
import package::particles::draw::{DrawBuffer, DrawParticle};
import package::particles::piece::place_in_piece;
import package::particles::state::{attributes, liquid_in, load_position, load_scalars, load_velocity, piece_in};
import package::substance::{Phases, temperature_of};

struct Export {
    blend: f32,
    spacing: f32,
    metres_per_unit: f32,
    slots: u32,
    // What the world has been moved by since the last tick.
    shift: vec3<i32>,
    // What to add to the count.
    more: u32,
    phases: array<Phases, MAX_LIQUIDS>,
}

var<uniform> request: Export;
var<storage, read_write> drawn: DrawBuffer;

fn is_drawn(slot: u32) -> bool {
    return slot < request.slots && load_position(slot).tag != EMPTY_TAG;
}

@compute @workgroup_size(GROUP)
fn export_drawn(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if !is_drawn(slot) {
        return;
    }
    let end = load_position(slot).value;
    let own = attributes[slot];
    let position = (vec3<f32>(end + request.shift) + vec3<f32>(own.previous - end) * (1.0 - request.blend)) * request.metres_per_unit;
    let velocity = load_velocity(slot).value * request.spacing;
    let piece = piece_in(own.matter);
    let phases = request.phases[liquid_in(own.matter)];
    let in_world = select(position, vec3(0.0), piece == LIQUID);
    let in_piece = select(in_world, place_in_piece(own) * request.spacing, piece >= FIRST_FREE);
    let state = vec2<u32>(min(vec2(load_scalars(slot).density * 2048.0, (temperature_of(phases, own.heat) + 288.0) * 8.0) + 0.5, vec2(4095.0, 32767.0)));
    let kind = (liquid_in(own.matter) << 12u) | (u32(own.heat >= phases.boiling_point) << 16u);
    drawn.particles[slot] = DrawParticle(position, state.x | kind | (state.y << 17u), velocity, 0u, in_piece, piece);
    if !is_drawn(slot + 1u) {
        drawn.count = slot + 1u + request.more;
    }
}
