// Reads the host's depth, and finds where the near plane is under water.

import package::camera::{camera, centre_of, depth_from_clip, point_at};
import package::cloud::grid::{FULL_WEIGHT, KERNEL_RADIUS, OPAQUE_PIECE, around, cell_of, close_to, kernel_weight, points, points_in};
import package::liquid::liquid;
import package::surface::scene::{SUBMERSION_TEXEL, host_pixel, host_pixels, submersion};

var host_depth: texture_depth_2d;
var host_depth_samples: texture_depth_multisampled_2d;
var new_scene_depth: texture_storage_2d<rg32float, write>;
var new_submersion: texture_storage_2d<rgba16float, write>;

// `clip` has the least and the greatest depth in a pixel.
fn store_depths(pixel: vec2<u32>, clip: vec2<f32>) {
    let ends = vec2(depth_from_clip(camera, clip.x), depth_from_clip(camera, clip.y));
    if all(pixel < camera.size) {
        textureStore(new_scene_depth, pixel, vec4(min(ends.x, ends.y), max(ends.x, ends.y), 0.0, 0.0));
    }
}

@compute @workgroup_size(16, 8)
fn read_depth(@builtin(global_invocation_id) id: vec3<u32>) {
    var clip = vec2(1.0, 0.0);
    for (var which = 0u; which < host_pixels(); which++) {
        let one = textureLoad(host_depth, host_pixel(id.xy, which), 0);
        clip = vec2(min(clip.x, one), max(clip.y, one));
    }
    store_depths(id.xy, clip);
}

@compute @workgroup_size(16, 8)
fn read_depth_samples(@builtin(global_invocation_id) id: vec3<u32>) {
    var clip = vec2(1.0, 0.0);
    for (var index = 0u; index < host_pixels() * textureNumSamples(host_depth_samples); index++) {
        let one = textureLoad(host_depth_samples, host_pixel(id.xy, index % host_pixels()), index / host_pixels());
        clip = vec2(min(clip.x, one), max(clip.y, one));
    }
    store_depths(id.xy, clip);
}

// As `submersion`.
fn fill_at(texel: vec2<u32>) -> vec2<f32> {
    let position = camera.eye + point_at(camera, centre_of(texel) * SUBMERSION_TEXEL, camera.near);
    let home = cell_of(position);
    var crowd = 0u;
    // These loads do not wait for each other, and mostly they are all that it takes.
    for (var which = 0; which < 8; which++) {
        let range = points_in(close_to(position, which));
        crowd += range.y - range.x;
    }
    if crowd == 0u {
        return vec2(0.0);
    }
    var fill = 0.0;
    var opaque = 0.0;
    // Well inside the water the sum can stop early.
    for (var which = 0; which < 27 && fill < 0.9 * FULL_WEIGHT; which++) {
        let range = points_in(around(home, which));
        for (var index = range.x; index < range.y; index++) {
            let weight = kernel_weight((points[index].position - position) / liquid.spacing, KERNEL_RADIUS);
            fill += weight;
            @if(BLEND) { opaque += select(0.0, weight, points[index].piece == OPAQUE_PIECE); }
        }
    }
    return vec2(min(fill / FULL_WEIGHT, 0.9), opaque / max(fill, 1e-6));
}

@compute @workgroup_size(16, 8)
fn find_submersion(@builtin(global_invocation_id) id: vec3<u32>) {
    if all(id.xy < textureDimensions(new_submersion)) {
        textureStore(new_submersion, id.xy, fill_at(id.xy).xyxy);
    }
}

// For a second grid of particles.
@compute @workgroup_size(16, 8)
fn add_submersion(@builtin(global_invocation_id) id: vec3<u32>) {
    if all(id.xy < textureDimensions(new_submersion)) {
        textureStore(new_submersion, id.xy, min(textureLoad(submersion, id.xy, 0).rg + fill_at(id.xy), vec2(0.9)).xyxy);
    }
}
