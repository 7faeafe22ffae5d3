//! Fewer triangles where the surface is flat.
//!
//! Each patch is simplified alone and keeps its rim, so a change never spreads past its bricks.

use glam::{Vec3, Vec3A};

use super::net::Net;

/// How far the surface may move, in spacings.
const TOLERANCE: f32 = 0.25;

/// The cosine of the most that a new triangle may lean from the surface that it replaces.
const LEAN: f32 = 0.93;

/// The least height of a new triangle over its longest side. Slivers give poor contact normals.
const PLUMPNESS: f32 = 0.1;

/// The most triangles about a vertex that can still be removed.
const FAN: usize = 12;

/// How many neighbours a vertex tries to merge into.
const TRIES: usize = 2;

/// Those of the brick's own quads.
pub fn triangles(net: &Net) -> Vec<[u32; 3]> {
    let mut patch = Patch::new(net);
    // Taken in their own order, vertices would all be swept into one fan.
    for vertex in [0, 2, 1].into_iter().flat_map(|first| (first..net.vertices.len()).step_by(3)) {
        patch.try_to_remove(vertex);
    }
    patch.triangles.iter().flatten().map(|triangle| triangle.corners.map(|corner| corner as u32)).collect()
}

struct Vertex {
    position: Vec3A,
    /// A fixed vertex stays, and keeps no fan.
    fixed: bool,
    fan: [u32; FAN],
    fan_size: usize,
}

impl Vertex {
    fn join(&mut self, triangle: usize) {
        self.fixed |= self.fan_size == FAN;
        if !self.fixed {
            self.fan[self.fan_size] = triangle as u32;
            self.fan_size += 1;
        }
    }

    fn leave(&mut self, triangle: usize) {
        if let Some(at) = self.fan[..self.fan_size].iter().position(|&other| other as usize == triangle) {
            self.fan_size -= 1;
            self.fan[at] = self.fan[self.fan_size];
        }
    }
}

#[derive(Clone, Copy)]
struct Triangle {
    corners: [usize; 3],
    /// How far it may be from the surface that it replaces.
    error: f32,
}

/// A triangle seen from one of its corners.
#[derive(Clone, Copy, Default)]
struct Wedge {
    triangle: usize,
    rim: [usize; 2],
    /// From that corner to the other two.
    spokes: [Vec3A; 2],
}

struct Patch {
    vertices: Vec<Vertex>,
    triangles: Vec<Option<Triangle>>,
}

impl Patch {
    fn new(net: &Net) -> Self {
        let vertex =
            |&position: &Vec3| Vertex { position: position.into(), fixed: false, fan: [0; FAN], fan_size: 0 };
        let mut vertices: Vec<Vertex> = net.vertices.iter().map(vertex).collect();
        let mut triangles = Vec::with_capacity(2 * net.quads.len());
        for &(quad, is_own) in &net.quads {
            let [a, b, c, d] = quad.map(|index| index as usize);
            if !is_own {
                [a, b, c, d].into_iter().for_each(|corner| vertices[corner].fixed = true);
                continue;
            }
            let span =
                |from: usize, to: usize| vertices[from].position.distance_squared(vertices[to].position);
            let halves =
                if span(a, c) <= span(b, d) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] };
            for corners in halves {
                corners.iter().for_each(|&corner| vertices[corner].join(triangles.len()));
                triangles.push(Some(Triangle { corners, error: 0.0 }));
            }
        }
        Self { vertices, triangles }
    }

    fn try_to_remove(&mut self, vertex: usize) {
        let Vertex { position, fixed, fan, fan_size, .. } = self.vertices[vertex];
        if fixed || fan_size < 3 {
            return;
        }
        let (mut wedges, mut normal, mut error) = ([Wedge::default(); FAN], Vec3A::ZERO, 0.0_f32);
        let wedges = &mut wedges[..fan_size];
        for (wedge, triangle) in wedges.iter_mut().zip(fan) {
            let old = self.triangles[triangle as usize].expect("fans hold live triangles");
            let at = usize::from(old.corners[1] == vertex) + 2 * usize::from(old.corners[2] == vertex);
            let rim = [old.corners[(at + 1) % 3], old.corners[(at + 2) % 3]];
            let spokes = rim.map(|corner| self.vertices[corner].position - position);
            *wedge = Wedge { triangle: triangle as usize, rim, spokes };
            normal += spokes[0].cross(spokes[1]);
            error = error.max(old.error);
        }
        let normal = normal.normalize_or_zero();
        for tried in 0..TRIES {
            let length = |&k: &usize| wedges[k].spokes[0].length_squared().to_bits();
            wedges.swap(tried, (tried..fan_size).min_by_key(length).unwrap_or(tried));
            let moved = self.cost(wedges, &wedges[tried], normal);
            if let Some(error) = moved.map(|moved| error + moved).filter(|&error| error <= TOLERANCE) {
                return self.merge(wedges, wedges[tried].rim[0], error);
            }
        }
    }

    /// How far the surface moves if a fan's hub slides along a wedge's first spoke, unless that spoils it.
    fn cost(&self, wedges: &[Wedge], along: &Wedge, normal: Vec3A) -> Option<f32> {
        let hub = along.spokes[0];
        let (mut moved, mut kept) = (f32::INFINITY, 0);
        let mut slack = f32::NEG_INFINITY;
        for wedge in wedges.iter().filter(|wedge| !wedge.rim.contains(&along.rim[0])) {
            let [a, b] = wedge.spokes.map(|spoke| spoke - hub);
            let area = a.cross(b);
            let facing = area.dot(normal);
            let longest = a.length_squared().max(b.length_squared()).max(a.distance_squared(b));
            if facing <= PLUMPNESS * longest || facing * facing < LEAN * LEAN * area.length_squared() {
                return None;
            }
            // The surface moves most where the hub was, so find the new triangle that lies over that.
            let covers = hub.cross(a).dot(normal).min(b.cross(hub).dot(normal));
            if covers > slack {
                (slack, moved) = (covers, (area.dot(hub) / facing).abs());
            }
            kept += 1;
        }
        (kept + 2 == wedges.len()).then_some(moved)
    }

    fn merge(&mut self, wedges: &[Wedge], into: usize, error: f32) {
        for wedge in wedges {
            if wedge.rim.contains(&into) {
                self.triangles[wedge.triangle] = None;
                wedge.rim.iter().for_each(|&corner| self.vertices[corner].leave(wedge.triangle));
            }
        }
        for &Wedge { triangle, rim: [a, b], .. } in wedges {
            if let Some(old) = &mut self.triangles[triangle] {
                *old = Triangle { corners: [into, a, b], error };
                self.vertices[into].join(triangle);
            }
        }
    }
}
