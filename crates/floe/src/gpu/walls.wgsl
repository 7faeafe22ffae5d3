// One particle's substep near solids: the twin of `solver/walls.rs`.

@group(0) @binding(2) var<storage, read_write> sums: array<atomic<i32>>;

// Atomics on one address queue up, so threads add to different copies of a body's sums.
var<private> sums_copy: u32;

var<private> position: vec3<i32>;
var<private> velocity: vec3<f32>;

fn wall_velocity(face: Contact) -> vec3<f32> {
    if IS_PLAIN || (face.flags & FIXED) != 0u {
        return vec3(0.0);
    }
    return velocity_at(face.solid, between(solids[face.solid].pivot, position));
}

// The twin of `push` in `solver/body.rs`.
fn push(index: u32, at: vec3<i32>, impulse: vec3<f32>, stiffness: vec3<f32>) {
    let arm = between(solids[index].pivot, at);
    let linear = vec3<i32>(round(impulse * (params.dt * IMPULSE_SCALE)));
    let angular = vec3<i32>(round(cross(arm, impulse) * solids[index].leverage * (params.dt * IMPULSE_SCALE)));
    let turning = unrotate(solids[index].rotation, cross(arm, stiffness));
    let felt = solids[index].inverse_mass * dot(stiffness, stiffness) + dot(solids[index].inverse_inertia, turning * turning);
    let first = (solids[index].body * SUM_COPIES + sums_copy) * 8u;
    for (var axis = 0u; axis < 3u; axis++) {
        atomicAdd(&sums[first + axis], linear[axis]);
        atomicAdd(&sums[first + 3u + axis], angular[axis]);
    }
    atomicAdd(&sums[first + 6u], max(i32(ceil(min(felt, 100.0) * STIFFNESS_SCALE)), 1));
}

fn feel(compression: f32, slopes: vec4<f32>) {
    for (var k = 0u; k < MOST_CONTACTS; k++) {
        let face = faces[k];
        if face.distance < REACH {
            let relative = velocity - wall_velocity(face);
            let slide = relative - face.normal * dot(relative, face.normal);
            let nearness = min(2.0 * (REACH - face.distance), 1.0);
            let drag = nearness * (params.wall_grip + params.wall_friction * length(slide) * params.dt);
            let gripped = drag / (1.0 + drag);
            let kick = face.normal * (-params.pressure_kick * compression * slopes[k]) - slide * gripped;
            velocity += kick;
            if !IS_PLAIN && (face.flags & FREE) != 0u {
                push(face.solid, position, -kick, face.normal * sqrt(slopes[k] * slopes[k] + gripped / HEFT_PER_STIFFNESS));
            }
        }
    }
}

fn gap(face: Contact, step: vec3<f32>, time: f32) -> f32 {
    return face.distance + dot(step - wall_velocity(face) * time, face.normal);
}

fn least_gap(face: Contact, step: vec3<f32>, time: f32) -> f32 {
    if !IS_PLAIN && (face.flags & CONCAVE) != 0u && solids[face.solid].kind != MESH {
        let relative = step - wall_velocity(face) * time;
        let slide = relative - face.normal * dot(relative, face.normal);
        return min(face.distance + RECOVERY, LAST_GAP) + min(dot(slide, slide) / (2.0 * solids[face.solid].size.x), MARGIN);
    }
    return min(face.distance, LAST_GAP);
}

fn shortfall(face: Contact, step: vec3<f32>, time: f32) -> f32 {
    return least_gap(face, step, time) - gap(face, step, time);
}

fn bounded(step: vec3<f32>, time: f32) -> vec3<f32> {
    if faces[0].distance >= REACH {
        return at_most(step, LONGEST_STEP + max(clearance - REACH, 0.0));
    }
    let carried = wall_velocity(faces[0]) * time;
    return carried + at_most(step - carried, LONGEST_STEP);
}

fn halt(time: f32) {
    for (var k = 0u; k < MOST_CONTACTS; k++) {
        let face = faces[k];
        if face.distance < REACH {
            let approach = dot(wall_velocity(face) - velocity, face.normal);
            let allowed = max(face.distance - MARGIN, 0.0) / time;
            if approach > allowed + 1e-4 {
                let kick = face.normal * (approach + select(-allowed, params.wall_bounce * approach, params.wall_bounce > 0.0));
                velocity += kick;
                if !IS_PLAIN && (face.flags & FREE) != 0u {
                    push(face.solid, position, -kick, face.normal * inverseSqrt(HEFT_PER_STIFFNESS));
                }
            }
        }
    }
}

fn is_carried() -> bool {
    var is_inside = false;
    for (var k = 0u; k < MOST_CONTACTS; k++) {
        if (faces[k].flags & (THIN | OPEN_TOP)) == THIN && solids[faces[k].solid].kind != MESH {
            is_inside |= holds(faces[k].solid, position);
        }
    }
    return is_inside;
}

fn step_among_faces(time: f32) -> vec3<f32> {
    var is_free = true;
    var highest = 0u;
    for (var k = 0u; k < MOST_CONTACTS; k++) {
        if faces[k].distance < REACH {
            is_free &= min(gap(faces[k], velocity * time, time), faces[k].distance) >= MARGIN;
            highest = max(highest, faces[k].flags & RANK);
        }
    }
    if is_free {
        return bounded(velocity * time, time);
    }
    for (var again = 0u; again < select(1u, 2u, faces[1].distance < REACH); again++) {
        halt(time);
    }
    var step = velocity * time;
    for (var k = 0u; k < MOST_CONTACTS; k++) {
        if faces[k].distance < REACH {
            step += faces[k].normal * clamp(MARGIN - gap(faces[k], step, time), 0.0, MARGIN);
        }
    }
    step = bounded(step, time);
    var has_given_way = true;
    for (var again = 0u; again < 3u && has_given_way; again++) {
        has_given_way = false;
        for (var k = 0u; k < MOST_CONTACTS; k++) {
            if faces[k].distance < REACH && (again == 0u || (faces[k].flags & RANK) == highest) {
                let short = max(shortfall(faces[k], step, time), 0.0);
                step += faces[k].normal * short;
                has_given_way |= short > 0.0;
            }
        }
    }
    for (var k = 0u; k < MOST_CONTACTS && has_given_way; k++) {
        let face = faces[k];
        if face.distance < REACH && (face.flags & RANK) == highest && shortfall(face, step, time) > LAST_GAP / 4.0 {
            step = wall_velocity(face) * time;
            has_given_way = false;
        }
    }
    for (var k = 0u; k < MOST_CONTACTS && highest == THIN; k++) {
        let face = faces[k];
        if face.distance < REACH && (face.flags & RANK) == FIXED && (IS_PLAIN || !is_carried()) {
            let size = solids[face.solid].size;
            let is_flat = solids[face.solid].kind == BOX || solids[face.solid].kind == CYLINDER;
            let depth = select(size.x, min(size.x, min(size.y, size.z)), is_flat);
            step += face.normal * max(min(face.distance, -depth / 2.0) - gap(face, step, time), 0.0);
        }
    }
    return step;
}

// Takes the walls' pressure and grip, and moves through the substep. Returns what
// `Motion::extra` holds next. One loop serves the moves and the look after them, to keep the code short.
fn meet_walls(slot: u32, compression: f32, velocity_before: vec3<f32>) -> f32 {
    let has_bodies = !IS_PLAIN && params.body_count > 0u;
    let is_sighted = has_bodies && take_sighting(slot);
    var left = params.dt;
    var own: vec3<f32>;
    var swept: vec3<f32>;
    var walls: WallDensity;
    for (var moves = 1u; left > 0.0 || (!has_bodies && clearance < REACH); moves++) {
        if moves > 1u || !is_sighted {
            find_contacts(position, params.dt - left);
        }
        if moves == 1u || left <= 0.0 {
            walls = contacts_density();
        }
        if left <= 0.0 {
            break;
        }
        if moves == 1u {
            feel(compression, walls.slopes);
            if faces[1].distance < REACH && has_bodies && compression > 0.0 {
                lift_bodies(walls.slopes * (-params.pressure_kick * compression));
            }
            own = limited(velocity);
            swept = own + (own - velocity_before) * ANTICIPATION;
            velocity = swept;
        }
        let flags = faces[0].flags | faces[1].flags | faces[2].flags | faces[3].flags;
        let shortest = select(select(STRIDE, CRUSHED, (flags & HAS_UNSEEN) != 0u), 0.1, (flags & CONCAVE) != 0u);
        let stride = max(clamp(1.5 * clearance, shortest, STRIDE), clearance - MARGIN);
        let closing = length(velocity) + params.solid_speed;
        let gliding = select(closing, distance(velocity, wall_velocity(faces[0])), faces[0].distance < REACH);
        let share = left / f32(MOST_MOVES + 1u - moves);
        let time = min(left, max(stride / max(max(gliding, closing / 2.0), 1e-9), share));
        let step = step_among_faces(time);
        position += to_units(step);
        left = select(0.0, left - time, moves < MOST_MOVES);
        clearance -= length(step) + params.solid_speed * time;
    }
    let halted = velocity - swept;
    let away = unit_or(halted, vec3(0.0));
    velocity = own + halted + away * dot(swept - own, away);
    let lasting = clearance - params.solid_speed * window_seconds();
    return select(-walls.density, lasting, lasting >= REACH);
}
