//! The lattice of sites that a shape offers to particles.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, Vec3};

use super::{Shape, bake::boxes::apart, sequence::scattered};

/// A cylinder that is under this many spacings wide has no room for a ring.
const MIN_RINGED: f64 = 1.5;

/// Each ring is turned by this share of a site against the last. Rings that lined up would stand as arches.
const STAGGER: f64 = 0.382;

/// A lattice of up to this many cells may miss a curved shape's volume, so it is tried with so many stretches of up to this share.
const MAX_FITTED: u64 = 20_000;
const FITS: u32 = 16;
const MAX_STRETCH: f64 = 0.06;

/// A block of cells for each group of a shape's parts, so that the space between groups costs nothing.
pub struct Lattice {
    /// Each with the index after its last cell.
    blocks: Vec<(Block, u64)>,
}

impl Lattice {
    pub fn new(shape: &Shape, spacing: f32) -> Self {
        let mut end = 0_u64;
        let block = |(min, max): (Vec3, Vec3)| {
            let block = Block::new(shape, (min.midpoint(max), (max - min) / 2.0), spacing);
            end = end.saturating_add(block.len());
            (block, end)
        };
        Self { blocks: apart(shape.boxes(), spacing).into_iter().map(block).collect() }
    }

    /// The same, stretched so that a small curved shape holds as many sites as its volume asks for.
    pub fn fitted(shape: &Shape, spacing: f32) -> Self {
        let mut lattice = Self::new(shape, spacing);
        if let ([(block, ..=MAX_FITTED)], Shape::Sphere { .. } | Shape::Capsule { .. }) =
            (&mut lattice.blocks[..], shape)
        {
            let wanted = (shape.moments().volume / f64::from(spacing).powi(3)).round().max(1.0) as usize;
            let held = |block: &Block| (0..block.len()).filter_map(|index| block.get(index, shape)).count();
            let fits = (0..FITS).map(|fit| block.stretched(1.0 + scattered(fit).as_dvec3() * MAX_STRETCH));
            // To the nearest few percent, so that the plain one is kept if it will do.
            *block = fits.min_by_key(|fit| 64 * held(fit).abs_diff(wanted) / wanted).unwrap_or(*block);
        }
        lattice
    }

    pub fn len(&self) -> u64 {
        self.blocks.last().map_or(0, |&(_, end)| end)
    }

    /// The middle of a cell in the shape's frame, m, if the shape holds it.
    pub fn get(&self, index: u64, shape: &Shape) -> Option<Vec3> {
        let (block, end) = self.blocks.get(self.blocks.partition_point(|&(_, end)| end <= index))?;
        block.get(index - (end - block.len()), shape)
    }
}

/// Cells of a cubic spacing each that fill a box. They are stretched to fit it, since whole spacings would
/// leave gaps at its walls and miss its volume.
#[derive(Clone, Copy)]
struct Block {
    counts: [u64; 3],
    first: DVec3,
    /// m.
    cell: DVec3,
    /// For a cylinder, whose layers are rings and not rows: their number, and their width in m.
    rings: Option<(f64, f64)>,
}

impl Block {
    fn new(shape: &Shape, (centre, half): (Vec3, Vec3), spacing: f32) -> Self {
        let (size, spacing) = (half.as_dvec3() * 2.0, f64::from(spacing));
        if matches!(shape, Shape::Cylinder { .. })
            && size.x >= MIN_RINGED * spacing
            && size.y >= spacing / 2.0
        {
            return Self::in_rings(size.x / 2.0, size.y, spacing);
        }
        let mut axes = [0, 1, 2];
        axes.sort_by(|&one, &other| size[one].total_cmp(&size[other]));
        let (mut counts, mut cell, mut volume_left) = (DVec3::ONE, DVec3::splat(spacing), 1.0_f64);
        // The longer axes, which rounding harms less, make up for the stretch of the shorter ones.
        for (axis, axes_left) in axes.into_iter().zip([3.0_f64, 2.0, 1.0]) {
            // The nudge keeps a size of exactly n.5 spacings from rounding by its last bit.
            let count = (size[axis] / spacing / volume_left.powf(axes_left.recip()) * (1.0 + 3e-7)).round();
            if count > 1.0 {
                (counts[axis], cell[axis]) = (count, size[axis] / count);
                volume_left *= spacing / cell[axis];
            }
        }
        let first = centre.as_dvec3() - (counts - 1.0) * cell / 2.0;
        Self { counts: counts.to_array().map(|count| count as u64), first, cell, rings: None }
    }

    /// Rows would crowd a round wall in places and leave gaps in others, and the same in every layer.
    fn in_rings(radius: f64, height: f64, spacing: f64) -> Self {
        let (layers, rings) = ((height / spacing).round(), (radius / spacing).round());
        let in_layer = (PI * radius * radius * height / layers / spacing.powi(3)).round();
        Self {
            counts: [in_layer as u64, layers as u64, 1],
            first: DVec3::Y * (height / layers - height) / 2.0,
            cell: DVec3::Y * height / layers,
            rings: Some((rings, radius / rings)),
        }
    }

    /// About the origin.
    fn stretched(&self, by: DVec3) -> Self {
        Self { first: self.first * by, cell: self.cell * by, ..*self }
    }

    fn len(&self) -> u64 {
        self.counts.into_iter().fold(1, u64::saturating_mul)
    }

    fn get(&self, index: u64, shape: &Shape) -> Option<Vec3> {
        let [across, _, deep] = self.counts;
        let cell = [index % across, index / across / deep, index / across % deep];
        if let Some((rings, width)) = self.rings {
            let (site, sites) = (cell[0] as f64 + 0.5, across as f64);
            let ring = (rings * (site / sites).sqrt()).floor();
            let [first, end] = [ring, ring + 1.0].map(|inside| (sites * (inside / rings).powi(2)).round());
            let stagger = (cell[1] as f64 + ring) * STAGGER;
            let (sine, cosine) = (TAU * (site - first + stagger) / (end - first).max(1.0)).sin_cos();
            let across = DVec3::new(cosine, 0.0, sine) * (ring + 0.5) * width;
            return Some((self.first + self.cell * cell[1] as f64 + across).as_vec3());
        }
        let point = (self.first + DVec3::from(cell.map(|at| at as f64)) * self.cell).as_vec3();
        (matches!(shape, Shape::Cuboid { .. }) || shape.contains(point)).then_some(point)
    }
}
