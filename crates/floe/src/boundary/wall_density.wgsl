// The density that walls add.

import package::boundary::candidates::{
    NO_TALLY, candidates, candidates_of, load_candidates, next_candidate, spare_at, tally_with,
};
import package::boundary::collider_part::{arm_to, colliders, velocity_at};
import package::boundary::contact_cache::cache_contacts;
import package::boundary::contacts::{contacts, height_of, rise_above};
import package::boundary::narrow_phase::find_contacts;
import package::boundary::sight::least_distance;
import package::constants::{
    BURIED, CONTACT_RANGE, GROUP, HIDDEN, INTRUDING, MAX_CONTACTS, NEW, SHAPELESS, WALL_DENSITY, WALL_KNEE,
};
import package::params::params;
import package::particles::near_wall::{near_wall_count, near_wall_slot};
import package::particles::state::{
    is_rigid, load_position, load_scalars, load_velocity, origin_of, set_pressure_state, set_wall_density,
};

// The density that one flat wall adds, and its derivative by the distance.
fn one_wall_density(apart: f32) -> vec2<f32> {
    let near = max((CONTACT_RANGE - max(apart, WALL_KNEE)) / (CONTACT_RANGE - 0.5), 0.0);
    let per_near = WALL_DENSITY * near * sqrt(near);
    let slope = per_near * (-2.5 / (CONTACT_RANGE - 0.5));
    return vec2(per_near * near + slope * min(max(apart, 0.0) - WALL_KNEE, 0.0), slope);
}

struct WallDensity {
    density: f32,
    slopes: vec4<f32>,
}

fn contacts_density() -> WallDensity {
    var open = 1.0;
    var slopes = vec4(0.0);
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        let contact = contacts[k];
        if contact.distance < CONTACT_RANGE {
            let alone = one_wall_density(contact.distance);
            var weight = 1.0;
            var log_slopes = vec4(0.0);
            for (var n = 0u; n < k; n++) {
                // Only faces that look the same way hide each other.
                if dot(contact.normal, contacts[n].normal) <= 0.0 {
                    continue;
                }
                let t = clamp((rise_above(contact, contacts[n]) - HIDDEN) / (1.0 - HIDDEN), 1e-4, 1.0);
                weight *= t * t * (3.0 - 2.0 * t);
                let by_rise = 6.0 * (1.0 - t) / (t * (3.0 - 2.0 * t) * (1.0 - HIDDEN));
                let by_own = -by_rise * dot(contact.normal, contacts[n].normal) / height_of(contacts[n]);
                log_slopes[k] += by_own;
                log_slopes[n] = -by_own * height_of(contact) / height_of(contacts[n]);
            }
            let share = weight * alone.x;
            slopes = slopes * (1.0 - share) + open * share * log_slopes;
            slopes[k] += open * weight * alone.y;
            open *= 1.0 - share;
        }
    }
    return WallDensity(1.0 - open, slopes);
}

// For `sph/intruders.wgsl`, which runs once in a tick.
fn mark_if_intruding(origin: u32) {
    var is_intruding = contacts[0].distance < BURIED;
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        is_intruding |= contacts[k].distance < CONTACT_RANGE && (colliders[contacts[k].collider].flags & NEW) != 0u;
    }
    if is_intruding {
        set_pressure_state(origin, load_scalars(origin).pressure_state | INTRUDING);
    }
}

// Room for what a substep's kicks add to a particle's and a body's way.
const KICK_LEEWAY = 1.25;

// Keeps those of the interval's candidates that a particle can meet in this substep.
fn narrow_candidates(position: vec3<i32>, speed: f32) {
    let slack = min(spare_at(position), speed * params.dt + KICK_LEEWAY);
    var tally = NO_TALLY;
    var left = candidates.indices;
    for (var index = next_candidate(params.collider_count, &left); slack > 0.0 && index < params.collider_count; index = next_candidate(index, &left)) {
        let approach = length(velocity_at(index, arm_to(index, position))) + length(colliders[index].spin) * slack;
        if colliders[index].shape.kind != SHAPELESS && least_distance(index, position) - approach * params.dt < CONTACT_RANGE + slack {
            tally = tally_with(tally, index);
        }
    }
    candidates = candidates_of(tally, position, max(slack, 0.0));
}

// For each particle on the near-wall list. It runs before a tick's first substep, and before each where
// colliders move; otherwise a particle's last move has left its wall density.
@compute @workgroup_size(GROUP)
fn wall_densities(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let count = near_wall_count();
    for (var at = thread.x; at < count; at += groups.x * GROUP) {
        let slot = near_wall_slot(at);
        let own = load_position(slot);
        load_candidates(slot);
        if load_velocity(slot).clearance < CONTACT_RANGE {
            if params.body_count > 0u {
                narrow_candidates(own.value, length(load_velocity(slot).value));
            }
            find_contacts(own.value, 0.0);
            set_wall_density(origin_of(own.tag), contacts_density().density);
            mark_if_intruding(origin_of(own.tag));
            if params.body_count > 0u && !is_rigid(own.tag) {
                cache_contacts(slot);
            }
        }
    }
}
