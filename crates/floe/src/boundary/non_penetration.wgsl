// Moves a particle, liquid or rigid, so that it ends on the side of each wall where it began.

import package::boundary::collider_part::{arm_to, colliders, velocity_at};
import package::boundary::contacts::{CONCAVE, NO_CONTACT, Contact, clearance, contacts};
import package::boundary::narrow_phase::{IS_PLAIN, find_contacts};
import package::boundary::planes::{OPEN_PLANE, nearest_step, planes};
import package::constants::{
    BURIED_DRIFT, CONTACT_RANGE, CREASE_SLIDE, CRUSHED, FIXED, FREE, HAS_DROPPED, LEAST_HALT, MARGIN, MASS_PER_STIFFNESS, MAX_CONTACTS,
    MAX_MOVE, MAX_MOVES, MAX_SQUEEZE, MESH, MIN_GAP, PLANNED_MOVE, RANK, SLACK, THIN,
};
import package::geometry::fixed_point::{between, to_units};
import package::geometry::math::{clamp_length, normalize_or, rotate};
import package::geometry::primitive::depth_within;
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

fn bounce_at(compression: f32, liquid: u32) -> f32 {
    return select(0.0, params.liquids[liquid].wall_bounce, compression < params.max_compression / 2.0);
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

fn is_clear(step: vec3<f32>, time: f32) -> bool {
    var is_free = true;
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        if contacts[k].distance < CONTACT_RANGE {
            is_free &= min(gap(contacts[k], step, time), contacts[k].distance) >= MARGIN;
        }
    }
    return is_free;
}

fn known_range() -> f32 {
    let has_dropped = (contacts[0].flags & HAS_DROPPED) != 0u;
    return select(MAX_MOVE, min(max(contacts[MAX_CONTACTS - 1u].distance, CRUSHED) - MIN_GAP, MAX_MOVE), has_dropped);
}

fn bounded(step: vec3<f32>, time: f32) -> vec3<f32> {
    var carried = vec3(0.0);
    for (var k = MAX_CONTACTS; k > 0u && !IS_PLAIN; k--) {
        if (contacts[k - 1u].flags & THIN) != 0u {
            carried = wall_velocity(contacts[k - 1u]) * time;
        }
    }
    return carried + clamp_length(step - carried, known_range() + max(clearance - CONTACT_RANGE, 0.0));
}

// Takes away the speed with which the particle would come nearer to a wall than the margin.
fn halt(time: f32) {
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        let contact = contacts[k];
        if contact.distance < CONTACT_RANGE {
            let approach = dot(wall_velocity(contact) - mover.velocity, contact.normal);
            let allowed = max(contact.distance - MARGIN, 0.0) / time;
            if approach > allowed + LEAST_HALT {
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

fn way_from_middle(contact: Contact) -> vec3<f32> {
    return arm_to(contact.collider, mover.position) - rotate(colliders[contact.collider].shape.rotation, colliders[contact.collider].shape.offset);
}

fn eased(time: f32) -> vec3<f32> {
    var step = mover.velocity * time;
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        if contacts[k].distance < CONTACT_RANGE {
            step += contacts[k].normal * clamp(MARGIN - gap(contacts[k], step, time), 0.0, MARGIN);
        }
    }
    if contacts[0].distance < 0.0 {
        let normal = contacts[0].normal;
        let outward = way_from_middle(contacts[0]);
        let up = -normalize_or(params.gravity_kick, vec3(0.0));
        step += (normalize_or(outward - normal * dot(outward, normal), vec3(0.0)) + 2.0 * (up - normal * dot(up, normal))) * BURIED_DRIFT;
    }
    return step;
}

fn rank_of(contact: Contact) -> u32 {
    let is_around = (contact.flags & THIN) != 0u && dot(way_from_middle(contact), contact.normal) < 0.0;
    let is_deep = (contact.flags & RANK) == FIXED && contact.distance < -depth_within(colliders[contact.collider].shape) / 2.0;
    return (contact.flags & RANK) + 2u * u32(is_around || is_deep);
}

fn bulge(contact: Contact, slide: f32, time: f32) -> f32 {
    if IS_PLAIN || (contact.flags & THIN) == 0u {
        return 0.0;
    }
    let is_round = (contact.flags & CONCAVE) != 0u && colliders[contact.collider].shape.kind != MESH;
    let by_curve = select(0.0, slide * slide / (2.0 * colliders[contact.collider].shape.size.x), is_round);
    return min(by_curve + length(colliders[contact.collider].spin) * time * slide, MARGIN);
}

fn allowed_step(own: vec3<f32>, time: f32) -> vec3<f32> {
    var closing = 0.0;
    var by_sheets = 0.0;
    for (var k = 0u; k < MAX_CONTACTS && !IS_PLAIN; k++) {
        let travel = length(wall_velocity(contacts[k])) * time;
        closing = max(closing, travel);
        by_sheets = max(by_sheets, select(0.0, travel, (contacts[k].flags & THIN) != 0u));
    }
    let furthest = max(known_range(), length(own) + by_sheets);
    var step: vec4<f32>;
    for (var attempt = 0u; step.w == 0.0; attempt++) {
        let is_crushed = attempt > 0u;
        let wanted = select(own, clamp_length(own, MARGIN), is_crushed);
        let reach = min(length(wanted) + select(2.0, MAX_SQUEEZE, is_crushed) * closing, furthest) + MIN_GAP;
        var highest = 0u;
        for (var k = 0u; k < MAX_CONTACTS; k++) {
            let contact = contacts[k];
            planes[k] = OPEN_PLANE;
            if contact.distance < CONTACT_RANGE {
                var rank = 0u;
                if is_crushed {
                    rank = rank_of(contact);
                }
                if rank + 1u >= attempt {
                    let goal = min(contact.distance, select(MARGIN, MIN_GAP, is_crushed)) + bulge(contact, reach + closing, time);
                    planes[k] = vec4(contact.normal, goal - gap(contact, vec3(0.0), time));
                }
                highest = max(highest, rank);
            }
        }
        step = nearest_step(wanted, reach);
        // Still boxes always leave a particle its place.
        step.w += f32(IS_PLAIN || attempt > highest);
    }
    return step.xyz;
}

fn short_of_creases(step: vec3<f32>, time: f32) -> vec3<f32> {
    var sheet = NO_CONTACT;
    for (var k = MAX_CONTACTS; k > 0u && !IS_PLAIN; k--) {
        if (contacts[k - 1u].flags & THIN) != 0u && colliders[contacts[k - 1u].collider].shape.kind == MESH {
            sheet = contacts[k - 1u];
        }
    }
    if sheet.distance >= CONTACT_RANGE || sheet.distance < 0.0 {
        return step;
    }
    let carried = wall_velocity(sheet) * time;
    let most = CREASE_SLIDE * max(sheet.distance, SLACK);
    let slide = length(cross(step - carried, sheet.normal));
    var is_cut = slide > most;
    for (var k = 0u; k < MAX_CONTACTS && is_cut; k++) {
        is_cut = contacts[k].distance >= CONTACT_RANGE || rank_of(contacts[k]) <= rank_of(sheet);
    }
    let cut = carried + (step - carried) * (most / slide);
    return select(step, cut + sheet.normal * max(MIN_GAP / 2.0 - gap(sheet, cut, time), 0.0), is_cut);
}

// How much of the time that is `left` to spend on the move of this number, counted from 1.
fn move_time(moves: u32, left: f32) -> f32 {
    let flags = contacts[0].flags | contacts[1].flags | contacts[2].flags | contacts[3].flags;
    let shortest = select(select(PLANNED_MOVE, CRUSHED, (flags & HAS_DROPPED) != 0u), 0.1, (flags & CONCAVE) != 0u);
    let stride = max(clamp(1.5 * clearance, shortest, PLANNED_MOVE), clearance - MARGIN);
    var wall_speed = 0.0;
    for (var k = 0u; k < MAX_CONTACTS && !IS_PLAIN && contacts[k].distance < CONTACT_RANGE; k++) {
        wall_speed = max(wall_speed, length(wall_velocity(contacts[k])));
    }
    let closing = length(mover.velocity) + max(wall_speed, params.collider_speed);
    let gliding = select(closing, distance(mover.velocity, wall_velocity(contacts[0])), contacts[0].distance < CONTACT_RANGE);
    let fastest = max(max(length(mover.velocity), wall_speed), 1e-9);
    let time = min(stride / max(max(gliding, closing / 2.0), 1e-9), max(stride, PLANNED_MOVE) / fastest);
    return min(left, max(time, left / f32(MAX_MOVES + 1u - moves)));
}

// Makes such a move. Returns the time that is left then.
fn move_once(moves: u32, left: f32) -> f32 {
    let time = move_time(moves, left);
    var step = bounded(mover.velocity * time, time);
    if !is_clear(step, time) {
        halt(time);
        step = allowed_step(bounded(eased(time), time), time);
        if contacts[1].distance < CONTACT_RANGE {
            let stopped = step / time - mover.velocity;
            let away = normalize_or(stopped, vec3(0.0));
            mover.velocity += away * clamp(dot(wall_velocity(contacts[0]) - mover.velocity, away), 0.0, length(stopped));
        }
    }
    step = short_of_creases(step, time);
    mover.position += to_units(step);
    clearance -= length(step) + params.collider_speed * time;
    return select(0.0, left - time, moves < MAX_MOVES);
}

fn follow(start: vec3<i32>, goal: vec3<i32>, seconds: f32) -> vec3<i32> {
    mover.position = start;
    var left = seconds;
    for (var moves = 1u; moves <= MAX_MOVES && left > 0.0; moves++) {
        find_contacts(mover.position, -left);
        mover.velocity = between(mover.position, goal) / left;
        let time = move_time(moves, left);
        var step = bounded(mover.velocity * time, time);
        if !is_clear(step, time) {
            step = allowed_step(step, time);
        }
        mover.position += to_units(short_of_creases(step, time));
        left -= time;
    }
    return mover.position;
}
