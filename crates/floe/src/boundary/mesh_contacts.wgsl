// The contacts of a baked mesh near a particle.

import package::boundary::collider_part::colliders;
import package::boundary::contacts::{CONCAVE, NO_CONTACT, Contact, clearance, is_hidden, rise_above};
import package::constants::{
    BACKED, CONTACT_RANGE, EDGE_PROBE, EDGE_PROBE_CLEAR, FIXED, HIDDEN, MAX_CONTACTS, THIN,
};
import package::geometry::bake::octree::Leaf;
import package::geometry::math::rotate;
import package::geometry::mesh_store::{mesh_number, meshes};

struct MeshFace {
    normal: vec3<f32>,
    // Beyond the distance asked for, only a lower bound.
    distance: f32,
    // 1 in front of the triangle, -1 behind it, and 0 past its edges.
    side: f32,
}

// Whether the point was behind the plane of a listed triangle that has solid behind it.
var<private> may_be_behind: bool;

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
    let probe = point - edge.normal * (edge.distance - EDGE_PROBE);
    for (var k = mesh_number(mesh, list); k > 0u; k--) {
        if triangle_face(mesh, mesh_number(mesh, list + k), probe, EDGE_PROBE).distance <= EDGE_PROBE_CLEAR {
            return false;
        }
    }
    return true;
}

// For a point that no face is in reach of.
fn is_deep_inside(mesh: u32, leaf: Leaf, point: vec3<f32>) -> bool {
    if !may_be_behind {
        return leaf.is_solid;
    }
    var nearest = MeshFace(NO_CONTACT.normal, 1e30, 0.0);
    for (var k = 1u; k <= mesh_number(mesh, leaf.list); k++) {
        let listed = mesh_number(mesh, leaf.list + k);
        let face = triangle_face(mesh, listed, point, nearest.distance);
        if face.distance < nearest.distance {
            nearest = MeshFace(face.normal, face.distance, select(0.0, face.side, (listed & BACKED) != 0u));
        }
    }
    let foot = point - nearest.normal * nearest.distance;
    return nearest.side < 0.0 && distance(foot, clamp(foot, leaf.cube.xyz, leaf.cube.xyz + leaf.cube.w)) < CONTACT_RANGE;
}

// The nearest face of a mesh that is not hidden: one round of `mesh_contacts.rs`. Clears the bits
// of `left` whose triangles can no longer count.
fn next_mesh_contact(index: u32, list: u32, point: vec3<f32>, turn: u32, left: ptr<function, u32>) -> Contact {
    let mesh = colliders[index].shape.mesh;
    let count = select(mesh_number(mesh, list), 0u, list == 0u);
    var nearest = MeshFace(NO_CONTACT.normal, CONTACT_RANGE, 0.0);
    var chosen = 0u;
    var bits = extractBits(*left, 0u, min(count, 32u));
    *left = 0u;
    for (; bits != 0u; bits &= bits - 1u) {
        for (var k = firstTrailingBit(bits); k < count; k += 32u) {
            let listed = mesh_number(mesh, list + 1u + k);
            let face = triangle_face(mesh, listed, point, CONTACT_RANGE);
            clearance = min(clearance, face.distance);
            may_be_behind |= face.side < 0.0 && (listed & BACKED) != 0u;
            var counts = face.distance < CONTACT_RANGE;
            if turn == 0u {
                let rise = rise_above(Contact(face.normal, face.distance, 0u, 0u), Contact(nearest.normal, nearest.distance, 0u, 0u));
                counts &= nearest.side == 0.0 || face.distance < nearest.distance || rise > HIDDEN;
            } else if counts {
                counts = !is_hidden(Contact(rotate(colliders[index].shape.rotation, face.normal), face.distance, index, THIN));
                if counts && face.side == 0.0 {
                    counts = juts_out(mesh, list, face, point);
                }
            }
            *left |= u32(counts) << (k & 31u);
            if counts && face.distance < nearest.distance {
                nearest = face;
                chosen = k | (listed & BACKED);
            }
        }
    }
    let flags = colliders[index].flags;
    let is_backed = (chosen & BACKED) != 0u && (flags & THIN) == 0u;
    let is_inside = is_backed && turn == 0u && nearest.side < 0.0;
    *left = select(*left & ~(u32(count <= 32u) << (chosen & 31u)), 0u, is_inside || turn + 1u == MAX_CONTACTS);
    let way = select(1.0, -1.0, is_inside);
    let rank = select(THIN, 0u, is_backed && (flags & FIXED) == 0u);
    return Contact(nearest.normal * way, nearest.distance * way, index, flags | rank | CONCAVE);
}
