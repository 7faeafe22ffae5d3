// Finds the one medium that takes and scatters as much light as all the liquids along a ray. The method is Floe's own.

import package::camera::{NOTHING, camera, centre_of, pixel_size, ray_through};
import package::liquid::{liquid, material_at};
import package::surface::layers::{WATER, surface_depth};
import package::surface::medium::Medium;
import package::surface::shares::{DEPTH_UNIT, share_at};

var new_media: texture_storage_2d_array<rgba16float, write>;

// How far to each side of an interface the liquids must be pure, in spacings. With less, the blur of the sums is
// taken for a mixture; with more, so are thin layers.
const PURE_BEYOND = 2.2;

// For each material: its spacings along the ray, their mean depth in spacings, and its share of the surface.
var<private> slabs: array<vec3<f32>, 16>;

// Its thickness counts a little, for where no particle is near the surface.
fn surface_weight(share: vec4<f32>, index: u32) -> f32 {
    return select(share.z, 0.0, material_at(index).opaque != 0u) + 1e-4 * share.x;
}

// Gives the largest share of the surface, or 0 if there is no liquid.
fn read_slabs(pixel: vec2<f32>) -> f32 {
    var total = 0.0;
    for (var index = 0u; index < liquid.palette.count; index++) {
        let share = share_at(pixel, index);
        slabs[index] = vec3(share.x, DEPTH_UNIT * share.y / max(share.x, 1e-6), surface_weight(share, index));
        total += slabs[index].z;
    }
    var most = 0.0;
    for (var index = 0u; index < liquid.palette.count; index++) {
        slabs[index].z /= max(total, 1e-12);
        most = max(most, slabs[index].z);
    }
    return most;
}

// Two samples, since one may by chance be pure in a mixture.
fn weight_towards(pixel: vec2<f32>, step: vec2<f32>, index: u32) -> f32 {
    return surface_weight(share_at(pixel + step, index) + share_at(pixel + 1.8 * step, index), index);
}

fn weights_around(pixel: vec2<f32>, reach: f32, index: u32) -> vec4<f32> {
    return vec4(
        weight_towards(pixel, vec2(-reach, 0.0), index), weight_towards(pixel, vec2(0.0, -reach), index),
        weight_towards(pixel, vec2(reach, 0.0), index), weight_towards(pixel, vec2(0.0, reach), index),
    );
}

// From 0 in a mixture to 1 where the surface is of one liquid on one side, and of another on the other.
fn interface_at(pixel: vec2<f32>, depth: f32) -> f32 {
    let reach = max(PURE_BEYOND * liquid.spacing / pixel_size(camera, depth), 4.0);
    var totals = vec4(0.0);
    for (var index = 0u; index < liquid.palette.count; index++) {
        totals += weights_around(pixel, reach, index);
    }
    var contrast = vec2(0.0);
    for (var index = 0u; index < liquid.palette.count; index++) {
        let around = (weights_around(pixel, reach, index) + 1e-3 * slabs[index].z) / (totals + 1e-3);
        contrast = max(contrast, abs(around.xy - around.zw));
    }
    return smoothstep(0.65, 0.95, max(contrast.x, contrast.y));
}

// The sums blur an interface over a few spacings. This undoes that, as far along the ray as the interface runs.
fn sharpen(strength: f32, most: f32) {
    let power = 1.0 + 7.0 * strength;
    var total = 0.0;
    var run = 1e9;
    for (var index = 0u; index < liquid.palette.count; index++) {
        total += pow(max(slabs[index].z / most, 1e-4), power);
        run = min(run, (slabs[index].x + 1e-3) / (slabs[index].z + 1e-6));
    }
    for (var index = 0u; index < liquid.palette.count; index++) {
        let slab = slabs[index];
        let share = pow(max(slab.z / most, 1e-4), power) / total;
        slabs[index] = vec3(max(slab.x + (share - slab.z) * run, 0.0), slab.y, share);
    }
}

fn extinction_of(index: u32) -> vec3<f32> {
    return material_at(index).absorption + material_at(index).scattering;
}

// The share of the light that a slab scatters which gets out. It is exact for slabs that lie one behind the other,
// and for those that are fully mixed. `metres` is the ray's length in one spacing of depth.
fn escaping(index: u32, metres: f32) -> vec3<f32> {
    var ahead = vec3(0.0);
    var among = vec3(1e-3);
    for (var other = 0u; other < liquid.palette.count; other++) {
        let order = clamp(2.0 * (slabs[index].y - slabs[other].y) / (slabs[index].x + slabs[other].x), -1.0, 1.0);
        let optical_depth = extinction_of(other) * slabs[other].x * metres;
        ahead += optical_depth * max(order, 0.0);
        among += optical_depth * (1.0 - abs(order));
    }
    return exp(-min(ahead, vec3(30.0))) * (1.0 - exp(-among)) / among;
}

fn blended(metres: f32) -> Medium {
    var medium = Medium();
    var extinction = vec3(0.0);
    var thickness = 0.0;
    var scattered = vec3(0.0);
    var taken = vec3(0.0);
    for (var index = 0u; index < liquid.palette.count; index++) {
        let material = material_at(index);
        let slab = slabs[index];
        medium.refractive_index += slab.z * material.refractive_index;
        medium.roughness += slab.z * material.roughness;
        medium.ripples += slab.z * material.ripples;
        medium.foam += slab.z * material.foam;
        medium.dye += slab.z * material.dye;
        if slab.x > 0.0 {
            let seen = slab.x * escaping(index, metres);
            thickness += slab.x;
            extinction += slab.x * extinction_of(index);
            scattered += seen * material.scattering;
            taken += seen * extinction_of(index);
        }
    }
    extinction /= max(thickness, 1e-12);
    let albedo = saturate(scattered / max(taken, vec3(1e-30)));
    medium.scattering = extinction * albedo;
    medium.absorption = extinction * (1.0 - albedo);
    return medium;
}

@compute @workgroup_size(16, 8)
fn blend(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= camera.size) {
        return;
    }
    let pixel = centre_of(id.xy);
    let depth = textureLoad(surface_depth, id.xy, 0)[WATER];
    let most = read_slabs(pixel);
    if most == 0.0 {
        // No particle counts here, so the first clear liquid stands in.
        var index = 0u;
        for (; index + 1u < liquid.palette.count && material_at(index).opaque != 0u; index++) {}
        slabs[index] = vec3(1.0, 0.0, 1.0);
    } else if most < 0.999 && depth < NOTHING {
        sharpen(interface_at(pixel, depth), most);
    }
    let medium = blended(liquid.spacing * length(ray_through(camera, pixel).step));
    let largest = vec4(6e4);
    textureStore(new_media, id.xy, 0, min(vec4(medium.absorption, max(medium.refractive_index, 1.0)), largest));
    textureStore(new_media, id.xy, 1, min(vec4(medium.scattering, medium.roughness), largest));
    textureStore(new_media, id.xy, 2, min(vec4(medium.ripples, medium.foam, medium.dye, 0.0), largest));
}
