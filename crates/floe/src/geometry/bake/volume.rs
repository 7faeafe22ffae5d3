//! What is inside a mesh, by counting where lines along the axes cross it. Winding plays no part.
//!
//! Closed pieces are solid, and one that lies wholly in another is a cavity. Open pieces only
//! *surround* a point: when most ways out of it cross them an odd number of times.

use glam::{DVec2, DVec3, Vec3};

use super::{
    boxes::{Aabb, Boxes},
    pieces::{Hole, Pieces},
    surface::Surface,
};

/// Vertices this near, as a share of the mesh's size, are one.
const WELD: f64 = 1e-6;

/// How many of a piece's triangles must lie in another for it to be a cavity.
const NESTING_SAMPLES: usize = 16;

/// The tests of a line against a triangle that a step of baking may take.
const TESTS_ALLOWED: usize = 100_000_000;

/// Lengths here are in m, from the middle of the mesh's box.
#[derive(Debug)]
pub struct Volume {
    vertices: Vec<Vec3>,
    /// Each with its piece, and ordered by it.
    triangles: Vec<(u32, [u32; 3])>,
    boxes: Boxes,
    /// For each piece, 1 if it is solid, -1 if it is a cavity, and 0 if it is open.
    fills: Vec<i8>,
    holes: Vec<Hole>,
    piece_boxes: Vec<Aabb>,
    has_closed: bool,
    has_open: bool,
    /// About how many triangles a line has to test.
    per_line: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    piece: u32,
    at: f32,
}

/// The crossings of a line through a point, ordered by piece, and where on it the point is.
pub type Line<'a> = (&'a [Crossing], f32);

impl Volume {
    /// Runs on one thread, so that threads of a pool can wait for it.
    pub fn new(vertices: &[Vec3], triangles: &[[u32; 3]], centre: Vec3, size: f32) -> Self {
        let size = f64::from(size).max(1e-9);
        let place = |vertex: Vec3| vertex.as_dvec3() - centre.as_dvec3();
        let mut surface = Surface::welded(vertices, triangles, place, WELD * size);
        let Pieces { names, is_open, holes } = Pieces::new(&mut surface, size);
        let mut triangles: Vec<_> = surface.triangles.iter().map(|&t| (names[t[0] as usize], t)).collect();
        triangles.sort_unstable();
        let around = |&(_, corners): &(u32, [u32; 3])| Aabb::around(surface.at(corners).map(DVec3::as_vec3));
        let mut volume = Self {
            vertices: surface.vertices.iter().map(|vertex| vertex.as_vec3()).collect(),
            boxes: Boxes::new(triangles.iter().map(around)),
            fills: is_open.iter().map(|&is_open| i8::from(!is_open)).collect(),
            has_closed: triangles.iter().any(|&(piece, _)| !is_open[piece as usize]),
            has_open: triangles.iter().any(|&(piece, _)| is_open[piece as usize]),
            holes,
            piece_boxes: triangles
                .chunk_by(|a, b| a.0 == b.0)
                .map(|piece| {
                    Aabb::around(
                        piece.iter().flat_map(|&(_, corners)| surface.at(corners).map(DVec3::as_vec3)),
                    )
                })
                .collect(),
            triangles,
            per_line: 1,
        };
        volume.per_line = volume.sample_lines();
        let closed =
            volume.triangles.chunk_by(|a, b| a.0 == b.0).filter(|piece| !is_open[piece[0].0 as usize]);
        let is_affordable = closed.clone().count() <= volume.affordable_lines();
        let cavities: Vec<_> =
            closed.filter(|piece| is_affordable && volume.is_cavity(piece)).map(|piece| piece[0].0).collect();
        cavities.into_iter().for_each(|piece| volume.fills[piece as usize] = -1);
        volume
    }

    fn sample_lines(&self) -> usize {
        let samples = self.triangles.iter().step_by(self.triangles.len() / 64 + 1);
        let (lines, mut tests) = (samples.len(), 0);
        for (_, corners) in samples {
            let [a, b, c] = corners.map(|corner| self.vertices[corner as usize]);
            let axis = (b - a).cross(c - a).abs().max_position();
            self.boxes.search(Aabb::line((a + b + c) / 3.0, axis), |_| tests += 1);
        }
        tests / lines.max(1) + 1
    }

    /// How many lines a step of baking may draw. Only a tangle makes this few.
    pub fn affordable_lines(&self) -> usize {
        TESTS_ALLOWED / self.per_line
    }

    pub fn piece_boxes(&self) -> &[Aabb] {
        &self.piece_boxes
    }

    /// How many holes are narrower than this.
    pub fn holes_under(&self, width: f32) -> usize {
        self.holes.partition_point(|hole| hole.width < width)
    }

    /// Its vertices about this centre, and its triangles with a fan over each of its narrowest holes.
    pub fn patched(&self, holes: usize, centre: Vec3) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let holes = &self.holes[..holes];
        let vertices = self.vertices.iter().copied().chain(holes.iter().map(|hole| hole.middle));
        let fans = (self.vertices.len() as u32..)
            .zip(holes)
            .flat_map(|(middle, hole)| hole.rims.iter().map(move |&[a, b]| [a, b, middle]));
        (
            vertices.map(|vertex| vertex + centre).collect(),
            self.triangles.iter().map(|&(_, corners)| corners).chain(fans).collect(),
        )
    }

    pub fn has_solid(&self) -> bool {
        self.has_closed
    }

    /// Whether a point is in the material of the closed pieces.
    pub fn is_solid(&self, point: Vec3) -> bool {
        let along = |axis: usize| self.is_solid_on((&self.crossings(point, axis), point[axis]));
        self.has_closed && (0..3).find_map(along).unwrap_or(false)
    }

    /// Whether a point is solid, or surrounded by open pieces.
    pub fn contains(&self, point: Vec3) -> bool {
        if !self.has_open {
            return self.is_solid(point);
        }
        let crossings = [0, 1, 2].map(|axis| self.crossings(point, axis));
        self.contains_on([0, 1, 2].map(|axis| (&crossings[axis][..], point[axis])))
    }

    /// As [`contains`](Self::contains), given the point's three lines.
    pub fn contains_on(&self, lines: [Line; 3]) -> bool {
        if lines.iter().find_map(|&line| self.is_solid_on(line)) == Some(true) {
            return true;
        }
        let surround = |counts: &dyn Fn(u32) -> bool| {
            let odd_ways = lines.map(|(crossings, at)| {
                let mut sides = [0, 0];
                crossings.iter().filter(|c| counts(c.piece)).for_each(|c| sides[usize::from(c.at < at)] ^= 1);
                sides[0] + sides[1]
            });
            odd_ways.iter().sum::<u32>() > 3
        };
        let is_open = |piece: u32| self.fills[piece as usize] == 0;
        // To surround a point alone, a piece must be on both sides of it along some line.
        let mut suspects = lines.iter().flat_map(|line| by_piece(line.0)).filter(|piece| piece.len() > 1);
        self.has_open
            && (surround(&is_open)
                || suspects.any(|one| is_open(one[0].piece) && surround(&|piece| piece == one[0].piece)))
    }

    /// `None` if the line slips through a crack.
    pub fn is_solid_on(&self, (crossings, at): Line) -> Option<bool> {
        let mut depth = 0;
        for piece in by_piece(crossings) {
            let fill = i32::from(self.fills[piece[0].piece as usize]);
            if fill != 0 && piece.len() % 2 == 1 {
                return None;
            }
            depth += fill * i32::from(is_within(piece, at));
        }
        Some(depth > 0)
    }

    /// Where the whole line through a point along an axis crosses the mesh.
    pub fn crossings(&self, point: Vec3, axis: usize) -> Vec<Crossing> {
        let across = |place: Vec3| DVec2::new(place[(axis + 1) % 3].into(), place[(axis + 2) % 3].into());
        let mut crossings = Vec::new();
        self.boxes.search(Aabb::line(point, axis), |index| {
            let (piece, corners) = self.triangles[index];
            let corners = corners.map(|corner| self.vertices[corner as usize]);
            if let Some(shares) = pierce(corners.map(|corner| across(corner) - across(point))) {
                let at = shares.dot(DVec3::from(corners.map(|corner| f64::from(corner[axis]))));
                crossings.push(Crossing { piece, at: at as f32 });
            }
        });
        crossings.sort_unstable_by_key(|crossing| crossing.piece);
        crossings
    }

    fn is_cavity(&self, piece: &[(u32, [u32; 3])]) -> bool {
        let samples = piece.iter().step_by(piece.len().div_ceil(NESTING_SAMPLES)).flat_map(|(_, corners)| {
            let [a, b, c] = corners.map(|corner| self.vertices[corner as usize]);
            [a, b, c, (a + b + c) / 3.0]
        });
        let mut outer: Option<Vec<u32>> = None;
        for point in samples {
            let crossings = self.crossings(point, 0);
            let around =
                by_piece(&crossings).filter(|other| is_within(other, point.x)).map(|other| other[0].piece);
            let counts = |other: &u32| {
                let is_closed = self.fills[*other as usize] != 0;
                is_closed && *other != piece[0].0 && outer.as_ref().is_none_or(|outer| outer.contains(other))
            };
            let left: Vec<u32> = around.filter(counts).collect();
            if left.is_empty() {
                return false;
            }
            outer = Some(left);
        }
        outer.is_some_and(|outer| outer.len() % 2 == 1)
    }
}

fn by_piece(crossings: &[Crossing]) -> impl Iterator<Item = &[Crossing]> {
    crossings.chunk_by(|a, b| a.piece == b.piece)
}

fn is_within(piece: &[Crossing], at: f32) -> bool {
    piece.iter().filter(|crossing| crossing.at < at).count() % 2 == 1
}

/// The share of each corner in the origin, if a flat triangle covers it. An origin on an edge counts
/// as a hair to one side, the same for all triangles, so that a closed piece is crossed evenly.
fn pierce([a, b, c]: [DVec2; 3]) -> Option<DVec3> {
    let turn = |from: DVec2, to: DVec2| {
        let area = from.perp_dot(to);
        let side = [area, from.y - to.y, to.x - from.x].into_iter().find(|&value| value != 0.0);
        (area, side.map(|value| value > 0.0))
    };
    let [(u, first), (v, second), (w, third)] = [turn(b, c), turn(c, a), turn(a, b)];
    (first == second && second == third && u + v + w != 0.0).then(|| DVec3::new(u, v, w) / (u + v + w))
}
