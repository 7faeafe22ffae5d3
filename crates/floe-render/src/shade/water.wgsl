// Shades the water, from outside or from within, and lays foam over it.

import package::camera::{NOTHING, camera, centre_of, clamp_pixel, pixel_size, point_at, project, ray_through};
import package::liquid::{liquid, material_at};
import package::math::{luminance, unit_or};
import package::shade::conditional_pass::request_conditional_pass;
import package::shade::glow::black_body;
import package::shade::lights::{
    ambient, clamp_radiance, fog_transmittance, fogged, fresnel, glints, lights, point_light_glow, sky, sun_visibility,
    sunbeam_at,
};
import package::shade::trace::{
    behind, behind_at, behind_depth, distance_to_scene, reflection, refracted_color, screen_space_trace,
};
import package::surface::layers::{COVER_UNIT, ICE, WATER, column_at, dye_at, normals, surface_depth};
import package::surface::medium::{Medium, medium_at};
import package::surface::scene::{is_in_opaque_liquid, is_submerged};
import package::surface::shares::body_at;

var<storage> foam_cover: array<vec2<u32>>;
// The whole picture. Alpha is 1 on water and ice.
var new_shaded: texture_storage_2d<rgba16float, write>;
var new_front: texture_storage_2d<r32float, write>;

// The share of the true bend that is drawn. More would ask for too much that is not on screen.
const BEND = 0.55;

// The light that water scatters into a ray, and the share of what is behind that comes through.
struct Volume {
    inscatter: vec3<f32>,
    transmittance: vec3<f32>,
}

// `path` metres of water from `start`, lit by the sun where that reaches: Beer-Lambert extinction.
fn body_of_water(medium: Medium, start: vec3<f32>, direction: vec3<f32>, path: f32, bubbles: f32, dye: vec4<f32>) -> Volume {
    // Dye scatters some light in its own colour, and absorbs the other colours.
    let absorption = mix(medium.absorption, medium.dye * (1.0 - dye.rgb), dye.a);
    let scattering = mix(medium.scattering, 0.6 * medium.dye * dye.rgb, dye.a);
    let extinction = absorption + scattering;
    let through = exp(-extinction * path);
    let seen = min(path, 1.5 / max(luminance(extinction), 1e-3));
    var beam = 0.5 * (sunbeam_at(start + direction * 0.2 * seen).tint + sunbeam_at(start + direction * 0.7 * seen).tint);
    // The sun's map knows only the plain liquid, whose colour the dye replaces.
    beam = mix(beam, vec3(luminance(beam)), dye.a);
    let onward = saturate(dot(direction, lights.to_sun));
    let open = 0.5 * (sun_visibility(start + direction * 0.1 * seen, lights.to_sun)
        + sun_visibility(start + direction * 0.4 * seen, lights.to_sun));
    let light = ambient() * (0.5 + 0.5 * beam) + lights.sun * open * beam * (0.5 + 1.5 * onward * onward)
        + point_light_glow(start + direction * 0.3 * seen);
    let scattered = light * (1.0 - through) * scattering / max(extinction, vec3(1e-6));
    let bubble_color = light * exp(-absorption * (0.25 * seen + 8.0 * liquid.spacing));
    return Volume(mix(scattered, 0.8 * bubble_color, bubbles), through * (1.0 - bubbles));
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
    let bent = unit_or(mix(direction, refracted, BEND), direction);
    let travelled = distance_to_scene(point, bent, thickness, min(scene - depth, 4.0 * thickness));
    // A ray that ends on the bottom would have got there sooner with the full bend.
    let shortcut = saturate(dot(bent, normal) / min(dot(refracted, normal), -1e-3));
    let came_out = smoothstep(0.7, 1.0, travelled / thickness);
    let path = travelled * mix(shortcut, 1.0, came_out);
    // A drop is a lens: what it shows lies well beyond it.
    let beyond = min(3.0 * liquid.spacing, 0.5 * max(scene - depth - travelled, 0.0));
    let picked = refracted_color(pixel, project(camera, point + bent * (travelled + beyond)).xy, depth);
    // Water in mid-air has a far side too. Taken to mirror the near one, it doubles the bend, and the ray
    // leaves for surroundings that are not on screen. This is what gives drops and jets their bright rims.
    let onward = unit_or(2.6 * refracted - 1.6 * direction, direction);
    let in_air = smoothstep(3.0, 10.0, (scene - depth - travelled) / liquid.spacing) * came_out;
    let astray = 0.6 * in_air * smoothstep(0.2, 0.7, distance(onward, direction));
    let sunward = saturate(dot(onward, lights.to_sun));
    let surroundings = min(sky(onward), 4.0 * ambient()) + 0.3 * ambient() + point_light_glow(point)
        + 2.0 * lights.sun * pow(sunward, 12.0);
    let seen = mix(picked, surroundings * fog_transmittance(point), astray);
    let body = body_of_water(medium, point, refracted, path, bubbles, dye_at(pixel));

    // On an outline the normal turns within the pixel, so not all of it is at a grazing angle.
    let width = glint_width(id, normal, medium.roughness);
    let mirror = fresnel(facing + width, medium.refractive_index);
    let sunlit = sunbeam_at(point + normal * liquid.spacing).tint;
    let shine = sunlit * glints(point, normal, -direction, width, medium.refractive_index);
    // A ray that is mirrored downward mostly meets more water, and is mirrored up again.
    var mirrored = reflect(direction, normal);
    mirrored -= 2.0 * liquid.up * min(dot(mirrored, liquid.up), 0.0) * smoothstep(0.2, 0.6, dot(normal, liquid.up));
    // More of the sun gets into a slope that faces it.
    let glow = body.inscatter * (0.55 + 0.75 * saturate(0.2 + dot(normal, lights.to_sun)));
    let own = mix(glow, reflection(point, unit_or(mirrored, normal)), mirror) + shine;
    let through = body.transmittance * (1.0 - mirror);
    // The water fades in at a shore, where its meniscus catches a line of light.
    let shore = (scene - depth) * length(step) * max(facing, 0.2) / (0.15 * liquid.spacing);
    let meniscus = 0.25 * ambient() * (1.0 - smoothstep(0.8, 2.2, shore));
    return mix(behind_at(pixel), fogged(point, own + meniscus, through) + seen * through, saturate(shore));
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
        let deep = body_of_water(medium, point, mirrored, 20.0 * liquid.spacing, 0.0, dye_at(pixel));
        seen = deep.inscatter + deep.transmittance * mix(0.6 * ambient(), below.rgb, below.a);
        // Outside Snell's window nothing gets out, and the surface is a mirror.
        let escaped = refract(direction, normal, medium.refractive_index);
        if any(escaped != vec3(0.0)) {
            let sun = lights.sun * 30.0 * exp(400.0 * (dot(escaped, lights.to_sun) - 1.0));
            let mirror = fresnel(-dot(escaped, normal), medium.refractive_index);
            seen = mix(reflection(point, escaped) + sun, seen, mirror);
        }
    } else {
        path = min(path, column_at(pixel).water + 4.0 * liquid.spacing);
    }
    let body = body_of_water(medium, point_at(camera, pixel, camera.near), direction, path, bubbles, dye_at(pixel));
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

// What one pixel holds: three depths, and how much of it foam and bubbles cover.
struct Contents {
    water: f32,
    ice: f32,
    scene: f32,
    foam: f32,
    bubbles: f32,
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

@compute @workgroup_size(16, 8)
fn shade_from_outside(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= camera.size) {
        return;
    }
    if is_submerged(centre_of(id.xy)) {
        request_conditional_pass();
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
    textureStore(new_shaded, id.xy, vec4(clamp_radiance(color), f32(front < NOTHING)));
    textureStore(new_front, id.xy, vec4(front));
}

@compute @workgroup_size(16, 8)
fn shade_from_within(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= camera.size) || !is_submerged(centre_of(id.xy)) {
        return;
    }
    @if(BLEND) if is_in_opaque_liquid(centre_of(id.xy)) {
        let body = body_at(centre_of(id.xy));
        let material = material_at(body.liquid);
        let color = 0.05 * material.color * ambient() + material.glow * black_body(body.temperature);
        textureStore(new_shaded, id.xy, vec4(clamp_radiance(color), 1.0));
        textureStore(new_front, id.xy, vec4(camera.near));
        return;
    }
    let here = contents_of(id.xy);
    // Parallel, level rays run along under the surface, and only graze the ellipsoids that make it.
    let overhead = select(NOTHING, here.water, camera.perspective > 0.0 || dot(camera.forward, liquid.up) > 0.02);
    textureStore(new_shaded, id.xy, vec4(clamp_radiance(from_within(id.xy, overhead, here.scene, here.bubbles)), 1.0));
    textureStore(new_front, id.xy, vec4(min(overhead, here.ice)));
}
