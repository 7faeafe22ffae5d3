//! A mesh about frozen particles that is smooth enough to walk on. Lengths are in spacings.

mod field;
mod net;
mod simplify;
#[cfg(test)]
mod tests;

use glam::Vec3;

pub(super) use net::Net;

/// The vertices and triangles of a closed surface about half a spacing outside the points, wound
/// anticlockwise from outside.
///
/// It does not depend on the points' order, and a change to them alters no triangle more than 24
/// spacings away along any axis.
pub fn surface(points: &[Vec3]) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let net = Net::new(points);
    let mut triangles = simplify::triangles(&net);
    let mut vertices = Vec::new();
    let mut kept_as = vec![None; net.vertices.len()];
    for index in triangles.as_flattened_mut() {
        *index = *kept_as[*index as usize].get_or_insert_with(|| {
            vertices.push(net.vertices[*index as usize]);
            vertices.len() as u32 - 1
        });
    }
    (vertices, triangles)
}
