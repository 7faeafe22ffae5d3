import package::camera::{camera, ray_through};
import package::math::unit_or;

struct Scene {
    clip_from_world: mat4x4<f32>,
    shadow_from_world: mat4x4<f32>,
    wet_from_world: mat4x4<f32>,
    to_sun: vec3<f32>,
    shadow_texel: f32,
    sun: vec4<f32>,
    ambient: vec4<f32>,
}

var<uniform> scene: Scene;
var sky: texture_cube<f32>;
var smooth_sampler: sampler;
var shadow_map: texture_depth_2d;
var shadow_test: sampler_comparison;
var wetness: texture_2d<f32>;

const STONE = 0u;
const CRATE = 1u;
const BASIN = 2u;
const BOX_BASIN = 3u;
const GROUND = 4u;
const RIM = 5u;

struct Vertex {
    @location(0) local: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) rotation: vec4<f32>,
    @location(3) position: vec3<f32>,
    @location(4) tile: f32,
    @location(5) half_size: vec3<f32>,
    @location(6) finish: u32,
}

struct Varyings {
    @builtin(position) clip: vec4<f32>,
    @location(0) world: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) local: vec3<f32>,
    @location(3) local_normal: vec3<f32>,
    @location(4) @interpolate(flat) half_size: vec3<f32>,
    @location(5) @interpolate(flat) tile: f32,
    @location(6) @interpolate(flat) finish: u32,
}

fn rotate(rotation: vec4<f32>, vector: vec3<f32>) -> vec3<f32> {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

@vertex
fn shadow_vertex(vertex: Vertex) -> @builtin(position) vec4<f32> {
    return scene.shadow_from_world * vec4(vertex.position + rotate(vertex.rotation, vertex.local), 1.0);
}

@vertex
fn solid_vertex(vertex: Vertex) -> Varyings {
    let world = vertex.position + rotate(vertex.rotation, vertex.local);
    let normal = rotate(vertex.rotation, vertex.normal);
    let clip = scene.clip_from_world * vec4(world, 1.0);
    return Varyings(clip, world, normal, vertex.local, vertex.normal, vertex.half_size, vertex.tile, vertex.finish);
}

// The two coordinates that run along the face nearest to `normal`.
fn along_face(point: vec3<f32>, normal: vec3<f32>) -> vec2<f32> {
    let facing = abs(normal);
    if facing.y >= max(facing.x, facing.z) {
        return point.xz;
    }
    return select(point.xy, point.zy, facing.x > facing.z);
}

// The share of a pixel, `blur` wide, that is covered by lines of `width` at whole numbers.
fn lines(at: vec2<f32>, width: f32, blur: vec2<f32>) -> f32 {
    let end = at + 0.5 * (width + blur);
    let start = end - blur;
    let covered = (floor(end) - floor(start)) * width + min(fract(end), vec2(width)) - min(fract(start), vec2(width));
    let share = saturate(covered / blur);
    return share.x + share.y - share.x * share.y;
}

// From -1 to 1, and 0 once tiles are smaller than a pixel.
fn tile_variation(at: vec2<f32>, blur: vec2<f32>) -> f32 {
    let cell = vec2<u32>(vec2<i32>(floor(at)));
    var bits = cell.x * 0x9e3779b1u + cell.y * 0x85ebca77u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return (f32(bits >> 24u) / 127.5 - 1.0) * saturate(1.5 - 2.0 * max(blur.x, blur.y));
}

fn albedo(point: Varyings, at: vec2<f32>, blur: vec2<f32>) -> vec3<f32> {
    switch point.finish {
        case BASIN, BOX_BASIN: {
            let floor_share = smoothstep(0.4, 0.8, -point.local_normal.y);
            let glaze = mix(vec3(0.23, 0.3, 0.36), vec3(0.25, 0.31, 0.34), floor_share);
            let varied = glaze * (1.0 + 0.13 * tile_variation(at, blur));
            return mix(varied, 2.0 * glaze, lines(at, 0.06, blur));
        }
        case CRATE: {
            return vec3(0.72, 0.3, 0.08) * (1.0 - 0.35 * lines(at / 8.0, 0.05, blur / 8.0));
        }
        case RIM: {
            return vec3(0.7, 0.72, 0.74);
        }
        case GROUND: {
            return vec3(0.32, 0.29, 0.255) * (1.0 + 0.1 * tile_variation(at * 128.0, blur * 128.0)) * (1.0 - 0.45 * lines(at * 128.0, 0.025, blur * 128.0));
        }
        default: {
            let varied = 1.0 + 0.06 * tile_variation(at / 2.0, blur / 2.0);
            return vec3(0.4, 0.33, 0.26) * varied * (1.0 - 0.3 * lines(at / 2.0, 0.04, blur / 2.0));
        }
    }
}

// Less sky reaches the inside corners of a box.
fn ambient_occlusion(point: Varyings) -> f32 {
    if point.finish != BOX_BASIN {
        return 1.0;
    }
    let from_walls = point.half_size - vec3(abs(point.local.x), -point.local.y, abs(point.local.z));
    let open = 1.0 - 0.35 * exp(-along_face(from_walls, point.local_normal) / (3.0 * point.tile));
    return open.x * open.y;
}

fn sunlit(world: vec3<f32>, normal: vec3<f32>) -> f32 {
    let clip = (scene.shadow_from_world * vec4(world + normal * 3.0 * scene.shadow_texel, 1.0)).xyz;
    if any(abs(clip.xy) > vec2(1.0)) {
        return 1.0;
    }
    let texel = 1.0 / f32(textureDimensions(shadow_map).x);
    var lit = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let at = clip.xy * vec2(0.5, -0.5) + 0.5 + (vec2(f32(tap & 1u), f32(tap >> 1u)) - 0.5) * 1.5 * texel;
        lit += 0.25 * textureSampleCompareLevel(shadow_map, shadow_test, at, saturate(clip.z));
    }
    return lit;
}

// A wet solid is darker, and its film of water mirrors the sky.
fn wetted(color: vec3<f32>, point: Varyings, normal: vec3<f32>) -> vec3<f32> {
    let at = (scene.wet_from_world * vec4(point.world, 1.0)).xyz;
    let wet = textureSampleLevel(wetness, smooth_sampler, at.xz + 0.5, 0.0).r * f32(all(abs(at) < vec3(0.5)));
    if wet == 0.0 {
        return color;
    }
    let direction = normalize(ray_through(camera, point.clip.xy).step);
    let mirror = (0.02 + 0.6 * pow(1.0 - abs(dot(direction, normal)) * 0.999, 5.0)) * smoothstep(0.5, 1.0, wet);
    let mirrored = textureSampleLevel(sky, smooth_sampler, reflect(direction, normal), 0.0).rgb;
    return mix(color * (1.0 - 0.68 * smoothstep(0.0, 0.7, wet)), mirrored, mirror);
}

@fragment
fn solid_fragment(point: Varyings, @builtin(front_facing) outside: bool) -> @location(0) vec4<f32> {
    let scaled = (point.local + point.half_size) / point.tile;
    let at = along_face(scaled, point.local_normal);
    let blur = max(along_face(1.2 * fwidth(scaled), point.local_normal), vec2(1e-3));
    let normal = unit_or(point.normal, vec3(0.0, 1.0, 0.0)) * select(-1.0, 1.0, outside);
    let hollow = point.finish == BASIN || point.finish == BOX_BASIN;
    if hollow && (outside || (point.finish == BOX_BASIN && normal.y < -0.9)) {
        discard;
    }
    let direct = scene.sun.rgb * max(dot(normal, scene.to_sun), 0.0) * sunlit(point.world, normal);
    let light = direct + scene.ambient.rgb * (0.9 + 0.1 * normal.y + 0.25 * normal.z) * ambient_occlusion(point);
    var color = vec4(wetted(albedo(point, at, blur) * light, point, normal), direct.g / light.g);
    if point.finish == GROUND {
        let direction = normalize(ray_through(camera, point.clip.xy).step);
        let haze = smoothstep(0.01, 0.25, length(point.local.xz) / point.half_size.x);
        color = mix(color, vec4(textureSampleLevel(sky, smooth_sampler, direction, 0.0).rgb, 0.0), haze);
    }
    return color;
}

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(4.0 * f32(index & 1u) - 1.0, 2.0 * f32(index & 2u) - 1.0, 0.0, 1.0);
}

@fragment
fn sky_fragment(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    // Parallel rays would all see one colour, so an orthographic camera gets a view of the ground's haze.
    let flat_view = normalize(vec3(0.0, -0.06 - 0.15 * pixel.y / f32(camera.size.y), -1.0));
    let direction = select(flat_view, normalize(ray_through(camera, pixel.xy).step), camera.perspective > 0.0);
    return vec4(textureSampleLevel(sky, smooth_sampler, direction, 0.0).rgb, 0.0);
}
