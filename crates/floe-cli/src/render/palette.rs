//! Chooses 255 colours for a film, and dithers frames to them.

use glam::{UVec3, Vec3};
use image::RgbImage;
use rayon::prelude::*;

const COLOURS: usize = 255;
/// Colours are sorted into a cube with this many bins on a side.
const SIDE: u32 = 64;
const BIN_WIDTH: f32 = 256.0 / SIDE as f32;
const BINS: usize = SIDE.pow(3) as usize;

fn bin(colour: Vec3) -> usize {
    let at = (colour / BIN_WIDTH).as_uvec3().min(UVec3::splat(SIDE - 1));
    ((at.x * SIDE + at.y) * SIDE + at.z) as usize
}

fn middle(bin: usize) -> Vec3 {
    let bin = bin as u32;
    (UVec3::new(bin / SIDE / SIDE, bin / SIDE % SIDE, bin % SIDE).as_vec3() + 0.5) * BIN_WIDTH - 0.5
}

fn to_vector(pixel: [u8; 3]) -> Vec3 {
    pixel.map(f32::from).into()
}

/// How many pixels fell in each bin.
pub struct Swatches(Vec<u64>);

impl Default for Swatches {
    fn default() -> Self {
        Self(vec![0; BINS])
    }
}

impl Swatches {
    pub fn add(&mut self, frame: &RgbImage) {
        frame.pixels().for_each(|pixel| self.0[bin(to_vector(pixel.0))] += 1);
    }
}

/// Colours with weights, which one entry of the palette stands for.
struct Cluster {
    members: Vec<(Vec3, f32)>,
    mean: Vec3,
    /// The weighted squared error along each axis.
    spread: Vec3,
}

impl Cluster {
    fn new(members: Vec<(Vec3, f32)>) -> Self {
        let weight: f32 = members.iter().map(|(_, weight)| weight).sum();
        let mean = members.iter().map(|&(colour, weight)| colour * weight).sum::<Vec3>() / weight.max(1.0);
        let spread = members.iter().map(|&(colour, weight)| (colour - mean).powf(2.0) * weight).sum();
        Self { members, mean, spread }
    }

    fn split(self) -> [Self; 2] {
        let axis = self.spread.max_position();
        let (low, high) = self.members.into_iter().partition(|(colour, _)| colour[axis] < self.mean[axis]);
        [Self::new(low), Self::new(high)]
    }
}

pub struct Palette {
    colours: Vec<Vec3>,
    /// The nearest colour to each bin.
    nearest: Vec<u8>,
}

impl Palette {
    /// The index that no colour has.
    pub const UNUSED: u8 = COLOURS as u8;

    /// Splits the cluster with the largest error until there are enough.
    pub fn new(swatches: &Swatches) -> Self {
        // The square root keeps a plain backdrop from taking the colours that the water needs.
        let used = swatches.0.iter().enumerate().filter(|(_, count)| **count > 0);
        let all = used.map(|(bin, &count)| (middle(bin), (count as f32).sqrt()));
        let mut clusters = vec![Cluster::new(all.collect())];
        for _ in 1..COLOURS {
            clusters.sort_by(|a, b| a.spread.max_element().total_cmp(&b.spread.max_element()));
            let Some(worst) = clusters.pop_if(|cluster| cluster.members.len() > 1) else { break };
            clusters.extend(worst.split());
        }
        let colours: Vec<Vec3> = clusters.iter().map(|cluster| cluster.mean.round()).collect();
        let nearest = (0..BINS).into_par_iter().map(middle).map(|colour| {
            let distances = colours.iter().map(|entry| entry.distance_squared(colour) as u32);
            distances.zip(0..Self::UNUSED).min().map_or(0, |(_, index)| index)
        });
        Self { nearest: nearest.collect(), colours }
    }

    /// Red, green and blue for all 256 indices.
    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes: Vec<u8> = self.colours.iter().flat_map(|it| it.as_u8vec3().to_array()).collect();
        bytes.resize(3 * 256, 0);
        bytes
    }

    /// A frame as indices. The dither is a fixed pattern, so a pixel that keeps its colour keeps its index.
    pub fn dither(&self, frame: &RgbImage) -> Vec<u8> {
        const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
        const STRENGTH: f32 = 0.4;
        let indices = frame.enumerate_pixels().map(|(x, y, pixel)| {
            let nudge = (f32::from(BAYER[y as usize % 4][x as usize % 4]) - 7.5) * STRENGTH;
            self.nearest[bin(to_vector(pixel.0) + nudge)]
        });
        indices.collect()
    }
}
