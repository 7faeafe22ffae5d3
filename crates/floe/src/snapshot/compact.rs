//! Loose water in few bytes, for a network.
//!
//! It is a list of islands, each a list of runs. A run has the particles that share a liquid and a `piece`, cell by cell. A cell is the
//! distance from the last one's index in the island's box, as a varint, and then its particles:
//!
//! | Bytes | Content |
//! |---|---|
//! | 4 | The place in the cell, in 10 bits an axis; then a bit that is set unless the cell ends here |
//! | 4, unless all is still | The velocity, in 9 bits an axis and a shared exponent of 5 |
//! | 2 each | The heat and the custom numbers, between their least and their most; none that is the same for all |

use glam::{I64Vec3, IVec3, UVec3, Vec3};

use crate::{
    error::{Error, Result},
    geometry::Scale,
    particles::{
        Extras, PressureState, Record,
        piece::{matter, split_matter},
    },
    sleep::{Island, footprint::cell_bits},
};

const PLACE_BITS: u32 = 10;
const GOES_ON: u32 = 1 << 30;

/// The exponent of a velocity's step, in spacings/s, where its bits are zero.
const LEAST_EXPONENT: i32 = -10;

fn pack_velocity(velocity: Vec3) -> u32 {
    let exponent = ((velocity.abs().max_element() / 255.0).log2().ceil() as i32)
        .clamp(LEAST_EXPONENT, LEAST_EXPONENT + 31);
    let steps =
        ((velocity / (exponent as f32).exp2()).round().clamp(Vec3::splat(-255.0), Vec3::splat(255.0))
            + 256.0)
            .as_uvec3();
    steps.x | steps.y << 9 | steps.z << 18 | ((exponent - LEAST_EXPONENT) as u32) << 27
}

fn unpack_velocity(word: u32) -> Vec3 {
    let steps = UVec3::new(word, word >> 9, word >> 18) & 511;
    (steps.as_vec3() - 256.0) * (((word >> 27) as i32 + LEAST_EXPONENT) as f32).exp2()
}

fn put(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 128 {
        bytes.push(number as u8 | 128);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// Adds an island. If it `is_still`, its velocities are left out.
pub fn pack(island: &Island, is_still: bool, bytes: &mut Vec<u8>) {
    let (records, bits) = (&island.records, island.bits);
    let [first, last] =
        [island.footprint.bounds.min, island.footprint.bounds.max].map(|corner| corner >> bits);
    let size = (last - first + 1).as_i64vec3();
    let number = |index: usize, column: usize| {
        if column == 0 { records[index].heat } else { island.extras.row(index)[column - 1] }
    };
    let range = |column| {
        (0..records.len())
            .map(|index| number(index, column))
            .fold([f32::MAX, f32::MIN], |[min, max], it| [min.min(it), max.max(it)])
    };
    let ranges = Vec::from_iter((0..=island.extras.width()).map(range));
    let mut order = Vec::from_iter(0..records.len());
    let kind = |index: usize| matter(records[index].liquid, records[index].piece);
    order.sort_by_key(|&index| kind(index));
    let runs = || order.chunk_by(|&one, &other| kind(one) == kind(other));

    let corner = (first + (1 << 19)).as_i64vec3().to_array();
    corner
        .into_iter()
        .chain([size.y, size.z, is_still.into(), runs().count() as i64])
        .for_each(|it| put(bytes, it as u64));
    bytes.extend(ranges.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
    let cell_of = |index: usize| {
        ((records[index].position >> bits) - first).as_i64vec3().dot(I64Vec3::new(size.y * size.z, size.z, 1))
    };
    for run in runs() {
        put(bytes, kind(run[0]).into());
        put(bytes, run.len() as u64);
        let mut before = 0;
        for cell in run.chunk_by(|&one, &other| cell_of(one) == cell_of(other)) {
            put(bytes, (cell_of(cell[0]) - std::mem::replace(&mut before, cell_of(cell[0]))) as u64);
            for (left, &index) in (0..cell.len()).rev().zip(cell) {
                let place =
                    (records[index].position >> (bits - PLACE_BITS)).as_uvec3() & ((1 << PLACE_BITS) - 1);
                bytes.extend(
                    (place.x | place.y << 10 | place.z << 20 | if left > 0 { GOES_ON } else { 0 })
                        .to_le_bytes(),
                );
                bytes.extend(
                    (!is_still)
                        .then(|| pack_velocity(records[index].velocity).to_le_bytes())
                        .into_iter()
                        .flatten(),
                );
                for (column, [min, max]) in ranges.iter().enumerate().filter(|(_, [min, max])| min < max) {
                    bytes.extend(
                        (((number(index, column) - min) / (max - min) * 65535.0).round() as u16)
                            .to_le_bytes(),
                    );
                }
            }
        }
    }
}

/// What is left to read.
pub struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (first, rest) =
            self.0.split_first_chunk().ok_or_else(|| Error::invalid("water", "cut short", "whole"))?;
        self.0 = rest;
        Ok(*first)
    }

    /// One of up to 56 bits.
    fn number(&mut self) -> Result<i64> {
        let mut number = 0;
        for shift in (0..56).step_by(7) {
            let [byte] = self.take()?;
            number |= i64::from(byte & 127) << shift;
            if byte < 128 {
                break;
            }
        }
        Ok(number)
    }

    /// The next island, whose custom attributes have the fields of `extras`. Its particles have no ids yet.
    pub fn unpack(&mut self, mut extras: Extras, scale: Scale) -> Result<Island> {
        let (bits, first) =
            (cell_bits(scale), I64Vec3::new(self.number()?, self.number()?, self.number()?) - (1 << 19));
        let (height, depth, is_still, runs) =
            (self.number()?.max(1), self.number()?.max(1), self.number()? != 0, self.number()?);
        let mut float = || self.take().map(f32::from_le_bytes);
        let ranges: Vec<_> = (0..=extras.width()).map(|_| Ok([float()?, float()?])).collect::<Result<_>>()?;
        let mut records = Vec::new();
        for _ in 0..runs {
            let ((liquid, piece), mut index, mut goes_on) =
                (split_matter(self.number()? as u32), 0_i64, false);
            for _ in 0..self.number()? {
                index = index.saturating_add(if goes_on { 0 } else { self.number()? });
                let cell = first.saturating_add(I64Vec3::new(
                    index / depth / height,
                    index / depth % height,
                    index % depth,
                ));
                let word = u32::from_le_bytes(self.take()?);
                let place = (UVec3::new(word, word >> 10, word >> 20) & ((1 << PLACE_BITS) - 1)).as_ivec3();
                let position: IVec3 = cell.as_ivec3() << bits | (2 * place + 1) << (bits - PLACE_BITS - 1);
                let velocity =
                    if is_still { Vec3::ZERO } else { unpack_velocity(u32::from_le_bytes(self.take()?)) };
                let mut record = Record {
                    position,
                    velocity,
                    density: 1.0,
                    pressure_state: PressureState::NEW,
                    liquid,
                    piece,
                    ..Record::default()
                };
                for (column, &[min, max]) in ranges.iter().enumerate() {
                    let share =
                        if min < max { f32::from(u16::from_le_bytes(self.take()?)) / 65535.0 } else { 0.0 };
                    match column {
                        0 => record.heat = min + (max - min) * share,
                        _ => extras.rows.push(min + (max - min) * share),
                    }
                }
                records.push(record);
                goes_on = word & GOES_ON != 0;
            }
        }
        Ok(Island::new(&records, &extras, bits))
    }
}
