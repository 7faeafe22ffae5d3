// Applies pressure, thin viscosity and gravity, and moves the particles in open water. It leaves the
// others to the shore stage, whose code would take the registers that keep many gathers in flight.

@group(0) @binding(4) var<storage, read> keys: array<vec2<u32>>;
@group(0) @binding(5) var<storage, read> other_motions: array<vec4<f32>>;
@group(0) @binding(6) var<storage, read_write> places: array<Place>;
@group(0) @binding(7) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(8) var<storage, read_write> spots: array<vec2<u32>>;
@group(0) @binding(9) var<storage, read_write> shore: Shore;

var<private> own: vec2<u32>;
var<private> motion: Motion;
var<private> pair_kick: vec3<f32>;

// The spacings in a unit of a pressing's position, and the kick from a unit of its compression.
var<private> unit: f32;
var<private> stiffness: f32;

fn visit(other: u32) {
    let theirs = keys[other];
    let apart = vec3<f32>(position_of_pressing(own) - position_of_pressing(theirs));
    let u = nearness_in(apart, unit);
    var repulsion = f32(compression_of(theirs) + compression_of(own)) * polynomial(GRADIENT, u);
    if IS_VISCOUS {
        let viscosity = params.viscosity_kick * unit / stiffness;
        repulsion += dot(other_motions[other].xyz - motion.velocity, apart) * (u * u * viscosity);
    }
    // Ice feels only the liquid.
    pair_kick += apart * (select(u, 0.0, (theirs.y & own.y & 1u) != 0u) * repulsion);
}

@compute @workgroup_size(GROUP)
fn forces(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots {
        return;
    }
    let place = places[slot];
    motion = motions[slot];
    own = keys[slot];
    if place.extra == EMPTY {
        return;
    }
    let is_ice = (place.extra & RIGID) != 0u;
    if is_ice && motion.extra < f32(FIRST_FREE) {
        motions[slot].velocity = vec3(0.0);
        return;
    }
    unit = params.spacings_per_unit * f32(1u << params.coarse_bits) / 65536.0;
    stiffness = params.pressure_kick * (COMPRESSION_STEP / 2.0);
    visit_neighbours(slot, place.extra);
    let kick = pair_kick * (stiffness * unit);
    let velocity = limited(motion.velocity + at_most(kick, params.max_kick) + params.gravity_kick);
    let step = (velocity + (velocity - motion.velocity) * ANTICIPATION) * params.dt;
    let clearance = motion.extra - length(step);
    if !is_ice && clearance >= REACH {
        let position = place.position + to_units(step);
        places[slot] = Place(position, place.extra);
        spots[slot] = spot_of(position);
        motions[slot] = Motion(velocity, clearance);
        return;
    }
    shore.rows[atomicAdd(&shore.count, 1u)] = vec4(bitcast<vec3<u32>>(kick), slot);
    if !is_ice {
        motions[slot].extra = f32(compression_of(own)) * (COMPRESSION_STEP / 2.0);
    }
}
