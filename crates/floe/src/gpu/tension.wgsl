// Surface tension as a stress along the surface. The first pass leaves each particle's outward
// direction in the spare motions, with its surface area per volume as `extra`.

@group(0) @binding(4) var<storage, read> places: array<Place>;
@group(0) @binding(5) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(6) var<storage, read_write> other_motions: array<Motion>;

var<private> own: Place;
var<private> sum: vec3<f32>;

fn visit(other: u32) {
    let apart = vec3<f32>(own.position - places[other].position);
    let u = nearness_of(apart);
    if IS_PULLING {
        let surface = other_motions[other];
        sum += (apart - surface.velocity * dot(surface.velocity, apart)) * (u * u * surface.extra);
    } else {
        sum += apart * (u * u);
    }
}

@compute @workgroup_size(GROUP)
fn tension(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots || places[slot].extra == EMPTY {
        return;
    }
    own = places[slot];
    visit_neighbours(slot, own.extra);
    sum *= SLOPE_SCALE * params.spacings_per_unit;
    if IS_PULLING {
        motions[slot].velocity -= sum * params.tension_kick;
    } else {
        other_motions[slot] = Motion(unit_or(sum, vec3(0.0)), max(length(sum) - NORMAL_NOISE, 0.0));
    }
}
