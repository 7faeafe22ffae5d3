// Spray flies, bubbles rise and foam rides on the surface (Ihmsen et al. 2012). None of them pushes the water.

// A ring: when it is full, the oldest specks make way.
struct OpenSpecks {
    next: atomic<u32>,
    list: array<Speck>,
}

@group(0) @binding(0) var<storage, read_write> open_specks: OpenSpecks;
@group(0) @binding(1) var<storage> skins: array<Skin>;

// Specks from one particle in a second of the hardest churning.
const BIRTH_RATE = 120.0;
const FEEL = 0.5 * REACH;

@compute @workgroup_size(128)
fn beget(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= buckets.total || skins[id.x].churn <= 0.0 {
        return;
    }
    // With many particles each begets fewer, so that specks live out their lives before the ring comes round.
    let room = min(f32(liquid.specks) / (4.0 * f32(buckets.total)), 1.0);
    let key = bitcast<vec3<u32>>(points[id.x].position) + liquid.seed;
    let expected = BIRTH_RATE * liquid.foam * room * skins[id.x].churn * liquid.seconds;
    let births = u32(min(expected + random3(key).x, 32.0));
    if births == 0u {
        return;
    }
    let first = atomicAdd(&open_specks.next, births);
    let velocity = motions[id.x].velocity;
    for (var birth = 0u; birth < births; birth++) {
        let dice = random3(key + 2u * birth + 1u);
        let scatter = unit_or(random3(key + 2u * birth + 2u) - 0.5, liquid.up) * sqrt(dice.x);
        let position = points[id.x].position + 0.6 * liquid.spacing * scatter - velocity * liquid.seconds * dice.y;
        let life = 0.4 + 3.6 * dice.z * dice.z * dice.z;
        let thrown = velocity + 0.06 * length(velocity) * scatter;
        open_specks.list[(first + birth) % liquid.specks] = Speck(position, life, thrown, 0.0);
    }
}

struct Flow {
    weight: f32,
    velocity: vec3<f32>,
    outward: vec3<f32>,
    // From the speck to the middle of the nearest particles, in spacings.
    inward: vec3<f32>,
    frozen: f32,
}

fn flow_at(position: vec3<f32>) -> Flow {
    var flow = Flow();
    let scale = 1.0 / liquid.spacing;
    for (var which = 0; which < 8; which++) {
        let range = points_in(close_to(position, which));
        for (var index = range.x; index < range.y; index++) {
            let offset = (points[index].position - position) * scale;
            let weight = nearness(offset, FEEL);
            if weight > 0.0 {
                flow.weight += weight;
                flow.velocity += weight * motions[index].velocity;
                flow.outward += weight * skins[index].outward;
                flow.inward += weight * offset;
                flow.frozen += select(0.0, weight, points[index].piece != 0u);
            }
        }
    }
    let share = 1.0 / max(flow.weight, 1e-9);
    return Flow(flow.weight, flow.velocity * share, flow.outward * share, flow.inward * share, flow.frozen * share);
}

// A slow drift that gathers floating foam into threads around clear patches.
fn gathering(position: vec3<f32>) -> vec3<f32> {
    let at = position / (4.5 * liquid.spacing);
    let level = at - liquid.up * dot(at, liquid.up);
    var nearest = vec3(9.0);
    for (var which = 0; which < 8; which++) {
        let cell = floor(level - 0.5) + vec3(f32(which & 1), f32((which >> 1u) & 1), f32(which >> 2u));
        let away = level - cell - random3(vec3<u32>(vec3<i32>(cell)));
        nearest = select(nearest, away, dot(away, away) < dot(nearest, nearest));
    }
    return 0.14 * lively_speed() * unit_or(nearest - liquid.up * dot(nearest, liquid.up), vec3(0.0));
}

@compute @workgroup_size(128)
fn carry(@builtin(global_invocation_id) id: vec3<u32>) {
    if open_specks.list[id.x].life <= 0.0 {
        return;
    }
    var speck = open_specks.list[id.x];
    let seconds = liquid.seconds;
    // The water has moved on already, so it is felt where the speck is heading.
    // If there is none there, the water may have been turned by a wall, and is felt where the speck was.
    var flow = Flow();
    for (var ahead = 1.0; ahead >= 0.0 && flow.weight < 0.05; ahead -= 1.0) {
        let felt = flow_at(speck.position + speck.velocity * seconds * ahead);
        if felt.weight > flow.weight {
            flow = felt;
        }
    }
    var velocity = (speck.velocity - liquid.up * liquid.gravity * seconds) / (1.0 + 0.4 * seconds);
    var nudge = vec3(0.0);
    var ageing = 5.0;
    if flow.weight > 0.002 {
        let afloat = smoothstep(0.2, 0.6, dot(flow.outward, liquid.up));
        let buoyancy = liquid.up * lively_speed() * (0.25 + 0.6 * fract(f32(id.x) * 0.618034));
        let normal = unit_or(flow.outward, liquid.up);
        let height = -dot(flow.inward, normal);
        // Half a spacing out from the outermost particles is the surface; no bubble goes beyond it.
        let settling = mix(min(0.3 - height, 0.0) * length(flow.outward), 0.4 - height, afloat);
        let held = saturate(flow.weight * 30.0 + afloat * 0.8);
        velocity = mix(velocity, flow.velocity + mix(buoyancy, gathering(speck.position), afloat), held);
        nudge = normal * settling * liquid.spacing * held * saturate(20.0 * seconds);
        ageing = 1.0 + 6.0 * flow.frozen;
    }
    speck.position += mix(speck.velocity, velocity, 0.75) * seconds + nudge;
    speck.velocity = velocity;
    speck.life -= ageing * seconds;
    speck.age = (abs(speck.age) + seconds) * select(-1.0, 1.0, flow.weight > 0.002);
    open_specks.list[id.x] = speck;
}
