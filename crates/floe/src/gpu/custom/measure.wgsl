// Sums each particle's density for a stage that reads it. The solver's own may be a substep old.

@group(0) @binding(4) var<storage, read> places: array<Place>;
@group(0) @binding(5) var<storage, read> motions: array<Motion>;

var<private> own_slot: u32;
var<private> own_place: vec3<i32>;
var<private> sum: f32 = OWN_DENSITY;

fn visit(other: u32) {
    let u = nearness_of(vec3<f32>(own_place - places[other].position));
    sum += select(u * u, 0.0, other == own_slot) * polynomial(DENSITY, u);
}

@compute @workgroup_size(GROUP)
fn measure(@builtin(global_invocation_id) thread: vec3<u32>) {
    own_slot = slot_of(thread);
    if own_slot >= params.slots || places[own_slot].extra == EMPTY {
        return;
    }
    own_place = places[own_slot].position;
    visit_neighbours(own_slot, places[own_slot].extra);
    if motions[own_slot].extra < REACH {
        find_contacts(own_place, 0.0);
        sum += contacts_density().density;
    }
    set_number(word_at(frame.view, VIEW_DENSITY, own_slot), sum);
}
