//! Water that sleeps: each island is fitted when it is first seen, and kept on the device while it is in use.

mod pages;
mod pieces;
mod water;

use std::collections::{HashMap, HashSet};

use floe::DrawParticle;
use floe_gpu::Kernel;
use glam::Vec3;

pub(crate) use self::pages::Batch;
use self::pages::Pages;
pub use self::water::StillWater;
use crate::camera::CameraUniform;
use crate::cloud::{Cloud, KERNEL_RADIUS, PieceFrame};
use crate::error::{Error, require};
use crate::gpu::{Bindings, Recorder, Scratch, buffer_with, groups_for_many, kernels, uniform};
use crate::liquid::Liquid;
use crate::particles::{max_particles, upload};
use crate::sight::{MARGIN, Sight, Sights};

/// An island that no camera has needed for this many updates is given up. With fewer, a look back has it fitted
/// again; with more, a walk through a level holds more memory.
const MAX_UNSEEN_UPDATES: u32 = 600;

/// An island that is on the device.
struct Kept {
    unseen_updates: u32,
    pieces: Vec<(u32, PieceFrame)>,
}

/// The islands that one camera needs.
pub(crate) struct Needed {
    pub ids: Vec<u64>,
    /// The particles of those that are not kept yet.
    fetched: Vec<(u64, Vec<DrawParticle>)>,
}

pub(crate) struct Still {
    gather: Kernel,
    islands: Vec<StillWater>,
    /// What is wrong with `islands`.
    fault: Option<Error>,
    /// Their bounds, as `still_boxes` in `foam/step.wgsl`.
    pub boxes: wgpu::Buffer,
    kept: HashMap<u64, Kept>,
    pages: Pages,
    /// The spacing, the way up and the opaque liquids that the kept ellipsoids were fitted with.
    fitted_with: (f32, Vec3, u32),
}

impl Still {
    pub fn new(device: &wgpu::Device) -> Self {
        let [gather] = kernels(device, "still/gather", ["gather"]);
        Self {
            gather,
            islands: Vec::new(),
            fault: None,
            boxes: boxes_of(device, &[]),
            kept: HashMap::new(),
            pages: Pages::new(max_particles(device)),
            fitted_with: (0.0, Vec3::ZERO, 0),
        }
    }

    pub fn set(&mut self, device: &wgpu::Device, islands: &[StillWater]) {
        let key = |island: &StillWater| (island.id, island.bounds, island.count);
        if islands.iter().map(key).eq(self.islands.iter().map(key)) {
            return;
        }
        let mut ids = HashSet::new();
        let check = |island: &StillWater| {
            require(ids.insert(island.id), "the id of still water", "unique", island.id)?;
            island.check(self.pages.max_records)
        };
        self.fault = islands.iter().try_for_each(check).err();
        self.kept.retain(|id, _| ids.contains(id));
        (self.islands, self.boxes) = (islands.to_vec(), boxes_of(device, islands));
    }

    pub fn check(&self) -> Result<(), Error> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    pub fn bytes(&self) -> u64 {
        self.pages.bytes()
    }

    /// Once an update: gives up what has gone, what has long been unseen, and what no longer fits `liquid`.
    pub fn age(&mut self, recorder: &mut Recorder, liquid: &Liquid) {
        let (spacing, up, opaque) = self.fitted_with;
        if spacing != liquid.spacing
            || up.distance(liquid.up) > 0.01
            || opaque != liquid.palette.opaque_liquids
        {
            self.kept.clear();
            self.fitted_with = (liquid.spacing, liquid.up, liquid.palette.opaque_liquids);
        }
        self.kept.retain(|_, kept| {
            kept.unseen_updates += 1;
            kept.unseen_updates <= MAX_UNSEEN_UPDATES
        });
        self.pages.retain(recorder, |id| self.kept.contains_key(&id));
    }

    fn within(&self, sight: Sight, margin: f32) -> impl Iterator<Item = &StillWater> {
        self.islands.iter().filter(move |island| island.count > 0 && sight.touches(island.bounds, margin))
    }

    /// Apart from [`keep`](Self::keep), so that an error comes before anything is recorded.
    pub fn needed_for(&self, sight: Sight, spacing: f32) -> Result<Needed, Error> {
        self.check()?;
        let mut needed = Needed { ids: Vec::new(), fetched: Vec::new() };
        for island in self.within(sight, MARGIN * spacing) {
            needed.ids.push(island.id);
            if !self.kept.contains_key(&island.id) {
                needed.fetched.push((island.id, island.fetch(spacing)?));
            }
        }
        Ok(needed)
    }

    /// Fits the islands that are new, as many at once as a page holds. Gives what draws all that are needed.
    pub fn keep(
        &mut self,
        recorder: &mut Recorder,
        cloud: &Cloud,
        liquid: &Liquid,
        needed: &Needed,
    ) -> Vec<Batch> {
        if !needed.fetched.is_empty() {
            self.pages.retain(recorder, |id| self.kept.contains_key(&id));
        }
        let (mut counts, mut particles) = (Vec::new(), Vec::new());
        for (id, fetched) in &needed.fetched {
            if particles.len() + fetched.len() > self.pages.max_records as usize {
                self.fit(
                    recorder,
                    cloud,
                    liquid,
                    &std::mem::take(&mut counts),
                    &std::mem::take(&mut particles),
                );
            }
            counts.push((*id, fetched.len() as u32));
            particles.extend_from_slice(fetched);
            self.kept.insert(*id, Kept { unseen_updates: 0, pieces: pieces::frames_of(fetched) });
        }
        self.fit(recorder, cloud, liquid, &counts, &particles);
        for id in &needed.ids {
            self.kept.entry(*id).and_modify(|kept| kept.unseen_updates = 0);
        }
        self.pages.batches(recorder.device, &needed.ids)
    }

    fn fit(
        &mut self,
        recorder: &mut Recorder,
        cloud: &Cloud,
        liquid: &Liquid,
        counts: &[(u64, u32)],
        particles: &[DrawParticle],
    ) {
        if particles.is_empty() {
            return;
        }
        let (device, count) = (recorder.device, particles.len() as u32);
        let (page, first) = self.pages.allocate(recorder, counts);
        // The working memory is dropped here, and freed once the device is done with it.
        let drawn = upload(device, particles);
        let mut bindings =
            cloud.sort_apart(recorder, &mut Scratch::default(), &drawn, &liquid.sized_for(count));
        bindings.set("new_still_particles", &page).set("destination", &uniform(device, &[first, 0, 0, 0]));
        cloud.fit_still(recorder, &bindings, count);
    }

    /// The frames of the needed pieces of ice, each with its piece's number.
    pub fn pieces<'a>(&'a self, needed: &'a Needed) -> impl Iterator<Item = &'a (u32, PieceFrame)> {
        needed.ids.iter().filter_map(|id| self.kept.get(id)).flat_map(|kept| &kept.pieces)
    }

    /// A grid of the kept particles around a camera's near plane, if there may be any.
    pub fn around_near_plane(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        (cloud, liquid): (&Cloud, &Liquid),
        camera: &CameraUniform,
    ) -> Option<Bindings> {
        let (device, sight) = (recorder.device, Sight::near_plane(camera));
        let ids: Vec<_> =
            self.within(sight, KERNEL_RADIUS * liquid.spacing).map(|island| island.id).collect();
        let batches = self.pages.batches(device, &ids);
        if batches.is_empty() {
            return None;
        }
        // A slab two radii thick, with a border for slanted sides, at twice the rest density.
        let slab = (sight.near_size() / liquid.spacing + 8.0 * KERNEL_RADIUS).element_product()
            * 4.0
            * KERNEL_RADIUS;
        let all = batches.iter().fold(0, |all: u32, batch| all.saturating_add(batch.count));
        let room = (slab as u32).min(all).min(self.pages.max_records);
        let bytes = DrawParticle::HEADER_BYTES + u64::from(room) * size_of::<DrawParticle>() as u64;
        let gathered = scratch.buffer(device, "floe gathered", bytes);
        recorder.clear(&gathered, DrawParticle::HEADER_BYTES);

        let mut bindings = Bindings::default();
        bindings.set("gathered", &gathered).set("liquid", &uniform(device, liquid));
        bindings.set("sights", &uniform(device, &Sights::of(sight).uniform()));
        let mut pass = recorder.compute("read scene");
        for batch in &batches {
            pass.run(&self.gather, groups_for_many(batch.count), batch.bind(&mut bindings));
        }
        drop(pass);
        Some(cloud.sort_apart(recorder, scratch, &gathered, &liquid.sized_for(room)))
    }
}

fn boxes_of(device: &wgpu::Device, islands: &[StillWater]) -> wgpu::Buffer {
    // A binding must hold at least one element, so an empty box comes first.
    let bounds = islands.iter().filter(|island| island.count > 0).map(|island| island.bounds);
    let bounds = std::iter::once((Vec3::MAX, Vec3::MIN)).chain(bounds);
    let boxes: Vec<_> = bounds.map(|(min, max)| [min.extend(0.0), max.extend(0.0)]).collect();
    buffer_with(device, "floe still boxes", wgpu::BufferUsages::STORAGE, bytemuck::cast_slice(&boxes))
}
