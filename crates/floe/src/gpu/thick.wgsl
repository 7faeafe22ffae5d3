// One pass of the viscosity that is too strong for the force stage.

@group(0) @binding(4) var<uniform> diffusion: f32;
@group(0) @binding(5) var<storage, read> places: array<Place>;
@group(0) @binding(6) var<storage, read> motions: array<Motion>;
@group(0) @binding(7) var<storage, read_write> other_motions: array<Motion>;

var<private> own: Place;
var<private> motion: Motion;
var<private> kick: vec3<f32>;

fn visit(other: u32) {
    let apart = vec3<f32>(own.position - places[other].position);
    let u = nearness_of(apart);
    kick += apart * (u * u * u * dot(motions[other].velocity - motion.velocity, apart));
}

@compute @workgroup_size(GROUP)
fn thick(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots || places[slot].extra == EMPTY {
        return;
    }
    own = places[slot];
    motion = motions[slot];
    visit_neighbours(slot, own.extra);
    let strength = VISCOSITY_SCALE * diffusion * params.spacings_per_unit * params.spacings_per_unit;
    other_motions[slot] = Motion(motion.velocity + kick * strength, motion.extra);
}
