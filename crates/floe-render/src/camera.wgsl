// Points are kept relative to the eye, in world axes, so that precision holds far from the origin.
// "Depth" is distance along `forward`, in m. "Plane" coordinates are on the plane at depth 1.

import package::math::unit_or;

struct Camera {
    eye: vec3<f32>,
    perspective: f32,
    right: vec3<f32>,
    near: f32,
    up: vec3<f32>,
    far: f32,
    forward: vec3<f32>,
    reversed: u32,
    depth_terms: vec4<f32>,
    plane_scale: vec2<f32>,
    plane_offset: vec2<f32>,
    size: vec2<u32>,
    corner: vec2<u32>,
    // The min and max pixel of a part that the sun need not draw, since a sharper map has it.
    hole: vec4<f32>,
    // 1 if the water is worked out at half the size of the host's picture.
    halved: u32,
}

var<uniform> camera: Camera;

// The depth of a pixel that holds nothing.
const NOTHING = 1e9;

// `step` is the move for each metre of depth, so it is not of unit length.
struct Ray {
    origin: vec3<f32>,
    step: vec3<f32>,
}

fn centre_of(pixel: vec2<u32>) -> vec2<f32> {
    return vec2<f32>(pixel) + 0.5;
}

fn ray_through(view: Camera, pixel: vec2<f32>) -> Ray {
    let plane = pixel * view.plane_scale + view.plane_offset;
    let across = view.right * plane.x + view.up * plane.y;
    return Ray(across * (1.0 - view.perspective), view.forward + across * view.perspective);
}

fn point_at(view: Camera, pixel: vec2<f32>, depth: f32) -> vec3<f32> {
    let ray = ray_through(view, pixel);
    return ray.origin + ray.step * depth;
}

fn spread_at(view: Camera, depth: f32) -> f32 {
    return select(1.0, max(depth, 1e-6), view.perspective > 0.0);
}

// The height of a pixel in m.
fn pixel_size(view: Camera, depth: f32) -> f32 {
    return abs(view.plane_scale.y) * spread_at(view, depth);
}

// Gives the pixel and the depth.
fn project(view: Camera, point: vec3<f32>) -> vec3<f32> {
    let depth = dot(point, view.forward);
    let plane = vec2(dot(point, view.right), dot(point, view.up)) / spread_at(view, depth);
    return vec3((plane - view.plane_offset) / view.plane_scale, depth);
}

fn on_screen(view: Camera, projected: vec3<f32>) -> bool {
    return all(projected.xy >= vec2(0.0)) && all(projected.xy < vec2<f32>(view.size)) && projected.z > view.near;
}

fn in_hole(view: Camera, pixel: vec2<f32>) -> bool {
    return all(pixel > view.hole.xy) && all(pixel < view.hole.zw);
}

fn clamp_pixel(view: Camera, pixel: vec2<i32>) -> vec2<i32> {
    return clamp(pixel, vec2(0), vec2<i32>(view.size) - 1);
}

fn depth_from_clip(view: Camera, clip: f32) -> f32 {
    if clip == f32(1u - view.reversed) {
        return NOTHING;
    }
    let terms = view.depth_terms;
    return clamp((terms.y - clip * terms.w) / (clip * terms.z - terms.x), view.near, view.far);
}

fn clip_from_depth(view: Camera, depth: f32) -> f32 {
    if depth >= NOTHING {
        return f32(1u - view.reversed);
    }
    let terms = view.depth_terms;
    return saturate((terms.x * depth + terms.y) / (terms.z * depth + terms.w));
}

// The move across a surface for one pixel along `axis`, from the depths one and two pixels back (x, y) and
// ahead (z, w). At an edge, only the side that carries on in a straight line is used.
fn tangent_along(view: Camera, pixel: vec2<f32>, axis: vec2<f32>, depth: f32, around: vec4<f32>) -> vec3<f32> {
    let size = pixel_size(view, depth);
    let next = abs(around.xz - depth);
    let kink = min(abs(2.0 * around.xz - around.yw - depth), 2.0 * next) + 0.02 * next + 0.5 * size;
    let usable = (around.xz < vec2(NOTHING)) & (kink < vec2(8.0 * min(kink.x, kink.y)));
    let back = select(0.0, 1.0, usable.x);
    let ahead = select(0.0, 1.0, usable.y);
    let reach = select(ahead, 1.0, !any(usable));
    return point_at(view, pixel + axis * reach, select(depth, around.z, usable.y))
        - point_at(view, pixel - axis * back, select(depth, around.x, usable.x));
}

// The unit normal, facing the camera, from a pixel's depth and those around it as in `tangent_along`.
fn normal_from_depths(view: Camera, pixel: vec2<f32>, depth: f32, row: vec4<f32>, column: vec4<f32>) -> vec3<f32> {
    let to_eye = -normalize(ray_through(view, pixel).step);
    let scale = 1.0 / pixel_size(view, depth);
    let across = tangent_along(view, pixel, vec2(1.0, 0.0), depth, row) * scale;
    let down = tangent_along(view, pixel, vec2(0.0, 1.0), depth, column) * scale;
    let normal = unit_or(cross(down, across), to_eye);
    return select(-normal, normal, dot(normal, to_eye) >= 0.0);
}
