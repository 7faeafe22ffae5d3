// Shades the water, from outside or from within, and lays foam over it.

import package::camera::{NOTHING, camera, centre_of, clamp_pixel, pixel_size, point_at, project, ray_through};
import package::field::bricks::is_in_field;
import package::liquid::{liquid, material_at};
import package::math::unit_or;
import package::shade::conditional_pass::{conditional_blocks, pixel_in_block};
import package::shade::contents::{contents_of, foam_cover, store_shaded, takes_from_outside};
import package::shade::glow::black_body;
import package::shade::lights::{
    ambient, fogged, fresnel, glints, lights, point_light_glow, sun_visibility, sunbeam_at,
};
import package::shade::refraction::{Entry, Passage, through_column, through_field};
import package::shade::sunken::sunken_at;
import package::shade::trace::{behind, behind_at, reflection, screen_space_trace};
import package::shade::volume::{Volume, body_of_water, shafts_along};
import package::surface::layers::{COVER_UNIT, column_at, dye_at, normals};
import package::surface::medium::medium_at;
import package::surface::nearest::{OF_DROP, OF_ELLIPSOID, kind_of};
import package::surface::scene::{is_in_opaque_liquid, is_submerged};
import package::surface::shares::body_at;

var<storage> nearest: array<vec2<u32>>;

// The depth of a transparent thing is not known. It is taken to be half way through the liquid, but no more spacings
// than this.
const SUNKEN_DEPTH = 8.0;

// Puts the host's transparent things into a body of water that is `path` metres long.
fn with_sunken(body: Volume, start: vec3<f32>, direction: vec3<f32>, path: f32) -> Volume {
    let depth = min(0.5 * path, SUNKEN_DEPTH * liquid.spacing);
    let things = sunken_at(project(camera, start + direction * depth).xy);
    if all(things == vec4(0.0)) {
        return body;
    }
    let before = pow(max(body.transmittance, vec3(1e-12)), vec3(depth / max(path, 1e-9)));
    let haze = body.inscatter * (1.0 - before) / max(1.0 - body.transmittance, vec3(1e-4));
    return Volume(mix(body.inscatter, haze, things.a) + before * things.rgb, body.transmittance * (1.0 - things.a));
}

// Glints widen where the normal turns quickly from pixel to pixel, or they would flicker.
fn glint_width(pixel: vec2<u32>, normal: vec3<f32>, roughness: f32) -> f32 {
    let across = textureLoad(normals, clamp_pixel(camera, vec2<i32>(pixel) + vec2(1, 0)), 0).xyz - normal;
    let down = textureLoad(normals, clamp_pixel(camera, vec2<i32>(pixel) + vec2(0, 1)), 0).xyz - normal;
    let own = 0.005 + (0.08 + 0.6 * roughness) * roughness;
    return sqrt(own * own + min(0.12 * (dot(across, across) + dot(down, down)), 0.1));
}

fn from_outside(id: vec2<u32>, depth: f32, scene: f32, bubbles: f32) -> vec3<f32> {
    let pixel = centre_of(id);
    let medium = medium_at(pixel);
    let step = ray_through(camera, pixel).step;
    let direction = normalize(step);
    let point = point_at(camera, pixel, depth);
    let normal = normalize(textureLoad(normals, id, 0).xyz);
    let facing = max(-dot(normal, direction), 0.0);
    let thickness = max(column_at(pixel).water, 0.5 * liquid.spacing);

    let refracted = refract(direction, normal, 1.0 / medium.refractive_index);
    let entry = Entry(pixel, depth, point, direction, refracted, medium.refractive_index, scene, thickness);
    let kind = kind_of(nearest[id.y * camera.size.x + id.x].x);
    var passage: Passage;
    if kind != OF_ELLIPSOID && is_in_field(point) {
        passage = through_field(entry, kind >= OF_DROP);
    } else {
        passage = through_column(entry, kind >= OF_DROP);
    }
    let shafts = shafts_along(point, refracted, passage.path, liquid.shaft_steps);
    let lit = body_of_water(medium, point, refracted, passage.path, bubbles, dye_at(pixel), shafts);
    // More of the sun gets into a slope that faces it.
    let glow = lit.inscatter * (0.55 + 0.75 * saturate(0.2 + dot(normal, lights.to_sun)));
    let body = with_sunken(Volume(glow, lit.transmittance), point, refracted, passage.path);

    // On an outline the normal turns within the pixel, so not all of it is at a grazing angle.
    let width = glint_width(id, normal, medium.roughness);
    let mirror = fresnel(facing + width, medium.refractive_index);
    let sunlit = sunbeam_at(point + normal * liquid.spacing).tint;
    let shine = sunlit * glints(point, normal, -direction, width, medium.refractive_index);
    // A ray that is mirrored downward mostly meets more water, and is mirrored up again.
    var mirrored = reflect(direction, normal);
    mirrored -= 2.0 * liquid.up * min(dot(mirrored, liquid.up), 0.0) * smoothstep(0.2, 0.6, dot(normal, liquid.up));
    // Light that has run along inside a stream or a sheet comes out at its rim.
    let rim = pow(1.0 - facing, 3.0) * (1.0 - smoothstep(0.6, 0.9, abs(dot(normal, liquid.up)))) * smoothstep(0.01, 0.06, width);
    let caught = 0.8 * rim * (ambient() + point_light_glow(point) + 0.6 * sunlit * lights.sun * sun_visibility(point, normal));
    let own = caught + mix(body.inscatter, reflection(point, unit_or(mirrored, normal)), mirror) + shine;
    let through = body.transmittance * (1.0 - mirror);
    // The water fades in at a shore, where its meniscus catches a line of light.
    let shore = (scene - depth) * length(step) * max(facing, 0.2) / (0.15 * liquid.spacing);
    let meniscus = 0.25 * ambient() * (1.0 - smoothstep(0.8, 2.2, shore));
    return mix(behind_at(pixel), fogged(point, own + meniscus, through) + passage.seen * through, saturate(shore));
}

fn from_within(id: vec2<u32>, depth: f32, scene: f32, bubbles: f32) -> vec3<f32> {
    let pixel = centre_of(id);
    let medium = medium_at(pixel);
    let step = ray_through(camera, pixel).step;
    let direction = normalize(step);
    var seen = behind_at(pixel);
    var path = (min(scene, depth) - camera.near) * length(step);
    if depth < scene {
        let point = point_at(camera, pixel, depth);
        let normal = normalize(textureLoad(normals, id, 0).xyz);
        let mirrored = reflect(direction, normal);
        let below = screen_space_trace(point + normal * liquid.spacing, mirrored);
        let deep = body_of_water(medium, point, mirrored, 20.0 * liquid.spacing, 0.0, dye_at(pixel), 1.0);
        seen = deep.inscatter + deep.transmittance * mix(0.6 * ambient(), below.rgb, below.a);
        // Outside Snell's window nothing gets out, and the surface is a mirror.
        let escaped = refract(direction, normal, medium.refractive_index);
        if any(escaped != vec3(0.0)) {
            let sun = lights.sun * 30.0 * exp(400.0 * (dot(escaped, lights.to_sun) - 1.0));
            let mirror = fresnel(-dot(escaped, normal), medium.refractive_index);
            let above = sunken_at(pixel);
            seen = mix((reflection(point, escaped) + sun) * (1.0 - above.a) + above.rgb, seen, mirror);
        }
    } else {
        path = min(path, column_at(pixel).water + 4.0 * liquid.spacing);
    }
    let start = point_at(camera, pixel, camera.near);
    let shafts = shafts_along(start, direction, path, 3u * liquid.shaft_steps);
    let body = body_of_water(medium, start, direction, path, bubbles, dye_at(pixel), shafts);
    return body.inscatter + seen * body.transmittance;
}

fn foam_color(id: vec2<u32>, depth: f32, cover: f32) -> vec3<f32> {
    let point = point_at(camera, centre_of(id), select(camera.near, depth, depth < NOTHING));
    let normal = textureLoad(normals, id, 0);
    // Foam is heaped where it is thick, and a heap shades the foam beyond it.
    let towards_sun = vec2(dot(lights.to_sun, camera.right), -dot(lights.to_sun, camera.up));
    let stride = clamp(0.35 * liquid.spacing / pixel_size(camera, min(depth, camera.far)), 1.5, 12.0);
    var heaped = 0.0;
    for (var tap = 1; tap <= 3; tap++) {
        let other = vec2<u32>(clamp_pixel(camera, vec2<i32>(centre_of(id) + towards_sun * stride * f32(tap))));
        heaped += f32(foam_cover[other.y * camera.size.x + other.x].x) / (3.0 * COVER_UNIT);
    }
    let relief = clamp(1.0 - 1.1 * (heaped - cover) / (heaped + cover + 1.5), 0.3, 1.3);
    let sunward = mix(0.7, saturate(0.3 + 0.7 * dot(normal.xyz, lights.to_sun)), normal.w) * relief;
    // Thin foam shows the water's colour in its shade; thick foam is white.
    let tint = mix(exp(-medium_at(centre_of(id)).absorption * 0.3), vec3(1.0), saturate(0.3 + 0.25 * cover));
    let own = 0.9 * tint * (1.1 * ambient() + 0.85 * lights.sun * sunward * sun_visibility(point, lights.to_sun)
        + point_light_glow(point));
    return fogged(point, own, vec3(0.0));
}

@compute @workgroup_size(16, 8)
fn shade_from_outside(@builtin(global_invocation_id) id: vec3<u32>) {
    if !takes_from_outside(id.xy) {
        return;
    }
    let here = contents_of(id.xy);
    var color = textureLoad(behind, id.xy, 0).rgb;
    if here.water < NOTHING {
        color = from_outside(id.xy, here.water, here.scene, here.bubbles);
    }
    if here.foam > 0.0 {
        color = mix(color, foam_color(id.xy, min(here.water, here.scene), here.foam), 1.0 - exp(-here.foam));
    }
    let front = min(here.water, here.ice);
    store_shaded(id.xy, color, front, front < NOTHING);
}

fn shade_within_at(id: vec2<u32>) {
    if any(id >= camera.size) || !is_submerged(centre_of(id)) {
        return;
    }
    @if(BLEND) if is_in_opaque_liquid(centre_of(id)) {
        let body = body_at(centre_of(id));
        let material = material_at(body.liquid);
        let color = 0.05 * material.color * ambient() + material.glow * black_body(body.temperature);
        store_shaded(id, color, camera.near, true);
        return;
    }
    let here = contents_of(id);
    // Parallel, level rays run along under the surface, and only graze the ellipsoids that make it.
    let overhead = select(NOTHING, here.water, camera.perspective > 0.0 || dot(camera.forward, liquid.up) > 0.02);
    store_shaded(id, from_within(id, overhead, here.scene, here.bubbles), min(overhead, here.ice), true);
}

@compute @workgroup_size(16, 8)
fn shade_from_within(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_id) within: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    for (var block = group.x; block < conditional_blocks(); block += groups.x) {
        shade_within_at(pixel_in_block(block, within.xy));
    }
}
