// Applies pressure, thin viscosity and gravity, and moves the particles in open water. It leaves the
// others to the shore stage, whose code would take the registers that keep many gathers in flight.

@group(0) @binding(4) var<storage, read> other_places: array<vec4<i32>>;
@group(0) @binding(5) var<storage, read> other_motions: array<vec4<f32>>;
@group(0) @binding(6) var<storage, read_write> places: array<Place>;
@group(0) @binding(7) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(8) var<storage, read_write> shore: Shore;

// Its `extra` is the compression, with the sign bit set for ice.
var<private> own: Place;
var<private> motion: Motion;
var<private> pair_kick: vec3<f32>;

fn visit(other: u32) {
    let place = place_of(other_places[other]);
    let apart = vec3<f32>(own.position - place.position);
    let u = nearness_of(apart);
    var repulsion = (abs(bitcast<f32>(place.extra)) + abs(bitcast<f32>(own.extra))) * polynomial(GRADIENT, u);
    if IS_VISCOUS {
        let viscosity = params.viscosity_kick * params.spacings_per_unit / params.pressure_kick;
        repulsion += dot(other_motions[other].xyz - motion.velocity, apart) * (u * u * viscosity);
    }
    // Ice feels only the liquid.
    pair_kick += apart * (select(u, 0.0, i32(place.extra & own.extra) < 0) * repulsion);
}

@compute @workgroup_size(GROUP)
fn forces(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots {
        return;
    }
    let place = places[slot];
    motion = motions[slot];
    own = place_of(other_places[slot]);
    if place.extra == EMPTY {
        return;
    }
    let is_ice = (place.extra & RIGID) != 0u;
    if is_ice && u32(motion.extra) < FIRST_FREE {
        motions[slot].velocity = vec3(0.0);
        return;
    }
    visit_neighbours(slot, place.extra);
    let kick = pair_kick * (params.pressure_kick * params.spacings_per_unit);
    let velocity = limited(motion.velocity + at_most(kick, params.max_kick) + params.gravity_kick);
    let step = (velocity + (velocity - motion.velocity) * ANTICIPATION) * params.dt;
    let clearance = motion.extra - length(step);
    if !is_ice && clearance >= REACH {
        places[slot] = Place(place.position + to_units(step), place.extra);
        motions[slot] = Motion(velocity, clearance);
        return;
    }
    shore.visits[atomicAdd(&shore.count, 1u)] = Visit(kick, slot);
    if !is_ice {
        motions[slot].extra = bitcast<f32>(own.extra);
    }
}
