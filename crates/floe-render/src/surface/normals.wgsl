// The water's normal, with ripples finer than the particles wherever it moves.

import package::camera::{NOTHING, camera, centre_of, point_at, ray_through};
import package::field::march::{normal_at, place_from};
import package::surface::layers::{WATER, column_at, normal_in, surface_depth};
import package::surface::medium::medium_at;
import package::surface::nearest::{OF_DROP, OF_FIELD, OF_SMALL_DROP, depth_of, kind_of, small_drop_normal};
import package::surface::ripples::rippled;

var<storage> nearest: array<vec2<u32>>;
var new_normals: texture_storage_2d<rgba16float, write>;

// The smoothed depth has none of the particles' bumps, and the field has the true rims and corners. Where the two
// differ by more than a bump does, the field is right.
fn with_field(smoothed: vec3<f32>, pixel: vec2<f32>, key: u32) -> vec3<f32> {
    let own = normal_at(place_from(point_at(camera, pixel, depth_of(key))), smoothed);
    let to_eye = -normalize(ray_through(camera, pixel).step);
    let facing = own.outward * select(-1.0, 1.0, dot(own.outward, to_eye) > -0.5 * f32(dot(own.outward, smoothed) > 0.0));
    let normal = normalize(mix(smoothed, facing, max(smoothstep(0.18, 0.6, distance(facing, smoothed)), f32(own.is_cut))));
    return normalize(normal + to_eye * max(0.02 - dot(normal, to_eye), 0.0));
}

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
    let key = nearest[id.y * camera.size.x + id.x].x;
    var normal = small_drop_normal(key);
    if kind_of(key) != OF_SMALL_DROP {
        normal = normal_in(surface_depth, WATER, id.xy, depth);
    }
    if kind_of(key) == OF_FIELD {
        normal = with_field(normal, pixel, key);
    }
    if kind_of(key) < OF_DROP {
        normal = rippled(normal, pixel, depth, medium_at(pixel).ripples * column_at(pixel).liveliness);
    }
    textureStore(new_normals, id.xy, vec4(normal, 1.0));
}
