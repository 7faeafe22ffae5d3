//! The GPU backend's memory.

use wgpu::BufferUsages as Usage;

use super::constants::{FEWEST_BLOCKS, LOOKOUT_BLOCKS, MOST_BLOCKS, SCAN_SPAN, SIGHTING_ROWS, SUM_COPIES};
use super::failure::{allocating, check_alive};
use crate::{
    DrawParticle,
    error::{Error, Result},
    solver::{
        Body, Drift, Grid, Params, Solid, Sums, Tally,
        state::{Motion, Place, Traits},
        thick::MOST_PASSES,
    },
};

/// The alignment of a uniform binding that every device allows.
pub const UNIFORM_STRIDE: u64 = 256;

const STORAGE: Usage = Usage::STORAGE.union(Usage::COPY_SRC).union(Usage::COPY_DST);
const UNIFORM: Usage = Usage::UNIFORM.union(Usage::COPY_DST);

/// Declares each buffer once, by the name under which shaders ask for it, its usage and its size.
macro_rules! buffers {
    ($slots:ident, $cells:ident, $blocks:ident; $($name:ident: $usage:expr, $bytes:expr;)+) => {
        pub struct Buffers {
            $(pub $name: wgpu::Buffer,)+
        }

        impl Buffers {
            fn allocate(device: &wgpu::Device, $slots: u64, $cells: u64, $blocks: u32) -> Self {
                Self { $($name: create(device, stringify!($name), $usage, $bytes),)+ }
            }

            pub fn named(&self, name: &str) -> &wgpu::Buffer {
                match name {
                    $(stringify!($name) => &self.$name,)+
                    _ => unreachable!("Floe's shaders name only its buffers, not `{name}`"),
                }
            }

            pub fn bytes(&self) -> u64 {
                [$(self.$name.size()),+].iter().sum()
            }
        }
    };
}

buffers! { slots, cells, blocks;
    params: UNIFORM, bytes::<Params>(1);
    diffusion: UNIFORM, UNIFORM_STRIDE * MOST_PASSES as u64;
    request: UNIFORM, 16;
    tally: STORAGE, bytes::<Tally>(1);
    places: STORAGE, bytes::<Place>(slots);
    motions: STORAGE, bytes::<Motion>(slots);
    traits: STORAGE, bytes::<Traits>(slots);
    other_places: STORAGE, bytes::<Place>(slots + 3);
    other_motions: STORAGE, bytes::<Motion>(slots);
    other_traits: STORAGE, bytes::<Traits>(slots);
    spots: STORAGE, 8 * slots;
    keys: STORAGE, 8 * slots;
    order: STORAGE, 4 * slots;
    lists: STORAGE, list_bytes(blocks) * slots;
    shore: STORAGE, shore_bytes(slots, 0);
    counts: STORAGE, 4 * cells;
    spans: STORAGE, 4 * cells / u64::from(SCAN_SPAN);
    cells: STORAGE, 4 * cells + 16;
    drawn: STORAGE, DrawParticle::HEADER_BYTES + bytes::<DrawParticle>(slots);
    // These grow with the level.
    solids: STORAGE, bytes::<Solid>(16);
    meshes: STORAGE, 16;
    bodies: STORAGE, bytes::<Body>(16);
    drifts: STORAGE, bytes::<Drift>(16);
    last_drifts: STORAGE, bytes::<Drift>(16);
    answers: STORAGE, 1024;
    sums: STORAGE, bytes::<Sums>(SUM_COPIES.into());
}

pub fn bytes<T>(count: u64) -> u64 {
    size_of::<T>() as u64 * count
}

pub fn create(device: &wgpu::Device, label: &str, usage: Usage, size: u64) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage,
        mapped_at_creation: false,
    })
}

fn shore_bytes(slots: u64, sighting_rows: u32) -> u64 {
    16 + 16 * u64::from(1 + sighting_rows) * slots
}

fn list_bytes(blocks: u32) -> u64 {
    16 * u64::from(blocks + LOOKOUT_BLOCKS)
}

/// The longest list of neighbours, in blocks, that a device holds for each of this many particles.
pub fn list_blocks(device: &wgpu::Device, capacity: u32) -> u32 {
    let fits = |&blocks: &u32| list_bytes(blocks) * u64::from(capacity) <= largest(device);
    (FEWEST_BLOCKS..=MOST_BLOCKS).rfind(fits).unwrap_or(FEWEST_BLOCKS)
}

/// The size of the largest storage buffer that a device allows.
pub fn largest(device: &wgpu::Device) -> u64 {
    device.limits().max_storage_buffer_binding_size.min(device.limits().max_buffer_size)
}

impl Buffers {
    pub fn new(device: &wgpu::Device, capacity: u32) -> Result<Self> {
        let blocks = list_blocks(device, capacity);
        let (wanted, room) = (u64::from(capacity), largest(device) / list_bytes(blocks));
        if wanted > room {
            return Err(Error::TooManyParticles {
                wanted,
                room,
                limit: "the most that this device's buffers hold",
            });
        }
        let allocate = || Self::allocate(device, wanted, Grid::most_cells(capacity).into(), blocks);
        check_alive(device)?;
        allocating(device, allocate)
            .map_err(|_| Error::Device(format!("it has not the memory for {capacity} particles")))
    }

    /// Makes room for the faces that are kept where solids move. Returns whether `shore` was replaced.
    pub fn reserve_sightings(&mut self, device: &wgpu::Device) -> Result<bool> {
        let size = shore_bytes(self.places.size() / bytes::<Place>(1), SIGHTING_ROWS);
        let is_short = self.shore.size() < size;
        if is_short {
            self.shore = allocating(device, || create(device, "shore", STORAGE, size))?;
        }
        Ok(is_short)
    }
}

/// Makes a buffer at least this long, keeping what it holds. Returns whether it was replaced.
pub fn reserve(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    buffer: &mut wgpu::Buffer,
    size: u64,
) -> Result<bool> {
    if size <= buffer.size() {
        return Ok(false);
    }
    if size > largest(device) {
        return Err(Error::Device(format!(
            "the level needs a buffer of {} MB, more than it allows",
            size >> 20
        )));
    }
    let roomy = (size + size / 2).next_multiple_of(16).min(largest(device) & !15);
    let grown = allocating(device, || create(device, "level", buffer.usage(), roomy))?;
    encoder.copy_buffer_to_buffer(buffer, 0, &grown, 0, buffer.size());
    *buffer = grown;
    Ok(true)
}
