//! Finds a surface's separate pieces, and which of them are closed.

use glam::DVec3;

use super::{
    boxes::{Aabb, Boxes},
    surface::{Surface, edges},
};

/// A gap is only a crack if it is narrower than these shares of the mesh's size and of its own length.
const CRACK_OF_SIZE: f64 = 2e-3;
const CRACK_OF_LENGTH: f64 = 0.02;

/// Each piece is named after one of its vertices.
pub struct Pieces {
    parents: Vec<u32>,
    is_open: Vec<bool>,
}

impl Pieces {
    /// Also drops the copies of triangles that would spoil a count of crossings. The surface is
    /// `size` across.
    pub fn new(surface: &mut Surface, size: f64) -> Self {
        let count = surface.vertices.len();
        let mut pieces = Self { parents: (0..count as u32).collect(), is_open: vec![false; count] };
        for &[a, b, c] in &surface.triangles {
            pieces.join(a, b);
            pieces.join(a, c);
        }
        pieces.drop_copies(surface);
        let rims = rims(surface);
        let lines: Vec<_> = rims.iter().map(|&ends| surface.at(ends)).collect();
        let boxes = Boxes::new(lines.iter().map(|ends| Aabb::around(ends.map(DVec3::as_vec3))));
        let mut open = Vec::new();
        for (rim, &[a, b]) in lines.iter().enumerate() {
            let (middle, width) =
                (a.midpoint(b), (CRACK_OF_SIZE * size).min(CRACK_OF_LENGTH * a.distance(b)));
            let mut is_crack = false;
            boxes.search(Aabb::around([middle - width, middle + width].map(DVec3::as_vec3)), |other| {
                let [start, end] = lines[other];
                let along = (middle - start).dot(end - start) / start.distance_squared(end);
                if other != rim && middle.distance(start.lerp(end, along.clamp(0.0, 1.0))) <= width {
                    pieces.join(rims[rim][0], rims[other][0]);
                    is_crack = true;
                }
            });
            open.extend((!is_crack).then_some(rims[rim][0]));
        }
        pieces.is_open = pieces.those_with(open);
        pieces
    }

    /// The piece that a vertex is in.
    pub fn of(&mut self, mut vertex: u32) -> u32 {
        while self.parents[vertex as usize] != vertex {
            let above = self.parents[self.parents[vertex as usize] as usize];
            self.parents[vertex as usize] = above;
            vertex = above;
        }
        vertex
    }

    pub fn is_open(&self, piece: u32) -> bool {
        self.is_open[piece as usize]
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.of(a), self.of(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }

    /// For each piece, whether it has one of these vertices.
    fn those_with(&mut self, vertices: impl IntoIterator<Item = u32>) -> Vec<bool> {
        let mut has = vec![false; self.parents.len()];
        vertices.into_iter().for_each(|vertex| has[self.of(vertex) as usize] = true);
        has
    }

    /// Blocks that abut need both copies of the face between them. A double-sided model does not.
    fn drop_copies(&mut self, surface: &mut Surface) {
        let singles = surface.triangles.chunk_by(|a, b| a == b).filter(|copies| copies.len() == 1);
        let has_single = self.those_with(singles.map(|copies| copies[0][0]));
        let has_rim = self.those_with(rims(surface).into_iter().map(|ends| ends[0]));
        surface.triangles.dedup_by(|a, b| {
            let piece = self.of(a[0]) as usize;
            a == b && (has_rim[piece] || !has_single[piece])
        });
    }
}

/// The edges at which an odd number of triangles meet.
fn rims(surface: &Surface) -> Vec<[u32; 2]> {
    edges(&surface.sides()).filter(|sides| sides.len() % 2 == 1).map(|sides| sides[0].ends).collect()
}
