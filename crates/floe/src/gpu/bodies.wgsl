// Moves the solids along with the water: the twin of `solver/body.rs`. The bodies are dealt out to
// workgroups, each with all its solids, so that a barrier can stand between the two.

struct Drift {
    turn: vec4<f32>,
    shift: vec3<f32>,
    heft: f32,
    velocity: vec3<f32>,
    touching: f32,
    spin: vec3<f32>,
    support: f32,
    impulse: vec3<f32>,
    angular_impulse: vec3<f32>,
    absorbed: vec3<f32>,
    absorbed_spin: vec3<f32>,
}

struct Body {
    velocity: vec3<f32>,
    reach: f32,
    spin: vec3<f32>,
    previous: u32,
    inverse_mass: mat3x3<f32>,
    inverse_inertia: mat3x3<f32>,
    advance_force: vec3<f32>,
    advance_torque: vec3<f32>,
    tether: f32,
    jolt: vec3<f32>,
    spin_jolt: vec3<f32>,
    given: Drift,
}

@group(0) @binding(4) var<storage, read> bodies: array<Body>;
@group(0) @binding(5) var<storage, read> last_drifts: array<Drift>;
@group(0) @binding(6) var<storage, read_write> drifts: array<Drift>;
@group(0) @binding(7) var<storage, read_write> sums: array<vec4<i32>>;
@group(0) @binding(8) var<storage, read_write> solids: array<Solid>;

const THREADS = 256u;

fn is_dealt(body: u32, group: u32, groups: u32) -> bool {
    return body != NO_BODY && body % groups == group;
}

fn turn_by(angle: vec3<f32>) -> vec4<f32> {
    let square = min(dot(angle, angle), 4.0);
    return normalize(vec4(angle * (0.5 + square / 24.0 + square * square / 240.0), 1.0));
}

fn after(second: vec4<f32>, first: vec4<f32>) -> vec4<f32> {
    let axis = second.w * first.xyz + first.w * second.xyz + cross(second.xyz, first.xyz);
    return vec4(axis, second.w * first.w - dot(second.xyz, first.xyz));
}

fn begin(body: Body) -> Drift {
    var last = body.given;
    if body.previous != GIVEN {
        last = last_drifts[body.previous];
    }
    let lent = last.heft / (OWN_HEFT + last.heft);
    return Drift(
        last.turn, last.shift, last.heft, last.velocity - body.jolt * lent, 0.0, last.spin - body.spin_jolt * lent, last.support,
        vec3(0.0), vec3(0.0), body.jolt * (lent * OWN_HEFT), body.spin_jolt * (lent * OWN_HEFT),
    );
}

fn advance(body: Body, before: Drift, low: vec4<i32>, high: vec4<i32>) -> Drift {
    let dt = params.dt;
    let impulse = vec3<f32>(low.xyz) / (dt * IMPULSE_SCALE);
    let angular = vec3<f32>(vec3(low.w, high.xy)) * body.reach / (dt * IMPULSE_SCALE);
    let needed = f32(u32(high.z)) / STIFFNESS_SCALE * HEFT_PER_STIFFNESS - OWN_HEFT;
    var drift = before;
    drift.heft = max(needed, drift.heft * HEFT_KEPT);

    let inertia = OWN_HEFT + drift.heft + body.tether * dt;
    let pushed = body.inverse_mass * (impulse - body.advance_force * dt);
    let turned = body.inverse_inertia * (angular - body.advance_torque * dt);
    let kick = at_most((pushed - drift.velocity * body.tether * dt) / inertia, MOST_LURCH / dt);
    let twist = at_most((turned - drift.spin * body.tether * dt) / inertia, MOST_LURCH / dt / body.reach);
    drift.velocity += kick;
    drift.spin += twist;
    drift.shift += drift.velocity * dt;
    drift.turn = normalize(after(after(turn_by((body.spin + drift.spin) * dt), drift.turn), turn_by(-body.spin * dt)));
    drift.impulse += impulse;
    drift.angular_impulse += angular;
    drift.absorbed += kick * drift.heft;
    drift.absorbed_spin += twist * drift.heft;
    drift.touching = f32(high.z != 0);

    let up = -unit_or(params.gravity_kick, vec3(0.0));
    let yielding = dot(up, body.inverse_mass * up);
    let carried = (dot(impulse, up) + f32(high.w) / (dt * IMPULSE_SCALE)) * yielding;
    let share = select(1.0, carried / length(params.gravity_kick), yielding > 0.0);
    drift.support += (clamp(share, -1e3, 1e3) - drift.support) * SUPPORT_SMOOTHING;
    return drift;
}

fn take_motion(index: u32, body: u32) {
    solids[index].velocity = bodies[body].velocity + drifts[body].velocity;
    solids[index].spin = bodies[body].spin + drifts[body].spin;
    solids[index].flags = (solids[index].flags & ~LIFTING) | select(0u, LIFTING, drifts[body].support > CARRIED);
}

fn place(index: u32, group: u32, groups: u32) {
    let body = solids[index].body;
    if is_dealt(body, group, groups) {
        take_motion(index, body);
        solids[index].pivot += to_units(drifts[body].shift);
        solids[index].rotation = after(drifts[body].turn, solids[index].rotation);
    }
}

@compute @workgroup_size(THREADS)
fn bodies_begin(
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    for (var body = group.x + lane * groups.x; body < params.body_count; body += THREADS * groups.x) {
        drifts[body] = begin(bodies[body]);
    }
    storageBarrier();
    for (var index = lane; index < params.tree_end; index += THREADS) {
        place(index, group.x, groups.x);
    }
    for (var index = params.pauses_end + lane; index < params.sealed_end; index += THREADS) {
        place(index, group.x, groups.x);
    }
}

@compute @workgroup_size(THREADS)
fn bodies_advance(
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    for (var body = group.x + lane * groups.x; body < params.body_count; body += THREADS * groups.x) {
        var low = vec4(0);
        var high = vec4(0);
        for (var copy = 0u; copy < SUM_COPIES; copy++) {
            low += sums[2u * (body * SUM_COPIES + copy)];
            high += sums[2u * (body * SUM_COPIES + copy) + 1u];
        }
        drifts[body] = advance(bodies[body], drifts[body], low, high);
        for (var half = 0u; half < 2u * SUM_COPIES; half++) {
            sums[2u * body * SUM_COPIES + half] = vec4(0);
        }
    }
    storageBarrier();
    for (var index = lane; index < params.tree_end; index += THREADS) {
        let body = solids[index].body;
        if is_dealt(body, group.x, groups.x) {
            take_motion(index, body);
            solids[index].pivot += to_units(solids[index].velocity * params.dt);
            solids[index].rotation = normalize(after(turn_by(solids[index].spin * params.dt), solids[index].rotation));
        }
    }
}
