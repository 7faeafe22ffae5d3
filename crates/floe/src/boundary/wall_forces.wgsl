// The pressure and friction of walls.

import package::boundary::contacts::{contacts, wall_nearness};
import package::boundary::narrow_phase::IS_PLAIN;
import package::boundary::non_penetration::{mover, wall_velocity};
import package::constants::{CONTACT_RANGE, FILM_FROM, FREE, MASS_PER_STIFFNESS, MAX_CONTACTS};
import package::params::params;
import package::root::on_push;

fn apply_wall_forces(compression: f32, slopes: vec4<f32>, is_calming: bool, liquid: u32) {
    let both = vec4(params.liquids[liquid].wall_grip, params.liquids[liquid].body_grip);
    let grips = select(both.xz, both.yw, is_calming);
    let sparse = saturate(-compression / (FILM_FROM * params.liquids[liquid].pull));
    let pinning = sparse * params.pinning_kick;
    let friction = params.liquids[liquid].wall_friction + sparse * params.film_friction;
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        let contact = contacts[k];
        if contact.distance < CONTACT_RANGE {
            let relative = mover.velocity - wall_velocity(contact);
            let slide = relative - contact.normal * dot(relative, contact.normal);
            let grip = select(grips.x, grips.y, !IS_PLAIN && (contact.flags & FREE) != 0u);
            let drag = wall_nearness(contact) * (grip + friction * length(slide) * params.dt + pinning / max(length(slide), 1e-3));
            let gripped = drag / (1.0 + drag);
            let kick = contact.normal * (-params.pressure_kick * compression * slopes[k]) - slide * gripped;
            mover.velocity += kick;
            if !IS_PLAIN && (contact.flags & FREE) != 0u {
                let stiffness = contact.normal * slopes[k] + slide * (sqrt(gripped / MASS_PER_STIFFNESS) / max(length(slide), 1e-3));
                on_push(contact.collider, mover.position, -kick, stiffness);
            }
        }
    }
}
