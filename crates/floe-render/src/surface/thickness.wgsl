// Adds up the water along each ray. A particle goes into the level of a pyramid where it is about one texel
// wide, so it costs the same however near it is; then the levels are summed from the top down.

// Spacings are counted in these parts.
const UNIT = 16384.0;

struct Level {
    size: vec2<u32>,
    first: u32,
    is_top: u32,
}

@group(0) @binding(0) var<uniform> levels: array<Level, 16>;
@group(0) @binding(1) var<uniform> level: Level;
// For each texel: water, water times its liveliness, and ice.
@group(0) @binding(2) var<storage, read_write> open_sums: array<atomic<u32>>;
@group(0) @binding(3) var<storage> sums: array<u32>;
@group(0) @binding(4) var coarser: texture_2d<f32>;
@group(0) @binding(5) var finer: texture_storage_2d<rgba16float, write>;

fn cubic_weights(t: f32) -> vec4<f32> {
    let u = 1.0 - t;
    return vec4(u * u * u, 4.0 - t * t * (6.0 - 3.0 * t), 4.0 - u * u * (6.0 - 3.0 * u), t * t * t) / 6.0;
}

// Where a particle falls in the pyramid. Its amount is zero if it is not in the picture.
struct Spot {
    into: Level,
    corner: vec2<i32>,
    amount: f32,
    columns: vec4<f32>,
    rows: vec4<f32>,
}

fn spot_of(seen: vec3<f32>) -> Spot {
    let across = liquid.spacing / pixel_size(camera, seen.z);
    let rank = u32(clamp(ceil(log2(0.4 * across)), 0.0, 15.0));
    let into = levels[rank];
    let texel = f32(2u << rank);
    let at = seen.xy / texel - 0.5;
    if seen.z < camera.near || any(at < vec2(-2.0)) || any(at > vec2<f32>(into.size) + 1.0) {
        return Spot();
    }
    let amount = UNIT * across * across / (texel * texel) * abs(camera.plane_scale.y / camera.plane_scale.x);
    return Spot(into, vec2<i32>(floor(at)) - 1, amount, cubic_weights(fract(at.x)) * amount, cubic_weights(fract(at.y)));
}

// One of a spot's 16 texels. Its share is zero if it is outside its level.
struct Part {
    texel: u32,
    share: f32,
}

fn part_of(spot: Spot, tap: i32) -> Part {
    let place = vec2<u32>(spot.corner + vec2(tap & 3, tap >> 2u));
    let share = select(0.0, spot.columns[tap & 3] * spot.rows[tap >> 2u], all(place < spot.into.size));
    return Part(spot.into.first + place.y * spot.into.size.x + place.x, share);
}

fn add_particle(index: u32, seen: vec3<f32>) {
    let spot = spot_of(seen);
    if spot.amount == 0.0 {
        return;
    }
    let frozen = points[index].piece != 0u;
    let pace = length(motions[index].velocity) / lively_speed();
    let liveliness = select(sqrt(saturate(pace - 0.04)), 0.0, frozen);
    for (var tap = 0; tap < 16; tap++) {
        let part = part_of(spot, tap);
        if part.share > 0.0 {
            atomicAdd(&open_sums[3u * part.texel + 2u * u32(frozen)], u32(part.share + 0.5));
            if liveliness > 0.0 {
                atomicAdd(&open_sums[3u * part.texel + 1u], u32(part.share * liveliness + 0.5));
            }
        }
    }
}

@compute @workgroup_size(128)
fn add_all(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < buckets.total {
        add_particle(id.x, project(camera, points[id.x].position - camera.eye));
    }
}

// Leaves out only particles that are well hidden, or water would thin out around things in front of it.
fn is_in_view(seen: vec3<f32>) -> bool {
    let margin = 2.0 * liquid.spacing / pixel_size(camera, seen.z);
    var farthest = scene_depth_at(seen.xy).y;
    for (var corner = 0; corner < 4 && seen.z > farthest; corner++) {
        let offset = margin * (2.0 * vec2(f32(corner & 1), f32(corner >> 1u)) - 1.0);
        farthest = max(farthest, scene_depth_at(seen.xy + offset).y);
    }
    return seen.z <= farthest;
}

@compute @workgroup_size(128)
fn add_visible(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= buckets.total {
        return;
    }
    let seen = project(camera, points[id.x].position - camera.eye);
    if is_in_view(seen) {
        add_particle(id.x, seen);
    }
}

fn from_above(texel: vec2<u32>) -> vec4<f32> {
    let above = textureSampleLevel(coarser, bilinear, centre_of(texel) / vec2<f32>(2u * textureDimensions(coarser)), 0.0);
    return select(above, vec4(0.0), level.is_top == 1u);
}

fn summed(texel: vec2<u32>) -> vec3<f32> {
    let slot = 3u * (level.first + texel.y * level.size.x + texel.x);
    let own = vec3<f32>(vec3(sums[slot], sums[slot + 1u], sums[slot + 2u])) / UNIT;
    return min(own + from_above(texel).xyz, vec3(6e4));
}

@compute @workgroup_size(16, 8)
fn descend(@builtin(global_invocation_id) id: vec3<u32>) {
    if all(id.xy < level.size) {
        textureStore(finer, id.xy, vec4(summed(id.xy), 0.0));
    }
}

// The last level turns spacings of depth into metres along the ray.
@compute @workgroup_size(16, 8)
fn finish(@builtin(global_invocation_id) id: vec3<u32>) {
    if all(id.xy < level.size) {
        let total = summed(id.xy);
        let metres = total.xz * liquid.spacing * length(ray_through(camera, 2.0 * centre_of(id.xy)).step);
        textureStore(finer, id.xy, min(vec4(metres.x, total.y / max(total.x, 0.01), metres.y, 0.0), vec4(6e4)));
    }
}
