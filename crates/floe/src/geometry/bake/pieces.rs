//! Finds a surface's separate pieces, and which of them are closed.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::{
    boxes::{Aabb, Boxes},
    surface::{Surface, edges},
};

/// A gap is only a crack if it is narrower than these shares of the mesh's size and of its own length.
const CRACK_OF_SIZE: f64 = 2e-3;
const CRACK_OF_LENGTH: f64 = 0.02;

/// A loop that spans more of its piece's area is the edge of a sheet or the mouth of a cup, and no hole.
const LARGEST_HOLE: f64 = 0.1;

/// The search for cracks compares this many pairs of rims, and this many more for each rim. In a
/// tangle that uses them up, the rest count as open.
const PAIRS_ALLOWED: (usize, usize) = (2_000_000, 50);

/// Each piece is named after one of its vertices.
pub struct Pieces {
    /// For each vertex, its piece.
    pub names: Vec<u32>,
    /// For each piece.
    pub is_open: Vec<bool>,
    /// The narrowest first.
    pub holes: Vec<Hole>,
}

/// A loop of rims that is small beside its piece.
#[derive(Debug)]
pub struct Hole {
    /// Four times its area over its perimeter: for a round one, its diameter.
    pub width: f32,
    pub middle: Vec3,
    pub rims: Vec<[u32; 2]>,
}

impl Pieces {
    /// Also mends what would spoil a count of crossings. The surface is `size` across.
    pub fn new(surface: &mut Surface, size: f64) -> Self {
        let mut pieces = Groups::new(surface);
        for &[a, b, c] in &surface.triangles {
            pieces.join(a, b);
            pieces.join(a, c);
        }
        drop_copies(surface, &mut pieces);
        let open_rims = close_cracks(surface, size, &mut pieces);
        let (is_open, names) = (pieces.those_with(open_rims), pieces.names());
        Self { holes: find_holes(surface, &names, &is_open), is_open, names }
    }
}

fn find_holes(surface: &Surface, names: &[u32], is_open: &[bool]) -> Vec<Hole> {
    let area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).length() / 2.0;
    let mut areas = vec![0.0; names.len()];
    surface
        .triangles
        .iter()
        .for_each(|&corners| areas[names[corners[0] as usize] as usize] += area(surface.at(corners)));
    let (mut rims, mut groups, mut loops) =
        (rims(surface), Groups::new(surface), BTreeMap::<u32, Vec<_>>::new());
    rims.retain(|ends| is_open[names[ends[0] as usize] as usize]);
    rims.iter().for_each(|&[a, b]| groups.join(a, b));
    rims.into_iter().for_each(|ends| loops.entry(groups.of(ends[0])).or_default().push(ends));
    let hole = |(vertex, rims): (u32, Vec<[u32; 2]>)| {
        let edges = rims.iter().map(|&ends| surface.at(ends));
        let middle = edges.clone().map(|[a, b]| a.midpoint(b)).sum::<DVec3>() / rims.len() as f64;
        let spanned: f64 = edges.clone().map(|[a, b]| area([a, b, middle])).sum();
        let width = (4.0 * spanned / edges.map(|[a, b]| a.distance(b)).sum::<f64>()) as f32;
        let is_small = spanned < LARGEST_HOLE * areas[names[vertex as usize] as usize];
        is_small.then_some(Hole { width, middle: middle.as_vec3(), rims })
    };
    let mut holes: Vec<_> = loops.into_iter().filter_map(hole).collect();
    holes.sort_by(|one, other| one.width.total_cmp(&other.width));
    holes
}

/// Blocks that abut need both copies of the face between them. A double-sided model does not.
fn drop_copies(surface: &mut Surface, pieces: &mut Groups) {
    let singles = surface.triangles.chunk_by(|a, b| a == b).filter(|copies| copies.len() == 1);
    let has_single = pieces.those_with(singles.map(|copies| copies[0][0]));
    let has_rim = pieces.those_with(rims(surface).into_iter().map(|ends| ends[0]));
    surface.triangles.dedup_by(|a, b| {
        let piece = pieces.of(a[0]) as usize;
        a == b && (has_rim[piece] || !has_single[piece])
    });
}

/// Joins the pieces and vertices that face each other over a crack. Returns a vertex of each rim
/// that has no other beside it.
fn close_cracks(surface: &mut Surface, size: f64, pieces: &mut Groups) -> Vec<u32> {
    let rims = rims(surface);
    let boxes = Boxes::new(rims.iter().map(|&ends| Aabb::around(surface.at(ends).map(DVec3::as_vec3))));
    let (mut twins, mut open) = (Groups::new(surface), Vec::new());
    let mut pairs = 0;
    for &rim in &rims {
        if pairs > PAIRS_ALLOWED.0 + PAIRS_ALLOWED.1 * rims.len() {
            open.push(rim[0]);
            continue;
        }
        let [a, b] = surface.at(rim);
        let (middle, width) = (a.midpoint(b), (CRACK_OF_SIZE * size).min(CRACK_OF_LENGTH * a.distance(b)));
        let mut is_crack = false;
        boxes.search(Aabb::around([middle - width, middle + width].map(DVec3::as_vec3)), |index| {
            pairs += 1;
            let (other, [start, end]) = (rims[index], surface.at(rims[index]));
            let along = (middle - start).dot(end - start) / start.distance_squared(end);
            if other != rim && middle.distance(start.lerp(end, along.clamp(0.0, 1.0))) <= width {
                is_crack = true;
                pieces.join(rim[0], other[0]);
                for (one, twin) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                    if [a, b][one].distance([start, end][twin]) <= width {
                        twins.join(rim[one], other[twin]);
                    }
                }
            }
        });
        open.extend((!is_crack).then_some(rim[0]));
    }
    surface.rename(&twins.names());
    open
}

/// The edges at which an odd number of triangles meet.
fn rims(surface: &Surface) -> Vec<[u32; 2]> {
    edges(&surface.sides()).filter(|sides| sides.len() % 2 == 1).map(|sides| sides[0].ends).collect()
}

/// Disjoint sets of vertices, each named after its first.
struct Groups {
    parents: Vec<u32>,
}

impl Groups {
    fn new(surface: &Surface) -> Self {
        Self { parents: (0..surface.vertices.len() as u32).collect() }
    }

    fn of(&mut self, mut vertex: u32) -> u32 {
        while self.parents[vertex as usize] != vertex {
            let above = self.parents[self.parents[vertex as usize] as usize];
            self.parents[vertex as usize] = above;
            vertex = above;
        }
        vertex
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.of(a), self.of(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }

    fn names(mut self) -> Vec<u32> {
        (0..self.parents.len() as u32).map(|vertex| self.of(vertex)).collect()
    }

    /// For each group, whether it has one of these vertices.
    fn those_with(&mut self, vertices: impl IntoIterator<Item = u32>) -> Vec<bool> {
        let mut has = vec![false; self.parents.len()];
        vertices.into_iter().for_each(|vertex| has[self.of(vertex) as usize] = true);
        has
    }
}
