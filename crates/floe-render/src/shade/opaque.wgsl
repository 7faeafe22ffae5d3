// Opaque liquids, and the solids that are not ice.

import package::camera::{camera, centre_of, pixel_size, point_at, ray_through};
import package::liquid::{liquid, lively_speed, material_at};
import package::math::unit_or;
import package::noise::{cells, noise3};
import package::palette::{Material, SOLID_METAL, SOLID_STONE};
import package::shade::glow::black_body;
import package::shade::ice::{frame_at, place_in};
import package::shade::lights::{
    ambient, fogged, fresnel, glints, lights, point_light_glow, sky, sun_visibility, sunbeam_at,
};
import package::shade::trace::trace_up_to;
import package::surface::layers::{ICE, dye_at, normal_in, surface_depth};
import package::surface::ripples::rippled;
import package::surface::shares::Body;

// The width of a plate of crust, in spacings.
const PLATE = 3.6;
// How often the crust's pattern starts anew in one loop of the ripples. With fewer it is stretched further by the
// flow; with more it flickers.
const FLOW_CYCLES = 48.0;
const FLOW_SECONDS = 64.0 / FLOW_CYCLES;

// What a surface is like at one point.
struct Finish {
    normal: vec3<f32>,
    color: vec3<f32>,
    roughness: f32,
    metallic: f32,
    // From 0 to 1: how far light wanders under the surface, and so into the shade.
    softness: f32,
    emitted: vec3<f32>,
}

fn lit(pixel: vec2<u32>, depth: f32, plain: vec3<f32>, finish: Finish, index: f32) -> vec3<f32> {
    let point = point_at(camera, centre_of(pixel), depth);
    let direction = normalize(ray_through(camera, centre_of(pixel)).step);
    let normal = finish.normal;
    let dye = dye_at(centre_of(pixel));
    let color = mix(finish.color, dye.rgb, dye.a);
    let beam = sunbeam_at(point + plain * liquid.spacing);

    let wrap = 0.6 * finish.softness;
    let sunward = saturate((dot(normal, lights.to_sun) + wrap) / (1.0 + wrap));
    let sun = lights.sun * sun_visibility(point, plain) * mix(beam.tint * beam.caustics, color, 0.3 * finish.softness);
    let around = ambient() * (0.8 + 0.2 * dot(normal, liquid.up)) * (0.6 + 0.4 * beam.sky_tint);
    let matte = color * (around + sun * sunward + point_light_glow(point));

    let mirrored = unit_or(reflect(direction, normal), normal);
    var surroundings = min(sky(mirrored), 4.0 * ambient());
    if finish.metallic > 0.0 {
        // A mirror has nothing to show but what is around it, so it shows more of that than water does.
        let scene = trace_up_to(12.0 * lights.reflected_height, point + 0.5 * plain * liquid.spacing, mirrored);
        surroundings = mix(sky(mirrored), scene.rgb * beam.sky_tint, scene.a);
    }
    surroundings = mix(surroundings, ambient() + 0.25 * lights.sun * sunward, smoothstep(0.1, 0.9, finish.roughness));
    let facing = -dot(normal, direction);
    let sheen = fresnel(mix(facing, 1.0, finish.roughness), index);
    let metal = mix(color, vec3(1.0), fresnel(facing, 1.1)) * surroundings;
    let width = 0.02 + (0.08 + 0.6 * finish.roughness) * finish.roughness;
    // An index of 14 reflects three quarters of the light, as a metal does.
    let shine = beam.tint * glints(point, normal, -direction, width, mix(index, 14.0, finish.metallic));
    let own = mix(mix(matte, surroundings, sheen), metal, finish.metallic) + shine * mix(vec3(1.0), color, finish.metallic);
    // Beside a true glow, what is reflected would be too faint to see.
    return fogged(point, own / (1.0 + 3.0 * finish.emitted.r) + finish.emitted, vec3(0.0));
}

// Plates with melt between them.
struct Crust {
    // From 0 in a crack to 1 on a plate.
    cover: f32,
    slope: vec3<f32>,
    // What the material's colour is multiplied by.
    shade: f32,
    // For a glow of 1.
    emitted: vec3<f32>,
}

// `place` and `blur`, a pixel's size, are in spacings. `closed` is from 0 for no plates to 1 for only cracks.
fn crust_at(place: vec3<f32>, blur: f32, closed: f32, celsius: f32) -> Crust {
    let broad = noise3(place * 0.13);
    let middling = noise3(place * 0.7 + broad);
    var fine = noise3(place * 2.6 + middling) * (1.0 - smoothstep(0.15, 0.5, blur));
    if blur < 0.15 {
        fine += 0.7 * noise3(place * 7.3 + fine) * (1.0 - smoothstep(0.05, 0.15, blur));
    }
    let cell = cells(place / PLATE + 0.3 * broad + 0.13 * middling + 0.025 * fine);
    // Some plates form before others.
    let grown = saturate(closed + (0.9 * broad.x + 0.5 * (cell.y - 0.5)) * closed * (1.0 - closed));
    let crack = 0.035 + 0.025 * middling.y + 0.9 * (1.0 - grown) * (1.0 - grown) * (1.0 - grown);
    let soft = 0.02 + 0.35 * crack + blur / PLATE;
    // From afar the cracks are finer than a pixel, and only their share of it is left.
    let sharp = smoothstep(crack - soft, crack + soft, cell.x);
    let cover = mix(sharp, exp(-4.0 * crack), smoothstep(0.4, 1.2, blur)) * smoothstep(0.0, 0.25, grown);
    // A plate is thinnest and hottest at its rim, and cools as it grows.
    let chill = mix(260.0, 620.0, grown) * (1.0 - 0.55 * exp(-9.0 * max(cell.x - crack, 0.0))) * (1.0 + 0.2 * fine.x);
    let melt = celsius + 45.0 * broad.y + 35.0 * middling.x + 15.0 * fine.y - 130.0 * min(cell.x, crack);
    let emitted = mix(black_body(melt), black_body(celsius - chill), sqrt(cover));
    return Crust(cover, 0.3 * middling + 0.35 * fine, (0.75 + 0.5 * cell.y) * (1.0 + 0.4 * fine.z), emitted);
}

// The pattern is carried by the flow in two phases, each of which fades before it is stretched far.
fn flowing_crust(place: vec3<f32>, blur: f32, material: Material, body: Body) -> Crust {
    let closed = saturate((material.crust.x - body.temperature) / (material.crust.x - material.crust.y));
    let travel = body.velocity * FLOW_SECONDS / liquid.spacing;
    let drift = travel * inverseSqrt(1.0 + dot(travel, travel) / 100.0);
    let time = FLOW_CYCLES * liquid.clock + 0.6 * noise3(place * 0.09).x;
    var sum = Crust();
    for (var half = 0; half < 2; half++) {
        let phase = fract(time + 0.5 * f32(half)) - 0.5;
        let weight = 1.0 - smoothstep(0.17, 0.33, abs(phase));
        if weight > 0.0 {
            let one = crust_at(place - drift * phase, blur, closed, body.temperature);
            sum = Crust(
                sum.cover + weight * one.cover, sum.slope + weight * one.slope, sum.shade + weight * one.shade,
                sum.emitted + weight * one.emitted);
        }
    }
    return sum;
}

fn shade_opaque_liquid(pixel: vec2<u32>, depth: f32, body: Body) -> vec3<f32> {
    let material = material_at(body.liquid);
    let plain = normal_in(surface_depth, ICE, pixel, depth);
    let liveliness = sqrt(saturate(length(body.velocity) / lively_speed() - 0.04));
    let normal = rippled(plain, centre_of(pixel), depth, material.ripples * liveliness);
    var finish = Finish(normal, material.color, material.roughness, material.metallic, 0.3, black_body(body.temperature));
    // A liquid that has no crust has one below absolute zero.
    if material.crust.x > -300.0 {
        let place = (camera.eye + point_at(camera, centre_of(pixel), depth)) / liquid.spacing;
        let crust = flowing_crust(place, pixel_size(camera, depth) / liquid.spacing, material, body);
        finish.normal = normalize(normal + crust.slope * mix(0.2, 1.0, crust.cover));
        finish.color *= mix(0.4, crust.shade, crust.cover);
        finish.roughness = mix(material.roughness, 0.7, crust.cover);
        finish.metallic *= 1.0 - crust.cover;
        finish.emitted = crust.emitted;
    }
    // Its skin is cooler, and more of that is seen at a slant. This is all that gives a glowing body its shape.
    let facing = -dot(plain, normalize(ray_through(camera, centre_of(pixel)).step));
    finish.emitted *= material.glow * mix(0.35, 1.0, smoothstep(0.0, 0.7, facing));
    return lit(pixel, depth, plain, finish, material.refractive_index);
}

fn shade_solid(pixel: vec2<u32>, depth: f32, body: Body) -> vec3<f32> {
    let material = material_at(body.solid);
    let plain = normal_in(surface_depth, ICE, pixel, depth);
    let frame = frame_at(pixel);
    let place = place_in(frame, point_at(camera, centre_of(pixel), depth));
    let blur = pixel_size(camera, depth) / liquid.spacing;
    var finish = Finish(plain, material.color, 0.4, 0.0, 1.0, black_body(body.temperature));
    var slope = vec3(0.0);
    if material.solid == SOLID_STONE {
        let crust = crust_at(place, blur, 1.0, body.temperature);
        // Stone pales as it cools.
        let weathered = mix(1.7, 1.0, smoothstep(200.0, 800.0, body.temperature));
        finish = Finish(plain, material.color * weathered * mix(0.3, crust.shade, crust.cover), 0.85, 0.0, 0.0, crust.emitted);
        slope = 1.3 * crust.slope;
    } else {
        let mottle = noise3(place * 0.45);
        slope = 0.06 * mottle;
        finish.color *= 1.0 + 0.06 * mottle.x;
        finish.metallic = f32(material.solid == SOLID_METAL);
    }
    finish.normal = normalize(plain + slope * frame.rotation);
    finish.emitted *= material.glow;
    return lit(pixel, depth, plain, finish, material.refractive_index);
}
