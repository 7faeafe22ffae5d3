//! Surface nets (Gibson 1998): a vertex in each cell that the surface crosses, and a quad about
//! each edge that it crosses.

use std::{array, ops::Range, sync::LazyLock};

use glam::{IVec3, Vec3};

use super::{
    Probe,
    field::{Field, MARGIN, WINDOW, corner},
};
use crate::ice::members::BRICK;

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

/// The surface in a window, with about one vertex in each square spacing.
pub struct Net {
    pub vertices: Vec<Vec3>,
    /// Anticlockwise from outside, and whether each is the brick's own. Windows list those that they share in the same order, so
    /// their sums agree to the bit.
    pub quads: Vec<([u32; 4], bool)>,
    cells: Vec<Cell>,
    /// For each row along x, the index of its first cell and a bit for each cell that it has.
    rows: Vec<(u32, u32)>,
}

/// A cell that the surface crosses.
struct Cell {
    /// In the window.
    place: IVec3,
    /// A bit for each corner that is in the ice.
    ice: u8,
    vertices: Range<u32>,
}

impl Cell {
    fn is_in_brick(&self) -> bool {
        self.place.min_element() >= MARGIN && self.place.max_element() < MARGIN + BRICK
    }
}

impl Net {
    /// `first` is the brick's first cell.
    pub fn new(first: IVec3, field: &Field) -> Self {
        let mut net = Self { vertices: vec![], quads: vec![], cells: vec![], rows: vec![] };
        let inside: [[u32; WINDOW as usize + 1]; WINDOW as usize + 1] =
            array::from_fn(|z| array::from_fn(|y| field.inside(y as i32, z as i32)));
        for z in 0..WINDOW as usize {
            for y in 0..WINDOW as usize {
                let [a, b, c, d] = [inside[z][y], inside[z][y + 1], inside[z + 1][y], inside[z + 1][y + 1]];
                let (any, all) = (a | b | c | d, a & b & c & d);
                let mut crossed = (any | any >> 1) & !(all & all >> 1) & ((1 << WINDOW) - 1);
                net.rows.push((net.cells.len() as u32, crossed));
                while crossed != 0 {
                    let x = crossed.trailing_zeros();
                    crossed &= crossed - 1;
                    let ice = a >> x & 3 | (b >> x & 3) << 2 | (c >> x & 3) << 4 | (d >> x & 3) << 6;
                    net.add_cell(first - MARGIN, IVec3::new(x as i32, y as i32, z as i32), ice as u8, field);
                }
            }
        }
        net.quads = net.find_quads();
        net.smooth();
        net
    }

    fn add_cell(&mut self, window: IVec3, place: IVec3, ice: u8, field: &Field) {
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
        let (origin, first) = ((window + place).as_vec3(), self.vertices.len() as u32);
        let used = crossings.into_iter().take_while(|&(_, count)| count > 0.0);
        self.vertices.extend(used.map(|(sum, count)| origin + sum / count));
        self.cells.push(Cell { place, ice, vertices: first..self.vertices.len() as u32 });
    }

    /// The vertex of a cell that faces one of its corners in the air.
    fn vertex(&self, cell: IVec3, air: usize) -> u32 {
        let (first, present) = self.rows[(cell.z * WINDOW + cell.y) as usize];
        let cell = &self.cells[(first + (present & ((1 << cell.x) - 1)).count_ones()) as usize];
        cell.vertices.start + u32::from(POCKETS[cell.ice as usize][air])
    }

    /// Those about the edges that start at the lowest corners of the cells.
    fn find_quads(&self) -> Vec<([u32; 4], bool)> {
        let mut quads = Vec::with_capacity(2 * self.cells.len());
        for cell in self.cells.iter().filter(|cell| cell.place.min_element() > 0) {
            let starts_in_ice = cell.ice & 1 == 1;
            for [along, u, v] in [[1, 2, 4], [2, 4, 1], [4, 1, 2]] {
                if starts_in_ice == (cell.ice >> along & 1 == 1) {
                    continue;
                }
                let (air, around) =
                    if starts_in_ice { (along, [0, u, u | v, v]) } else { (0, [0, v, u | v, u]) };
                quads.push((
                    around.map(|back| self.vertex(cell.place - corner(back), air | back)),
                    cell.is_in_brick(),
                ));
            }
        }
        quads
    }

    /// Moves each vertex toward the middles of its quads, which eases a lattice's steps into ramps.
    fn smooth(&mut self) {
        let start = self.vertices.clone();
        for _ in 0..SMOOTHING_ROUNDS {
            let mut pulls = vec![(Vec3::ZERO, 0.0_f32); start.len()];
            for (quad, _) in &self.quads {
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
                *vertex = start + (*vertex - start + pull / count.max(1.0)).clamp_length_max(SMOOTHING_REACH);
            }
        }
    }

    /// At the brick's own vertices.
    pub fn probes(&self) -> Vec<Probe> {
        let mut sums = vec![Vec3::ZERO; self.vertices.len()];
        for (quad, _) in &self.quads {
            let [a, b, c, d] = quad.map(|vertex| self.vertices[vertex as usize]);
            let area = (c - a).cross(d - b);
            quad.iter().for_each(|&vertex| sums[vertex as usize] += area);
        }
        let own = self.cells.iter().filter(|cell| cell.is_in_brick()).flat_map(|cell| cell.vertices.clone());
        own.map(|at| Probe {
            place: self.vertices[at as usize],
            normal: sums[at as usize].normalize_or(Vec3::Y),
        })
        .collect()
    }
}
