// The nearest faces of colliders at one particle. Loops over them have fixed bounds, so that they stay in registers.

import package::constants::{CONTACT_RANGE, CRUSHED, FIXED, HAS_DROPPED, HIDDEN, MAX_CONTACTS, MAX_MOVE, RANK};
import package::params::params;

struct Contact {
    normal: vec3<f32>,
    // CONTACT_RANGE for an unused one.
    distance: f32,
    collider: u32,
    flags: u32,
}

// Set in a contact's flags where `ColliderPart::may_be_concave` holds.
const CONCAVE = 1u << 31u;

const NO_CONTACT = Contact(vec3(0.0, 1.0, 0.0), CONTACT_RANGE, 0u, FIXED);

// The thread's own, nearest first. No collider is nearer than the clearance.
var<private> contacts: array<Contact, MAX_CONTACTS>;
var<private> clearance: f32;

fn is_floor(contact: Contact) -> bool {
    return dot(contact.normal, params.gravity_kick) < -0.5 * length(params.gravity_kick);
}

fn wall_nearness(contact: Contact) -> f32 {
    return min(2.0 * (CONTACT_RANGE - contact.distance), 1.0);
}

fn height_of(contact: Contact) -> f32 {
    return max(contact.distance, 0.02);
}

fn rise_above(contact: Contact, nearer: Contact) -> f32 {
    return 1.0 - dot(contact.normal, nearer.normal) * height_of(contact) / height_of(nearer);
}

fn is_hidden_by(contact: Contact, nearer: Contact) -> bool {
    let is_no_guard = nearer.distance < CRUSHED || (nearer.flags & FIXED) == 0u;
    let is_seen = is_no_guard && (contact.flags & RANK) != 0u && contact.collider != nearer.collider;
    return nearer.distance <= contact.distance && rise_above(contact, nearer) <= HIDDEN && !is_seen;
}

fn is_hidden(contact: Contact) -> bool {
    var hidden = false;
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        hidden |= is_hidden_by(contact, contacts[k]);
    }
    return hidden;
}

fn must_be_minded(contact: Contact) -> bool {
    return contact.distance < MAX_MOVE && (contact.flags & RANK) != 0u;
}

fn add_contact(added: Contact) {
    if contacts[0].distance >= CONTACT_RANGE {
        contacts[0] = added;
        return;
    }
    // Only faces that look the same way can hide each other.
    var is_alike = false;
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        is_alike |= contacts[k].distance < CONTACT_RANGE && dot(contacts[k].normal, added.normal) > 0.0;
    }
    if is_alike && is_hidden(added) {
        contacts[0].flags |= select(0u, HAS_DROPPED, must_be_minded(added));
        return;
    }
    var has_dropped = false;
    for (var back = 1u; back <= MAX_CONTACTS && is_alike; back++) {
        let k = MAX_CONTACTS - back;
        if contacts[k].distance > added.distance && is_hidden_by(contacts[k], added) {
            has_dropped |= must_be_minded(contacts[k]);
            for (var n = k + 1u; n < MAX_CONTACTS; n++) {
                contacts[n - 1u] = contacts[n];
            }
            contacts[MAX_CONTACTS - 1u] = NO_CONTACT;
        }
    }
    var carried = added;
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        if added.distance < contacts[k].distance {
            let displaced = contacts[k];
            contacts[k] = carried;
            carried = displaced;
        }
    }
    if carried.distance < CRUSHED {
        var weakest = carried.flags & RANK;
        var at = MAX_CONTACTS;
        for (var k = 0u; k < MAX_CONTACTS; k++) {
            at = select(at, k, (contacts[k].flags & RANK) < weakest);
            weakest = min(weakest, contacts[k].flags & RANK);
        }
        for (var k = 0u; k < MAX_CONTACTS; k++) {
            if k >= at {
                contacts[k] = contacts[min(k + 1u, MAX_CONTACTS - 1u)];
            }
        }
        if at < MAX_CONTACTS {
            contacts[MAX_CONTACTS - 1u] = carried;
        }
    }
    contacts[0].flags |= select(0u, HAS_DROPPED, has_dropped || must_be_minded(carried));
}
