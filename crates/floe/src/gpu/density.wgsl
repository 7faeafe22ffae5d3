// Sums each particle's density, and leaves what the force stage gathers in the keys, which the sort
// has done with.

@group(0) @binding(4) var<storage, read> places: array<Place>;
@group(0) @binding(5) var<storage, read> motions: array<Motion>;
@group(0) @binding(6) var<storage, read> spots: array<vec2<u32>>;
@group(0) @binding(7) var<storage, read_write> keys: array<vec2<u32>>;
@group(0) @binding(8) var<storage, read_write> other_motions: array<Motion>;
@group(0) @binding(9) var<storage, read_write> shore: Shore;

var<private> own_slot: u32;
var<private> own_position: vec3<i32>;
var<private> sum: f32 = OWN_DENSITY;

fn visit(other: u32) {
    let u = nearness_in(vec3<f32>(own_position - position_of_spot(spots[other])), params.spacings_per_unit * SPOT_UNIT);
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
    let own = places[own_slot];
    let motion = motions[own_slot];
    if own.extra == EMPTY {
        return;
    }
    own_position = own.position << vec3(11u);
    visit_neighbours(own_slot, own.extra);
    let total = sum + max(-motion.extra, 0.0);
    keys[own_slot] = pressing_of(own.position, total, (own.extra & RIGID) != 0u);
    if IS_VISCOUS {
        other_motions[own_slot] = Motion(motion.velocity, total);
    }
}
