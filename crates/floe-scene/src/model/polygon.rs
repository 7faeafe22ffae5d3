//! Faces of any number of corners, as triangles.

use super::wound;
use earcut::Earcut;
use glam::{DVec3, Vec3};

/// Cuts a face into triangles that face the way it does. A fan would fill the hollow of a concave one.
pub(super) fn triangulate(face: &[u32], vertices: &[Vec3]) -> Vec<[u32; 3]> {
    let fan: Vec<[u32; 3]> = face.array_windows().map(|&[_, b, c]| [face[0], b, c]).collect();
    // A corner that is not there is refused later.
    if face.len() <= 3 || face.iter().any(|&corner| corner as usize >= vertices.len()) {
        return fan;
    }
    let point = |corner: u32| vertices[corner as usize].as_dvec3();
    let facing = |[a, b, c]: [u32; 3]| (point(b) - point(a)).cross(point(c) - point(a));
    let Some(normal) = fan.iter().copied().map(facing).sum::<DVec3>().try_normalize() else { return fan };
    if fan.iter().all(|&triangle| facing(triangle).dot(normal) > 0.0) {
        return fan;
    }
    let ((u, v), mut corners) = (normal.any_orthonormal_pair(), Vec::<u32>::new());
    Earcut::new().earcut(face.iter().map(|&at| [point(at).dot(u), point(at).dot(v)]), &[], &mut corners);
    let triangles = corners.as_chunks().0.iter().map(|triangle| triangle.map(|at| face[at as usize]));
    triangles.map(|triangle| wound(triangle, facing(triangle).dot(normal) < 0.0)).collect()
}
