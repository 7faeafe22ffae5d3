// The proxies of free bodies.

import package::constants::{
    ADDED_MASS_KEPT, DISPLACED_SMOOTHING, IMPULSE_SCALE, MASS_PER_STIFFNESS, MAX_DISPLACED, MAX_LURCH, NO_INDEX,
    OWN_MASS_SHARE, STIFFNESS_SCALE, SUPPORT_SMOOTHING,
};
import package::geometry::math::{clamp_length, compose, normalize_or};
import package::params::params;

struct Proxy {
    rotation: vec4<f32>,
    translation: vec3<f32>,
    added_mass: f32,
    velocity: vec3<f32>,
    touching: f32,
    spin: vec3<f32>,
    support: f32,
    impulse: vec3<f32>,
    volume: f32,
    angular_impulse: vec3<f32>,
    displaced: f32,
    absorbed: vec3<f32>,
    pressure: f32,
    absorbed_spin: vec3<f32>,
    middle: f32,
    lift: vec3<f32>,
    half_height: f32,
    lift_torque: vec3<f32>,
}

struct Body {
    velocity: vec3<f32>,
    radius: f32,
    spin: vec3<f32>,
    last_index: u32,
    inverse_mass: mat3x3<f32>,
    inverse_inertia: mat3x3<f32>,
    feed_forward_force: vec3<f32>,
    feed_forward_torque: vec3<f32>,
    damping: f32,
    velocity_change: vec3<f32>,
    spin_change: vec3<f32>,
    initial: Proxy,
}

var<storage, read> bodies: array<Body>;
var<storage, read> last_proxies: array<Proxy>;
var<storage, read_write> proxies: array<Proxy>;

fn turn_by(angle: vec3<f32>) -> vec4<f32> {
    let square = min(dot(angle, angle), 4.0);
    return normalize(vec4(angle * (0.5 + square / 24.0 + square * square / 240.0), 1.0));
}

fn begin_proxy(body: Body) -> Proxy {
    var last = body.initial;
    if body.last_index != NO_INDEX {
        last = last_proxies[body.last_index];
    }
    let added_share = last.added_mass / (OWN_MASS_SHARE + last.added_mass);
    last.velocity -= body.velocity_change * added_share;
    last.spin -= body.spin_change * added_share;
    last.absorbed = body.velocity_change * (added_share * OWN_MASS_SHARE);
    last.absorbed_spin = body.spin_change * (added_share * OWN_MASS_SHARE);
    last.impulse = vec3(0.0);
    last.angular_impulse = vec3(0.0);
    last.lift = vec3(0.0);
    last.lift_torque = vec3(0.0);
    return last;
}

// `first` and `second` are the two halves of its load.
fn advance_proxy(body: Body, before: Proxy, first: vec4<i32>, second: vec4<i32>) -> Proxy {
    let dt = params.dt;
    let impulse = vec3<f32>(first.xyz) / (dt * IMPULSE_SCALE) + before.lift * dt;
    let angular = vec3<f32>(vec3(first.w, second.xy)) * body.radius / (dt * IMPULSE_SCALE) + before.lift_torque * dt;
    let needed = f32(u32(second.z)) / STIFFNESS_SCALE * MASS_PER_STIFFNESS - OWN_MASS_SHARE;
    var proxy = before;
    proxy.added_mass = max(needed, proxy.added_mass * ADDED_MASS_KEPT);

    let inertia = OWN_MASS_SHARE + proxy.added_mass + body.damping * dt;
    let pushed = body.inverse_mass * (impulse - body.feed_forward_force * dt);
    let turned = body.inverse_inertia * (angular - body.feed_forward_torque * dt);
    let kick = clamp_length((pushed - proxy.velocity * body.damping * dt) / inertia, MAX_LURCH / dt);
    let twist = clamp_length((turned - proxy.spin * body.damping * dt) / inertia, MAX_LURCH / dt / body.radius);
    proxy.velocity += kick;
    proxy.spin += twist;
    proxy.translation += proxy.velocity * dt;
    proxy.rotation = normalize(compose(compose(turn_by((body.spin + proxy.spin) * dt), proxy.rotation), turn_by(-body.spin * dt)));
    proxy.impulse += impulse;
    proxy.angular_impulse += angular;
    proxy.absorbed += kick * proxy.added_mass;
    proxy.absorbed_spin += twist * proxy.added_mass;
    proxy.touching = f32(second.z != 0);

    let up = -normalize_or(params.gravity_kick, vec3(0.0));
    let displaced = clamp(dot(impulse, up) / max(length(params.gravity_kick), 1e-9), 0.0, MAX_DISPLACED * proxy.volume);
    proxy.displaced += (displaced - proxy.displaced) * DISPLACED_SMOOTHING;
    let yielding = dot(up, body.inverse_mass * up);
    let carried = (dot(impulse, up) + f32(second.w) / (dt * IMPULSE_SCALE)) * yielding;
    let share = select(1.0, carried / length(params.gravity_kick), yielding > 0.0);
    proxy.support += (clamp(share, -1e3, 1e3) - proxy.support) * SUPPORT_SMOOTHING;
    return proxy;
}
