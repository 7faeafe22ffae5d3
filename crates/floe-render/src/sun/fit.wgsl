// Fits two maps to the water that one camera needs: a sharp one around the nearest, and a wide one around all of
// it if that does not fit the first. Only the device knows where the water is, so it writes the sun's cameras.

import package::camera::{Camera, NOTHING, camera, pixel_size, spread_at};
import package::cloud::source::{index_of, splat_at, splat_items};
import package::cloud::splat::{DROP, NO_SPLAT};
import package::liquid::liquid;
import package::sight::{MARGIN, is_seen};
import package::sun::windows::{BORDER, SunWindows, Window, share_inside};

// As in fit.rs.
const GROUPS = 256u;
const MAX_TEXELS_PER_SPACING = 5.12;
// A map moves by this many texels at a time, which is a whole number at each level of the thickness pyramid.
const SNAP = 16.0;
// A map leaves this many spacings around the centres of its splats.
const PADDING = 4.0;
// All water nearer than this many spacings counts alike.
const CLOSE = 20.0;

// Some splats. The sums are weighted towards the camera, and the weight is 0 if there are none.
struct Survey {
    sum: vec3<f32>,
    weight: f32,
    min: vec3<f32>,
    distance_sum: f32,
    max: vec3<f32>,
}

// As matrices, since a type in a buffer has a layout that workgroup memory must not.
var<storage, read_write> surveys: array<mat3x4<f32>, GROUPS>;
// Of the near and far maps in this camera's last picture: how often their texel was doubled from the finest.
var<storage, read_write> doublings: array<f32, 2>;
// They come with one map of the whole area.
var<storage, read_write> sun_windows: SunWindows;
var<storage, read_write> near_camera: Camera;
var<storage, read_write> far_camera: Camera;
var<workgroup> partial: array<Survey, GROUPS>;

fn stored_survey(index: u32) -> Survey {
    let it = surveys[index];
    return Survey(it[0].xyz, it[0].w, it[1].xyz, it[1].w, it[2].xyz);
}

fn joined(a: Survey, b: Survey) -> Survey {
    if a.weight == 0.0 {
        return b;
    }
    if b.weight == 0.0 {
        return a;
    }
    return Survey(a.sum + b.sum, a.weight + b.weight, min(a.min, b.min), a.distance_sum + b.distance_sum, max(a.max, b.max));
}

// The result is right in thread 0.
fn joined_in_group(thread: u32, own: Survey) -> Survey {
    partial[thread] = own;
    for (var half = GROUPS / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if thread < half {
            partial[thread] = joined(partial[thread], partial[thread + half]);
        }
    }
    return partial[thread];
}

fn survey_of(item: u32) -> Survey {
    let splat = splat_at(index_of(item));
    let area = sun_windows.area;
    let place = sun_windows.axes * (splat.centre - camera.eye);
    let casts = (splat.tag & (NO_SPLAT | DROP)) == 0u && share_inside(area, place) > 0.0
        && abs(place.z - area.centre.z) < area.half_depth;
    if !casts || !is_seen(splat.centre, MARGIN) {
        return Survey();
    }
    // With the fourth power, the near part of a lake outweighs the rest, however wide that is.
    let nearness = min(CLOSE * liquid.spacing / spread_at(camera, length(place)), 1.0);
    let weight = max(nearness * nearness * nearness * nearness, 1e-20);
    return Survey(weight * place, weight, place, weight * length(place), place);
}

@compute @workgroup_size(GROUPS)
fn survey(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3<u32>) {
    var own = Survey();
    for (var item = group.x * GROUPS + thread; item < splat_items(); item += GROUPS * GROUPS) {
        own = joined(own, survey_of(item));
    }
    own = joined_in_group(thread, own);
    if thread == 0u {
        let it = joined(stored_survey(group.x), own);
        surveys[group.x] = mat3x4(vec4(it.sum, it.weight), vec4(it.min, it.distance_sum), vec4(it.max, 0.0));
    }
}

// A texel of at least `wanted` metres. It changes by doubling, and lags, so that it does not flicker.
fn texel_for(map: u32, wanted: f32) -> f32 {
    let finest = liquid.spacing / MAX_TEXELS_PER_SPACING;
    let exact = log2(wanted / finest);
    if doublings[map] < exact || doublings[map] > exact + 1.3 {
        doublings[map] = max(ceil(exact), 0.0);
    }
    return finest * exp2(doublings[map]);
}

// Snaps a window to a grid that is fixed in the world, so that its texels stay put as the camera moves.
fn window_at(centre: vec3<f32>, texel: f32, water: Survey) -> Window {
    let eye = sun_windows.axes * camera.eye;
    let width = texel * f32(sun_windows.side);
    let snapped = round((eye + centre) / (SNAP * texel)) * SNAP * texel - eye;
    let depth = max(water.max.z - snapped.z, snapped.z - water.min.z) + PADDING * liquid.spacing;
    return Window(snapped, 1.0 / width, exp2(ceil(log2(max(depth, width)))));
}

// For a window that is not in use, a camera that has no pixels and sees nothing.
fn camera_for(window: Window) -> Camera {
    let used = window.per_width > 0.0;
    let width = select(1.0, 1.0 / window.per_width, used);
    let to_world = transpose(sun_windows.axes);
    var sun = Camera();
    sun.eye = camera.eye + to_world * (window.centre - vec3(0.0, 0.0, window.half_depth));
    sun.right = to_world[0];
    sun.up = -to_world[1];
    sun.forward = to_world[2];
    sun.near = select(NOTHING, 1e-6, used);
    sun.far = 2.0 * window.half_depth;
    sun.plane_scale = vec2(1.0, -1.0) * width / f32(sun_windows.side);
    sun.plane_offset = vec2(-0.5, 0.5) * width;
    sun.size = vec2(select(0u, sun_windows.side, used));
    return sun;
}

// In the far map's texels: the part of the near map whose water cannot reach its border.
fn hole_for(near: Window, far: Window) -> vec4<f32> {
    let side = f32(sun_windows.side);
    let centre = ((near.centre.xy - far.centre.xy) * far.per_width + 0.5) * side;
    let half = ((0.5 - BORDER) / near.per_width - MARGIN * liquid.spacing) * far.per_width * side - SNAP;
    return vec4(centre - half, centre + half);
}

@compute @workgroup_size(GROUPS)
fn place_windows(@builtin(local_invocation_index) thread: u32) {
    let water = joined_in_group(thread, stored_survey(thread));
    if thread != 0u {
        return;
    }
    var windows = sun_windows;
    windows.near = Window();
    if water.weight > 0.0 {
        // In texels, from a map's centre to where its border may start once it is snapped.
        let usable = (0.5 - BORDER) * f32(sun_windows.side) - SNAP;
        let middle = 0.5 * (water.min + water.max);
        let half = 0.5 * (water.max - water.min).xy + PADDING * liquid.spacing;
        let texel = texel_for(0u, 0.7 * pixel_size(camera, water.distance_sum / water.weight));
        // It holds all the water if it can, and else wastes none of itself beside the water.
        let play = abs(half - usable * texel);
        let focus = water.sum / water.weight;
        windows.near = window_at(vec3(clamp(focus.xy, middle.xy - play, middle.xy + play), focus.z), texel, water);
        if max(half.x, half.y) > usable * texel {
            windows.far = window_at(middle, texel_for(1u, max(half.x, half.y) / usable), water);
        }
    }
    sun_windows = windows;
    near_camera = camera_for(windows.near);
    far_camera = camera_for(windows.far);
    if windows.far.per_width > 0.0 {
        far_camera.hole = hole_for(windows.near, windows.far);
    }
}
