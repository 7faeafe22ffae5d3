// Reading baked meshes: the twin of `solver/meshes`, where `cells.rs` and `zone.rs` give the layouts.

@group(0) @binding(15) var<storage, read> meshes: array<vec4<u32>>;

const SPLIT = 1u << 31u;
const GAP_SHIFT = 25u;
const START = (1u << GAP_SHIFT) - 1u;
const GAP_STEP = 1.0 / 16.0;
const BACKED = 1u << 31u;
const FIRST_ENTRY = 8u;
const PROBE = 0.1;
const PROBE_CLEAR = 0.0995;

fn mesh_number(mesh: u32, index: u32) -> u32 {
    return meshes[mesh + (index >> 2u)][index & 3u];
}

fn mesh_holds(mesh: u32, point: vec3<f32>) -> bool {
    let counts = meshes[mesh + 1u].xyz;
    let at = point * bitcast<vec3<f32>>(meshes[mesh].xyz) + vec3<f32>(counts) / 2.0;
    if !(all(at >= vec3(0.0)) && all(at < vec3<f32>(counts))) {
        return false;
    }
    let cell = vec3<u32>(at);
    let bit = cell.y * ((counts.x * counts.z + 31u) & ~31u) + cell.z * counts.x + cell.x;
    return (mesh_number(mesh + 2u, bit >> 5u) & (1u << (bit & 31u))) != 0u;
}

struct Leaf {
    // Where its list starts, or zero.
    list: u32,
    // No unlisted triangle is nearer.
    clearance: f32,
}

fn mesh_leaf(mesh: u32, point: vec3<f32>) -> Leaf {
    let grid = bitcast<vec4<f32>>(meshes[mesh]);
    let counts = meshes[mesh + 1u].xyz;
    var width = grid.w;
    let at = (point - grid.xyz) / width;
    if !(all(at >= vec3(0.0)) && all(at < vec3<f32>(counts))) {
        return Leaf(0u, LOOKOUT);
    }
    let cube = vec3<u32>(at);
    var within = at - vec3<f32>(cube);
    var entry = mesh_number(mesh, FIRST_ENTRY + (cube.y * counts.z + cube.z) * counts.x + cube.x);
    while (entry & SPLIT) != 0u {
        let high = vec3<u32>(within >= vec3(0.5));
        entry = mesh_number(mesh, (entry & START) + high.x + 2u * high.y + 4u * high.z);
        within = 2.0 * within - vec3<f32>(high);
        width /= 2.0;
    }
    let depth = min(within, 1.0 - within) * width;
    return Leaf(entry & START, REACH + f32(entry >> GAP_SHIFT) * GAP_STEP + min(depth.x, min(depth.y, depth.z)));
}

struct MeshFace {
    normal: vec3<f32>,
    // Beyond the distance asked for, only a lower bound.
    distance: f32,
    // 1 in front of the triangle, -1 behind it, and 0 past its edges.
    side: f32,
}

// The way to a point from the nearest point of an edge, and its square.
fn past_edge(start: vec3<f32>, end: vec3<f32>, point: vec3<f32>) -> vec4<f32> {
    let edge = end - start;
    let away = (point - start) - edge * saturate(dot(point - start, edge) / dot(edge, edge));
    return vec4(away, dot(away, away));
}

fn is_inward(start: vec3<f32>, end: vec3<f32>, point: vec3<f32>, normal: vec3<f32>) -> bool {
    return dot(cross(end - start, point - start), normal) > 0.0;
}

fn triangle_face(mesh: u32, listed: u32, point: vec3<f32>, within: f32) -> MeshFace {
    let word = mesh + meshes[mesh + 1u].w + 3u * (listed & ~BACKED);
    let a = bitcast<vec4<f32>>(meshes[word]);
    let b = bitcast<vec4<f32>>(meshes[word + 1u]);
    let c = bitcast<vec4<f32>>(meshes[word + 2u]);
    let normal = vec3(a.w, b.w, c.w);
    let height = dot(normal, point - a.xyz);
    let side = select(1.0, -1.0, height < 0.0);
    let is_over = is_inward(a.xyz, b.xyz, point, normal) & is_inward(b.xyz, c.xyz, point, normal)
        & is_inward(c.xyz, a.xyz, point, normal);
    if is_over || abs(height) >= within {
        return MeshFace(normal * side, abs(height), side);
    }
    var away = past_edge(a.xyz, b.xyz, point);
    let second = past_edge(b.xyz, c.xyz, point);
    away = select(away, second, second.w < away.w);
    let third = past_edge(c.xyz, a.xyz, point);
    away = select(away, third, third.w < away.w);
    let apart = sqrt(away.w);
    return MeshFace(select(normal * side, away.xyz / apart, apart > 1e-5), apart, 0.0);
}

fn juts_out(mesh: u32, list: u32, edge: MeshFace, point: vec3<f32>) -> bool {
    let probe = point - edge.normal * (edge.distance - PROBE);
    for (var k = mesh_number(mesh, list); k > 0u; k--) {
        if triangle_face(mesh, mesh_number(mesh, list + k), probe, PROBE).distance <= PROBE_CLEAR {
            return false;
        }
    }
    return true;
}
