// Sums each particle's density, and turns it into compression.

@group(0) @binding(4) var<storage, read> places: array<vec4<i32>>;
@group(0) @binding(5) var<storage, read> motions: array<Motion>;
@group(0) @binding(6) var<storage, read_write> other_places: array<Place>;
@group(0) @binding(7) var<storage, read_write> other_motions: array<Motion>;
@group(0) @binding(8) var<storage, read_write> shore: Shore;

var<private> own_slot: u32;
var<private> own: Place;
var<private> sum: f32 = OWN_DENSITY;

fn visit(other: u32) {
    let u = nearness_of(vec3<f32>(own.position - places[other].xyz));
    sum += select(u * u, 0.0, other == own_slot) * polynomial(DENSITY, u);
}

@compute @workgroup_size(GROUP)
fn density(@builtin(global_invocation_id) thread: vec3<u32>) {
    own_slot = slot_of(thread);
    if own_slot == 0u {
        atomicStore(&shore.count, 0u);
    }
    if own_slot >= params.slots {
        return;
    }
    own = place_of(places[own_slot]);
    let motion = motions[own_slot];
    if own.extra == EMPTY {
        return;
    }
    visit_neighbours(own_slot, own.extra);
    let total = sum + max(-motion.extra, 0.0);
    let ice_sign = u32((own.extra & RIGID) != 0u) << 31u;
    other_places[own_slot] = Place(own.position, bitcast<u32>(clamp(total - 1.0, 0.0, MOST_COMPRESSION)) | ice_sign);
    if IS_VISCOUS {
        other_motions[own_slot] = Motion(motion.velocity, total);
    }
}
