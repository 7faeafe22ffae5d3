//! Times passes with the device's own clock.

const MOST_PASSES: u32 = 48;

pub(crate) struct PassTimer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    names: Vec<&'static str>,
}

impl PassTimer {
    /// The size of what [`resolve`](Self::resolve) writes.
    pub const BYTES: u64 = MOST_PASSES as u64 * 16;

    pub fn new(device: &wgpu::Device) -> Option<Self> {
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("floe pass times"),
                ty: wgpu::QueryType::Timestamp,
                count: 2 * MOST_PASSES,
            }),
            resolved: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("floe pass times"),
                size: Self::BYTES,
                usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            }),
            names: Vec::new(),
        })
    }

    pub fn restart(&mut self) {
        self.names.clear();
    }

    fn first_query(&mut self, name: &'static str) -> Option<u32> {
        let pass = self.names.len() as u32;
        (pass < MOST_PASSES).then(|| {
            self.names.push(name);
            2 * pass
        })
    }

    pub fn compute_pass(&mut self, name: &'static str) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let first = self.first_query(name)?;
        Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }

    pub fn render_pass(&mut self, name: &'static str) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let first = self.first_query(name)?;
        Some(wgpu::RenderPassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }

    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder, into: &wgpu::Buffer, offset: u64) {
        encoder.resolve_query_set(&self.queries, 0..2 * self.names.len() as u32, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, into, offset, Self::BYTES);
    }

    /// Milliseconds for each name, in order of first use. Passes that share a name are added up.
    pub fn read(&self, resolved: &[u8], nanoseconds_per_tick: f32) -> Vec<(&'static str, f64)> {
        let mut times: Vec<(&'static str, f64)> = Vec::new();
        for (&name, stamps) in self.names.iter().zip(resolved.chunks_exact(16)) {
            let [begin, end]: [u64; 2] = bytemuck::pod_read_unaligned(stamps);
            let ms = end.saturating_sub(begin) as f64 * f64::from(nanoseconds_per_tick) * 1e-6;
            match times.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total += ms,
                None => times.push((name, ms)),
            }
        }
        times
    }
}
