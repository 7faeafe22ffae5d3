// Finishes the substep of each particle that the force stage left: by solids, in forces, or of free ice.

@group(0) @binding(4) var<storage, read_write> places: array<Place>;
@group(0) @binding(5) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(6) var<storage, read_write> shore: Shore;
@group(0) @binding(7) var<storage, read_write> spots: array<vec2<u32>>;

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
        push(seat, position, impulse, unit_or(kick, vec3(0.0)) * ICE_STIFFNESS);
    }
}

fn finish_substep(slot: u32, kick: vec3<f32>) {
    let place = places[slot];
    let motion = motions[slot];
    position = place.position;
    velocity = motion.velocity;
    if !IS_PLAIN && (place.extra & RIGID) != 0u {
        let seat = params.first_ice + u32(motion.extra) - FIRST_FREE;
        if (solids[seat].flags & FREE) != 0u {
            ice_push(seat, kick);
        } else {
            motions[slot].velocity = vec3(0.0);
        }
        return;
    }
    velocity += at_most(kick, params.max_kick) + params.gravity_kick;
    for (var force = params.drains_end; !IS_PLAIN && force < params.forces_end; force++) {
        if holds(force, position) {
            velocity += acceleration(force) * params.dt;
        }
    }
    recall_lookout(slot);
    let outlook = meet_walls(slot, motion.extra, motion.velocity);
    places[slot] = Place(position, place.extra);
    spots[slot] = spot_of(position);
    // Only the lookout knows how far the forces are.
    motions[slot] = Motion(velocity, select(outlook, min(outlook, 0.0), params.forces_end > params.drains_end));
}

@compute @workgroup_size(GROUP)
fn meet_shore(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    sums_copy = thread.x % SUM_COPIES;
    let count = atomicLoad(&shore.count);
    for (var at = thread.x; at < count; at += groups.x * GROUP) {
        let visit = shore.rows[at];
        finish_substep(visit.w, bitcast<vec3<f32>>(visit.xyz));
    }
}
