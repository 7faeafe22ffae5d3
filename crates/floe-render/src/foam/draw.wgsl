// Adds each speck's cover to the pixels under it.

struct Specks {
    next: u32,
    list: array<Speck>,
}

@group(0) @binding(0) var<storage> specks: Specks;
// For each pixel, in parts of `FROTH_UNIT`: the cover on or over the surface, and the cover under it.
@group(0) @binding(1) var<storage, read_write> open_froth: array<atomic<u32>>;

// In spacings.
const SPECK_RADIUS = 0.075;
// In pixels. It bounds the cost of a close camera.
const WIDEST = 4.0;

@compute @workgroup_size(128)
fn draw_specks(@builtin(global_invocation_id) id: vec3<u32>) {
    if specks.list[id.x].life <= 0.0 {
        return;
    }
    let speck = specks.list[id.x];
    let seen = project(camera, speck.position - camera.eye);
    if !on_screen(camera, seen) || seen.z > camera.far {
        return;
    }
    let depths = textureLoad(surface_depth, vec2<u32>(seen.xy), 0);
    let slack = 0.5 * liquid.spacing;
    if seen.z > min(scene_depth_at(seen.xy).y, depths[ICE] + slack) {
        return;
    }
    var water = clamp(seen.z - depths[WATER], 0.0, column_at(seen.xy).water);
    let slant = dot(textureLoad(normals, vec2<u32>(seen.xy), 0).xyz, normalize(ray_through(camera, seen.xy).step));
    var sunk = smoothstep(slack, 3.0 * slack, water * max(abs(slant), 0.25));
    if is_submerged(seen.xy) {
        water = seen.z - camera.near;
        sunk = 1.0;
    }

    let variety = fract(f32(id.x) * 0.7548777);
    let wanted = SPECK_RADIUS * (0.7 + 0.9 * variety * variety) * liquid.spacing / pixel_size(camera, seen.z);
    let radius = clamp(1.3 * wanted, 1.1, WIDEST);
    let fading = saturate(speck.life / 0.6) * saturate(0.3 + speck.age / 0.08);
    let cover = FROTH_UNIT * 1.3 * fading * min(1.7 * wanted * wanted / (radius * radius), 1.5);
    let dimming = 0.45 * exp(-1.5 * luminance(liquid.absorption + liquid.scattering) * water);
    let low = vec2<u32>(max(round(seen.xy - radius), vec2(0.0)));
    let high = min(vec2<u32>(round(seen.xy + radius)), camera.size);
    for (var y = low.y; y < high.y; y++) {
        for (var x = low.x; x < high.x; x++) {
            let offset = (centre_of(vec2(x, y)) - seen.xy) / radius;
            let shares = vec2<u32>(cover * saturate(1.0 - dot(offset, offset)) * vec2(1.0 - sunk, sunk * dimming));
            let slot = 2u * (y * camera.size.x + x);
            if shares.x > 0u {
                atomicAdd(&open_froth[slot], shares.x);
            }
            if shares.y > 0u {
                atomicAdd(&open_froth[slot + 1u], shares.y);
            }
        }
    }
}
