// Draws the field's depth.

import package::camera::{camera, centre_of, point_at, project, ray_through};
import package::faces::{FACE_RANGE, MAX_FACES, find_faces, found_face};
import package::field::bricks::{BRICK, WRAPS, brick_at, bricks, entry_of, field};
import package::field::march::{distance_at, march, normal_at, place_from, polished, weight_at};
import package::liquid::liquid;
import package::surface::nearest::{OF_FIELD, depth_of, key_of};
import package::surface::scene::{is_submerged, scene_depth, scene_depth_at};

const SPAN_TILE = 16u;

// For each tile of the picture, the depths between which the surface lies: the inverted bits of the near one, and the
// bits of the far one.
var<storage, read_write> atomic_spans: array<atomic<u32>>;
var<storage> spans: array<vec2<u32>>;
var<storage, read_write> nearest: array<vec2<u32>>;

// Hits that may be past a wall: each has its pixel's number and its key.
struct Suspects {
    count: atomic<u32>,
    list: array<vec2<u32>>,
}

var<storage, read_write> suspects: Suspects;

fn span_slot(tile: vec2<u32>) -> u32 {
    return tile.y * ((camera.size.x + SPAN_TILE - 1u) / SPAN_TILE) + tile.x;
}

@compute @workgroup_size(64)
fn find_spans(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let brick = bricks[group.x];
    if brick.extent == 0u {
        return;
    }
    let planes = (vec3(brick.extent) >> vec3(0u, 8u, 16u)) & vec3(255u);
    let origin = vec3<f32>(BRICK * brick.coordinates) - field.coverage.focus;
    let low = origin + max(vec3<f32>(firstTrailingBit(planes)) - 1.0, vec3(0.0));
    let high = origin + min(vec3<f32>(firstLeadingBit(planes)) + 1.0, vec3(f32(BRICK)));
    var least = vec3(1e30);
    var most = vec3(-1e30);
    for (var corner = 0u; corner < 8u; corner++) {
        let seen = project(camera, liquid.spacing * select(low, high, (vec3(corner) & vec3(1u, 2u, 4u)) != vec3(0u)));
        least = min(least, seen);
        most = max(most, seen);
    }
    if most.z < camera.near {
        return;
    }
    let tiles = vec2<f32>((camera.size + SPAN_TILE - 1u) / SPAN_TILE);
    let first = vec2<u32>(clamp(floor(least.xy / f32(SPAN_TILE)), vec2(0.0), tiles));
    let size = vec2<u32>(clamp(ceil(most.xy / f32(SPAN_TILE)), vec2(0.0), tiles)) - first;
    for (var tile = lane; tile < size.x * size.y; tile += 64u) {
        let slot = 2u * span_slot(first + vec2(tile % size.x, tile / size.x));
        atomicMax(&atomic_spans[slot], ~bitcast<u32>(max(least.z, camera.near)));
        atomicMax(&atomic_spans[slot + 1u], bitcast<u32>(most.z));
    }
}

// Filtering rounds the cut off at a hull's edges, and leaves slivers in it. They have particles behind the nearest wall,
// and none on their own side.
fn is_past_wall(point: vec3<f32>) -> bool {
    find_faces(camera.eye + point);
    let place = place_from(point);
    // Half a spacing down there are particles, even at the waterline.
    let sunk = -0.5 * liquid.up;
    var clear = sunk;
    var stray = 0.06;
    for (var rank = 0u; rank < MAX_FACES; rank++) {
        let face = found_face(rank);
        if face.distance < FACE_RANGE {
            clear += face.normal * max(1.1 - face.distance - dot(clear, face.normal), 0.0);
            stray += 0.05;
        }
    }
    let wall = found_face(0u);
    let behind = sunk - wall.normal * (wall.distance + 0.6 + dot(sunk, wall.normal));
    return wall.distance < FACE_RANGE && weight_at(place + clear) < stray && weight_at(place + behind) > 0.35;
}

@compute @workgroup_size(16, 8)
fn draw_field(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= camera.size) {
        return;
    }
    let span = spans[span_slot(id.xy / SPAN_TILE)];
    if span.x == 0u {
        return;
    }
    let ray = ray_through(camera, centre_of(id.xy));
    let direction = normalize(ray.step);
    let per_metre = length(ray.step) / liquid.spacing;
    let scene = textureLoad(scene_depth, id.xy, 0).y;
    let last = min(min(bitcast<f32>(span.y), camera.far), min(scene, field.coverage.reach / per_metre));
    var depth = bitcast<f32>(~span.x);
    if depth >= last {
        return;
    }
    // From under water only the free, upper surface is seen.
    let from_below = is_submerged(centre_of(id.xy));
    var inside = from_below && distance_at(place_from(ray.origin + ray.step * depth)) < 0.0;
    var shows = false;
    for (var turn = 0; turn < 4 && !shows; turn++) {
        let start = place_from(ray.origin + ray.step * depth);
        let crossing = march(start, direction, (last - depth) * per_metre, inside);
        if crossing.slope == 0.0 {
            return;
        }
        let distance = polished(start, direction, crossing);
        depth += distance / per_metre;
        shows = !from_below;
        if inside {
            let normal = normal_at(start + direction * distance, direction);
            shows = !normal.is_cut && dot(normal.outward, liquid.up) > 0.1;
        }
        depth += select(0.1 / per_metre, 0.0, shows);
        inside = !inside;
    }
    let point = ray.origin + ray.step * depth;
    let may_be_sliver = (scene - depth) * per_metre < 4.0 && (entry_of(brick_at(place_from(point))) & WRAPS) != 0u;
    if !shows {
        return;
    }
    let hit = vec2(id.y * camera.size.x + id.x, key_of(max(depth, 1.0001 * camera.near), OF_FIELD));
    if may_be_sliver {
        let place = atomicAdd(&suspects.count, 1u);
        if place < arrayLength(&suspects.list) {
            suspects.list[place] = hit;
            return;
        }
    }
    nearest[hit.x].x = max(nearest[hit.x].x, hit.y);
}

// A kernel of its own, since the narrow phase's registers would slow all rays by a third.
@compute @workgroup_size(128)
fn draw_suspects(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var item = id.x; item < min(atomicLoad(&suspects.count), arrayLength(&suspects.list)); item += 128u * groups.x) {
        let hit = suspects.list[item];
        let pixel = centre_of(vec2(hit.x % camera.size.x, hit.x / camera.size.x));
        // A hit where a sliver meets a wall in the picture may be just behind that, and must be judged from the eye's side.
        let depth = min(depth_of(hit.y), scene_depth_at(pixel).y - 0.12 * liquid.spacing);
        if !is_past_wall(point_at(camera, pixel, depth)) {
            nearest[hit.x].x = max(nearest[hit.x].x, hit.y);
        }
    }
}
