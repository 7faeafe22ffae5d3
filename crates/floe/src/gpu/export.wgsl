// Writes the draw buffer: the twin of `drawn` in `solver/state.rs`.

struct Export {
    blend: f32,
    spacing: f32,
    metres_per_unit: f32,
    slots: u32,
}

@group(0) @binding(4) var<uniform> request: Export;
@group(0) @binding(5) var<storage, read> places: array<Place>;
@group(0) @binding(6) var<storage, read> motions: array<Motion>;
@group(0) @binding(7) var<storage, read> traits: array<Traits>;
@group(0) @binding(8) var<storage, read_write> drawn: DrawBuffer;

fn is_used(slot: u32) -> bool {
    return slot < request.slots && places[slot].extra != EMPTY;
}

@compute @workgroup_size(GROUP)
fn export_drawn(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if !is_used(slot) {
        return;
    }
    let place = places[slot].position;
    let own = traits[slot];
    let position = (vec3<f32>(place) + vec3<f32>(own.previous - place) * (1.0 - request.blend)) * request.metres_per_unit;
    let velocity = motions[slot].velocity * request.spacing;
    let in_world = select(position, vec3(0.0), own.piece == LIQUID);
    let in_piece = select(in_world, unpack_place(own.place) * request.spacing, own.piece >= FIRST_FREE);
    let state = vec2<u32>(min(vec2(motions[slot].extra * 8192.0, (temperature_of(own.heat) + 288.0) * 32.0) + 0.5, vec2(65535.0)));
    drawn.particles[slot] = DrawParticle(position, state.x | (state.y << 16u), velocity, 0u, in_piece, own.piece);
    if !is_used(slot + 1u) {
        drawn.count = slot + 1u;
    }
}
