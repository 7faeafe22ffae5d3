// The host's light, and how much of it gets through the water. Points are relative to the eye.

import package::liquid::liquid;
import package::math::{is_finite, luminance, unit_or};
import package::samplers::bilinear;
import package::sun::windows::{SunWindows, Window, share_inside};

struct PointLight {
    position: vec4<f32>,
    color: vec4<f32>,
}

struct Lights {
    // Not a uniform of its own: lavapipe 22 crashes on a kernel that branches on a fourth.
    sun_windows: SunWindows,
    sky_map_from_world: mat4x4<f32>,
    to_sun: vec3<f32>,
    sun: vec3<f32>,
    point_light_count: u32,
    ambient: vec3<f32>,
    // Negative when the sky is a gradient.
    sky_map_intensity: f32,
    fog_color: vec3<f32>,
    fog_density: f32,
    zenith: vec3<f32>,
    sun_share_in_alpha: u32,
    horizon: vec3<f32>,
    reflected_height: f32,
    ground: vec3<f32>,
    ambient_from_map: f32,
    // 1 if the fog is squared, 1 if it is linear, where it starts, and its opacity.
    fog_curve: vec4<f32>,
    point_lights: array<PointLight, 16>,
    cascades_from_point: array<mat4x4<f32>, 4>,
    cascade_layers: vec4<u32>,
    // The width of a texel of each, m; 0 if it is not used.
    cascade_texels: vec4<f32>,
    // 1 if the map's own depth rises toward the sun, and -1 if it falls.
    cascade_order: vec4<f32>,
}

var<uniform> lights: Lights;
var sky_map: texture_cube<f32>;
// Along each sunbeam: the depth at which it meets water or ice, the metres of each, and the caustics' strength.
var sun_map: texture_2d<f32>;
var far_sun_map: texture_2d<f32>;
// With BLEND, two layers for each map. The first has the light lost in a metre of liquid, and that liquid's
// cloudiness. The second has the depth of what is opaque, and how much of the texel that covers.
var sun_media: texture_2d_array<f32>;
var far_sun_media: texture_2d_array<f32>;
var host_shadows: texture_depth_2d_array;

// The light that ice takes from a beam, in each spacing of its length.
const ICE_SHADE = vec3(0.085, 0.05, 0.035);
// The most that a half float holds, with room for blending.
const MAX_RADIANCE = 3e4;

fn clamp_radiance(color: vec3<f32>) -> vec3<f32> {
    return select(vec3(0.0), clamp(color, vec3(0.0), vec3(MAX_RADIANCE)), is_finite(color));
}

fn sky(direction: vec3<f32>) -> vec3<f32> {
    if lights.sky_map_intensity >= 0.0 {
        let in_map = (lights.sky_map_from_world * vec4(direction, 0.0)).xyz;
        return textureSampleLevel(sky_map, bilinear, in_map, 0.0).rgb * lights.sky_map_intensity;
    }
    let rise = dot(direction, liquid.up);
    let far_end = select(lights.ground, lights.zenith, rise > 0.0);
    return mix(far_end, lights.horizon, exp(-max(4.0 * rise, -16.0 * rise)));
}

fn ambient() -> vec3<f32> {
    if lights.ambient_from_map == 0.0 {
        return lights.ambient;
    }
    let overhead = (lights.sky_map_from_world * vec4(liquid.up, 0.0)).xyz;
    return lights.ambient + lights.ambient_from_map * textureSampleLevel(sky_map, bilinear, overhead, 16.0).rgb;
}

// The share of the sun that the host's solids let through to a point on a surface that faces `normal`.
fn sun_visibility(point: vec3<f32>, normal: vec3<f32>) -> f32 {
    for (var cascade = 0u; cascade < 4u && lights.cascade_texels[cascade] > 0.0; cascade++) {
        let lifted = point + (2.0 * normal + lights.to_sun) * lights.cascade_texels[cascade];
        let place = (lights.cascades_from_point[cascade] * vec4(lifted, 1.0)).xyz;
        if max(abs(place.x), abs(place.y)) > 0.99 || abs(place.z - 0.5) > 0.5 {
            continue;
        }
        let size = vec2<f32>(textureDimensions(host_shadows));
        let texel = (place.xy * vec2(0.5, -0.5) + 0.5) * size - 0.5;
        var lit = 0.0;
        for (var corner = 0u; corner < 4u; corner++) {
            let tap = floor(texel) + vec2<f32>(vec2(corner & 1u, corner >> 1u));
            let caster = textureLoad(host_shadows, vec2<u32>(clamp(tap, vec2(0.0), size - 1.0)), lights.cascade_layers[cascade], 0);
            let weights = 1.0 - abs(tap - texel);
            lit += weights.x * weights.y * f32((place.z - caster) * lights.cascade_order[cascade] >= 0.0);
        }
        return lit;
    }
    return 1.0;
}

struct Sunbeam {
    // The share that is left after water and ice.
    tint: vec3<f32>,
    caustics: f32,
    // As `tint`, for the sky's light, most of which gets round what is opaque.
    sky_tint: vec3<f32>,
    // The share that ice has scattered.
    diffused: f32,
}

// A texel of a map, with its depth replaced by how far `place` is beneath that, m.
fn beam_in(map: texture_2d<f32>, window: Window, place: vec3<f32>) -> vec4<f32> {
    let within = place - window.centre;
    let beam = textureSampleLevel(map, bilinear, within.xy * window.per_width + 0.5, 0.0);
    return vec4(max(within.z - beam.x * window.half_depth, 0.0), beam.yzw);
}

// What a beam passes.
struct BeamMedia {
    // In 1/m: the red, green and blue that are lost, and the scattering.
    loss: vec4<f32>,
    // The share that something opaque stops.
    stopped: f32,
}

fn media_in(map: texture_2d_array<f32>, window: Window, place: vec3<f32>) -> BeamMedia {
    let within = place - window.centre;
    let uv = within.xy * window.per_width + 0.5;
    let body = textureSampleLevel(map, bilinear, uv, 1, 0.0);
    let beneath = (within.z - body.x * window.half_depth) / liquid.spacing;
    return BeamMedia(textureSampleLevel(map, bilinear, uv, 0, 0.0), body.y * smoothstep(0.1, 0.9, beneath));
}

// `near` is the near map's share.
fn media_at(place: vec3<f32>, near: f32) -> BeamMedia {
    @if(BLEND) {
        let own = media_in(sun_media, lights.sun_windows.near, place);
        if near == 1.0 {
            return own;
        }
        let far = media_in(far_sun_media, lights.sun_windows.far, place);
        return BeamMedia(mix(far.loss, own.loss, near), mix(far.stopped, own.stopped, near));
    }
    @else return BeamMedia(vec4(liquid.absorption + 0.5 * liquid.scattering, luminance(liquid.scattering)), 0.0);
}

fn sunbeam_at(point: vec3<f32>) -> Sunbeam {
    let place = lights.sun_windows.axes * point;
    let inside = share_inside(lights.sun_windows.area, place);
    let near = share_inside(lights.sun_windows.near, place);
    let is_far = near < 1.0 && share_inside(lights.sun_windows.far, place) > 0.0;
    if inside == 0.0 || (near == 0.0 && !is_far) {
        return Sunbeam(vec3(1.0), 1.0, vec3(1.0), 0.0);
    }
    var beam = beam_in(sun_map, lights.sun_windows.near, place);
    if is_far {
        beam = mix(beam_in(far_sun_map, lights.sun_windows.far, place), beam, near);
    }
    // A shadow fades out before its water is so far away that it may be culled.
    let fade = saturate(4.0 - 4.0 * (beam.x - beam.y - beam.z) / lights.sun_windows.reach);
    let beneath = beam.x * inside;
    let crossed = beam.yz * min(beneath / max(beam.y + beam.z, 1e-6), 1.0) * fade;
    let passed = media_at(place, select(1.0, near, is_far));
    let loss = passed.loss.rgb * crossed.x + ICE_SHADE * crossed.y / liquid.spacing;
    // The surface itself reflects a little; and cloudy water and ice blur the caustics away.
    let entered = 1.0 - 0.22 * saturate((crossed.x + crossed.y) / liquid.spacing);
    let sharp = 0.9 * fade * saturate(beneath / (0.6 * beam.y + 2.0 * liquid.spacing))
        * exp(-2.0 * passed.loss.a * crossed.x - crossed.y / liquid.spacing);
    var sunbeam = Sunbeam(exp(-loss) * entered, mix(1.0, beam.w, sharp), exp(-loss) * entered, 1.0 - exp(-0.7 * crossed.y / liquid.spacing));
    @if(BLEND) {
        sunbeam.tint *= 1.0 - passed.stopped * inside * fade;
        sunbeam.sky_tint *= 1.0 - 0.3 * passed.stopped * inside * fade;
    }
    return sunbeam;
}

// Light from the point lights on something that takes it from every side.
fn point_light_glow(point: vec3<f32>) -> vec3<f32> {
    var glow = vec3(0.0);
    for (var index = 0u; index < lights.point_light_count; index++) {
        let offset = lights.point_lights[index].position.xyz - point;
        glow += 0.5 * lights.point_lights[index].color.rgb / (dot(offset, offset) + 0.04);
    }
    return glow;
}

// The share that is reflected: Schlick's approximation, as F_Schlick in Filament's brdf.fs.
fn fresnel(cosine: f32, index: f32) -> f32 {
    let head_on = (index - 1.0) * (index - 1.0) / ((index + 1.0) * (index + 1.0));
    let slant = 1.0 - saturate(cosine);
    return head_on + (1.0 - head_on) * slant * slant * slant * slant * slant * saturate(10.0 * (index - 1.0));
}

// For a light of colour 1: GGX with Kelemen's visibility, as D_GGX and V_Kelemen in Filament's brdf.fs.
fn specular(normal: vec3<f32>, to_eye: vec3<f32>, to_light: vec3<f32>, width: f32, index: f32) -> f32 {
    let half = unit_or(to_eye + to_light, normal);
    let off = cross(normal, half);
    let spread = width / (dot(off, off) * (1.0 - width * width) + width * width);
    let lit = saturate(dot(normal, to_light));
    let facing = dot(half, to_light);
    return min(0.25 * spread * spread * fresnel(facing, index) * lit / max(facing * facing, 0.02), 40.0);
}

fn glints(point: vec3<f32>, normal: vec3<f32>, to_eye: vec3<f32>, width: f32, index: f32) -> vec3<f32> {
    var light = lights.sun * sun_visibility(point, normal) * specular(normal, to_eye, lights.to_sun, width, index);
    for (var light_index = 0u; light_index < lights.point_light_count; light_index++) {
        let offset = lights.point_lights[light_index].position.xyz - point;
        let shine = specular(normal, to_eye, unit_or(offset, normal), width + 0.02, index);
        light += lights.point_lights[light_index].color.rgb * shine / (dot(offset, offset) + 0.04);
    }
    return light;
}

// The share of light from `point` that gets through the fog.
fn fog_transmittance(point: vec3<f32>) -> f32 {
    let curve = lights.fog_curve;
    let depth = lights.fog_density * max(length(point) - curve.z, 0.0);
    let hidden = select(1.0 - exp(-depth * select(1.0, depth, curve.x > 0.0)), saturate(depth), curve.y > 0.0);
    return 1.0 - curve.w * hidden;
}

// Fogs a surface's `own` light. What it lets `through` from behind was fogged by the host.
fn fogged(point: vec3<f32>, own: vec3<f32>, through: vec3<f32>) -> vec3<f32> {
    return mix(lights.fog_color * (1.0 - through), own, fog_transmittance(point));
}
