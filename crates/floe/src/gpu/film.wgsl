// The lift of the water between a body and what it lies against: the twin of `solver/film.rs`.

fn is_floor(face: Contact) -> bool {
    return dot(face.normal, params.gravity_kick) < -0.5 * length(params.gravity_kick);
}

// `leanings` are the impulses of the particle's pressure on its faces.
fn lift_bodies(leanings: vec4<f32>) {
    var side = UNUSED;
    var leaning = 0.0;
    for (var back = 1u; back <= MOST_CONTACTS; back++) {
        let face = faces[MOST_CONTACTS - back];
        if (face.flags & BUOYANT) != 0u && !is_floor(face) {
            side = face;
            leaning = leanings[MOST_CONTACTS - back];
        }
    }
    for (var k = 0u; k < MOST_CONTACTS; k++) {
        let ground = faces[k];
        let can_bear = (ground.flags & FREE) == 0u || is_floor(ground);
        if max(side.distance, ground.distance) < REACH && can_bear && solids[side.solid].body != solids[ground.solid].body {
            lift(ground, side, leaning);
        }
    }
}

fn lift(ground: Contact, side: Contact, leaning: f32) {
    let middle = rotate(solids[side.solid].rotation, solids[side.solid].offset);
    let arm = between(solids[side.solid].pivot, position) - middle;
    let away = arm - ground.normal * dot(arm, ground.normal);
    let cosine = dot(side.normal, ground.normal);
    let outward = side.normal - ground.normal * cosine;
    let wedge = (side.distance - ground.distance * cosine) * min(dot(outward, outward) / (OPEN_GAP * OPEN_GAP), 1.0);
    let layer = min(2.0 * (REACH - ground.distance), 1.0) / (1.0 + WEDGE_DEPTH * max(-cosine, 0.0));
    let impulse = ground.normal * (leaning * layer * (dot(away, outward) - wedge) / 2.0);
    if (side.flags & LIFTING) == 0u {
        let upward = -dot(impulse, unit_or(params.gravity_kick, vec3(0.0)));
        atomicAdd(&sums[(solids[side.solid].body * SUM_COPIES + sums_copy) * 8u + 7u], i32(round(upward * (params.dt * IMPULSE_SCALE))));
        return;
    }
    let at = position + to_units(away / -3.0);
    push(side.solid, at, impulse, vec3(0.0));
    if (ground.flags & FREE) != 0u {
        push(ground.solid, at, -impulse, vec3(0.0));
    }
}
