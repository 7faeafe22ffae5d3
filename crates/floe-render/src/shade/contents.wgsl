// What a pixel holds, and where its colour goes.

import package::camera::{NOTHING, camera, centre_of};
import package::liquid::liquid;
import package::shade::conditional_pass::request_conditional_pass;
import package::shade::lights::clamp_radiance;
import package::shade::trace::behind_depth;
import package::surface::layers::{COVER_UNIT, ICE, WATER, surface_depth};
import package::surface::scene::is_submerged;

var<storage> foam_cover: array<vec2<u32>>;
// The whole picture. Alpha is 1 on water and ice.
var new_shaded: texture_storage_2d<rgba16float, write>;
var new_front: texture_storage_2d<r32float, write>;

// Three depths, and how much of it foam and bubbles cover.
struct Contents {
    water: f32,
    ice: f32,
    scene: f32,
    foam: f32,
    bubbles: f32,
}

// Whether a pixel is in the picture and seen from outside the water. One that is under water goes to the conditional pass.
fn takes_from_outside(id: vec2<u32>) -> bool {
    if any(id >= camera.size) {
        return false;
    }
    if is_submerged(centre_of(id)) {
        request_conditional_pass();
        return false;
    }
    return true;
}

fn contents_of(id: vec2<u32>) -> Contents {
    let depths = textureLoad(surface_depth, id, 0);
    let scene = textureLoad(behind_depth, id, 0).y;
    var cover = vec2(0.0);
    if liquid.specks > 0u {
        cover = vec2<f32>(foam_cover[id.y * camera.size.x + id.x]) / COVER_UNIT;
    }
    let ice = select(NOTHING, scene, depths[ICE] <= scene);
    return Contents(select(NOTHING, depths[WATER], depths[WATER] < scene), ice, scene, cover.x, 0.85 * (1.0 - exp(-cover.y)));
}

fn store_shaded(id: vec2<u32>, color: vec3<f32>, front: f32, is_covered: bool) {
    textureStore(new_shaded, id, vec4(clamp_radiance(color), f32(is_covered)));
    textureStore(new_front, id, vec4(front));
}
