//! Device memory for still particles. Islands share a few large buffers, so that a pass needs one dispatch for
//! each buffer however many islands it draws.

use std::collections::HashMap;
use std::ops::Range;

use crate::gpu::{
    Bindings, ComputePass, Recorder, SourceKernel, buffer_with, groups_for_many, storage_buffer,
};

const RECORD_BYTES: u64 = 48;

struct Page {
    buffer: wgpu::Buffer,
    /// The records of each island, by its id.
    islands: HashMap<u64, Range<u32>>,
    /// The first record after all that have been handed out.
    end: u32,
}

impl Page {
    fn capacity(&self) -> u32 {
        (self.buffer.size() / RECORD_BYTES) as u32
    }

    fn live(&self) -> u32 {
        self.islands.values().map(|range| range.end - range.start).sum()
    }

    /// Moves the islands to the front of a new buffer with room for `more` records, and a quarter to spare.
    fn repack(&mut self, recorder: &mut Recorder, more: u32, max_records: u32) {
        let needed = self.live() + more;
        let buffer = records(recorder.device, (needed + needed / 4).min(max_records));
        let mut ranges: Vec<_> = self.islands.values_mut().collect();
        ranges.sort_unstable_by_key(|range| range.start);
        self.end = 0;
        for range in ranges {
            let count = range.end - range.start;
            let [from, to, bytes] = [range.start, self.end, count].map(|it| RECORD_BYTES * u64::from(it));
            recorder.encoder.copy_buffer_to_buffer(&self.buffer, from, &buffer, to, bytes);
            *range = self.end..self.end + count;
            self.end += count;
        }
        self.buffer = buffer;
    }
}

fn records(device: &wgpu::Device, count: u32) -> wgpu::Buffer {
    storage_buffer(device, "floe still water", RECORD_BYTES * u64::from(count))
}

/// Some islands of one page, for a pass to draw.
pub(crate) struct Batch {
    particles: wgpu::Buffer,
    spans: wgpu::Buffer,
    pub count: u32,
}

impl Batch {
    /// Sets `still_particles` and `still_spans`.
    pub fn bind<'a>(&self, bindings: &'a mut Bindings) -> &'a mut Bindings {
        bindings.set("still_particles", &self.particles).set("still_spans", &self.spans)
    }
}

impl SourceKernel {
    /// Runs a kernel that strides over at most so many moving particles, and then over each batch of still ones.
    /// `lanes` threads share a particle.
    pub fn run(
        &self,
        pass: &mut ComputePass,
        (moving, still): (u32, &[Batch]),
        lanes: u32,
        bindings: &mut Bindings,
    ) {
        pass.run(&self.moving, groups_for_many(moving.saturating_mul(lanes)), bindings);
        for batch in still {
            pass.run(&self.still, groups_for_many(batch.count.saturating_mul(lanes)), batch.bind(bindings));
        }
    }
}

pub(super) struct Pages {
    pages: Vec<Page>,
    /// The most that one page holds.
    pub max_records: u32,
}

impl Pages {
    pub fn new(max_records: u32) -> Self {
        Self { pages: Vec::new(), max_records }
    }

    pub fn bytes(&self) -> u64 {
        self.pages.iter().map(|page| page.buffer.size()).sum()
    }

    /// Makes room for islands, given as ids and counts, one after another. Gives the buffer and the first record.
    pub fn allocate(&mut self, recorder: &mut Recorder, islands: &[(u64, u32)]) -> (wgpu::Buffer, u32) {
        let total: u32 = islands.iter().map(|&(_, count)| count).sum();
        let roomy = self.pages.iter().position(|page| page.live() + total <= self.max_records);
        let index = roomy.unwrap_or_else(|| {
            self.pages.push(Page {
                buffer: records(recorder.device, total),
                islands: HashMap::new(),
                end: 0,
            });
            self.pages.len() - 1
        });
        let page = &mut self.pages[index];
        if page.end + total > page.capacity() {
            page.repack(recorder, total, self.max_records);
        }
        let first = page.end;
        for &(id, count) in islands {
            page.islands.insert(id, page.end..page.end + count);
            page.end += count;
        }
        (page.buffer.clone(), first)
    }

    /// Frees the islands that are not wanted, and shrinks each page that is then over a third empty.
    pub fn retain(&mut self, recorder: &mut Recorder, wanted: impl Fn(u64) -> bool) {
        self.pages.retain_mut(|page| {
            page.islands.retain(|&id, _| wanted(id));
            let live = page.live();
            if live > 0 && 3 * live < 2 * page.capacity() {
                page.repack(recorder, 0, self.max_records);
            }
            live > 0
        });
    }

    pub fn batches(&self, device: &wgpu::Device, ids: &[u64]) -> Vec<Batch> {
        let batch = |page: &Page| {
            let mut ranges: Vec<_> = ids.iter().filter_map(|id| page.islands.get(id)).collect();
            ranges.sort_unstable_by_key(|range| range.start);
            // As `Span` in `record.wgsl`. Neighbours in the page share one.
            let (mut spans, mut count) = (Vec::<[u32; 2]>::new(), 0);
            for range in ranges {
                count += range.end - range.start;
                spans.pop_if(|&mut [_, index_after]| index_after == range.start);
                spans.push([count, range.end]);
            }
            let (usage, spans) = (wgpu::BufferUsages::STORAGE, bytemuck::cast_slice(&spans));
            (count > 0).then(|| Batch {
                particles: page.buffer.clone(),
                spans: buffer_with(device, "floe still spans", usage, spans),
                count,
            })
        };
        self.pages.iter().filter_map(batch).collect()
    }
}

#[cfg(test)]
#[test]
fn record_size_matches_the_shader() {
    assert_eq!(crate::gpu::testing::wgsl_size("still/record", "StillParticle"), RECORD_BYTES);
}
