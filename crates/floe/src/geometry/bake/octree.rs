//! Bakes a mesh's walls: a grid of octrees, whose leaves list the triangles in reach.
//!
//! A cube is split only while that shortens its list, so memory follows the number of triangles,
//! not the area. In `u32`s from the mesh's own start:
//!
//! - the grid's low corner, and the width of its cubes;
//! - the number of cubes along each axis, and the word at which the [`Triangle`]s start;
//! - an *entry* for each cube, by x within z within y. A [`SPLIT`] one has the [`START`] of eight
//!   more. Any other has the start of its list, or zero, and how far off all unlisted triangles are. One
//!   with no list may be [`SOLID`];
//! - lists: a length, then triangles' indices, each perhaps [`BACKED`].

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::{cast, cast_slice};
use glam::{UVec3, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::{CONTACT_RANGE, MAX_CLEARANCE, Refusal, Word, triangle::Triangle, words};
use crate::geometry::Mesh;

pub const SPLIT: u32 = 1 << 31;
pub const SOLID: u32 = 1 << 30;
pub const START: u32 = (1 << GAP_SHIFT) - 1;
pub const GAP_SHIFT: u32 = 25;
/// The unit of an entry's distance to unlisted triangles, which is counted from [`CONTACT_RANGE`].
pub const GAP_STEP: f32 = 1.0 / 16.0;
/// There is solid behind this triangle.
pub const BACKED: u32 = 1 << 31;
pub const FIRST_ENTRY: u32 = 8;

const NARROWEST: f32 = 1.0;
const MAX_ROOTS: usize = 1 << 18;

/// A longer list would stall a tick.
const LONGEST_LIST: usize = 4096;

/// Baking gives up after this many distance tests, and this many more for each triangle.
const TESTS_ALLOWED: (usize, usize) = (100_000_000, 100);

/// A cube with more triangles about it hands its children to other threads.
const WORTH_SHARING: usize = 512;

enum Node {
    Leaf { list: Vec<u32>, gap: f32, is_solid: bool },
    Split(Vec<Node>),
}

#[derive(Clone, Copy)]
struct Cube {
    min: Vec3A,
    width: f32,
}

impl Cube {
    fn centre(self) -> Vec3A {
        self.min + self.width / 2.0
    }

    fn child(self, index: usize) -> Self {
        let width = self.width / 2.0;
        Self { min: self.min + octant(index).as_vec3a() * width, width }
    }
}

fn octant(index: usize) -> UVec3 {
    UVec3::new(index as u32 & 1, index as u32 >> 1 & 1, index as u32 >> 2)
}

/// The triangles about a cube.
struct Nearby {
    cube: Cube,
    /// Each with a lower bound on its distance.
    triangles: Vec<(u32, f32)>,
    in_reach: usize,
    /// No other triangle is nearer.
    others: f32,
}

struct Baker<'a> {
    triangles: &'a [(Triangle, bool)],
    is_solid: &'a (dyn Fn(Vec3) -> bool + Sync),
    root_width: f32,
    /// How many triangles a split must spare a particle. Large meshes trade speed for memory.
    least_gain: f32,
    tests: AtomicUsize,
    bytes: AtomicUsize,
}

/// Takes each triangle with whether it is backed by solid, and half the size of the box about them.
pub fn bake(
    triangles: &[(Triangle, bool)],
    half: Vec3,
    is_solid: &(dyn Fn(Vec3) -> bool + Sync),
) -> Result<Vec<Word>, Refusal> {
    let half = half + MAX_CLEARANCE;
    let counts = |width: f32| (2.0 * half / width).ceil().as_uvec3();
    let max_roots = (4 * triangles.len()).clamp(64, MAX_ROOTS) as u64;
    let mut root_width = NARROWEST;
    while counts(root_width).as_u64vec3().element_product() > max_roots {
        root_width *= 2.0;
    }
    let counts = counts(root_width);
    let roots = (FIRST_ENTRY + counts.element_product()) as usize;
    let baker = Baker {
        triangles,
        is_solid,
        root_width,
        least_gain: 1.5 + triangles.len() as f32 / 25_000.0,
        tests: AtomicUsize::new(0),
        bytes: AtomicUsize::new(0),
    };
    baker.spend(4 * roots + size_of::<Triangle>() * triangles.len() + size_of::<Word>())?;
    let top =
        Cube { min: (-half).into(), width: root_width * counts.max_element().next_power_of_two() as f32 };
    let all = (0..triangles.len() as u32).map(|index| (index, 0.0)).collect();
    let tree =
        baker.grow(Nearby { cube: top, triangles: all, in_reach: triangles.len(), others: MAX_CLEARANCE })?;

    let mut table = Table { numbers: vec![0; roots], counts, triangles };
    table.fill_grid(&tree, UVec3::ZERO, counts.max_element().next_power_of_two());
    let mut baked: Vec<Word> = words(&table.numbers).collect();
    baked[0] = cast((-half).extend(root_width));
    baked[1] = counts.extend(baked.len() as u32).to_array();
    for (triangle, _) in triangles {
        baked.extend_from_slice(cast_slice(&[*triangle]));
    }
    baked.shrink_to_fit();
    Ok(baked)
}

impl Baker<'_> {
    fn spend(&self, bytes: usize) -> Result<(), Refusal> {
        let fits = self.bytes.fetch_add(bytes, Relaxed) + bytes <= Mesh::MAX_BAKED_BYTES;
        fits.then_some(()).ok_or(Refusal::Memory)
    }

    fn grow(&self, nearby: Nearby) -> Result<Node, Refusal> {
        let is_in_grid = nearby.cube.width <= self.root_width;
        let is_short = is_in_grid && nearby.in_reach as f32 <= self.least_gain + 1.0;
        if nearby.triangles.is_empty() || is_short || nearby.cube.width <= NARROWEST {
            return self.leaf(nearby);
        }
        let max_tests = TESTS_ALLOWED.0 + TESTS_ALLOWED.1 * self.triangles.len();
        let tests = 8 * nearby.triangles.len();
        if self.tests.fetch_add(tests, Relaxed) + tests > max_tests {
            return Err(Refusal::Tangle);
        }
        let share = if nearby.triangles.len() > WORTH_SHARING { 1 } else { 8 };
        let children = (0..8).into_par_iter().with_min_len(share);
        let children: Vec<_> = children.map(|index| self.narrow(&nearby, nearby.cube.child(index))).collect();
        if is_in_grid {
            let lists = children.iter().map(|child| child.in_reach).filter(|&length| length > 0);
            let mean = lists.clone().sum::<usize>() as f32 / lists.count().max(1) as f32;
            if nearby.in_reach as f32 - mean < self.least_gain {
                return self.leaf(nearby);
            }
            self.spend(4 * children.len())?;
        }
        drop(nearby);
        let children = children.into_par_iter().with_min_len(share).map(|child| self.grow(child));
        children.collect::<Result<_, _>>().map(Node::Split)
    }

    fn narrow(&self, parent: &Nearby, cube: Cube) -> Nearby {
        let (centre, half) = (cube.centre(), cube.width / 2.0);
        let horizon = MAX_CLEARANCE.min(CONTACT_RANGE + half);
        let mut nearby = Nearby { cube, triangles: Vec::new(), in_reach: 0, others: parent.others };
        for &(index, known) in &parent.triangles {
            let gap = self.triangles[index as usize].0.gap(centre, half, horizon).max(known);
            if gap < horizon {
                nearby.triangles.push((index, gap));
                nearby.in_reach += usize::from(gap < CONTACT_RANGE);
            } else {
                nearby.others = nearby.others.min(gap);
            }
        }
        nearby
    }

    fn leaf(&self, Nearby { cube, triangles, in_reach, others }: Nearby) -> Result<Node, Refusal> {
        if in_reach > LONGEST_LIST {
            return Err(Refusal::Tangle);
        }
        self.spend(4 * (in_reach + usize::from(in_reach > 0)))?;
        let gap =
            triangles.iter().map(|&(_, gap)| gap).filter(|&gap| gap >= CONTACT_RANGE).fold(others, f32::min);
        let mut list: Vec<u32> = Vec::with_capacity(in_reach);
        list.extend(triangles.iter().filter(|(_, gap)| *gap < CONTACT_RANGE).map(|&(index, _)| index));
        // The likeliest come first, as they hide the rest.
        list.sort_by_cached_key(|&index| self.triangles[index as usize].0.distance(cube.centre()).to_bits());
        Ok(Node::Leaf { is_solid: list.is_empty() && (self.is_solid)(cube.centre().into()), list, gap })
    }
}

struct Table<'a> {
    numbers: Vec<u32>,
    counts: UVec3,
    triangles: &'a [(Triangle, bool)],
}

impl Table<'_> {
    /// Writes the entries of a node that spans this many cubes of the grid from `min`.
    fn fill_grid(&mut self, node: &Node, min: UVec3, span: u32) {
        if min.cmpge(self.counts).any() {
            return;
        }
        if span == 1 {
            let index = FIRST_ENTRY + (min.y * self.counts.z + min.z) * self.counts.x + min.x;
            self.numbers[index as usize] = self.entry(node);
            return;
        }
        for index in 0..8 {
            let child = if let Node::Split(children) = node { &children[index] } else { node };
            self.fill_grid(child, min + octant(index) * (span / 2), span / 2);
        }
    }

    fn entry(&mut self, node: &Node) -> u32 {
        let start = self.numbers.len();
        match node {
            Node::Split(children) => {
                self.numbers.resize(start + 8, 0);
                for (index, child) in children.iter().enumerate() {
                    self.numbers[start + index] = self.entry(child);
                }
                SPLIT | start as u32
            }
            Node::Leaf { list, gap, is_solid } => {
                let gap =
                    (((gap - CONTACT_RANGE) / GAP_STEP) as u32).min((SOLID - 1) >> GAP_SHIFT) << GAP_SHIFT;
                if list.is_empty() {
                    return gap | if *is_solid { SOLID } else { 0 };
                }
                self.numbers.push(list.len() as u32);
                let marked =
                    |&index: &u32| if self.triangles[index as usize].1 { index | BACKED } else { index };
                self.numbers.extend(list.iter().map(marked));
                gap | start as u32
            }
        }
    }
}

/// What is known around a point.
pub struct Leaf<'a> {
    pub list: &'a [u32],
    /// No unlisted triangle is nearer.
    pub clearance: f32,
    pub is_solid: bool,
    /// The lowest corner of its cube, and its width.
    pub cube: (Vec3, f32),
}

#[inline(always)]
pub fn leaf(walls: &[Word], point: Vec3) -> Leaf<'_> {
    let (numbers, corner, counts) =
        (walls.as_flattened(), cast::<_, Vec4>(walls[0]), UVec3::from_slice(&walls[1]));
    let (mut width, at) = (corner.w, (point - corner.truncate()) / corner.w);
    if !(at.cmpge(Vec3::ZERO) & at.cmplt(counts.as_vec3())).all() {
        return Leaf { list: &[], clearance: MAX_CLEARANCE, is_solid: false, cube: (point, 0.0) };
    }
    let cube = at.as_uvec3();
    let mut within = at - cube.as_vec3();
    let mut entry = numbers[(FIRST_ENTRY + (cube.y * counts.z + cube.z) * counts.x + cube.x) as usize];
    while entry & SPLIT != 0 {
        let is_high = within.cmpge(Vec3::splat(0.5));
        entry = numbers[((entry & START) + is_high.bitmask()) as usize];
        (within, width) = (2.0 * within - Vec3::from(is_high), width / 2.0);
    }
    let depth = within.min(1.0 - within).min_element() * width;
    let start = (entry & START) as usize;
    let list = if start == 0 { &[] } else { &numbers[start + 1..][..numbers[start] as usize] };
    let clearance = CONTACT_RANGE + ((entry & !SOLID) >> GAP_SHIFT) as f32 * GAP_STEP + depth;
    Leaf { list, clearance, is_solid: entry & SOLID != 0, cube: (point - within * width, width) }
}
