// Applies pressure, thin viscosity, gravity and walls; then moves each particle.

@group(0) @binding(4) var<storage, read> other_places: array<Place>;
@group(0) @binding(5) var<storage, read> other_motions: array<Motion>;
@group(0) @binding(6) var<storage, read_write> places: array<Place>;
@group(0) @binding(7) var<storage, read_write> motions: array<Motion>;

var<private> own_compression: f32;
// The sign bit for ice, which feels only the liquid.
var<private> ignored: u32;
var<private> pair_kick: vec3<f32>;

fn visit(other: u32) {
    let place = other_places[other];
    let apart = vec3<f32>(position - place.position);
    let u = nearness_of(apart);
    var repulsion = (abs(bitcast<f32>(place.extra)) + own_compression) * polynomial(GRADIENT, u);
    if IS_VISCOUS {
        let viscosity = params.viscosity_kick * params.spacings_per_unit / params.pressure_kick;
        repulsion += dot(other_motions[other].velocity - velocity, apart) * (u * u * viscosity);
    }
    pair_kick += apart * (select(u, 0.0, (place.extra & ignored) != 0u) * repulsion);
}

// The twin of `acceleration` in `solver/zones.rs`.
fn acceleration(force: u32) -> vec3<f32> {
    let arm = between(solids[force].pivot, position);
    let effect = solids[force].effect;
    let around = cross(unit_or(solids[force].spin, vec3(0.0)), arm);
    let swirl = around * (length(solids[force].spin) / max(length(around), 1.0));
    let outward = arm * (effect.x / max(length(arm), 1.0));
    return (solids[force].velocity + outward + swirl) * max(1.0 - length(arm) * effect.y, 0.0);
}

// What a particle of ice passes on to its piece: this stage's kick, and what earlier ones added to
// its velocity.
fn ice_push(seat: u32, kick: vec3<f32>) {
    let impulse = kick + (velocity - velocity_at(seat, between(solids[seat].pivot, position)));
    if length(impulse) * params.dt * IMPULSE_SCALE > 0.25 {
        push(seat, impulse, unit_or(kick, vec3(0.0)) * ICE_STIFFNESS);
    }
}

@compute @workgroup_size(GROUP)
fn forces(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots {
        return;
    }
    let place = places[slot];
    let motion = motions[slot];
    own_compression = abs(bitcast<f32>(other_places[slot].extra));
    if place.extra == EMPTY {
        return;
    }
    position = place.position;
    velocity = motion.velocity;
    let is_ice = (place.extra & RIGID) != 0u;
    let seat = params.first_ice + u32(motion.extra) - FIRST_FREE;
    if is_ice {
        if u32(motion.extra) < FIRST_FREE || (solids[seat].flags & FREE) == 0u {
            motions[slot].velocity = vec3(0.0);
            return;
        }
        ignored = 1u << 31u;
    }
    visit_neighbours(slot, place.extra);
    let kick = pair_kick * (params.pressure_kick * params.spacings_per_unit);
    if is_ice {
        ice_push(seat, kick);
        return;
    }
    velocity += at_most(kick, params.max_kick) + params.gravity_kick;
    for (var force = params.drains_end; force < params.forces_end; force++) {
        if holds(force, position) {
            velocity += acceleration(force) * params.dt;
        }
    }

    var left = motion.extra - (length(velocity) + params.solid_speed) * params.dt;
    if motion.extra >= REACH && left >= REACH / 2.0 {
        velocity = limited(velocity);
        position += to_units((velocity + (velocity - motion.velocity) * ANTICIPATION) * params.dt);
    } else {
        recall_lookout(slot);
        left = meet_walls(own_compression, motion.velocity);
    }
    places[slot] = Place(position, place.extra);
    motions[slot] = Motion(velocity, left);
}
