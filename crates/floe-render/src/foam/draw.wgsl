// Adds each speck's cover to the pixels under it.

import package::camera::{NOTHING, camera, centre_of, on_screen, pixel_size, project, ray_through};
import package::foam::speck::{DROP_EVERY, IN_AIR, Specks, is_hole, spray_radius};
import package::liquid::liquid;
import package::math::{luminance, random3};
import package::surface::layers::{COVER_UNIT, ICE, WATER, column_at, normals, surface_depth};
import package::surface::medium::medium_at;
import package::surface::scene::{is_submerged, scene_depth_at};

var<storage, read_write> specks: Specks;
// For each pixel, in parts of `COVER_UNIT`: the cover on or over the surface, and the cover under it.
var<storage, read_write> atomic_foam_cover: array<atomic<u32>>;

// In spacings.
const SPECK_RADIUS = 0.065;
// In pixels. It bounds the cost of a close camera.
const MAX_RADIUS = 3.0;
const PARTS = 5u;
// How long the shutter is open, s.
const EXPOSURE = 0.003;

fn add_dot(at: vec2<f32>, true_radius: f32, strength: vec2<f32>) {
    let radius = clamp(1.3 * true_radius, 1.0, MAX_RADIUS);
    let cover = COVER_UNIT * strength * min(2.4 * true_radius * true_radius / (radius * radius), 1.1);
    let screen = vec2<f32>(camera.size);
    let min_pixel = vec2<u32>(clamp(round(at - radius), vec2(0.0), screen));
    let max_pixel = vec2<u32>(clamp(round(at + radius), vec2(0.0), screen));
    let width = max_pixel.x - min_pixel.x;
    var pixel = min_pixel;
    for (var left = width * (max_pixel.y - min_pixel.y); left > 0u; left--) {
        let offset = (centre_of(pixel) - at) / radius;
        let shares = vec2<u32>(cover * saturate(1.0 - dot(offset, offset)));
        let slot = 2u * (pixel.y * camera.size.x + pixel.x);
        if shares.x > 0u {
            atomicAdd(&atomic_foam_cover[slot], shares.x);
        }
        if shares.y > 0u {
            atomicAdd(&atomic_foam_cover[slot + 1u], shares.y);
        }
        pixel = select(vec2(pixel.x + 1u, pixel.y), vec2(min_pixel.x, pixel.y + 1u), pixel.x + 1u == max_pixel.x);
    }
}

@compute @workgroup_size(128)
fn draw_specks(@builtin(global_invocation_id) id: vec3<u32>) {
    if specks.list[id.x].life <= 0.0 || is_hole(id.x) {
        return;
    }
    let speck = specks.list[id.x];
    let age = unpack2x16snorm(speck.age_and_place).x;
    let place = unpack2x16snorm(speck.age_and_place).y;
    let seen = project(camera, speck.position - camera.eye);
    if !on_screen(camera, seen) || seen.z > camera.far {
        return;
    }
    let depths = textureLoad(surface_depth, vec2<u32>(seen.xy), 0);
    let slack = 0.5 * liquid.spacing;
    let hidden_by = seen.z - min(scene_depth_at(seen.xy).y, depths[ICE] + slack);
    if hidden_by > 0.0 {
        // Not every solid is a collider: spray just behind one has flown into it.
        if place == IN_AIR && hidden_by < 6.0 * liquid.spacing {
            specks.list[id.x].life = 0.0;
        }
        return;
    }
    if place == IN_AIR && id.x % DROP_EVERY == 1u && spray_radius(id.x, speck) * liquid.spacing > pixel_size(camera, seen.z) {
        return;
    }
    var water = clamp(seen.z - depths[WATER], 0.0, column_at(seen.xy).water);
    let slant = dot(textureLoad(normals, vec2<u32>(seen.xy), 0).xyz, normalize(ray_through(camera, seen.xy).step));
    var sunk = smoothstep(slack, 3.0 * slack, water * max(abs(slant), 0.25));
    // What hides foam that is not sunk is mostly a drop or a thin sheet.
    sunk *= mix(0.25, 1.0, saturate(place));
    if is_submerged(seen.xy) {
        water = seen.z - camera.near;
        sunk = 1.0;
    }

    let variety = fract(f32(id.x) * 0.7548777);
    let radius = SPECK_RADIUS * specks.size * (0.7 + 0.9 * variety * variety) * liquid.spacing / pixel_size(camera, seen.z);
    let fading = saturate(speck.life / 0.6) * saturate(0.3 + age / 0.08);
    let medium = medium_at(seen.xy);
    let dimming = 0.5 * exp(-1.5 * luminance(medium.absorption + medium.scattering) * water);
    var strength = fading * vec2(1.0 - sunk, sunk * dimming);
    // Foam does not last on a liquid that makes none.
    @if(BLEND) if place != IN_AIR && depths[WATER] < NOTHING {
        strength.x *= smoothstep(0.0, 0.3, medium.foam);
    }
    // From close by, a speck is a cluster of finer ones with the same area: a patch, or in the air a streak.
    let parts = select(1u, PARTS, radius > 0.45);
    for (var part = 0u; part < parts; part++) {
        let random = random3(vec3(id.x, part, 0u)) - 0.5;
        var offset = 0.55 * liquid.spacing * (random - 0.8 * (1.0 - sunk) * liquid.up * dot(random, liquid.up));
        if place == IN_AIR {
            offset = 0.15 * offset + speck.velocity * EXPOSURE * (f32(part) / f32(PARTS) - 0.5);
        }
        let at = project(camera, speck.position - camera.eye + offset).xy;
        add_dot(at, radius * inverseSqrt(f32(parts)) * (1.0 + random.y), strength);
    }
}
