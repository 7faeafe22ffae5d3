// What the nearest liquid in a pixel is, as a key: the inverted bits of its depth, so that the largest wins and zero
// is empty. The last bits give way to its kind.

import package::camera::camera;

const OF_FIELD = 0u;
const OF_ELLIPSOID = 1u;
const OF_DROP = 2u;
// Too few pixels wide to get a normal from its depth, so that is in the key too.
const OF_SMALL_DROP = 3u;

fn key_of(depth: f32, kind: u32) -> u32 {
    return (~bitcast<u32>(depth) & ~3u) | kind;
}

fn kind_of(key: u32) -> u32 {
    return key & 3u;
}

fn small_drop_key(depth: f32, normal: vec3<f32>) -> u32 {
    let across = vec2<u32>(16.0 + 15.5 * clamp(vec2(dot(normal, camera.right), dot(normal, camera.up)), vec2(-1.0), vec2(1.0)));
    return (~bitcast<u32>(depth) & ~0xfffu) | (across.x << 7u) | (across.y << 2u) | OF_SMALL_DROP;
}

fn depth_of(key: u32) -> f32 {
    return bitcast<f32>(select(~key, (~key & ~0xfffu) | 0x800u, kind_of(key) == OF_SMALL_DROP));
}

fn small_drop_normal(key: u32) -> vec3<f32> {
    let across = (vec2<f32>((vec2(key) >> vec2(7u, 2u)) & vec2(31u)) - 15.5) / 15.5;
    return normalize(camera.right * across.x + camera.up * across.y - camera.forward * sqrt(max(1.0 - dot(across, across), 0.02)));
}
