// The water's normal, with ripples finer than the particles wherever it moves.

import package::camera::{NOTHING, camera, centre_of};
import package::surface::layers::{WATER, column_at, normal_in, surface_depth};
import package::surface::medium::medium_at;
import package::surface::ripples::rippled;

var new_normals: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 8)
fn find_normals(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= camera.size) {
        return;
    }
    let depth = textureLoad(surface_depth, id.xy, 0)[WATER];
    if depth >= NOTHING {
        textureStore(new_normals, id.xy, vec4(0.0));
        return;
    }
    let pixel = centre_of(id.xy);
    let amount = medium_at(pixel).ripples * column_at(pixel).liveliness;
    let normal = rippled(normal_in(surface_depth, WATER, id.xy, depth), pixel, depth, amount);
    textureStore(new_normals, id.xy, vec4(normal, 1.0));
}
