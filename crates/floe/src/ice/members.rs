//! A piece's particles, in bricks that its later versions share unless they change them.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use glam::{DMat3, DVec3, IVec3, Mat3};
use rayon::prelude::*;

use super::{solids::Solids, stress::CellBlock};
use crate::{
    geometry::{Bounds, Mass, Scale, moments::outer},
    liquid::MAX_LIQUIDS,
};

/// The side of a brick, in spacings. One is centred on its piece's origin, and so holds all of a small piece.
pub const BRICK: i32 = 16;

pub type BrickKey = [i32; 3];
pub type Bricks = BTreeMap<BrickKey, Arc<Brick>>;

/// A particle of a piece.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Member {
    pub id: u32,
    /// In its piece's frame, in position units.
    pub place: IVec3,
    /// Whether it has frozen to a collider.
    pub is_anchor: bool,
    pub liquid: u8,
}

#[derive(Debug)]
pub struct Brick {
    /// In order of id.
    pub members: Vec<Member>,
    pub bounds: Bounds,
    pub anchors: usize,
    /// For each liquid: how many it has, the sum of their places, and that of their outer products.
    moments: BTreeMap<u8, (usize, DVec3, DMat3)>,
    pub cells: OnceLock<CellBlock>,
}

#[derive(Clone, Debug, Default)]
pub struct Members {
    count: usize,
    /// As a snapshot lists them. They are dealt to bricks on first use.
    listed: Vec<Member>,
    bricks: OnceLock<Bricks>,
}

/// The cube of one spacing that a place is in.
pub fn cell_of(place: IVec3, scale: Scale) -> IVec3 {
    place >> (scale.units_per_spacing() as u32).ilog2()
}

pub fn brick_of(cell: IVec3) -> BrickKey {
    ((cell + BRICK / 2) >> BRICK.ilog2()).to_array()
}

pub fn first_cell_of(key: BrickKey) -> IVec3 {
    IVec3::from(key) * BRICK - BRICK / 2
}

/// The bricks that hold a box of cells.
pub fn bricks_between(min: IVec3, max: IVec3) -> impl Iterator<Item = BrickKey> {
    let (min, max) = (brick_of(min), brick_of(max));
    (min[0]..=max[0])
        .flat_map(move |x| (min[1]..=max[1]).flat_map(move |y| (min[2]..=max[2]).map(move |z| [x, y, z])))
}

impl Brick {
    fn new(mut members: Vec<Member>) -> Self {
        members.sort_by_key(|member| member.id);
        let (mut bounds, mut anchors, mut moments) = (Bounds::default(), 0, BTreeMap::new());
        for &Member { place, is_anchor, liquid, .. } in &members {
            (bounds, anchors) = (bounds.join(Bounds::at(place)), anchors + usize::from(is_anchor));
            let (sums, place) =
                (moments.entry(liquid).or_insert((0, DVec3::ZERO, DMat3::ZERO)), place.as_dvec3());
            *sums = (sums.0 + 1, sums.1 + place, sums.2 + outer(place, place));
        }
        Self { members, bounds, anchors, moments, cells: OnceLock::new() }
    }

    /// The box around the places that only one of two bricks has.
    fn difference(&self, other: &Self) -> Bounds {
        let (mut bounds, mut theirs) = (Bounds::default(), other.members.iter().peekable());
        for own in &self.members {
            while let Some(gone) = theirs.next_if(|member| member.id < own.id) {
                bounds = bounds.join(Bounds::at(gone.place));
            }
            if theirs.next_if(|member| member.id == own.id && member.place == own.place).is_none() {
                bounds = bounds.join(Bounds::at(own.place));
            }
        }
        theirs.fold(bounds, |bounds, gone| bounds.join(Bounds::at(gone.place)))
    }
}

/// Replaces the bricks in `kept` with those members, and adds more.
fn deal(
    mut bricks: Bricks,
    mut kept: BTreeMap<BrickKey, Vec<Member>>,
    added: &[Member],
    scale: Scale,
) -> Bricks {
    let key = |member: &Member| brick_of(cell_of(member.place, scale));
    for run in added.chunk_by(|one, other| key(one) == key(other)) {
        let had = || bricks.get(&key(&run[0])).map(|brick| brick.members.clone()).unwrap_or_default();
        kept.entry(key(&run[0])).or_insert_with(had).extend(run);
    }
    let made: Vec<_> = kept.into_par_iter().map(|(key, members)| (key, Brick::new(members))).collect();
    for (key, brick) in made {
        match brick.members.is_empty() {
            true => bricks.remove(&key),
            false => bricks.insert(key, brick.into()),
        };
    }
    bricks
}

impl Members {
    pub fn new(listed: Vec<Member>) -> Self {
        Self { count: listed.len(), listed, bricks: OnceLock::new() }
    }

    /// A version in which some bricks have only the `kept` members, and more are added.
    pub fn revised(&self, kept: BTreeMap<BrickKey, Vec<Member>>, added: &[Member], scale: Scale) -> Self {
        let bricks = deal(self.bricks(scale).clone(), kept, added, scale);
        let count = bricks.values().map(|brick| brick.members.len()).sum();
        Self { count, listed: Vec::new(), bricks: bricks.into() }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn bricks(&self, scale: Scale) -> &Bricks {
        self.bricks.get_or_init(|| deal(Bricks::new(), BTreeMap::new(), &self.listed, scale))
    }

    pub fn iter(&self, scale: Scale) -> impl Iterator<Item = &Member> {
        self.bricks(scale).values().flat_map(|brick| &brick.members)
    }

    /// For a snapshot.
    pub fn list(&self) -> impl Iterator<Item = &Member> {
        let dealt = self.bricks.get().filter(|_| self.listed.is_empty());
        self.listed.iter().chain(dealt.into_iter().flat_map(Bricks::values).flat_map(|brick| &brick.members))
    }

    pub fn bounds(&self, scale: Scale) -> Bounds {
        self.bricks(scale).values().map(|brick| brick.bounds).fold(Bounds::default(), Bounds::join)
    }

    pub fn mass(&self, solids: &Solids, scale: Scale) -> Mass {
        let (mut kilograms, mut sum, mut squares) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for (&liquid, own) in self.bricks(scale).values().flat_map(|brick| &brick.moments) {
            let each = f64::from(solids.mass(liquid));
            (kilograms, sum, squares) =
                (kilograms + own.0 as f64 * each, sum + own.1 * each, squares + own.2 * each);
        }
        let (centre, metres) = (sum / kilograms, f64::from(scale.spacing() / scale.units_per_spacing()));
        let spread = ((squares - outer(centre, centre) * kilograms) * (metres * metres)).as_mat3();
        // Each particle is a little cube.
        let trace = spread.x_axis.x
            + spread.y_axis.y
            + spread.z_axis.z
            + kilograms as f32 * scale.spacing().powi(2) / 6.0;
        Mass::new(kilograms as f32, (centre * metres).as_vec3(), Mat3::IDENTITY * trace - spread)
    }

    /// The liquid that most have frozen from.
    pub fn liquid(&self, scale: Scale) -> u8 {
        let mut counts = [0; MAX_LIQUIDS];
        for (&liquid, own) in self.bricks(scale).values().flat_map(|brick| &brick.moments) {
            counts[usize::from(liquid)] += own.0;
        }
        (0..).zip(counts).max_by_key(|&(_, count)| count).map_or(0, |(liquid, _)| liquid)
    }

    /// That of the nearest in the brick that is nearest to a place.
    pub fn liquid_at(&self, place: IVec3, scale: Scale) -> u8 {
        let distance = |to: IVec3| scale.between(place, to).length_squared().to_bits();
        let brick = self
            .bricks(scale)
            .values()
            .min_by_key(|it| distance(place.max(it.bounds.min).min(it.bounds.max)));
        brick
            .and_then(|brick| brick.members.iter().min_by_key(|it| distance(it.place)))
            .map_or(0, |it| it.liquid)
    }

    /// Boxes around all the places that it has and an earlier version had not, and the other way round.
    pub fn differences<'a>(&'a self, earlier: &'a Self, scale: Scale) -> impl Iterator<Item = Bounds> + 'a {
        let (own, theirs) = (self.bricks(scale), earlier.bricks(scale));
        let changed = own.iter().map(|(key, brick)| match theirs.get(key) {
            Some(other) if Arc::ptr_eq(brick, other) => Bounds::default(),
            Some(other) => brick.difference(other),
            None => brick.bounds,
        });
        let gone = theirs.iter().filter(|(key, _)| !own.contains_key(*key)).map(|(_, brick)| brick.bounds);
        changed.chain(gone).filter(|bounds| !bounds.is_empty())
    }
}
