// What the water is drawn over: the host's scene, with the water's shadow and caustics on it, the ice
// and all that is opaque.

import package::camera::{NOTHING, camera, centre_of, clamp_pixel, point_at, project, ray_through};
import package::liquid::{liquid, material_at};
import package::math::luminance;
import package::palette::SOLID_ICE;
import package::samplers::bilinear;
import package::shade::conditional_pass::{conditional_blocks, pixel_in_block, request_conditional_pass};
import package::shade::ice::{is_frozen_at, shade_ice};
import package::shade::lights::{
    ambient, clamp_radiance, fog_transmittance, fresnel, glints, lights, sky, sun_visibility, sunbeam_at,
};
import package::shade::opaque::{shade_opaque_liquid, shade_solid};
import package::surface::layers::{ICE, column_at, normal_in, surface_depth};
import package::surface::scene::{host_color_at, scene_depth};
import package::surface::shares::body_at;

var new_behind: texture_storage_2d<rgba16float, write>;
// As `scene_depth`, with the ice.
var new_behind_depth: texture_storage_2d<rg32float, write>;

// How damp the scene is, and how much of a film is on it.
var wetness: texture_2d<f32>;

// What is damp is darker, and a film mirrors the sky and the lights.
fn wetted(pixel: vec2<u32>, depth: f32, dry: vec3<f32>) -> vec3<f32> {
    let wet = textureSampleLevel(wetness, bilinear, (centre_of(pixel) + 0.5) / vec2<f32>(2u * textureDimensions(wetness)), 0.0).xy;
    if wet.x == 0.0 {
        return dry;
    }
    let point = point_at(camera, centre_of(pixel), depth);
    let richer = dry / max(max(dry.r, dry.g), max(dry.b, 1e-9));
    var color = dry * mix(vec3(1.0), 0.4 + 0.22 * richer, wet.x);
    if wet.y > 0.0 {
        let normal = normal_in(scene_depth, 0u, pixel, depth);
        let direction = normalize(ray_through(camera, centre_of(pixel)).step);
        let mirror = 0.6 * wet.y * fresnel(-dot(normal, direction), 1.333);
        color = mix(color, min(sky(reflect(direction, normal)), 4.0 * ambient()), mirror)
            + 0.5 * wet.y * glints(point, normal, -direction, 0.09, 1.333);
    }
    return mix(dry, color, fog_transmittance(point));
}

// The sun's share of each colour, from that of the whole light.
fn by_colour(sun_share: f32) -> vec3<f32> {
    let sun = sun_share * (lights.sun + 1e-6) / (luminance(lights.sun) + 1e-6);
    return sun / (sun + (1.0 - sun_share) * (ambient() + 1e-6) / (luminance(ambient()) + 1e-6));
}

fn lit_scene(pixel: vec2<u32>, depth: f32) -> vec3<f32> {
    var host = host_color_at(pixel);
    if depth >= NOTHING {
        return host.rgb;
    }
    if liquid.drying_seconds > 0.0 {
        host = vec4(wetted(pixel, depth, host.rgb), host.a);
    }
    let point = point_at(camera, centre_of(pixel), depth);
    let beam = sunbeam_at(point);
    if all(beam.tint == vec3(1.0)) {
        return host.rgb;
    }
    var sun_share = saturate(host.a);
    if lights.sun_share_in_alpha == 0u {
        let normal = normal_in(scene_depth, 0u, pixel, depth);
        let direct = luminance(lights.sun) * saturate(dot(normal, lights.to_sun)) * sun_visibility(point, normal);
        sun_share = direct / (direct + luminance(ambient()) + 1e-9);
    }
    // The sky's light comes from all round, so it is shaded less, and only where there is much water.
    let skylight = mix(vec3(1.0), beam.sky_tint, 0.55);
    // Ice scatters the sun as well, so that what stands on it casts no sharp shadow under it.
    let change = mix(skylight * (1.0 + 0.5 * beam.diffused), beam.tint * beam.caustics * (1.0 - beam.diffused), by_colour(sun_share));
    return host.rgb * mix(vec3(1.0), change, fog_transmittance(point));
}

// The scene through a piece of ice, pushed aside a little by its surface.
fn scene_through_ice(pixel: vec2<u32>, depth: f32) -> vec3<f32> {
    let normal = normal_in(surface_depth, ICE, pixel, depth);
    let reach = 0.25 * min(column_at(centre_of(pixel)).ice, 6.0 * liquid.spacing);
    let seen = project(camera, point_at(camera, centre_of(pixel), depth) - normal * reach).xy;
    let moved = vec2<u32>(clamp_pixel(camera, vec2<i32>(seen)));
    let source = select(pixel, moved, textureLoad(scene_depth, moved, 0).x > depth);
    return lit_scene(source, textureLoad(scene_depth, source, 0).x);
}

fn shade_body(pixel: vec2<u32>, depth: f32) -> vec3<f32> {
    var color = vec3(1.0);
    @if(BLEND) {
        let body = body_at(centre_of(pixel));
        if !is_frozen_at(pixel) {
            return shade_opaque_liquid(pixel, depth, body);
        }
        if material_at(body.solid).solid != SOLID_ICE {
            return shade_solid(pixel, depth, body);
        }
        color = material_at(body.solid).color;
    }
    return shade_ice(pixel, depth, color, clamp_radiance(scene_through_ice(pixel, depth)));
}

@compute @workgroup_size(16, 8)
fn light_scene(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= camera.size) {
        return;
    }
    let scene = textureLoad(scene_depth, id.xy, 0).xy;
    let ice = textureLoad(surface_depth, id.xy, 0)[ICE];
    textureStore(new_behind_depth, id.xy, min(scene, vec2(ice)).xyxy);
    if ice < scene.y {
        request_conditional_pass();
    } else {
        textureStore(new_behind, id.xy, vec4(clamp_radiance(lit_scene(id.xy, scene.x)), 1.0));
    }
}

fn add_ice_at(id: vec2<u32>) {
    if any(id >= camera.size) {
        return;
    }
    let ice = textureLoad(surface_depth, id, 0)[ICE];
    if ice < textureLoad(scene_depth, id, 0).y {
        textureStore(new_behind, id, vec4(clamp_radiance(shade_body(id, ice)), 1.0));
    }
}

@compute @workgroup_size(16, 8)
fn add_ice(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_id) within: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    for (var block = group.x; block < conditional_blocks(); block += groups.x) {
        add_ice_at(pixel_in_block(block, within.xy));
    }
}
