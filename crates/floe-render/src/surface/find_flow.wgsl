// Takes the surface's velocity from the particles under it. Still water has none.

import package::camera::{NOTHING, camera, centre_of, clamp_pixel, point_at};
import package::cloud::grid::{motions, points, points_close_to};
import package::liquid::liquid;
import package::surface::flow::FLOW_TEXEL;
import package::surface::layers::surface_depth;

var new_flow: texture_storage_2d<rgba16float, write>;

fn velocity_near(position: vec3<f32>) -> vec3<f32> {
    var sum = vec4(0.0, 0.0, 0.0, 1e-7);
    for (var which = 0; which < 8; which++) {
        let range = points_close_to(position, which);
        // Two at a time, so that the loads wait for memory together.
        for (var first = range.x; first < range.y; first += 2u) {
            for (var next = 0u; next < 2u; next++) {
                let index = min(first + next, range.y - 1u);
                let offset = (points[index].position - position) / liquid.spacing;
                let nearness = 1.0 / (1.0 + dot(offset, offset));
                let weight = select(0.0, nearness * nearness * nearness * nearness, first + next < range.y);
                sum += weight * vec4(motions[index].velocity, 1.0);
            }
        }
    }
    return sum.xyz / sum.w;
}

@compute @workgroup_size(16, 8)
fn find_flow(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= textureDimensions(new_flow)) {
        return;
    }
    var nearest = vec3(0.0, 0.0, NOTHING);
    for (var item = 0u; item < FLOW_TEXEL * FLOW_TEXEL; item++) {
        let pixel = clamp_pixel(camera, vec2<i32>(FLOW_TEXEL * id.xy + vec2(item % FLOW_TEXEL, item / FLOW_TEXEL)));
        let depths = textureLoad(surface_depth, pixel, 0);
        nearest = select(nearest, vec3(centre_of(vec2<u32>(pixel)), min(depths.x, depths.y)), min(depths.x, depths.y) < nearest.z);
    }
    var found = vec4(0.0);
    if nearest.z < NOTHING {
        found = vec4(velocity_near(camera.eye + point_at(camera, nearest.xy, nearest.z)), 1.0);
    }
    textureStore(new_flow, id.xy, found);
}
