// From the sun's view of the water, sends a photon through each texel and counts where they land.

import package::camera::{NOTHING, camera, centre_of, clamp_pixel, pixel_size};
import package::liquid::liquid;
import package::math::luminance;
import package::surface::layers::{ICE, WATER, column_at, normals, surface_depth};
import package::surface::medium::medium_at;
import package::surface::shares::opaque_share_at;

var<storage, read_write> atomic_photons: array<atomic<u32>>;
var<storage> photons: array<u32>;
// As `sun_map` and `sun_media` in lights.wgsl.
var new_sun_map: texture_storage_2d<rgba16float, write>;
var new_sun_media: texture_storage_2d_array<rgba16float, write>;

const PHOTON = 4096.0;

fn is_wet(texel: vec2<u32>) -> bool {
    return textureLoad(surface_depth, texel, 0)[WATER] < NOTHING;
}

// From 1 in open water to 0 within a few spacings of its edge.
fn openness(texel: vec2<u32>) -> f32 {
    let reach = liquid.spacing / pixel_size(camera, 1.0);
    var direction = vec2(1.0, 0.0);
    var closed = 0.0;
    for (var tap = 0; tap < 8; tap++) {
        let other = vec2<i32>(centre_of(texel) + direction * reach * (2.2 + 1.6 * f32(tap & 1)));
        closed += 1.0 - smoothstep(0.2, 0.7, dot(textureLoad(normals, clamp_pixel(camera, other), 0).xyz, liquid.up));
        direction = 0.70710678 * vec2(direction.x - direction.y, direction.x + direction.y);
    }
    return exp(-1.2 * closed);
}

@compute @workgroup_size(16, 8)
fn send_photons(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= camera.size) || !is_wet(id.xy) {
        return;
    }
    // Only the bend that waves add to that of level water is used, so that caustics stay within the shadow.
    // Upright faces mostly lie against walls, where real water has no rounded edge to act as a lens.
    let normal = textureLoad(normals, id.xy, 0).xyz;
    let ratio = 1.0 / medium_at(centre_of(id.xy)).refractive_index;
    let bend = (refract(camera.forward, normal, ratio) - refract(camera.forward, liquid.up, ratio))
        * smoothstep(0.2, 0.8, dot(normal, liquid.up)) * openness(id.xy);
    // Beyond the focus of the shortest ripples there is only a blur.
    let fall = min(1.7 * column_at(centre_of(id.xy)).water + 1.5 * liquid.spacing, 36.0 * liquid.spacing);
    let at = vec2<f32>(id.xy) + fall * vec2(dot(bend, camera.right), dot(bend, camera.up)) / camera.plane_scale;
    for (var corner = 0; corner < 4; corner++) {
        let texel = floor(at) + vec2(f32(corner & 1), f32(corner >> 1u));
        let shares = 1.0 - abs(at - texel);
        let place = vec2<u32>(vec2<i32>(texel));
        if all(place < camera.size) {
            atomicAdd(&atomic_photons[place.y * camera.size.x + place.x], u32(PHOTON * shares.x * shares.y + 0.5));
        }
    }
}

// Gives the share of the layer of ice that is opaque there.
fn store_media(texel: vec2<u32>) -> f32 {
    var front = NOTHING;
    var covered = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2(tap % 3, tap / 3) - 1;
        let depth = textureLoad(surface_depth, clamp_pixel(camera, vec2<i32>(texel) + offset), 0)[ICE];
        covered += select(0.0, f32((2 - abs(offset.x)) * (2 - abs(offset.y))) / 16.0, depth < NOTHING);
        // The depth reaches further than the cover, or filtering would cut steps into the shadow's edge.
        let beyond = textureLoad(surface_depth, clamp_pixel(camera, vec2<i32>(texel) + 2 * offset), 0)[ICE];
        front = min(front, min(depth, beyond));
    }
    let medium = medium_at(centre_of(texel));
    let opaque = opaque_share_at(centre_of(texel));
    let loss = vec4(medium.absorption + 0.5 * medium.scattering, luminance(medium.scattering));
    textureStore(new_sun_media, texel, 0, min(loss, vec4(6e4)));
    textureStore(new_sun_media, texel, 1, vec4(min(2.0 * front / camera.far - 1.0, 1.0), covered * opaque, 0.0, 0.0));
    return opaque;
}

@compute @workgroup_size(16, 8)
fn make_sun_map(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= camera.size) {
        return;
    }
    var column = column_at(centre_of(id.xy));
    @if(BLEND) { column.ice *= 1.0 - 0.999 * store_media(id.xy); }
    if column.water + column.ice == 0.0 {
        textureStore(new_sun_map, id.xy, vec4(1.0, 0.0, 0.0, 1.0));
        return;
    }
    var front = NOTHING;
    var light = 0.0;
    var covered = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2(tap % 3, tap / 3) - 1;
        let texel = vec2<u32>(clamp_pixel(camera, vec2<i32>(id.xy) + offset));
        let depths = textureLoad(surface_depth, texel, 0);
        let arrived = f32(photons[texel.y * camera.size.x + texel.x]) / PHOTON + f32(depths[WATER] >= NOTHING);
        let weight = f32((2 - abs(offset.x)) * (2 - abs(offset.y))) / 16.0;
        light += weight * arrived;
        covered += select(0.0, weight, min(depths[WATER], depths[ICE]) < NOTHING);
        front = min(front, min(depths[WATER], depths[ICE]));
    }
    let share = min(2.0 * front / camera.far - 1.0, 1.0);
    textureStore(new_sun_map, id.xy, vec4(share, covered * column.water, covered * column.ice, min(light, 8.0)));
}
