//! Surface nets (Gibson 1998): a vertex in each cell that the surface crosses, and a quad about
//! each edge that it crosses.

use std::{array, sync::LazyLock};

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::field::{self, BRICK, Field, Share, corner};

const SMOOTHING_ROUNDS: usize = 2;

/// How far smoothing may move a vertex. Unchecked, it would wear thin parts away.
const SMOOTHING_REACH: f32 = 0.2;

/// For each set of a cell's corners that are in the ice, the pocket of air that each other corner is in.
///
/// Every pocket gets a vertex of its own, which keeps the two sides of a thin sheet apart.
static POCKETS: LazyLock<[[u8; 8]; 256]> = LazyLock::new(|| {
    array::from_fn(|ice| {
        let mut pockets = [u8::MAX; 8];
        for pocket in 0.. {
            let is_new = |k: usize, pockets: &[u8; 8]| ice >> k & 1 == 0 && pockets[k] == u8::MAX;
            let mut open = Vec::from_iter((0..8).find(|&k| is_new(k, &pockets)));
            if open.is_empty() {
                break;
            }
            while let Some(k) = open.pop() {
                pockets[k] = pocket;
                open.extend([k ^ 1, k ^ 2, k ^ 4].into_iter().filter(|&next| is_new(next, &pockets)));
            }
        }
        pockets
    })
});

/// A closed surface with about one vertex in each square spacing.
pub struct Net {
    pub vertices: Vec<Vec3>,
    /// The quads of each brick, anticlockwise from outside.
    pub patches: Vec<Vec<[u32; 4]>>,
}

impl Net {
    pub fn new(points: &[Vec3]) -> Self {
        let brick = |shares: &[Share]| {
            let place = shares[0].0.into();
            let near = shares.iter().flat_map(|(_, near)| near).map(|&index| points[index as usize]);
            Some(Brick::new(place, &Field::new(place, near))).filter(|brick| !brick.cells.is_empty())
        };
        let mut bricks: Vec<Brick> =
            field::shares(points).par_chunk_by(|a, b| a.0 == b.0).filter_map(brick).collect();
        let mut vertices = Vec::new();
        for brick in &mut bricks {
            brick.first_vertex = vertices.len() as u32;
            vertices.append(&mut brick.vertices);
        }
        let patches = bricks.par_iter().map(|brick| brick.quads(&bricks)).collect();
        let mut net = Self { vertices, patches };
        net.smooth();
        net
    }

    /// Moves each vertex toward the middles of its quads, which eases a lattice's steps into ramps.
    fn smooth(&mut self) {
        let start = self.vertices.clone();
        for _ in 0..SMOOTHING_ROUNDS {
            let mut pulls = vec![(Vec3::ZERO, 0.0); start.len()];
            for quad in self.patches.iter().flatten() {
                let corners = quad.map(|vertex| self.vertices[vertex as usize]);
                let offsets = corners.map(|corner| corner - corners[0]);
                let middle = offsets.iter().sum::<Vec3>() / 4.0;
                for (&vertex, offset) in quad.iter().zip(offsets) {
                    let (pull, count) = &mut pulls[vertex as usize];
                    *pull += middle - offset;
                    *count += 1.0;
                }
            }
            for ((vertex, &start), (pull, count)) in self.vertices.iter_mut().zip(&start).zip(pulls) {
                *vertex = start + (*vertex - start + pull / count).clamp_length_max(SMOOTHING_REACH);
            }
        }
    }

    /// The outward normal at each vertex.
    pub fn normals(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.vertices.len()];
        for quad in self.patches.iter().flatten() {
            let [a, b, c, d] = quad.map(|vertex| self.vertices[vertex as usize]);
            let area = (c - a).cross(d - b);
            quad.iter().for_each(|&vertex| sums[vertex as usize] += area);
        }
        sums.into_iter().map(|sum| sum.normalize_or(Vec3::Y)).collect()
    }
}

/// A cell that the surface crosses.
struct Cell {
    place: IVec3,
    /// A bit for each corner that is in the ice.
    ice: u8,
    first_vertex: u32,
}

struct Brick {
    place: IVec3,
    cells: Vec<Cell>,
    /// For each row along x, the index of its first cell and a bit for each cell that it has.
    rows: Vec<(u16, u16)>,
    vertices: Vec<Vec3>,
    first_vertex: u32,
}

impl Brick {
    fn new(place: IVec3, field: &Field) -> Self {
        let mut brick = Self { place, cells: vec![], rows: vec![], vertices: vec![], first_vertex: 0 };
        let inside: [[u32; BRICK as usize + 1]; BRICK as usize + 1] =
            array::from_fn(|z| array::from_fn(|y| field.inside(y as i32, z as i32)));
        for z in 0..BRICK as usize {
            for y in 0..BRICK as usize {
                let [a, b, c, d] = [inside[z][y], inside[z][y + 1], inside[z + 1][y], inside[z + 1][y + 1]];
                let (any, all) = (a | b | c | d, a & b & c & d);
                let mut crossed = ((any | any >> 1) & !(all & all >> 1)) as u16;
                brick.rows.push((brick.cells.len() as u16, crossed));
                while crossed != 0 {
                    let x = crossed.trailing_zeros();
                    crossed &= crossed - 1;
                    let ice = a >> x & 3 | (b >> x & 3) << 2 | (c >> x & 3) << 4 | (d >> x & 3) << 6;
                    brick.add_cell(IVec3::new(x as i32, y as i32, z as i32), ice as u8, field);
                }
            }
        }
        brick
    }

    fn add_cell(&mut self, place: IVec3, ice: u8, field: &Field) {
        self.cells.push(Cell { place, ice, first_vertex: self.vertices.len() as u32 });
        let values: [f32; 8] = array::from_fn(|k| field.at(place + corner(k)));
        let pockets = &POCKETS[ice as usize];
        let mut crossings = [(Vec3::ZERO, 0.0); 4];
        for air in (0..8).filter(|k| ice >> k & 1 == 0) {
            for solid in [air ^ 1, air ^ 2, air ^ 4].into_iter().filter(|k| ice >> k & 1 == 1) {
                let along = values[air] / (values[air] - values[solid]);
                let (sum, count) = &mut crossings[pockets[air] as usize];
                *sum += corner(air).as_vec3().lerp(corner(solid).as_vec3(), along);
                *count += 1.0;
            }
        }
        let origin = (self.place * BRICK + place).as_vec3();
        let used = crossings.into_iter().take_while(|&(_, count)| count > 0.0);
        self.vertices.extend(used.map(|(sum, count)| origin + sum / count));
    }

    /// The vertex of a cell that faces one of its corners in the air.
    fn vertex(&self, cell: IVec3, air: usize) -> u32 {
        let (first, present) = self.rows[(cell.z * BRICK + cell.y) as usize];
        let cell = &self.cells[first as usize + (present & ((1 << cell.x) - 1)).count_ones() as usize];
        self.first_vertex + cell.first_vertex + u32::from(POCKETS[cell.ice as usize][air])
    }

    /// The quads about the edges that start at the lowest corners of its cells.
    fn quads(&self, bricks: &[Self]) -> Vec<[u32; 4]> {
        let below: [_; 8] = array::from_fn(|k| {
            bricks.binary_search_by_key(&(self.place - corner(k)).to_array(), |brick| brick.place.to_array())
        });
        let mut quads = Vec::new();
        for cell in &self.cells {
            let starts_in_ice = cell.ice & 1 == 1;
            for [along, u, v] in [[1, 2, 4], [2, 4, 1], [4, 1, 2]] {
                if starts_in_ice == (cell.ice >> along & 1 == 1) {
                    continue;
                }
                let (air, around) =
                    if starts_in_ice { (along, [0, u, u | v, v]) } else { (0, [0, v, u | v, u]) };
                quads.push(around.map(|back| {
                    let place = cell.place - corner(back);
                    let brick = below[place.is_negative_bitmask() as usize];
                    bricks[brick.expect("bricks agree on shared edges")]
                        .vertex(place & (BRICK - 1), air | back)
                }));
            }
        }
        quads
    }
}
