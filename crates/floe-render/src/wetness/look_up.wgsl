// Finds how wet the host's scene is, at half the resolution.

import package::camera::{NOTHING, camera, centre_of, clamp_pixel, point_at, ray_through};
import package::faces::{FACE_RANGE, find_faces, found_face};
import package::liquid::liquid;
import package::noise::noise3;
import package::surface::layers::{WATER, column_at, surface_depth};
import package::surface::scene::{is_submerged, scene_depth};
import package::wetness::table::{CHECK_BITS, Spot, TICKS_PER_SECOND, address_of, corner_of, fading_ticks, spot_in_world, spot_on};

var<storage> wet_table: array<u32>;
var new_wetness: texture_storage_2d<rgba8unorm, write>;

fn strength_at(spot: Spot) -> f32 {
    // Most spots are dry, and the nearest point says so.
    if f32(wet_table[address_of(spot.frame, round(spot.place)).x] >> CHECK_BITS) <= liquid.wet_clock * TICKS_PER_SECOND {
        return 0.0;
    }
    var sum = vec2(0.0);
    var wet_corners = 0u;
    for (var corner = 0u; corner < 8u; corner++) {
        let address = address_of(spot.frame, corner_of(spot, corner));
        let entry = wet_table[address.x];
        let strength = saturate((f32(entry >> CHECK_BITS) - liquid.wet_clock * TICKS_PER_SECOND) / fading_ticks());
        let weights = 1.0 - abs(corner_of(spot, corner) - spot.place);
        // A slot that another point has taken says nothing of this one.
        let is_known = strength == 0.0 || entry % (1u << CHECK_BITS) == address.y;
        sum += select(0.0, weights.x * weights.y * weights.z, is_known) * vec2(strength, 1.0);
        wet_corners += u32(is_known && strength > 0.0);
    }
    // Water never marks one point alone, but a check may match by chance.
    return select(0.0, sum.x / max(sum.y, 1e-4), wet_corners > 1u);
}

// How damp a pixel is, and how much of a film is on it.
fn wetness_of(pixel: vec2<u32>) -> vec2<f32> {
    let depth = textureLoad(scene_depth, pixel, 0).x;
    let covered = min(depth - textureLoad(surface_depth, pixel, 0)[WATER], column_at(centre_of(pixel)).water);
    // What lies under water does not look wet, but only coloured.
    let bare = 1.0 - smoothstep(3.0, 12.0, covered / liquid.spacing);
    if depth >= NOTHING || bare == 0.0 || is_submerged(centre_of(pixel)) {
        return vec2(0.0);
    }
    // A little towards the eye, so as to be on its side of a thin wall.
    let lift = 0.3 * liquid.spacing * normalize(ray_through(camera, centre_of(pixel)).step);
    let position = camera.eye + point_at(camera, centre_of(pixel), depth) - lift;
    find_faces(position);
    var spot = spot_in_world(position);
    if found_face(0u).distance < FACE_RANGE {
        let normal = found_face(0u).normal;
        spot = spot_on(found_face(0u), position + lift - normal * dot(lift, normal));
    }
    var strength = strength_at(spot);
    if strength > 0.2 {
        strength += 0.05 * noise3(0.45 * spot.place).x;
    }
    return bare * vec2(smoothstep(0.33, 0.85, strength), smoothstep(0.6, 0.85, strength) * f32(covered <= 0.0));
}

@compute @workgroup_size(16, 8)
fn look_up_wetness(@builtin(global_invocation_id) id: vec3<u32>) {
    if all(id.xy < textureDimensions(new_wetness)) {
        textureStore(new_wetness, id.xy, wetness_of(vec2<u32>(clamp_pixel(camera, vec2<i32>(2u * id.xy)))).xyxy);
    }
}
