// Draws the ellipsoids' depth in compute. Each is cut into jobs of bounded size, so that one that fills the
// screen is shared out as evenly as a thousand small ones.

import package::camera::{camera, centre_of, in_hole, pixel_size, project, ray_through, spread_at};
import package::cloud::source::{index_of, splat_at, splat_items};
import package::cloud::splat::{ALONE, DROP, Ellipsoid, FROZEN, NO_SPLAT, OPAQUE, SPRAY, Splat, TOP_SURFACE, shape_of};
import package::faces::has_colliders;
import package::field::bricks::is_in_field;
import package::liquid::liquid;
import package::math::{outer, scaling, unit_or};
import package::surface::clipping::{NO_PLANES, clipped, is_walled, planes_at};
import package::surface::nearest::{OF_DROP, OF_ELLIPSOID, key_of, small_drop_key};
import package::surface::scene::{is_submerged, meets_solid};

const BLOCK = 32u;
// The threads that share a job.
const THREADS_PER_JOB = 16u;
// One thread can draw this many pixels without holding up its pass.
const SMALL_PIXELS = 64u;
// A drop that is fewer pixels across keeps its normal beside its depth.
const SMALL_DROP_PIXELS = 14u;

struct Job {
    splat: u32,
    // Two 16-bit numbers each, in pixels.
    corner: u32,
    size: u32,
    // From 0 to 1: how far the splat is stretched towards a shore.
    stretch: f32,
    planes: vec3<u32>,
}

struct Jobs {
    count: atomic<u32>,
    @align(16) list: array<Job>,
}

var<storage, read_write> jobs: Jobs;
// For each pixel, water and then ice: the inverted bits of the nearest depth, so that zero is empty.
var<storage, read_write> nearest: array<atomic<u32>>;
var sphere_colors: texture_storage_2d<rgba16float, write>;

// Its centre is relative to the eye.
fn ellipsoid_of(splat: Splat, stretch: f32) -> Ellipsoid {
    let edge = unpack4x8snorm(splat.edge).xyz;
    let extra = 1.6 * stretch * liquid.spacing;
    let centre = splat.centre - camera.eye + extra * (0.4 * edge + 0.1 * length(edge) * liquid.up);
    // Never much less than a pixel, or distant water would be full of holes.
    let thinnest = max(0.6 * pixel_size(camera, dot(centre, camera.forward)) - 0.3 * liquid.spacing, 0.0);
    let level = outer(edge, unit_or(edge, vec3(0.0))) * extra;
    return Ellipsoid(centre, shape_of(splat) + scaling(thinnest) + level);
}

// The min and max corners on the plane at depth 1.
fn plane_bounds(body: Ellipsoid, depth: f32, half_depth: f32) -> vec4<f32> {
    let across = vec2(dot(body.centre, camera.right), dot(body.centre, camera.up));
    let closest = spread_at(camera, max(depth - half_depth, camera.near));
    if depth > 2.0 * half_depth {
        let middle = across / spread_at(camera, depth);
        let lean = middle * camera.perspective;
        let half = vec2(
            length(body.shape * (camera.right - lean.x * camera.forward)),
            length(body.shape * (camera.up - lean.y * camera.forward)),
        ) / closest;
        return vec4(middle - half, middle + half);
    }
    let half = vec2(length(body.shape * camera.right), length(body.shape * camera.up));
    let sides = vec4(across - half, across + half);
    let close = sides / closest;
    let distant = sides / spread_at(camera, depth + half_depth);
    return vec4(min(close.xy, distant.xy), max(close.zw, distant.zw));
}

// The list has no room set aside for still water. Once it is half full, a small splat is drawn by the thread that
// finds it, which leaves the rest to large ones.
fn gives_way(size: vec2<u32>) -> bool {
    @if(STILL) return liquid.spheres == 0u && size.x * size.y <= SMALL_PIXELS
        && atomicLoad(&jobs.count) > arrayLength(&jobs.list) / 2u;
    @else return false;
}

// Whether a job that is not in the list is drawn all the same.
fn draws_unlisted(job: Job) -> bool {
    @if(STILL) if liquid.spheres == 0u {
        rasterise_job(job, 0u, 1u, SURFACE);
        return true;
    }
    return false;
}

fn add_jobs(index: u32, splat: Splat, stretch: f32, planes: vec3<u32>) {
    let body = ellipsoid_of(splat, stretch);
    let depth = dot(body.centre, camera.forward);
    let half_depth = length(body.shape * camera.forward);
    if depth + half_depth < camera.near || depth - half_depth > camera.far {
        return;
    }
    let ends = (plane_bounds(body, depth, half_depth) - camera.plane_offset.xyxy) / camera.plane_scale.xyxy;
    let screen = vec2<f32>(camera.size);
    let min_pixel = vec2<u32>(clamp(round(min(ends.xy, ends.zw)), vec2(0.0), screen));
    let max_pixel = vec2<u32>(clamp(round(max(ends.xy, ends.zw)), vec2(0.0), screen));
    let blocks = (max_pixel - min_pixel + BLOCK - 1u) / BLOCK;
    let count = blocks.x * blocks.y;
    if count == 0u {
        return;
    }
    var first = arrayLength(&jobs.list);
    if !gives_way(max_pixel - min_pixel) {
        first = atomicAdd(&jobs.count, count);
    }
    for (var block = 0u; block < count; block++) {
        let corner = min_pixel + BLOCK * vec2(block % blocks.x, block / blocks.x);
        let size = min(max_pixel - corner, vec2(BLOCK));
        let job = Job(index, corner.x | (corner.y << 16u), size.x | (size.y << 16u), stretch, planes);
        if first + block < arrayLength(&jobs.list) {
            jobs.list[first + block] = job;
        } else if !draws_unlisted(job) {
            return;
        }
    }
}

// Whether the host draws it.
fn is_meshed(splat: Splat) -> bool {
    return liquid.meshed != 0u && (splat.tag & (FROZEN | SPRAY)) == 0u;
}

@compute @workgroup_size(128)
fn bin_all(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var item = id.x; item < splat_items(); item += 128u * groups.x) {
        let index = index_of(item);
        let splat = splat_at(index);
        // The sun's map has one depth, so a drop would put the whole pool's shadow on what floats under it.
        if (splat.tag & (NO_SPLAT | DROP)) == 0u && !is_meshed(splat)
            && !in_hole(camera, project(camera, splat.centre - camera.eye).xy) {
            add_jobs(index, splat, 0.0, NO_PLANES);
        }
    }
}

fn add_jobs_in_scene(index: u32) {
    let splat = splat_at(index);
    if (splat.tag & NO_SPLAT) != 0u {
        return;
    }
    let centre = splat.centre - camera.eye;
    let is_fields = (splat.tag & (FROZEN | OPAQUE | ALONE)) == 0u && is_in_field(centre);
    // Smaller than a pixel, spray is drawn as specks.
    let is_speck = (splat.tag & SPRAY) != 0u && dot(splat.diagonal, vec3(0.5)) < pixel_size(camera, dot(centre, camera.forward));
    if is_meshed(splat) || is_fields || is_speck {
        return;
    }
    let planes = planes_at(splat.centre);
    var stretch = 0.0;
    if (splat.tag & FROZEN) == 0u {
        if (splat.tag & (TOP_SURFACE | OPAQUE)) == 0u && is_submerged(project(camera, centre).xy) {
            return;
        }
        // Water that ends at a solid is stretched into it, so that it is cut off level instead of rounded.
        let onward = unit_or(unpack4x8snorm(splat.edge).xyz, vec3(0.0));
        stretch = is_walled(planes, onward);
        if !has_colliders() {
            stretch = meets_solid(centre, liquid.spacing * onward);
        }
    }
    add_jobs(index, splat, stretch, planes);
}

@compute @workgroup_size(128)
fn bin_in_scene(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var item = id.x; item < splat_items(); item += 128u * groups.x) {
        add_jobs_in_scene(index_of(item));
    }
}

// Blue through white to red.
fn sphere_color(tag: u32) -> vec3<f32> {
    let share = f32(tag & 255u) / 255.0;
    let cold = mix(vec3(0.01, 0.12, 0.75), vec3(0.35, 0.85, 0.9), saturate(share / 0.4));
    let warm = mix(cold, vec3(1.0, 0.75, 0.1), saturate((share - 0.4) / 0.3));
    let color = mix(warm, vec3(0.9, 0.04, 0.02), saturate((share - 0.7) / 0.3));
    return select(color, mix(color, vec3(1.0), 0.6), (tag & FROZEN) != 0u);
}

const SURFACE = 0u;
const SPHERE_DEPTH = 1u;
const SPHERE_COLOR = 2u;

// Ice gives up the last bits of its depth to say which piece it is, and whether it is frozen at all.
fn labelled(bits: u32, tag: u32) -> u32 {
    @if(BLEND) return (bits & ~(FROZEN | 255u)) | (tag & (FROZEN | 255u));
    @else return (bits & ~255u) | (tag & 255u);
}

fn rasterise_job(job: Job, lane: u32, lanes: u32, mode: u32) {
    let splat = splat_at(job.splat);
    let body = ellipsoid_of(splat, job.stretch);
    let m = body.shape * (1.0 / liquid.spacing);
    let to_unit_sphere = mat3x3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))
        * (1.0 / (determinant(m) * liquid.spacing));
    let corner = vec2(job.corner & 0xffffu, job.corner >> 16u);
    let width = job.size & 0xffffu;
    let frozen = mode == SURFACE && (splat.tag & (FROZEN | OPAQUE)) != 0u;
    let narrowest = 2.0 * min(splat.diagonal.x, min(splat.diagonal.y, splat.diagonal.z));
    let is_small_drop = (splat.tag & ALONE) != 0u
        && narrowest < f32(SMALL_DROP_PIXELS) * pixel_size(camera, dot(body.centre, camera.forward));
    for (var item = lane; item < width * (job.size >> 16u); item += lanes) {
        let row = u32((f32(item) + 0.5) / f32(width));
        let pixel = corner + vec2(item - row * width, row);
        let ray = ray_through(camera, centre_of(pixel));
        let start = to_unit_sphere * (ray.origin - body.centre);
        let step = to_unit_sphere * ray.step;
        let inverse_square = 1.0 / dot(step, step);
        let middle = -dot(start, step) * inverse_square;
        let closest = start + middle * step;
        let inside = 1.0 - dot(closest, closest);
        if inside <= 0.0 {
            continue;
        }
        var depth = middle - sqrt(inside * inverse_square);
        if job.planes.x != 0u {
            depth = clipped(job.planes, splat.centre - camera.eye, pixel, vec2(depth, 2.0 * middle - depth));
        }
        if depth > camera.near && depth < camera.far {
            var key = ~bitcast<u32>(depth);
            if frozen {
                key = labelled(key, splat.tag);
            } else if mode == SURFACE && is_small_drop {
                key = small_drop_key(depth, unit_or(to_unit_sphere * (start + depth * step), -camera.forward));
            } else if mode == SURFACE {
                key = key_of(depth, select(OF_ELLIPSOID, OF_DROP, (splat.tag & ALONE) != 0u));
            }
            let slot = 2u * (pixel.y * camera.size.x + pixel.x) + u32(frozen);
            if mode != SPHERE_COLOR {
                atomicMax(&nearest[slot], key);
            } else if key + 16u >= atomicLoad(&nearest[slot]) {
                let normal = unit_or(start + depth * step, liquid.up);
                let light = 0.55 + 0.45 * dot(normal, normalize(camera.up - 0.5 * camera.right - camera.forward));
                textureStore(sphere_colors, pixel, vec4(sphere_color(splat.tag), light));
            }
        }
    }
}

fn work(thread: u32, threads: u32, mode: u32) {
    let count = min(atomicLoad(&jobs.count), arrayLength(&jobs.list));
    for (var index = thread / THREADS_PER_JOB; index < count; index += threads / THREADS_PER_JOB) {
        rasterise_job(jobs.list[index], thread % THREADS_PER_JOB, THREADS_PER_JOB, mode);
    }
}

@compute @workgroup_size(128)
fn draw_surface(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    work(id.x, 128u * groups.x, SURFACE);
}

@compute @workgroup_size(128)
fn draw_spheres(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    work(id.x, 128u * groups.x, SPHERE_DEPTH);
}

@compute @workgroup_size(128)
fn color_spheres(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    work(id.x, 128u * groups.x, SPHERE_COLOR);
}
