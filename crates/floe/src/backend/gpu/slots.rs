//! How many particles the buffers have room for. That follows the water that is awake, once much of it sleeps.

use super::{GpuWater, buffers::Buffers, rows};
use crate::{device::Device, error::Result};

/// Room for this many is kept, since making it anew takes milliseconds.
const MIN_SLOTS: u32 = 1 << 18;

/// Room is given up when half of it has been ample for this long, s. It outlasts a nap.
const PATIENCE: f32 = 10.0;

pub struct Slots {
    pub least: u32,
    /// What would have been ample since the buffers became too large, and for how long they have been; s.
    peak: (u32, f32),
    /// Larger buffers for the tick that is being planned.
    grown: Option<Buffers>,
}

impl Slots {
    pub fn new() -> Self {
        Self { least: MIN_SLOTS, peak: (0, 0.0), grown: None }
    }

    /// Sees to it that the next tick has so many, with room to spare up to `most`.
    pub fn reserve(&mut self, device: &Device, buffers: &Buffers, wanted: u32, most: u32) -> Result<()> {
        if u64::from(wanted) > self.grown.as_ref().unwrap_or(buffers).capacity() {
            let ample = wanted.saturating_mul(2).min(most).max(wanted);
            self.grown = Some(Buffers::new(device, ample).or_else(|_| Buffers::new(device, wanted))?);
        }
        Ok(())
    }
}

impl GpuWater {
    /// Moves the particles into other buffers, if this many slots call for that.
    pub(super) fn fit_slots(&mut self, encoder: &mut wgpu::CommandEncoder, wanted: u32) -> Result<()> {
        let (held, mut smaller) = (self.held, None);
        let Self { slots, device, buffers, world, .. } = self;
        slots.reserve(device, buffers, wanted, world.awake_capacity())?;
        let enough = slots.peak.0.max(wanted.max(held).saturating_mul(3).div_ceil(2)).max(slots.least);
        // A host that has set an awake capacity has chosen its memory.
        let may_shrink = world.awake_capacity() == world.capacity() && !world.state.sleep.sleepers.is_empty();
        let is_roomy = may_shrink && 2 * u64::from(enough) <= buffers.capacity();
        slots.peak = if is_roomy { (enough, slots.peak.1 + world.tick_seconds()) } else { (0, 0.0) };
        if slots.peak.1 > PATIENCE {
            (slots.peak, smaller) = ((0, 0.0), Buffers::new(device, enough).ok());
        }
        let Some(mut new) = slots.grown.take().or(smaller) else { return Ok(()) };
        for ((from, start, length), (to, its_start, _)) in
            rows::runs(buffers, 0..held).into_iter().zip(rows::runs(&new, 0..held))
        {
            encoder.copy_buffer_to_buffer(from, start, to, its_start, length);
        }
        // These hold what the next tick starts from.
        std::mem::swap(&mut new.proxies, &mut buffers.proxies);
        std::mem::swap(&mut new.last_proxies, &mut buffers.last_proxies);
        std::mem::swap(&mut new.meshes, &mut buffers.meshes);
        (*buffers, self.preloaded) = (new, 0);
        self.pipelines.unbind();
        self.program.unbind();
        Ok(())
    }
}
