// A host's scene: a chequered floor at y = 0 and one red box, by ray casting.

struct Scene {
    clip_from_world: mat4x4<f32>,
    world_from_clip: mat4x4<f32>,
    low: vec4<f32>,
    high: vec4<f32>,
    // x is the clip depth of the near plane, and y is 1 if the box is a hull with no lid.
    near: vec4<f32>,
    @align(32) box_from_world: mat4x4<f32>,
}

@group(0) @binding(0) var<uniform> scene: Scene;

struct Corner {
    @builtin(position) clip: vec4<f32>,
    @location(0) @interpolate(perspective, sample) across: vec2<f32>,
}

struct Fragment {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let across = vec2(4.0 * f32(index & 1u) - 1.0, 2.0 * f32(index & 2u) - 1.0);
    return Corner(vec4(across, 0.0, 1.0), across);
}

fn unproject(clip: vec3<f32>) -> vec3<f32> {
    let point = scene.world_from_clip * vec4(clip, 1.0);
    return point.xyz / point.w;
}

@fragment
fn cast_ray(corner: Corner) -> Fragment {
    let start = unproject(vec3(corner.across, scene.near.x));
    let direction = normalize(unproject(vec3(corner.across, 0.5)) - start);
    let own = mat2x3((scene.box_from_world * vec4(start, 1.0)).xyz, (scene.box_from_world * vec4(direction, 0.0)).xyz);
    let ends = mat2x3((scene.low.xyz - own[0]) / own[1], (scene.high.xyz - own[0]) / own[1]);
    let ins = min(ends[0], ends[1]);
    let outs = max(ends[0], ends[1]);
    var distance = max(ins.x, max(ins.y, ins.z));
    var color = vec3(1.0, 0.0, 0.0);
    let exit = min(outs.x, min(outs.y, outs.z));
    let hits = distance > 0.0 && distance < exit;
    distance = select(distance, exit, scene.near.y > 0.0 && distance == ins.y);
    if !hits {
        distance = -start.y / direction.y;
        if !(distance > 0.0 && distance < 15.0) {
            return Fragment(vec4(0.5, 0.6, 0.8, 1.0), 1.0 - scene.near.x);
        }
        let tile = vec2<i32>(floor((start + direction * distance).xz * 4.0));
        color = vec3(0.5 + 0.1 * f32((tile.x + tile.y) & 1));
    }
    let clip = scene.clip_from_world * vec4(start + direction * distance, 1.0);
    return Fragment(vec4(color, 1.0), clip.z / clip.w);
}
