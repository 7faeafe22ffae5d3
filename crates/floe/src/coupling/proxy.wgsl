// The proxies of free bodies.

import package::constants::{
    ADDED_MASS_KEPT, ADDED_PER_STABLE_MASS, CREEPING, DISPLACED_SMOOTHING, DRAG_COEFFICIENT, DRY_MASS_KEPT, IMPULSE_SCALE,
    LACK_RATE, MASS_PER_STIFFNESS, MAX_DISPLACED, MAX_LURCH, MAX_RELIEF, NO_INDEX, BALL_ADDED_MASS, STIFFNESS_SCALE,
    ONE_AXIS, WAVE_DAMPING,
};
import package::geometry::math::{clamp_length, compose};
import package::params::{densities_of, params};

struct Proxy {
    rotation: vec4<f32>,
    translation: vec3<f32>,
    added_mass: f32,
    velocity: vec3<f32>,
    touching: f32,
    spin: vec3<f32>,
    displaced: f32,
    impulse: vec3<f32>,
    volume: f32,
    angular_impulse: vec3<f32>,
    pressure: f32,
    lift: vec3<f32>,
    middle: f32,
    lift_torque: vec3<f32>,
    half_height: f32,
    flow: vec3<f32>,
    lack: f32,
    footprint: f32,
    immersed: f32,
    liquids: u32,
}

struct Body {
    velocity: vec3<f32>,
    radius: f32,
    spin: vec3<f32>,
    last_index: u32,
    inverse_mass: mat3x3<f32>,
    inverse_inertia: mat3x3<f32>,
    given_force: vec3<f32>,
    is_free: u32,
    given_torque: vec3<f32>,
    extra_gravity: f32,
    velocity_change: vec3<f32>,
    spin_change: vec3<f32>,
    pivot: vec3<i32>,
    middle: vec3<f32>,
    volume: f32,
    half_length: vec3<f32>,
    area: f32,
    initial: Proxy,
}

var<storage, read> bodies: array<Body>;
var<storage, read> last_proxies: array<Proxy>;
var<storage, read_write> proxies: array<Proxy>;

fn turn_by(angle: vec3<f32>) -> vec4<f32> {
    let square = min(dot(angle, angle), 4.0);
    return normalize(vec4(angle * (0.5 + square / 24.0 + square * square / 240.0), 1.0));
}

fn inertia_of(body: Body, proxy: Proxy) -> f32 {
    return select(max(proxy.added_mass / ADDED_PER_STABLE_MASS, 1.0), 1.0 + proxy.added_mass, body.volume > 0.0);
}

fn along(inverse: mat3x3<f32>, vector: vec3<f32>) -> vec3<f32> {
    let shares = inverse * (1.0 / max(inverse[0].x + inverse[1].y + inverse[2].z, 1e-30));
    let squares = dot(shares[0], shares[0]) + dot(shares[1], shares[1]) + dot(shares[2], shares[2]);
    return select(vector, shares * vector, squares > ONE_AXIS);
}

fn begin_proxy(body: Body) -> Proxy {
    var last = body.initial;
    if body.last_index != NO_INDEX {
        last = last_proxies[body.last_index];
    }
    let added_share = 1.0 - 1.0 / inertia_of(body, last);
    last.translation = along(body.inverse_mass, last.translation);
    last.rotation = normalize(vec4(along(body.inverse_inertia, last.rotation.xyz), last.rotation.w + 1e-12));
    last.velocity = along(body.inverse_mass, last.velocity - body.velocity_change * added_share);
    last.spin = along(body.inverse_inertia, last.spin - body.spin_change * added_share);
    last.impulse = vec3(0.0);
    last.angular_impulse = vec3(0.0);
    last.lift = vec3(0.0);
    last.lift_torque = vec3(0.0);
    return last;
}

fn drag_on(area: f32, speed: f32, liquids: u32) -> f32 {
    var sum = 0.0;
    for (var left = max(liquids, 1u); left != 0u; left &= left - 1u) {
        let liquid = firstTrailingBit(left);
        sum += params.liquids[liquid].density * (DRAG_COEFFICIENT / 2.0 * area * speed + params.liquids[liquid].stokes_drag * sqrt(area));
    }
    return sum / f32(countOneBits(max(liquids, 1u)));
}

fn borne_by(impulse: vec3<f32>) -> f32 {
    return -dot(impulse, params.gravity_kick) / max(dot(params.gravity_kick, params.gravity_kick), 1e-18);
}

fn relief(body: Body, proxy: ptr<function, Proxy>, impulse: vec3<f32>) -> f32 {
    let velocity = body.velocity + (*proxy).velocity;
    let ripple = sqrt(params.head);
    let densities = densities_of((*proxy).liquids);
    let borne = borne_by(impulse + velocity * (drag_on((*proxy).footprint, length(velocity), (*proxy).liquids) * params.dt));
    let lack = min(max(borne, densities.x * (*proxy).immersed), densities.y * (*proxy).immersed) - borne;
    (*proxy).lack += (lack - (*proxy).lack) * min(LACK_RATE * ripple * params.dt, 1.0);
    let slow = saturate(2.0 - length(velocity) / (CREEPING * ripple));
    let most = MAX_RELIEF * (*proxy).footprint * densities.y;
    let given = clamp(min(abs((*proxy).lack), 2.0 * most - abs((*proxy).lack)), 0.0, most) * sign((*proxy).lack) * slow * (*proxy).touching;
    return select(given, max(given, 0.0), (*proxy).immersed < (*proxy).volume);
}

// `first` and `second` are the two halves of its load.
fn advance_proxy(body: Body, before: Proxy, first: vec4<i32>, second: vec4<i32>) -> Proxy {
    let dt = params.dt;
    var impulse = vec3<f32>(first.xyz) / (dt * IMPULSE_SCALE) + before.lift * dt;
    let angular = vec3<f32>(vec3(first.w, second.xy)) * body.radius / (dt * IMPULSE_SCALE) + before.lift_torque * dt;
    var proxy = before;
    var drag = 0.0;
    var damping = 0.0;
    if second.z != 0 && body.volume == 0.0 {
        proxy.liquids = u32(second.w);
    }
    let densities = densities_of(proxy.liquids);
    let density = (densities.x + densities.y) / 2.0;
    if body.volume > 0.0 {
        let yielding = max(length(body.inverse_mass[0]), max(length(body.inverse_mass[1]), length(body.inverse_mass[2])));
        let through = proxy.flow - body.velocity - proxy.velocity;
        let wet = proxy.displaced / body.volume;
        let by_waves = WAVE_DAMPING * 4.0 * (1.0 - wet) * body.volume * sqrt(params.head) * density;
        drag = (drag_on(body.area, length(through) + length(body.spin + proxy.spin) * body.radius / 2.0, proxy.liquids) + by_waves) * (wet * dt);
        impulse += through * drag;
        damping = drag * yielding;
        proxy.added_mass = BALL_ADDED_MASS * proxy.displaced * density * yielding;
        proxy.touching = f32(proxy.displaced > 0.0);
    } else {
        let stable = f32(u32(second.z)) / STIFFNESS_SCALE * MASS_PER_STIFFNESS;
        let kept = select(DRY_MASS_KEPT, ADDED_MASS_KEPT, second.z != 0);
        proxy.added_mass = max(ADDED_PER_STABLE_MASS * stable, proxy.added_mass * kept);
        proxy.touching = f32(second.z != 0);
        impulse -= params.gravity_kick * relief(body, &proxy, impulse);
        proxy.displaced += (clamp(borne_by(impulse), 0.0, MAX_DISPLACED * proxy.volume * densities.y) - proxy.displaced) * DISPLACED_SMOOTHING;
    }

    impulse -= params.gravity_kick * (body.extra_gravity * density * select(proxy.immersed, proxy.displaced, body.volume > 0.0));

    let inertia = inertia_of(body, proxy) + damping;
    let kick = clamp_length(body.inverse_mass * impulse / inertia, MAX_LURCH / dt) - body.inverse_mass * body.given_force * (dt / inertia);
    let turned = body.inverse_inertia * angular - (body.spin + proxy.spin) * damping;
    proxy.velocity += kick;
    proxy.spin += clamp_length(turned / inertia, MAX_LURCH / dt / body.radius) - body.inverse_inertia * body.given_torque * (dt / inertia);
    proxy.translation += proxy.velocity * dt;
    proxy.rotation = normalize(compose(compose(turn_by((body.spin + proxy.spin) * dt), proxy.rotation), turn_by(-body.spin * dt)));
    proxy.impulse += impulse - kick * drag;
    proxy.angular_impulse += angular;
    return proxy;
}
