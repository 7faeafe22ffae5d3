// Moves a particle through a substep without passing a wall.

import package::boundary::collider_part::{arm_to, colliders, velocity_at};
import package::boundary::contacts::{CONCAVE, Contact, clearance, contacts};
import package::boundary::narrow_phase::IS_PLAIN;
import package::constants::{
    BOX, CONTACT_RANGE, CRUSHED, CYLINDER, FIXED, FREE, HAS_DROPPED, MARGIN, MASS_PER_STIFFNESS,
    MAX_CONTACTS, MAX_MOVE, MAX_MOVES, MESH, MIN_GAP, OPEN_TOP, PLANNED_MOVE, RANK, RECOVERY, THIN,
};
import package::geometry::fixed_point::to_units;
import package::geometry::math::clamp_length;
import package::geometry::zone::zone_holds;
import package::params::params;

// Hears of each impulse that the particle gives a free collider; see `Mover`.
import package::root::on_push;

struct Mover {
    position: vec3<i32>,
    velocity: vec3<f32>,
    bounce: f32,
    // One over the index of the collider that last stopped it, if that is free; else zero.
    stopped_by: u32,
}

// The thread's particle, in the middle of its substep.
var<private> mover: Mover;

fn bounce_at(compression: f32) -> f32 {
    return select(0.0, params.wall_bounce, compression < params.max_compression / 2.0);
}

fn wall_velocity(contact: Contact) -> vec3<f32> {
    if IS_PLAIN || (contact.flags & FIXED) != 0u {
        return vec3(0.0);
    }
    return velocity_at(contact.collider, arm_to(contact.collider, mover.position));
}

fn gap(contact: Contact, step: vec3<f32>, time: f32) -> f32 {
    return contact.distance + dot(step - wall_velocity(contact) * time, contact.normal);
}

fn min_gap(contact: Contact, step: vec3<f32>, time: f32) -> f32 {
    if !IS_PLAIN && (contact.flags & THIN) != 0u {
        let is_round = (contact.flags & CONCAVE) != 0u && colliders[contact.collider].shape.kind != MESH;
        let spin = length(colliders[contact.collider].spin);
        if is_round || spin > 0.0 {
            let carried = wall_velocity(contact) * time;
            let slide = length(step - carried - contact.normal * dot(step - carried, contact.normal));
            let by_curve = select(0.0, slide * slide / (2.0 * colliders[contact.collider].shape.size.x), is_round);
            let by_turn = spin * time * (slide + length(carried) / 2.0);
            return min(contact.distance + RECOVERY, MIN_GAP) + min(by_curve + by_turn, MARGIN);
        }
    }
    return min(contact.distance, MIN_GAP);
}

fn shortfall(contact: Contact, step: vec3<f32>, time: f32) -> f32 {
    return min_gap(contact, step, time) - gap(contact, step, time);
}

fn bounded(step: vec3<f32>, time: f32) -> vec3<f32> {
    if contacts[0].distance >= CONTACT_RANGE {
        return clamp_length(step, MAX_MOVE + max(clearance - CONTACT_RANGE, 0.0));
    }
    let carried = wall_velocity(contacts[0]) * time;
    return carried + clamp_length(step - carried, MAX_MOVE);
}

// Takes away the speed with which the particle would come nearer to a wall than the margin.
fn halt(time: f32) {
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        let contact = contacts[k];
        if contact.distance < CONTACT_RANGE {
            let approach = dot(wall_velocity(contact) - mover.velocity, contact.normal);
            let allowed = max(contact.distance - MARGIN, 0.0) / time;
            if approach > allowed + 1e-4 {
                let bounces = mover.bounce > 0.0 && approach * approach > params.head;
                let kick = contact.normal * (approach + select(-allowed, mover.bounce * approach, bounces));
                mover.velocity += kick;
                mover.stopped_by = select(0u, contact.collider + 1u, !IS_PLAIN && (contact.flags & FREE) != 0u);
                if !IS_PLAIN && (contact.flags & FREE) != 0u {
                    on_push(contact.collider, mover.position, -kick, contact.normal * inverseSqrt(MASS_PER_STIFFNESS));
                }
            }
        }
    }
}

// Whether a sealed container is around the particle, which takes it through anything.
fn is_carried_in() -> bool {
    var is_inside = false;
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        if (contacts[k].flags & (THIN | OPEN_TOP)) == THIN && colliders[contacts[k].collider].shape.kind != MESH {
            is_inside |= zone_holds(colliders[contacts[k].collider].shape, mover.position);
        }
    }
    return is_inside;
}

// How far to go in `time` without passing any contact.
fn step_among_contacts(time: f32) -> vec3<f32> {
    var is_free = true;
    var highest = 0u;
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        if contacts[k].distance < CONTACT_RANGE {
            is_free &= min(gap(contacts[k], mover.velocity * time, time), contacts[k].distance) >= MARGIN;
            highest = max(highest, contacts[k].flags & RANK);
        }
    }
    if is_free {
        return bounded(mover.velocity * time, time);
    }
    for (var again = 0u; again < select(1u, 2u, contacts[1].distance < CONTACT_RANGE); again++) {
        halt(time);
    }
    var step = mover.velocity * time;
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        if contacts[k].distance < CONTACT_RANGE {
            step += contacts[k].normal * clamp(MARGIN - gap(contacts[k], step, time), 0.0, MARGIN);
        }
    }
    step = bounded(step, time);
    var has_given_way = true;
    for (var again = 0u; again < 3u && has_given_way; again++) {
        has_given_way = false;
        for (var k = 0u; k < MAX_CONTACTS; k++) {
            if contacts[k].distance < CONTACT_RANGE && (again == 0u || (contacts[k].flags & RANK) == highest) {
                let short = max(shortfall(contacts[k], step, time), 0.0);
                step += contacts[k].normal * short;
                has_given_way |= short > 0.0;
            }
        }
    }
    for (var k = 0u; k < MAX_CONTACTS && has_given_way; k++) {
        let contact = contacts[k];
        if contact.distance < CONTACT_RANGE && (contact.flags & RANK) == highest && shortfall(contact, step, time) > MIN_GAP / 4.0 {
            step = wall_velocity(contact) * time;
            has_given_way = false;
        }
    }
    for (var k = 0u; k < MAX_CONTACTS && highest == THIN; k++) {
        let contact = contacts[k];
        if contact.distance < CONTACT_RANGE && (contact.flags & RANK) == FIXED && (IS_PLAIN || !is_carried_in()) {
            let size = colliders[contact.collider].shape.size;
            let is_flat = colliders[contact.collider].shape.kind == BOX || colliders[contact.collider].shape.kind == CYLINDER;
            let depth = select(size.x, min(size.x, min(size.y, size.z)), is_flat);
            step += contact.normal * max(min(contact.distance, -depth / 2.0) - gap(contact, step, time), 0.0);
        }
    }
    return step;
}

// Makes the move of this number, counted from 1, with `left` seconds of the substep to go. Returns those left then.
fn move_once(moves: u32, left: f32) -> f32 {
    let flags = contacts[0].flags | contacts[1].flags | contacts[2].flags | contacts[3].flags;
    let shortest = select(select(PLANNED_MOVE, CRUSHED, (flags & HAS_DROPPED) != 0u), 0.1, (flags & CONCAVE) != 0u);
    let stride = max(clamp(1.5 * clearance, shortest, PLANNED_MOVE), clearance - MARGIN);
    var wall_speed = params.collider_speed;
    for (var k = 0u; k < MAX_CONTACTS && !IS_PLAIN && contacts[k].distance < CONTACT_RANGE; k++) {
        wall_speed = max(wall_speed, length(wall_velocity(contacts[k])));
    }
    let closing = length(mover.velocity) + wall_speed;
    let gliding = select(closing, distance(mover.velocity, wall_velocity(contacts[0])), contacts[0].distance < CONTACT_RANGE);
    let share = left / f32(MAX_MOVES + 1u - moves);
    let time = min(left, max(stride / max(max(gliding, closing / 2.0), 1e-9), share));
    let step = step_among_contacts(time);
    mover.position += to_units(step);
    clearance -= length(step) + params.collider_speed * time;
    return select(0.0, left - time, moves < MAX_MOVES);
}
