//! The points' density on a grid one spacing wide, one brick of the grid at a time.

use glam::{IVec3, Vec3, Vec4, Vec4Swizzles};

use crate::ice::members::BRICK;

/// A *window* is a brick and the cells around it that smoothing draws on: this many before it, and one fewer after.
pub const MARGIN: i32 = 3;
pub const WINDOW: i32 = BRICK + 2 * MARGIN - 1;

/// The points that a window needs lie at most this many cells outside its brick.
pub const REACH: i32 = MARGIN + 3;

/// Nodes along the side of the array: a point adds to one node below its cell and to one above.
const SIDE: usize = (BRICK + 2 * REACH + 3) as usize;

/// Weights along an axis are whole numbers that add up to about this. Sums are then exact, so
/// bricks agree on the nodes that they share, whatever the order of the points.
const STEPS: f32 = 64.0;

/// The density of solid ice.
const FULL: f32 = STEPS * STEPS * STEPS;

/// The density at the surface. At one half, a sheet of one particle could slip between the nodes.
const LEVEL: f32 = 0.43 * FULL;

/// The radius of the ball about a point that is too lonely to raise a surface. It always holds a node.
const LONE_RADIUS: f32 = 0.95;

pub fn corner(index: usize) -> IVec3 {
    IVec3::new(index as i32 & 1, index as i32 >> 1 & 1, index as i32 >> 2)
}

/// The density at the corners of a window's cells.
pub struct Field(Vec<f32>);

impl Field {
    /// Takes the cell of each point, from the first of the brick, and where in that cell it is.
    pub fn new(mut places: Vec<(IVec3, Vec3)>) -> Self {
        let mut field = Self(vec![0.0; SIDE.pow(3)]);
        for (cell, within) in &mut places {
            *cell += MARGIN;
            field.splat(*cell, *within);
        }
        let touches = |cell: IVec3| cell.min_element() >= -1 && cell.max_element() <= WINDOW;
        places.retain(|&(cell, within)| touches(cell) && field.misses(cell, within));
        for (cell, within) in places {
            for node in (0..8).map(corner) {
                let density = &mut field.0[slot(cell + node)];
                *density = density.max(LEVEL + 0.5 * FULL * (LONE_RADIUS - within.distance(node.as_vec3())));
            }
        }
        field
    }

    fn splat(&mut self, cell: IVec3, within: Vec3) {
        let [along_x, along_y, along_z] = within.to_array().map(spline);
        let first = slot(cell - 1);
        let nodes = &mut self.0[first..first + 3 * (SIDE * SIDE + SIDE) + 4];
        for z in 0..4 {
            for y in 0..4 {
                let row = &mut nodes[(z * SIDE + y) * SIDE..];
                (Vec4::from_slice(row) + along_x * (along_y[y] * along_z[z])).write_to_slice(row);
            }
        }
    }

    /// Whether the surface would leave a point well outside.
    fn misses(&self, cell: IVec3, within: Vec3) -> bool {
        let nodes = &self.0[slot(cell)..][..SIDE * SIDE + SIDE + 2];
        let face =
            |x: usize| Vec4::from([0, SIDE, SIDE * SIDE, SIDE * SIDE + SIDE].map(|row| nodes[row + x]));
        let edges = face(0).lerp(face(1), within.x);
        let ends = edges.xy().lerp(edges.zw(), within.z);
        face(0).max(face(1)).max_element() <= LEVEL || ends.x + (ends.y - ends.x) * within.y < 0.9 * LEVEL
    }

    /// Positive inside the ice.
    pub fn at(&self, node: IVec3) -> f32 {
        self.0[slot(node)].min(FULL) - LEVEL
    }

    /// A bit for each node of a row along x, set inside the ice.
    pub fn inside(&self, y: i32, z: i32) -> u32 {
        let row = &self.0[slot(IVec3::new(0, y, z))..][..=WINDOW as usize];
        row.iter().enumerate().map(|(x, &density)| u32::from(density > LEVEL) << x).sum()
    }
}

fn slot(node: IVec3) -> usize {
    let node = (node + REACH - MARGIN + 1).as_uvec3();
    (node.z as usize * SIDE + node.y as usize) * SIDE + node.x as usize
}

/// The cubic B-spline's weights for the four nodes about a place `t` of the way through a cell.
fn spline(t: f32) -> Vec4 {
    let cubic = Vec4::new(-1.0, 3.0, -3.0, 1.0) * t + Vec4::new(3.0, -6.0, 3.0, 0.0);
    let sixths = (cubic * t + Vec4::new(-3.0, 0.0, 3.0, 0.0)) * t + Vec4::new(1.0, 4.0, 1.0, 0.0);
    (sixths * (STEPS / 6.0)).round()
}
