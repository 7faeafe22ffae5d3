// Spray flies, bubbles rise and foam rides on the surface. None of them pushes the water. These are the diffuse
// particles of Ihmsen et al. 2012, "Unified Spray, Foam and Bubbles for Particle-Based Fluids".

import package::cloud::grid::{
    KERNEL_RADIUS, buckets, drawn, kernel_weight, motions, points, points_close_to, surface_samples,
};
import package::colliders::slid;
import package::faces::has_colliders;
import package::draw_particle::drawn_liquid;
import package::foam::speck::{AFLOAT, IN_AIR, SUNK, Speck, is_hole};
import package::liquid::{liquid, lively_speed, material_at, material_index};
import package::math::{random3, unit_or};
import package::sight::{WHOLE_MARGIN, is_seen, was_seen};

// A ring buffer: when it is full, the oldest specks make way.
struct AtomicSpecks {
    next: atomic<u32>,
    // Fewer specks are drawn larger, by this factor.
    size: f32,
    list: array<Speck>,
}

var<storage, read_write> atomic_specks: AtomicSpecks;
// The min and max corners of each body of still water.
var<storage> still_boxes: array<mat2x3<f32>>;

// Specks from one particle in a second at full aeration.
const BIRTH_RATE = 150.0;
// In spacings: how far a speck samples the water, and how far it may stray from it.
const SAMPLE_RADIUS = 0.5 * KERNEL_RADIUS;
const MAX_GAP = 2.0;
// Water that comes into sight gets the foam of this many seconds at once.
const BACKLOG = 0.12;

fn foam_of(index: u32) -> f32 {
    @if(BLEND) return material_at(material_index(drawn_liquid(drawn.particles[motions[index].source]))).foam;
    @else return liquid.foam;
}

// Seconds. A hole outlasts the foam around it.
fn life_of(slot: u32, random: f32) -> f32 {
    return 0.4 + 4.2 * select(random * random * random, 1.0, is_hole(slot));
}

fn emit_from(index: u32, room: f32) {
    // The cut around the water in sight looks like a crest.
    if surface_samples[index].aeration <= 0.0 || !is_seen(points[index].position, WHOLE_MARGIN) {
        return;
    }
    let key = bitcast<vec3<u32>>(points[index].position) + 97u * liquid.step;
    let expected = BIRTH_RATE * foam_of(index) * room * surface_samples[index].aeration * liquid.seconds;
    let births = u32(min(expected + random3(key).x, 32.0));
    if births == 0u {
        return;
    }
    let first = atomicAdd(&atomic_specks.next, births);
    let velocity = motions[index].velocity;
    let trail = slid(points[index].position, -velocity * liquid.seconds).position - points[index].position;
    for (var birth = 0u; birth < births; birth++) {
        let random = random3(key + 2u * birth + 1u);
        let scatter = unit_or(random3(key + 2u * birth + 2u) - 0.5, liquid.up) * sqrt(random.x);
        let position = points[index].position + 0.45 * liquid.spacing * scatter + trail * random.y;
        let life = life_of(first + birth, random.z);
        let thrown = velocity + 0.06 * length(velocity) * scatter;
        atomic_specks.list[(first + birth) % liquid.specks] =
            Speck(position, life, thrown, pack2x16snorm(vec2(0.0, SUNK)));
    }
}

// With many particles each emits fewer, so that specks live out their lives before the ring comes round.
fn room_for_specks() -> f32 {
    return min(f32(liquid.specks) / (4.0 * f32(buckets.total + 1u)), 1.0);
}

@compute @workgroup_size(128)
fn emit(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let room = room_for_specks();
    if id.x == 0u {
        // The count jumps when water falls asleep or comes into sight, and the specks must not.
        let ease = select(saturate(2.0 * liquid.seconds), 1.0, atomic_specks.size == 0.0);
        atomic_specks.size = mix(atomic_specks.size, min(inverseSqrt(room), 3.0), ease);
    }
    for (var index = id.x; index < buckets.total; index += 128u * groups.x) {
        emit_from(index, room);
    }
}

// Gives a point the foam that it would have made while no camera needed it.
fn emit_backlog(index: u32) {
    let position = points[index].position;
    let sample = surface_samples[index];
    if sample.aeration <= 0.0 || !is_seen(position, WHOLE_MARGIN) || was_seen(position, WHOLE_MARGIN) {
        return;
    }
    let key = bitcast<vec3<u32>>(position) + 97u * liquid.step + 0x8000u;
    let births = u32(min(BIRTH_RATE * foam_of(index) * room_for_specks() * sample.aeration * BACKLOG + random3(key).x, 64.0));
    let first = atomicAdd(&atomic_specks.next, births);
    let afloat = smoothstep(0.2, 0.6, dot(sample.outward, liquid.up));
    for (var birth = 0u; birth < births; birth++) {
        let random = random3(key + 2u * birth + 1u);
        let scatter = 0.9 * (random3(key + 2u * birth + 2u) - 0.5);
        let offset = scatter + afloat * liquid.up * (0.4 - dot(scatter, liquid.up));
        let life = life_of(first + birth, random.z) - BACKLOG * random.y;
        atomic_specks.list[(first + birth) % liquid.specks] = Speck(
            position + offset * liquid.spacing, life, motions[index].velocity, pack2x16snorm(vec2(1.0, mix(SUNK, AFLOAT, afloat))));
    }
}

@compute @workgroup_size(128)
fn catch_up(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var index = id.x; index < buckets.total; index += 128u * groups.x) {
        emit_backlog(index);
    }
}

struct Flow {
    weight: f32,
    velocity: vec3<f32>,
    outward: vec3<f32>,
    // From the speck to the middle of the nearest particles, in spacings.
    inward: vec3<f32>,
    frozen: f32,
    // The distance to the nearest particle that was looked at, in spacings.
    gap: f32,
}

fn flow_at(position: vec3<f32>) -> Flow {
    var flow = Flow();
    var gap_squared = 1e9;
    let scale = 1.0 / liquid.spacing;
    for (var which = 0; which < 8; which++) {
        let range = points_close_to(position, which);
        // Four at a time, so that the loads wait for memory together.
        for (var first = range.x; first < range.y; first += 4u) {
            var offsets: array<vec4<f32>, 4>;
            for (var next = 0u; next < 4u; next++) {
                let point = points[min(first + next, range.y - 1u)];
                offsets[next] = vec4((point.position - position) * scale, f32(point.piece != 0u));
            }
            for (var next = 0u; next < 4u; next++) {
                let offset = offsets[next].xyz;
                let weight = select(0.0, kernel_weight(offset, SAMPLE_RADIUS), first + next < range.y);
                gap_squared = min(gap_squared, dot(offset, offset));
                flow.weight += weight;
                flow.inward += weight * offset;
                flow.frozen += weight * offsets[next].w;
                // A point of no weight loads from where all the others do, which saves a branch.
                let index = select(0u, first + next, weight > 0.0);
                flow.velocity += weight * motions[index].velocity;
                flow.outward += weight * surface_samples[index].outward;
            }
        }
    }
    let share = 1.0 / max(flow.weight, 1e-9);
    return Flow(flow.weight, flow.velocity * share, flow.outward * share, flow.inward * share, flow.frozen * share, sqrt(gap_squared));
}

// The water has moved on already, so it is sampled where the speck is heading. If there is none there, a wall that
// is not known may have turned it, and it is sampled where the speck was.
fn flow_around(speck: Speck) -> Flow {
    var flow = Flow();
    for (var ahead = 1; ahead >= i32(has_colliders()) && flow.weight < 0.05; ahead--) {
        let sampled = flow_at(speck.position + speck.velocity * liquid.seconds * f32(ahead));
        if sampled.weight >= flow.weight {
            flow = sampled;
        }
    }
    return flow;
}

fn is_on_still_water(position: vec3<f32>) -> bool {
    let margin = MAX_GAP * liquid.spacing;
    var found = false;
    for (var index = 0u; index < arrayLength(&still_boxes) && !found; index++) {
        found = all(position + margin >= still_boxes[index][0]) && all(position - margin <= still_boxes[index][1]);
    }
    return found;
}

// The speck after `seconds` in water that is not in the grid. It comes to rest and fades, and the faster it was,
// the sooner: it is no longer where the water would have taken it.
fn left_alone(before: Speck, seconds: f32) -> Speck {
    var speck = before;
    speck.velocity = (speck.velocity - liquid.up * dot(speck.velocity, liquid.up)) / (1.0 + 4.0 * seconds);
    speck.life -= seconds * max(2.0 * length(before.velocity) / lively_speed(), 1.0);
    speck.age_and_place = pack2x16snorm(unpack2x16snorm(speck.age_and_place) + vec2(seconds, 0.0));
    return speck;
}

// The speck after `seconds` of gravity, buoyancy and the water's drag.
fn accelerated(before: Speck, rise: f32, seconds: f32) -> Speck {
    var speck = before;
    let was_in_water = unpack2x16snorm(speck.age_and_place).y != IN_AIR;
    if was_in_water && !is_seen(speck.position, WHOLE_MARGIN) {
        return left_alone(speck, seconds);
    }
    let flow = flow_around(speck);
    if was_in_water && flow.gap > MAX_GAP && length(speck.velocity) < lively_speed() && is_on_still_water(speck.position) {
        return left_alone(speck, seconds);
    }
    speck.velocity = (speck.velocity - liquid.up * liquid.gravity * seconds) / (1.0 + 0.4 * seconds);
    // A host may have given no colliders, so spray that has left all water behind ends before it is far through one.
    speck.life = select(speck.life, min(speck.life, 0.5), flow.gap > MAX_GAP);
    var ageing = select(3.0, select(20.0, 2.0, has_colliders()), flow.gap > MAX_GAP);
    var place = IN_AIR;
    if flow.weight > 0.002 {
        let afloat = smoothstep(0.2, 0.6, dot(flow.outward, liquid.up));
        let normal = unit_or(flow.outward, liquid.up);
        let height = -dot(flow.inward, normal);
        // Half a spacing out from the outermost particles is the surface; no bubble goes beyond it.
        let settling = mix(min(0.3 - height, 0.0) * length(flow.outward), 0.4 - height, afloat);
        let held = saturate(flow.weight * 30.0 + afloat * 0.8);
        let drift = liquid.up * rise * (1.0 - afloat);
        speck.velocity = mix(speck.velocity, flow.velocity + drift, held);
        speck.position += normal * settling * liquid.spacing * held * saturate(20.0 * seconds);
        ageing = 1.0 + 6.0 * flow.frozen;
        place = mix(SUNK, AFLOAT, afloat);
    }
    speck.life -= ageing * seconds;
    speck.age_and_place = pack2x16snorm(vec2(unpack2x16snorm(speck.age_and_place).x + seconds, place));
    return speck;
}

@compute @workgroup_size(128)
fn advect(@builtin(global_invocation_id) id: vec3<u32>, @builtin(workgroup_id) group: vec3<u32>) {
    if atomic_specks.list[id.x].life <= 0.0 {
        return;
    }
    let before = atomic_specks.list[id.x];
    var speck = before;
    // In short steps the specks take turns to sample the water, which is most of their cost, and coast between.
    let turns = u32(clamp(0.068 / liquid.seconds, 1.0, 4.0));
    if (group.x + liquid.step) % turns == 0u {
        let rise = lively_speed() * (0.3 + 0.7 * fract(f32(id.x) * 0.618034));
        speck = accelerated(before, rise, f32(turns) * liquid.seconds);
    }
    let moved = slid(before.position, speck.position - before.position + mix(before.velocity, speck.velocity, 0.75) * liquid.seconds);
    speck.position = moved.position;
    if any(moved.normal != vec3(0.0)) && unpack2x16snorm(speck.age_and_place).y == IN_AIR {
        speck.life = 0.0;
    }
    atomic_specks.list[id.x] = speck;
}
