// Anti-aliases the water's edges, lays steam over it, and turns the picture into a layer to blend over the host's.

import package::camera::{NOTHING, camera, centre_of};
import package::samplers::bilinear;
import package::shade::lights::clamp_radiance;
import package::steam::puff::is_steaming;
import package::steam::veil::steam_at;
import package::surface::scene::host_color;
import package::tiles::{OVERLAY, SURFACE, TILE, tiles_across};

var shaded: texture_2d<f32>;
// The host's colour is multiplied by alpha, and the rest is added.
var new_layer: texture_storage_2d<rgba16float, write>;
var front: texture_2d<f32>;
var new_front: texture_storage_2d<r32float, write>;
var<storage, read_write> atomic_tiles_in_use: array<atomic<u32>>;

fn shaded_at(pixel: vec2<f32>) -> vec4<f32> {
    return textureSampleLevel(shaded, bilinear, pixel / vec2<f32>(camera.size), 0.0);
}

// Blurs along an edge and not across it.
fn antialiased(pixel: vec2<f32>, own: vec3<f32>) -> vec3<f32> {
    let corners = mat4x4(
        shaded_at(pixel + vec2(-0.5, -0.5)),
        shaded_at(pixel + vec2(0.5, -0.5)),
        shaded_at(pixel + vec2(-0.5, 0.5)),
        shaded_at(pixel + vec2(0.5, 0.5)),
    );
    let wet = vec4(0.0, 0.0, 0.0, 1.0) * corners;
    if all(wet == vec4(0.0)) {
        return own;
    }
    let light = vec4(0.3, 0.5, 0.2, 0.0) * corners;
    let level = light / (dot(light, vec4(0.25)) + 1e-6) + 0.3 * wet;
    let along = vec2(level.z + level.w - level.x - level.y, level.x + level.z - level.y - level.w);
    let contrast = smoothstep(0.08, 0.35, length(along));
    if contrast == 0.0 {
        return own;
    }
    // The shallower an edge, the longer its stairs.
    let steep = abs(along) + 0.02;
    let reach = normalize(along) * clamp(0.5 * max(steep.x, steep.y) / min(steep.x, steep.y), 0.9, 2.2);
    let sum = shaded_at(pixel + reach) + shaded_at(pixel - reach) + shaded_at(pixel + reach / 3.0) + shaded_at(pixel - reach / 3.0);
    return mix(own, 0.25 * sum.rgb, contrast);
}

fn use_tile(pixel: vec2<u32>, kind: u32) {
    atomicStore(&atomic_tiles_in_use[2u * (pixel.y / TILE * tiles_across() + pixel.x / TILE) + kind], 1u);
}

fn host_at(pixel: vec2<u32>) -> vec3<f32> {
    return clamp_radiance(textureLoad(host_color, camera.corner + pixel, 0).rgb);
}

// `is_covered` says that nothing of the host's own colour is left.
fn store_layer(id: vec2<u32>, shade: vec3<f32>, is_covered: bool, depth: f32) {
    var color = shade;
    if is_steaming() {
        let veil = steam_at(id);
        color = color * (1.0 - veil.a) + veil.rgb;
        if veil.a > 0.0 {
            use_tile(id, OVERLAY);
        }
    }
    var layer = vec4(color, 0.0);
    if !is_covered {
        // As much as can be is kept of the host's own samples, so that its anti-aliased edges survive.
        let host = host_at(id);
        let ratios = (color + 1e-6) / (host + 1e-6);
        let kept = min(min(ratios.x, ratios.y), min(ratios.z, 1.0));
        let unchanged = all(abs(ratios - 1.0) < vec3(2e-3));
        layer = select(vec4(max(color - kept * host, vec3(0.0)), kept), vec4(0.0, 0.0, 0.0, 1.0), unchanged);
    }
    textureStore(new_layer, id, layer);
    if any(layer != vec4(0.0, 0.0, 0.0, 1.0)) {
        let kind = select(OVERLAY, SURFACE, depth < NOTHING);
        use_tile(id, kind);
    }
}

@compute @workgroup_size(16, 8)
fn make_layer(@builtin(global_invocation_id) id: vec3<u32>) {
    if all(id.xy < camera.size) {
        let own = textureLoad(shaded, id.xy, 0);
        store_layer(id.xy, antialiased(centre_of(id.xy), own.rgb), own.a != 0.0, textureLoad(front, id.xy, 0).x);
    }
}

// From a picture of half the size. The depth test cuts it to the host's own edges.
@compute @workgroup_size(16, 8)
fn make_doubled_layer(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= camera.size) {
        return;
    }
    let at = 0.5 * centre_of(id.xy) - 0.5;
    var sum = vec4(0.0);
    var nearest = NOTHING;
    var mean = 0.0;
    for (var corner = 0; corner < 4; corner++) {
        let tap = floor(at) + vec2(f32(corner & 1), f32(corner >> 1u));
        let texel = clamp(vec2<i32>(tap), vec2(0), vec2<i32>(textureDimensions(shaded)) - 1);
        let weights = 1.0 - abs(at - tap);
        let color = textureLoad(shaded, texel, 0);
        let depth = textureLoad(front, texel, 0).x;
        sum += weights.x * weights.y * color.a * color;
        mean += weights.x * weights.y * depth;
        nearest = min(nearest, depth);
    }
    let cover = smoothstep(0.2, 0.55, sum.a);
    let depth = select(NOTHING, select(nearest, mean, mean < 1.01 * nearest), cover > 0.0);
    textureStore(new_front, id.xy, vec4(depth));
    if cover == 0.0 && !is_steaming() {
        textureStore(new_layer, id.xy, vec4(0.0, 0.0, 0.0, 1.0));
    } else {
        store_layer(id.xy, mix(host_at(id.xy), sum.rgb / max(sum.a, 1e-3), cover), cover > 0.0, depth);
    }
}
