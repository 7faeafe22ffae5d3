//! The device memory of one program.
//!
//! A stage has few bindings to spare, so one *store* holds, in words: a new particle's attributes,
//! the channels, their mirror for cell stages to write, the arrays, two sets of attribute rows, the
//! view, and the lists of added particles. Rows and the view are columns as long as the capacity, one for each number.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, pod_collect_to_vec};
use glam::{UVec3, Vec3, Vec4};
use wgpu::BufferUsages as Usage;

use super::Pipeline;
use crate::{
    custom::{
        Field, Program, Saved, Stored,
        addition::{ADDED_LISTS, rows_of},
    },
    device::{Device, STORAGE, UNIFORM, UNIFORM_STRIDE},
    error::{Error, Result},
};

/// As in `frame.wgsl`. The first holds the density.
const VIEW_COLUMNS: u64 = 10;

/// What the stages of one moment read. Lengths are in m.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Frame {
    pub gravity: Vec3,
    pub time: f32,
    pub seconds: f32,
    pub seed: u32,
    pub spacing: f32,
    pub rest_density: f32,
    pub stiffness: f32,
    pub capacity: u32,
    pub slots: u32,
    pub row_width: u32,
    /// Where these start in the store.
    pub rows: u32,
    pub spare_rows: u32,
    pub view: u32,
    /// The first column of the tint.
    pub tint: u32,
    /// Where the lists of added particles start in the store.
    pub added: u32,
    /// The first slot whose particle has come without attributes.
    pub first_blank: u32,
    pub substep: u32,
    pub liquid_count: u32,
    pub usual_temperature: f32,
    pub padding: [u32; 3],
}

/// One channel, for the kernel that ends a stage for it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Commit {
    initial: [f32; 4],
    /// Where its values go in the store, where they are taken from, and where its sums start.
    first: u32,
    source: u32,
    first_sum: u32,
    count: u32,
    width: u32,
    clears: u32,
    padding: [u32; 2],
}

/// What a channel takes its values from. It has a [`Commit`] for each.
#[derive(Clone, Copy)]
pub enum Source {
    Itself,
    Mirror,
    Initial,
}

impl Source {
    pub const ALL: [Self; 3] = [Self::Itself, Self::Mirror, Self::Initial];

    /// The number of its commit for a channel.
    pub fn index(self, channel: usize) -> usize {
        channel * Self::ALL.len() + self as usize
    }
}

/// Where each part of the store starts.
#[derive(Clone, Copy)]
pub struct Layout {
    pub channels: usize,
    pub mirror: usize,
    pub arrays: usize,
    rows: usize,
    /// The size of the lists of added particles.
    added_words: usize,
}

impl Layout {
    pub fn new(program: &Program) -> Self {
        let (channels, cells) = (program.row_width(), Field::end(&program.channels));
        let arrays = channels + 2 * cells;
        let added_words = rows_of(ADDED_LISTS - 1).end * program.added_words();
        Self {
            channels,
            mirror: channels + cells,
            arrays,
            rows: arrays + Field::end(&program.arrays),
            added_words,
        }
    }

    /// The size of the store.
    pub fn bytes(&self, capacity: u32, pipelines: &[Pipeline]) -> u64 {
        let viewed = |it: &Pipeline| if it.needs.neighbours { VIEW_COLUMNS } else { it.needs.density.into() };
        let columns = 2 * self.channels as u64 + pipelines.iter().map(viewed).max().unwrap_or(0);
        4 * (self.rows as u64 + columns * u64::from(capacity)) + self.added_bytes(pipelines)
    }

    fn added_bytes(&self, pipelines: &[Pipeline]) -> u64 {
        4 * self.added_words as u64 * u64::from(pipelines.iter().any(|it| it.needs.adds))
    }
}

pub struct Memory {
    pub program: Arc<Program>,
    pub layout: Layout,
    /// With only its sizes and places filled in.
    pub frame: Frame,
    /// Zero unless a stage adds particles.
    pub added_bytes: u64,
    pub store: wgpu::Buffer,
    pub sums: wgpu::Buffer,
    pub frames: wgpu::Buffer,
    pub parameters: wgpu::Buffer,
    pub commits: wgpu::Buffer,
}

impl Memory {
    pub fn new(
        device: &Device,
        program: &Arc<Program>,
        pipelines: &[Pipeline],
        capacity: u32,
    ) -> Result<Self> {
        let (layout, row_width) = (Layout::new(program), program.row_width() as u32);
        let [rows, spare_rows, view] = [0, 1, 2].map(|sets| layout.rows as u32 + sets * row_width * capacity);
        let tint = program.tint.map_or(0, |tint| program.attributes[tint].offset as u32);
        let sums = program.reported_sums() + Field::end(&program.channels);
        let vectors = program.parameters.len()
            + 2 * program.grids.len()
            + program.arrays.len()
            + program.liquids.len()
            + 3;
        let commits = Source::Itself.index(program.channels.len() + 1) as u64;
        let (bytes, added_bytes) = (layout.bytes(capacity, pipelines), layout.added_bytes(pipelines));
        let added = ((bytes - added_bytes) / 4) as u32;
        let allocate = || Self {
            program: program.clone(),
            layout,
            frame: Frame { capacity, row_width, rows, spare_rows, view, tint, added, ..Frame::default() },
            added_bytes,
            store: device.buffer("store", STORAGE, bytes),
            sums: device.buffer("custom sums", STORAGE, 8 * sums as u64),
            frames: device.buffer("frames", UNIFORM, 2 * UNIFORM_STRIDE),
            parameters: device.buffer("parameters", UNIFORM, 16 * vectors as u64),
            commits: device.buffer("commits", UNIFORM, commits * UNIFORM_STRIDE),
        };
        device
            .allocate(allocate)
            .map_err(|_| Error::Device(format!("it has not the {} MB for the program", bytes >> 20)))
    }

    pub fn bytes(&self) -> u64 {
        [&self.store, &self.sums, &self.frames, &self.parameters, &self.commits]
            .map(wgpu::Buffer::size)
            .iter()
            .sum()
    }

    /// The byte at which a column of the rows starts.
    fn column(&self, column: usize) -> u64 {
        4 * (u64::from(self.frame.rows) + column as u64 * u64::from(self.frame.capacity))
    }

    /// The byte at which a channel starts, and how many it has.
    pub fn channel(&self, channel: usize) -> (u64, u64) {
        let range = self.program.channels[channel].range();
        (4 * (self.layout.channels + range.start) as u64, 4 * range.len() as u64)
    }

    /// Writes what never changes, and for the rest what is saved, or else the initial values.
    pub fn fill(
        &self,
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        saved: &Saved,
        held: u32,
    ) -> Result<()> {
        let program = &self.program;
        let mut runs = vec![(0, program.initial_row())];
        for field in &program.attributes {
            for (k, &initial) in field.initial.iter().enumerate() {
                let values = saved.attribute(field).unwrap_or_default().iter().skip(k).step_by(field.width());
                let column = values.copied().chain(std::iter::repeat(initial)).take(held as usize);
                runs.push((self.column(field.offset + k), column.collect()));
            }
        }
        let mut commits = Vec::new();
        for (channel, field) in program.channels.iter().enumerate() {
            runs.push((self.channel(channel).0, saved.channel(program, channel)));
            commits
                .extend(Source::ALL.map(|source| (source.index(channel) as u64, self.commit(field, source))));
        }
        let runs = runs.iter().map(|(start, numbers)| (&self.store, *start, cast_slice(numbers)));
        let commits =
            commits.iter().map(|(number, commit)| (&self.commits, number * UNIFORM_STRIDE, bytes_of(commit)));
        device.write_once(encoder, &runs.chain(commits).collect::<Vec<_>>())
    }

    /// Gives the slots from the `first` on these rows.
    pub fn write_rows(
        &self,
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        first: u32,
        rows: &[f32],
    ) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let width = self.program.row_width();
        let columns = Vec::from_iter(
            (0..width).map(|column| Vec::from_iter(rows[column..].iter().step_by(width).copied())),
        );
        let writes = columns.iter().enumerate().map(|(column, values)| {
            (&self.store, self.column(column) + 4 * u64::from(first), cast_slice(values))
        });
        device.write_once(encoder, &writes.collect::<Vec<_>>())
    }

    fn commit(&self, channel: &Field, source: Source) -> Commit {
        let region = if matches!(source, Source::Mirror) { self.layout.mirror } else { self.layout.channels };
        Commit {
            initial: std::array::from_fn(|k| channel.initial.get(k).copied().unwrap_or(0.0)),
            first: (self.layout.channels + channel.offset) as u32,
            source: (region + channel.offset) as u32,
            first_sum: (self.program.reported_sums() + channel.offset) as u32,
            count: channel.range().len() as u32,
            width: channel.width() as u32,
            clears: matches!(source, Source::Initial).into(),
            padding: [0; 2],
        }
    }

    /// Takes over the attributes and channels that an older program had under the same names and sizes.
    pub fn inherit(&self, encoder: &mut wgpu::CommandEncoder, old: &Self, held: u32) {
        let is_like = |a: &Field, b: &Field| (&a.name, a.width()) == (&b.name, b.width());
        let mut copy =
            |from, to, bytes| encoder.copy_buffer_to_buffer(&old.store, from, &self.store, to, bytes);
        for field in &self.program.attributes {
            if let Some(was) = old.program.attributes.iter().find(|was| is_like(was, field)) {
                for k in 0..field.width() {
                    copy(old.column(was.offset + k), self.column(field.offset + k), 4 * u64::from(held));
                }
            }
        }
        for (channel, field) in self.program.channels.iter().enumerate() {
            let was = old.program.channels.iter().position(|was| is_like(was, field));
            let cells = self.program.home_of(channel).cells();
            if let Some(was) = was.filter(|&was| old.program.home_of(was).cells() == cells) {
                copy(old.channel(was).0, self.channel(channel).0, self.channel(channel).1);
            }
        }
    }

    /// Reads runs of the store, each given by its first byte and its length, back as one.
    pub fn read(
        &self,
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        runs: &[(u64, u64)],
        arrived: impl FnOnce(Vec<f32>) + Send + 'static,
    ) {
        let bytes = runs.iter().map(|(_, length)| length).sum();
        let joined = device.buffer("custom values", Usage::COPY_SRC | Usage::COPY_DST, bytes);
        let mut end = 0;
        for &(start, length) in runs {
            encoder.copy_buffer_to_buffer(&self.store, start, &joined, end, length);
            end += length;
        }
        device.read(encoder, [(&joined, 0, bytes)], |[bytes]| arrived(pod_collect_to_vec(bytes)));
    }

    /// Reads back the channels, and the attributes of this many slots.
    pub fn save(
        &self,
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        held: u32,
        arrived: impl FnOnce(Saved) + Send + 'static,
    ) {
        let (program, held) = (self.program.clone(), held as usize);
        let columns = (0..program.row_width()).map(|column| (self.column(column), 4 * held as u64));
        let runs: Vec<_> =
            columns.chain((0..program.channels.len()).map(|channel| self.channel(channel))).collect();
        self.read(device, encoder, &runs, move |numbers| {
            let (columns, cells) = numbers.split_at(program.row_width() * held);
            let attribute = |field: &Field| {
                let row = |slot| field.range().map(move |column| columns[column * held + slot]);
                Stored::new(field, UVec3::ZERO, (0..held).flat_map(row).collect())
            };
            let channel = |(index, field): (usize, &Field)| {
                Stored::new(field, program.home_of(index).cells(), cells[field.range()].into())
            };
            arrived(Saved {
                attributes: program.attributes.iter().map(attribute).collect(),
                channels: program.channels.iter().enumerate().map(channel).collect(),
            });
        });
    }
}

/// The uniform that `generate.rs` calls `Parameters`.
pub fn parameters(inputs: &crate::custom::Inputs) -> Vec<Vec4> {
    let poses =
        inputs.grids.iter().flat_map(|grid| [grid.pose().position.extend(0.0), grid.pose().rotation.into()]);
    let arrays = inputs.program.arrays.iter().enumerate();
    let lengths =
        arrays.map(|(index, array)| Vec4::splat((inputs.items(index).len() / array.width()) as f32));
    let liquids = inputs.liquids.iter().map(|&number| Vec4::splat(number.into()));
    let own = poses.chain([Vec4::ZERO]).chain(lengths).chain([Vec4::ZERO]).chain(liquids);
    inputs.parameters.iter().copied().chain(own).collect()
}
