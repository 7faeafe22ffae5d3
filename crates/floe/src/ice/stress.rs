//! Where ice bends more than it can bear. Lengths are in spacings, and forces in those that a square spacing of it bears.
//!
//! Rings spread through the ice from a load until one meets an anchor. Each must carry the bending moment of all that is inside
//! it, with a section modulus of its area times a sixth of its thickness. That gives the textbook's laws for a plate and for a beam.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{IVec3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::members::{BRICK, Brick, BrickKey, Members, brick_of, cell_of};
use crate::geometry::Scale;

/// The width of a cell and of a ring. With less, the cells of a stretched sheet do not touch; with more, small loads go unseen.
const WIDTH: f32 = 2.0;

/// The cells along a brick.
const SIDE: i32 = BRICK / WIDTH as i32;

/// A ring bends only if it is thinner than this share of its radius, and lies more beside the load than under it.
const SLENDERNESS: f32 = 0.7;

/// From this many thicknesses out, water or inertia bears a load rather than the ice.
const FARTHEST: f32 = 25.0;

/// Distances are counted in these steps of a cell.
const STEPS: f32 = 16.0;

#[derive(Clone, Copy, Debug, Default)]
struct Cell {
    count: f32,
    /// Sums over its particles, from its corner.
    sum: Vec3,
    squares: Vec3,
    is_anchored: bool,
}

/// A piece of ice, coarsely.
pub struct Cells<'a> {
    bricks: FxHashMap<BrickKey, &'a Brick>,
    count: f32,
    scale: Scale,
}

/// A brick's cells. They are found when a ring first reaches it.
#[derive(Debug)]
pub struct CellBlock(Vec<Cell>);

/// A ring that gives way.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    pub middle: Vec3,
    pub radius: f32,
    pub thickness: f32,
    /// Its stress over the strength.
    pub overload: f32,
}

impl CellBlock {
    fn new(brick: &Brick, scale: Scale) -> Self {
        let mut cells = vec![Cell::default(); SIDE.pow(3) as usize];
        for member in &brick.members {
            let at = cell_of(member.place, scale) >> 1;
            let (cell, within) =
                (&mut cells[index_of(at)], scale.between(at * scale.units(WIDTH), member.place));
            (cell.count, cell.sum, cell.squares) =
                (cell.count + 1.0, cell.sum + within, cell.squares + within * within);
            cell.is_anchored |= member.is_anchor;
        }
        Self(cells)
    }
}

fn index_of(at: IVec3) -> usize {
    let within = (at + SIDE / 2) & (SIDE - 1);
    ((within.z * SIDE + within.y) * SIDE + within.x) as usize
}

impl<'a> Cells<'a> {
    pub fn new(members: &'a Members, scale: Scale) -> Self {
        let bricks = members.bricks(scale).iter().map(|(&key, brick)| (key, &**brick)).collect();
        Self { bricks, count: members.len() as f32, scale }
    }

    fn get(&self, at: IVec3) -> Option<&Cell> {
        let brick = self.bricks.get(&brick_of(2 * at))?;
        Some(&brick.cells.get_or_init(|| CellBlock::new(brick, self.scale)).0[index_of(at)])
            .filter(|cell| cell.count > 0.0)
    }

    fn cell(&self, at: IVec3) -> Cell {
        self.get(at).copied().unwrap_or_default()
    }

    fn middle(&self, at: IVec3) -> Vec3 {
        at.as_vec3() * WIDTH + self.cell(at).sum / self.cell(at).count
    }

    /// Each cell and its distance through the ice from the nearest of these, the nearest first.
    fn spread(&self, from: impl Iterator<Item = IVec3>) -> impl Iterator<Item = (IVec3, f32)> {
        let mut open: BinaryHeap<_> = from.map(|at| Reverse((0, at.to_array()))).collect();
        let mut best: FxHashMap<IVec3, u32> = open.iter().map(|&Reverse((_, at))| (at.into(), 0)).collect();
        std::iter::from_fn(move || {
            loop {
                let Reverse((steps, at)) = open.pop()?;
                if steps > best[&IVec3::from(at)] {
                    continue;
                }
                for way in (0..27).map(|k| IVec3::new(k % 3, k / 3 % 3, k / 9) - 1) {
                    let (next, further) =
                        (IVec3::from(at) + way, steps + (way.as_vec3().length() * STEPS) as u32);
                    if best.get(&next).is_none_or(|&known| further < known) && self.get(next).is_some() {
                        best.insert(next, further);
                        open.push(Reverse((further, next.to_array())));
                    }
                }
                return Some((at.into(), steps as f32 * (WIDTH / STEPS)));
            }
        })
    }

    /// The ring that gives way under a force at a place, if any does.
    pub fn under_load(&self, place: Vec3, force: Vec3, is_free: bool) -> Option<Failure> {
        let near =
            (0..125).map(|k| (place / WIDTH).floor().as_ivec3() + IVec3::new(k % 5, k / 5 % 5, k / 25) - 2);
        let start = near
            .filter(|&at| self.get(at).is_some())
            .min_by_key(|&at| self.middle(at).distance(place).to_bits())?;
        // Only the inertia of what lies beyond a ring holds a free piece back.
        let moment = |ring: &Ring| {
            force.length() * ring.lever * if is_free { 1.0 - ring.inside / self.count } else { 1.0 }
        };
        let rings = self
            .rings(start, force.try_normalize()?)
            .take_while(|ring| ring.radius < FARTHEST * ring.thickness);
        rings.filter_map(|ring| ring.failure(moment(&ring), self.middle(start))).next()
    }

    /// The ring that would give way if nothing bore the ice that is furthest from an anchor. `weight` is a particle's.
    pub fn under_own_weight(&self, weight: Vec3) -> Option<Failure> {
        let anchors = self.bricks.values().flat_map(|brick| &brick.members).filter(|member| member.is_anchor);
        let anchored: FxHashSet<_> = anchors.map(|member| cell_of(member.place, self.scale) >> 1).collect();
        let (start, _) = self.spread(anchored.into_iter()).last()?;
        let moment = |ring: &Ring| weight.length() * (ring.inside * ring.lever - ring.inside_levers);
        self.rings(start, weight.try_normalize()?)
            .filter_map(|ring| ring.failure(moment(&ring), self.middle(start)))
            .next()
    }

    fn rings(&self, start: IVec3, along: Vec3) -> impl Iterator<Item = Ring> {
        let (mut cells, origin) = (self.spread([start].into_iter()).peekable(), self.middle(start));
        let (mut inside, mut inside_levers, mut is_held) = (0.0, 0.0, false);
        (0..).map_while(move |index| {
            let radius = index as f32 * WIDTH;
            let (mut count, mut levers, mut heights, mut squares) = (0.0, 0.0, 0.0, 0.0);
            cells.peek().filter(|_| !is_held)?;
            while let Some((at, _)) = cells.next_if(|&(_, distance)| distance < radius + WIDTH / 2.0) {
                let (cell, arm) = (self.cell(at), self.middle(at) - origin);
                let spread = (cell.squares - cell.sum * cell.sum / cell.count).dot(along * along);
                (count, levers) =
                    (count + cell.count, levers + arm.reject_from_normalized(along).length() * cell.count);
                (heights, squares) = (
                    heights + arm.dot(along) * cell.count,
                    squares + arm.dot(along).powi(2) * cell.count + spread,
                );
                is_held |= cell.is_anchored;
            }
            // The last ring of a floe or a ledge is only its ragged edge.
            let is_whole = is_held || cells.peek().is_some();
            let thickness = (12.0 * (squares / count - (heights / count).powi(2)).max(0.0) + 1.0).sqrt();
            let ring =
                Ring { radius, area: count / WIDTH, thickness, lever: levers / count, inside, inside_levers };
            (inside, inside_levers) = (inside + count, inside_levers + levers);
            is_whole.then_some(ring)
        })
    }
}

struct Ring {
    radius: f32,
    area: f32,
    thickness: f32,
    /// Its mean distance from the line of the load.
    lever: f32,
    /// The particles within it, and the sum of their distances from that line.
    inside: f32,
    inside_levers: f32,
}

impl Ring {
    fn failure(&self, moment: f32, middle: Vec3) -> Option<Failure> {
        let Self { radius, thickness, .. } = *self;
        let overload = moment / (self.area * thickness / 6.0);
        let bends = thickness < SLENDERNESS * radius && self.lever > SLENDERNESS * radius;
        (bends && overload > 1.0).then_some(Failure { middle, radius, thickness, overload })
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;
    use crate::ice::{members::Member, samples::block};

    /// The least share of a load, to within 5%, under which something gives way.
    fn bears(fails: impl Fn(f32) -> bool) -> f32 {
        (-100..100).map(|step| 1.05_f32.powi(step)).find(|&share| fails(share)).unwrap_or(f32::INFINITY)
    }

    fn clamped(size: Vec3, is_anchor: impl Fn(Vec3) -> bool) -> Members {
        let member = |(id, place)| Member {
            liquid: 0,
            id,
            place: Scale::new(1.0).to_units(place + 0.3),
            is_anchor: is_anchor(place),
        };
        Members::new((0..).zip(block(size, 0.15)).map(member).collect())
    }

    fn cells(members: &Members) -> Cells<'_> {
        Cells::new(members, Scale::new(1.0))
    }

    #[test]
    fn a_plate_bears_the_square_of_its_thickness() {
        for thickness in [1.0, 2.0, 4.0, 7.0] {
            let plate = clamped(vec3(60.0, thickness, 60.0), |place| place.abs().max_element() > 29.0);
            let load = Vec3::NEG_Y * thickness * thickness;
            let share = bears(|share| {
                cells(&plate).under_load(Vec3::Y * thickness / 2.0, load * share, false).is_some()
            });
            assert!((0.6..1.5).contains(&share), "{share} at {thickness}");
        }
    }

    #[test]
    fn a_ledge_breaks_at_its_root_as_a_cantilever_does() {
        for (length, thickness) in [(30.0, 2.0), (90.0, 2.0), (60.0, 5.0)] {
            let ledge = clamped(vec3(length, thickness, 6.0), |place| place.x < 1.0 - length / 2.0);
            let weight = Vec3::NEG_Y * thickness / (3.0 * length * length);
            let share = bears(|share| cells(&ledge).under_own_weight(weight * share).is_some());
            assert!((0.5..1.5).contains(&share), "{share} at {length} by {thickness}");
        }
    }

    #[test]
    fn a_pillar_and_ice_on_the_ground_do_not_bend() {
        for size in [vec3(12.0, 80.0, 12.0), vec3(40.0, 2.0, 40.0)] {
            let ice = clamped(size, |place| place.y < 1.0 - size.y / 2.0);
            assert!(
                cells(&ice).under_load(Vec3::Y * size.y / 2.0, Vec3::NEG_Y * 100.0, false).is_none(),
                "{size}"
            );
            assert!(cells(&ice).under_own_weight(Vec3::NEG_Y * 0.005).is_none(), "{size}");
        }
    }
}
