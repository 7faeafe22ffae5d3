// Shades the water as a cartoon does: flat bands of colour, an outline, and foam as shapes and lines.

import package::camera::{NOTHING, camera, centre_of, clamp_pixel, pixel_size, point_at, ray_through};
import package::liquid::liquid;
import package::math::luminance;
import package::noise::noise3;
import package::shade::contents::{Contents, contents_of, foam_cover, store_shaded, takes_from_outside};
import package::shade::lights::{ambient, fogged, lights, point_light_glow, sun_visibility};
import package::shade::sunken::sunken_at;
import package::shade::trace::{behind, behind_depth_at};
import package::surface::layers::{COVER_UNIT, WATER, column_at, dye_at, normals, surface_depth};
import package::surface::medium::medium_at;

// The colour of each band is that of so many spacings of the liquid, and the band ends at so many.
const BAND_PATHS = vec4(22.0, 34.0, 52.0, 80.0);
const BAND_ENDS = vec3(5.0, 14.0, 32.0);

fn around(tap: i32) -> vec2<f32> {
    return vec2(cos(0.7853982 * f32(tap)), sin(0.7853982 * f32(tap)));
}

// From 0 to 1: whether the water ends within a line's width, in front of something that is well behind it.
fn outline_at(pixel: vec2<f32>, depth: f32) -> f32 {
    let width = clamp(0.25 * liquid.spacing / pixel_size(camera, depth), 1.0, max(0.002 * f32(camera.size.y), 1.0));
    var open = 0.0;
    for (var tap = 0; tap < 4; tap++) {
        let offset = around(tap) * width;
        var ends = vec2(0.0);
        for (var side = 0; side < 2; side++) {
            let other = pixel + offset * f32(2 * side - 1);
            ends[side] = min(textureLoad(surface_depth, clamp_pixel(camera, vec2<i32>(floor(other))), 0)[WATER], behind_depth_at(other).x);
        }
        open += f32(ends.x + ends.y - 2.0 * depth > 2.5 * liquid.spacing + 8.0 * pixel_size(camera, depth));
    }
    return min(open, 1.0);
}

// The specks' cover, blurred so that it runs together into shapes.
fn foam_around(pixel: vec2<f32>, depth: f32) -> f32 {
    if liquid.specks == 0u {
        return 0.0;
    }
    let reach = clamp(0.6 * liquid.spacing / pixel_size(camera, depth), 1.5, 12.0);
    var sum = 0.0;
    for (var tap = 0; tap < 24; tap++) {
        let other = pixel + vec2(cos(2.4 * f32(tap)), sin(2.4 * f32(tap))) * reach * sqrt((f32(tap) + 0.5) / 24.0);
        let texel = vec2<u32>(clamp_pixel(camera, vec2<i32>(other)));
        sum += min(f32(foam_cover[texel.y * camera.size.x + texel.x].x) / COVER_UNIT, 1.5);
    }
    return sum / 24.0;
}

fn toon_water(id: vec2<u32>, here: Contents) -> vec3<f32> {
    let pixel = centre_of(id);
    let step = ray_through(camera, pixel).step;
    let point = point_at(camera, pixel, here.water);
    let normal = normalize(textureLoad(normals, id, 0).xyz);
    let column = column_at(pixel);
    let medium = medium_at(pixel);
    let dye = dye_at(pixel);
    let clearance = (here.scene - here.water) * length(step) / liquid.spacing;
    let band = u32(dot(vec3<f32>(vec3(min(column.water / liquid.spacing, clearance)) > BAND_ENDS), vec3(1.0)));
    // Flat colour needs more saturation than thin water has, so a band's path is never less than a hand's breadth.
    let path = BAND_PATHS[band] * clamp(liquid.spacing, 0.03, 0.06);
    let extinction = medium.absorption + medium.scattering;
    let albedo = medium.scattering / max(extinction, vec3(1e-6));
    let hue = mix(0.85 * mix(albedo, vec3(1.0), exp(-extinction * path)), dye.rgb, saturate(2.0 * dye.a));

    let is_lit = f32(dot(normal, lights.to_sun) > 0.1 && sun_visibility(point, normal) > 0.5);
    let light = ambient() + point_light_glow(point) + lights.sun * (0.3 + 0.15 * is_lit);
    let things = sunken_at(pixel);
    let beneath = textureLoad(behind, id, 0).rgb * (1.0 - things.a) + things.rgb;
    var color = hue * mix(light, beneath, (0.21 - 0.07 * f32(band)) * exp(-0.1 * luminance(medium.scattering)));

    let facing = max(-dot(normal, normalize(step)), 0.15);
    let wobble = noise3((camera.eye + point) / (3.0 * liquid.spacing)).x;
    // How deep the water is over the scene. One line hugs a shore, and a broken one lies off it.
    let shore = clearance * facing + 0.25 * wobble;
    let is_level = dot(normal, liquid.up) > 0.6 && column.water > 1.5 * liquid.spacing;
    let is_line = medium.foam > 0.0 && is_level && (shore < 0.55 || (abs(shore - 1.25) < 0.13 && wobble > -0.15));
    let is_glint = is_lit > 0.0 && dot(normal, liquid.up) < 0.98 && dot(reflect(normalize(step), normal), lights.to_sun) > 0.965;
    if is_line || is_glint || foam_around(pixel, here.water) > 0.42 {
        color = 1.1 * light;
    }
    return fogged(point, mix(color, 0.22 * hue * hue * light, outline_at(pixel, here.water)), vec3(0.0));
}

@compute @workgroup_size(16, 8)
fn shade_as_toon(@builtin(global_invocation_id) id: vec3<u32>) {
    if !takes_from_outside(id.xy) {
        return;
    }
    let here = contents_of(id.xy);
    var color = textureLoad(behind, id.xy, 0).rgb;
    if here.water < NOTHING {
        color = toon_water(id.xy, here);
    }
    let front = min(here.water, here.ice);
    store_shaded(id.xy, color, front, front < NOTHING);
}
