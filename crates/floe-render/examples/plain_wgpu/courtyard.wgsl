const BLOCKS = 7u;

struct Torch {
    position: vec3<f32>,
    color: vec3<f32>,
}

struct Block {
    centre: vec3<f32>,
    size: vec3<f32>,
}

struct Scene {
    clip_from_world: mat4x4<f32>,
    fog_color: vec3<f32>,
    fog_density: f32,
    eye: vec3<f32>,
    to_moon: vec3<f32>,
    moon: vec3<f32>,
    ambient: vec3<f32>,
    torches: array<Torch, 2>,
    blocks: array<Block, BLOCKS>,
}

@group(0) @binding(0) var<uniform> scene: Scene;

struct Point {
    @builtin(position) clip: vec4<f32>,
    @location(0) world: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) glow: vec3<f32>,
}

// After the blocks come the torches' flames.
@vertex
fn corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Point {
    var block = scene.blocks[min(instance, BLOCKS - 1u)];
    var glow = vec3(0.0);
    if instance >= BLOCKS {
        block = Block(scene.torches[instance - BLOCKS].position, vec3(0.05, 0.09, 0.05));
        glow = 8.0 * scene.torches[instance - BLOCKS].color;
    }
    let axis = vertex / 12u;
    var normal = vec3(0.0);
    normal[axis] = f32(vertex / 6u % 2u) * 2.0 - 1.0;
    var local = 0.5 * normal;
    local[(axis + 1u) % 3u] = f32((0x32u >> (vertex % 6u)) & 1u) - 0.5;
    local[(axis + 2u) % 3u] = f32((0x2cu >> (vertex % 6u)) & 1u) - 0.5;
    let world = block.centre + local * block.size;
    return Point(scene.clip_from_world * vec4(world, 1.0), world, normal, glow);
}

fn masonry(point: Point) -> vec3<f32> {
    let wall = vec2(select(point.world.x, point.world.z, point.normal.x != 0.0), point.world.y);
    var at = select(wall, point.world.xz, point.normal.y != 0.0) * vec2(3.5, 7.0) + 0.3;
    at.x += 0.5 * floor(at.y);
    let from_joint = (0.5 - abs(fract(at) - 0.5)) * vec2(2.0, 1.0);
    let shade = 0.75 + 0.25 * fract(sin(dot(floor(at), vec2(12.7, 31.1))) * 437.5);
    return vec3(0.6, 0.56, 0.5) * shade * (0.45 + 0.55 * smoothstep(0.02, 0.08, min(from_joint.x, from_joint.y)));
}

@fragment
fn shade(point: Point) -> @location(0) vec4<f32> {
    var light = scene.ambient + scene.moon * saturate(dot(point.normal, scene.to_moon));
    for (var index = 0; index < 2; index++) {
        let offset = scene.torches[index].position - point.world;
        light += scene.torches[index].color * saturate(dot(point.normal, normalize(offset))) / (dot(offset, offset) + 0.3);
    }
    let clear = exp(-scene.fog_density * distance(point.world, scene.eye));
    return vec4(mix(scene.fog_color, masonry(point) * light + point.glow, clear), 1.0);
}
