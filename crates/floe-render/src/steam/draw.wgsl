// Adds up the puffs over each texel, at half the resolution. A workgroup lists those that touch its tile, a batch
// at a time, so nothing is cleared or sorted and the cost is bounded.

import package::camera::{camera, centre_of, clamp_pixel, pixel_size, point_at, project};
import package::liquid::{liquid, lively_speed};
import package::math::luminance;
import package::noise::noise3;
import package::shade::lights::{ambient, clamp_radiance, fogged, lights, point_light_glow, sun_visibility};
import package::steam::puff::{SLOTS, is_steaming, puffs};
import package::surface::layers::{ICE, WATER, column_at, surface_depth};
import package::surface::medium::medium_at;
import package::surface::scene::{is_submerged, scene_depth_at};

var new_steam: texture_storage_2d<rgba16float, write>;

const BATCH = 128u;
const TILE_TEXELS = vec2(16u, 8u);
// In pixels.
const TILE_SIZE = 2.0 * vec2<f32>(TILE_TEXELS);

// A puff as the camera sees it.
struct Disc {
    // Its pixel and its depth.
    seen: vec3<f32>,
    // In pixels.
    radius: f32,
    // The optical depth through its middle.
    density: f32,
    is_bubble: u32,
}

var<workgroup> discs: array<Disc, BATCH>;
// One bit for each of `discs`.
var<workgroup> listed: array<atomic<u32>, 4>;

// Its density is 0 if there is nothing to draw.
fn disc_of(slot: u32) -> Disc {
    if puffs.list[slot].life <= 0.0 {
        return Disc();
    }
    let puff = puffs.list[slot];
    let seen = project(camera, puff.position - camera.eye);
    var radius = 0.12 + 0.28 * puff.variety.x * puff.variety.x;
    var density = 0.7;
    if puff.age > 0.0 {
        radius = (0.7 + 2.3 * pow(puff.age, 0.75)) * (0.7 + 0.6 * puff.variety.x);
        let left = puff.life / (puff.life + puff.age);
        density = 0.4 * puff.strength * saturate(puff.age / 0.12) * left * smoothstep(0.0, 0.5, left) / radius;
    }
    // It thins as the camera comes into it, and keeps its total when it is smaller than a texel.
    density *= saturate((seen.z - camera.near) / (radius * liquid.spacing)) * f32(seen.z < camera.far);
    let pixels = radius * liquid.spacing / pixel_size(camera, seen.z);
    let drawn = max(pixels, 2.0);
    return Disc(seen, drawn, density * pixels * pixels / (drawn * drawn), u32(puff.age == 0.0));
}

// What may hide steam at a pixel.
struct Obstacles {
    solid: f32,
    // Where the liquid starts, how long it is, and its extinction.
    liquid: f32,
    thickness: f32,
    extinction: f32,
}

fn obstacles_at(pixel: vec2<f32>) -> Obstacles {
    let depths = textureLoad(surface_depth, clamp_pixel(camera, vec2<i32>(pixel)), 0);
    let medium = medium_at(pixel);
    return Obstacles(
        min(scene_depth_at(pixel).x, depths[ICE]), select(depths[WATER], camera.near, is_submerged(pixel)),
        column_at(pixel).water, luminance(medium.absorption + medium.scattering));
}

// Sums over the puffs at a pixel. All but the bubbles' are weighted by optical depth.
struct Haze {
    optical_depth: f32,
    depth: f32,
    // From -1 to 1: whether the pixel is on the puffs' sunny side.
    sunward: f32,
    bubbles: f32,
    bubble_depth: f32,
}

fn add_disc(haze: ptr<function, Haze>, disc: Disc, pixel: vec2<f32>, obstacles: Obstacles) {
    let offset = (pixel - disc.seen.xy) / disc.radius;
    let inside = 1.0 - dot(offset, offset);
    if inside <= 0.0 {
        return;
    }
    let half_chord = disc.radius * pixel_size(camera, disc.seen.z) * sqrt(inside);
    let clear = saturate(0.5 + 0.5 * (obstacles.solid - disc.seen.z) / half_chord);
    let crossed = clamp(disc.seen.z - obstacles.liquid, 0.0, obstacles.thickness);
    let amount = disc.density * clear * exp(-obstacles.extinction * crossed);
    if disc.is_bubble != 0u {
        // A bubble is brightest at its rim.
        let rim = amount * smoothstep(0.0, 0.25, inside) * (1.0 - 0.7 * inside);
        (*haze).bubbles += rim;
        (*haze).bubble_depth += rim * disc.seen.z;
        return;
    }
    let own = amount * inside * inside;
    (*haze).optical_depth += own;
    (*haze).depth += own * disc.seen.z;
    (*haze).sunward += own * dot(offset, vec2(dot(lights.to_sun, camera.right), -dot(lights.to_sun, camera.up)));
}

fn shaded_haze(haze: Haze, pixel: vec2<f32>) -> vec4<f32> {
    let total = haze.optical_depth + haze.bubbles;
    if total < 1e-3 {
        return vec4(0.0);
    }
    let point = point_at(camera, pixel, (haze.depth + haze.bubble_depth) / total);
    // Wisps finer than the puffs, which rise with them. They fade from one pattern to the next as the clock loops.
    var wisps = 0.0;
    for (var half = 0; half < 2; half++) {
        let phase = fract(liquid.clock * 8.0 + 0.5 * f32(half));
        let place = (camera.eye + point - liquid.up * 0.8 * lively_speed() * 8.0 * phase) / liquid.spacing;
        let broad = noise3(place * 0.22);
        wisps += (0.7 * broad.x + 0.5 * noise3(place * 0.6 + 1.2 * broad).x) * sqrt(1.0 - abs(2.0 * phase - 1.0));
    }
    // Thick steam is thinned, so that a player can still make out what is behind it.
    let optical_depth = 0.75 * log(1.0 + 1.3 * haze.optical_depth) * exp(1.2 * wisps);
    let cover = 1.0 - exp(-optical_depth - haze.bubbles);
    let relief = clamp(0.55 + 1.1 * haze.sunward / total - 0.08 * wisps, 0.15, 0.9);
    let light = 1.1 * ambient() + lights.sun * sun_visibility(point, lights.to_sun) * relief + point_light_glow(point);
    return vec4(clamp_radiance(fogged(point, 0.9 * light, vec3(0.0))) * cover, cover);
}

fn draw_tile(tile: vec2<u32>, thread: u32) {
    let texel = tile * TILE_TEXELS + vec2(thread % TILE_TEXELS.x, thread / TILE_TEXELS.x);
    let pixel = 2.0 * centre_of(texel);
    let middle = centre_of(tile) * TILE_SIZE;
    let obstacles = obstacles_at(pixel);
    var haze = Haze();
    for (var first = 0u; first < min(puffs.next, SLOTS); first += BATCH) {
        let disc = disc_of(first + thread);
        let bit = 1u << (thread & 31u);
        if disc.density > 0.0 && length(max(abs(disc.seen.xy - middle) - 0.5 * TILE_SIZE, vec2(0.0))) < disc.radius {
            discs[thread] = disc;
            atomicOr(&listed[thread >> 5u], bit);
        } else {
            atomicAnd(&listed[thread >> 5u], ~bit);
        }
        workgroupBarrier();
        for (var word = 0u; word < 4u; word++) {
            for (var bits = atomicLoad(&listed[word]); bits != 0u; bits &= bits - 1u) {
                add_disc(&haze, discs[32u * word + firstTrailingBit(bits)], pixel, obstacles);
            }
        }
        workgroupBarrier();
    }
    if all(texel < textureDimensions(new_steam)) {
        textureStore(new_steam, texel, shaded_haze(haze, pixel));
    }
}

@compute @workgroup_size(BATCH)
fn draw_puffs(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    if !is_steaming() {
        return;
    }
    let tiles = (textureDimensions(new_steam) + TILE_TEXELS - 1u) / TILE_TEXELS;
    for (var tile = group.x; tile < tiles.x * tiles.y; tile += groups.x) {
        draw_tile(vec2(tile % tiles.x, tile / tiles.x), thread);
    }
}
