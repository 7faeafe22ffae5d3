//! The GPU backend's memory.

use crate::{
    boundary::bvh::{MAX_LISTED_NODES, MIN_LISTED_NODES},
    coupling::{
        Body, Proxy,
        load::{LOAD_COPIES, Load},
    },
    device::{Device, NamedBuffers, STORAGE, UNIFORM, UNIFORM_STRIDE, bytes, largest_buffer},
    error::{Error, Result},
    ice::PhaseChange,
    liquid::MAX_LIQUIDS,
    neighbours::{
        Grid,
        lists::{MAX_LIST_BLOCKS, MIN_LIST_BLOCKS},
        sort::SCAN_SPAN,
    },
    params::Params,
    particles::{Attributes, DrawParticle, Position, Statistics, Velocity},
    pressure::{
        blocks::{BLOCK_COLUMNS, BODY_SUM_COLUMNS, DOT_COPIES, LIFT_WORDS, max_blocks, table_words},
        nodes::BLOCK_NODES,
    },
    sleep::census::{CENSUS_WORDS, census_entries},
    sph::interface::LiquidPair,
    sph::super_stepping::MAX_PASSES,
    step::Plan,
    substance::PhaseTable,
    wgsl::{CANDIDATE_COLUMNS_END, CONTACT_COLUMNS_END, ENTRY_COLUMNS_END, PARTICLE_COLUMNS},
};

/// Declares each buffer once: the names under which shaders ask for it, its usage and its size.
macro_rules! buffers {
    ($slots:ident, $cells:ident, $blocks:ident; $($name:ident $(| $alias:ident)*: $usage:expr, $bytes:expr;)+) => {
        pub struct Buffers {
            $(pub $name: wgpu::Buffer,)+
        }

        impl Buffers {
            fn allocate(device: &Device, $slots: u64, $cells: u64, $blocks: u32) -> Self {
                Self { $($name: device.buffer(stringify!($name), $usage, $bytes),)+ }
            }

            pub fn bytes(&self) -> u64 {
                [$(self.$name.size()),+].iter().sum()
            }
        }

        impl NamedBuffers for Buffers {
            fn named(&self, name: &str) -> &wgpu::Buffer {
                match name {
                    $(stringify!($name) $(| stringify!($alias))* => &self.$name,)+
                    _ => unreachable!("Floe's shaders name only its buffers, not `{name}`"),
                }
            }
        }
    };
}

/// What a buffer starts with, if it grows with the level: room for a few of any struct.
const SMALL: u64 = 2048;

/// A larger outbox is given up after its tick.
const KEPT_OUTBOX: u64 = 1 << 20;

buffers! { slots, cells, blocks;
    params: UNIFORM, bytes::<Params>(1_u32);
    neighbour_grid: UNIFORM, bytes::<Grid>(1_u32);
    diffusion: UNIFORM, UNIFORM_STRIDE * MAX_PASSES as u64;
    liquid_pairs: UNIFORM, bytes::<[LiquidPair; MAX_LIQUIDS]>(MAX_LIQUIDS as u32);
    request: UNIFORM, 32 + bytes::<PhaseTable>(1_u32);
    statistics: STORAGE, bytes::<Statistics>(1_u32);

    particles: STORAGE, 16 * u64::from(PARTICLE_COLUMNS) * slots;
    attributes: STORAGE, bytes::<Attributes>(slots);
    // A search reads whole blocks.
    anchors: STORAGE, bytes::<Position>(slots + 3);
    packed_positions: STORAGE, 8 * slots;
    sort_order: STORAGE, 4 * slots;
    lists: STORAGE, list_bytes(blocks) * slots;
    near_wall: STORAGE, near_wall_bytes(slots, ENTRY_COLUMNS_END);
    drawn: STORAGE, DrawParticle::HEADER_BYTES + bytes::<DrawParticle>(slots);
    // Each of these names lives from one stage to a later one, and no two of a line at the same time.
    origin_attributes | clusters: STORAGE, bytes::<Attributes>(slots);
    sorted_velocities | spare_velocities | surfaces | samples: STORAGE, bytes::<Velocity>(slots);
    sort_keys | packed_pressures | wall_grips | phase_targets: STORAGE, 8 * slots;

    cell_counts | cell_count_quads: STORAGE, 4 * cells;
    span_totals: STORAGE, 4 * cells / u64::from(SCAN_SPAN);
    cell_starts | cell_start_quads: STORAGE, 4 * cells + 16;

    blocks | block_quads: STORAGE, block_bytes(BLOCK_COLUMNS, max_blocks(slots as u32, 0));
    block_table | block_table_quads: STORAGE, bytes::<u32>(table_words(max_blocks(slots as u32, 0)));
    dots | dot_quads: STORAGE, 32 * u64::from(DOT_COPIES);
    body_sums: STORAGE, SMALL;
    lift_sums | lift_quads: STORAGE, SMALL;
    sample_runs: STORAGE, SMALL;

    colliders: STORAGE, SMALL;
    meshes: STORAGE, SMALL;
    drains: STORAGE, SMALL;
    pauses: STORAGE, SMALL;
    paused_velocities: STORAGE, SMALL;
    force_fields: STORAGE, SMALL;
    heat_zones: STORAGE, SMALL;
    probes: STORAGE, SMALL;
    answers: STORAGE, SMALL;
    bodies: STORAGE, SMALL;
    proxies: STORAGE, SMALL;
    last_proxies: STORAGE, SMALL;
    loads | load_quads: STORAGE, SMALL;
    assignments: STORAGE, SMALL;
    phase_changes: STORAGE, SMALL;
    census_table: STORAGE, census_bytes(slots as u32 / 64);
    cell_boxes: STORAGE, SMALL;
    outbox: STORAGE, SMALL;
}

fn block_bytes(columns: u32, blocks: u32) -> u64 {
    bytes::<[f32; BLOCK_NODES]>(columns) * u64::from(blocks)
}

pub fn census_bytes(max_cells: u32) -> u64 {
    bytes::<[u32; CENSUS_WORDS as usize]>(census_entries(max_cells)).max(16)
}

fn near_wall_bytes(slots: u64, columns: u32) -> u64 {
    16 + 16 * u64::from(columns) * slots
}

// So a capacity whose shortest lists fit a buffer has room for its contacts.
const _: () = assert!(CONTACT_COLUMNS_END <= MIN_LIST_BLOCKS);

fn list_bytes(blocks: u32) -> u64 {
    16 * u64::from(blocks)
}

/// The longest list of neighbours, in blocks, that a device holds for each of this many particles.
pub fn list_blocks(device: &wgpu::Device, capacity: u32) -> u32 {
    let fits = |&blocks: &u32| list_bytes(blocks) * u64::from(capacity) <= largest_buffer(device);
    (MIN_LIST_BLOCKS..=MAX_LIST_BLOCKS).rfind(fits).unwrap_or(MIN_LIST_BLOCKS)
}

impl Buffers {
    pub fn new(device: &Device, capacity: u32) -> Result<Self> {
        let blocks = list_blocks(&device.raw, capacity);
        let (wanted, room) = (u64::from(capacity), largest_buffer(&device.raw) / list_bytes(blocks));
        if wanted > room {
            return Err(Error::TooManyParticles {
                wanted,
                room,
                limit: "the most that this device's buffers hold awake",
            });
        }
        let allocate = || Self::allocate(device, wanted, Grid::max_cells(capacity).into(), blocks);
        device
            .allocate(allocate)
            .map_err(|_| Error::Device(format!("it has not the memory for {capacity} particles")))
    }

    pub fn capacity(&self) -> u64 {
        self.attributes.size() / size_of::<Attributes>() as u64
    }

    /// Makes room for a tick. Returns whether any buffer was replaced.
    pub fn fit(&mut self, device: &Device, encoder: &mut wgpu::CommandEncoder, plan: &Plan) -> Result<bool> {
        let (params, slots) = (&plan.params, self.capacity());
        let columns = match (params.body_count, params.collider_count) {
            (1.., _) => CONTACT_COLUMNS_END,
            (_, MIN_LISTED_NODES..=MAX_LISTED_NODES) => CANDIDATE_COLUMNS_END,
            _ => ENTRY_COLUMNS_END,
        };
        let paused = if plan.pauses.is_empty() { 0 } else { bytes::<Velocity>(slots) };
        let mut has_grown = device.replace(&mut self.near_wall, near_wall_bytes(slots, columns))?;
        has_grown |= device.replace(&mut self.paused_velocities, paused)?;
        let outbox = bytes::<u32>(params.outbox_rows) * u64::from(params.outbox_words + 1);
        if outbox == 0 && self.outbox.size() > KEPT_OUTBOX {
            (self.outbox, has_grown) = (device.buffer("outbox", STORAGE, SMALL), true);
        }
        for (buffer, size) in [
            (&mut self.colliders, length(&plan.bvh.nodes)),
            (&mut self.meshes, length(plan.meshes.contents().0)),
            (&mut self.blocks, block_bytes(BLOCK_COLUMNS, params.max_blocks)),
            (&mut self.block_table, bytes::<u32>(table_words(params.max_blocks))),
            (&mut self.body_sums, block_bytes(BODY_SUM_COLUMNS, params.has_displacers * params.max_blocks)),
            (&mut self.lift_sums, bytes::<i32>(params.body_count * LOAD_COPIES * LIFT_WORDS)),
            (&mut self.sample_runs, length(&plan.sample_runs)),
            (&mut self.drains, length(&plan.drains)),
            (&mut self.pauses, length(&plan.pauses)),
            (&mut self.force_fields, length(&plan.force_fields)),
            (&mut self.heat_zones, length(&plan.heat_zones)),
            (&mut self.probes, length(&plan.probes.list)),
            (&mut self.answers, bytes::<i32>(plan.probes.words)),
            (&mut self.bodies, bytes::<Body>(params.body_count)),
            (&mut self.proxies, bytes::<Proxy>(params.body_count)),
            (&mut self.last_proxies, bytes::<Proxy>(params.body_count)),
            (&mut self.loads, bytes::<Load>(params.body_count * LOAD_COPIES)),
            (&mut self.census_table, census_bytes(params.max_cells)),
            (&mut self.cell_boxes, length(&plan.cell_boxes)),
            (&mut self.outbox, outbox),
            (&mut self.assignments, length(&plan.assignments)),
            (&mut self.phase_changes, bytes::<PhaseChange>(params.max_changes)),
        ] {
            has_grown |= device.reserve(encoder, buffer, size)?;
        }
        Ok(has_grown)
    }
}

fn length<T>(items: &[T]) -> u64 {
    size_of_val(items) as u64
}
