//! What the renderer takes from either backend.

use std::sync::Arc;

use bevy::prelude::*;
use floe::{DrawParticle, custom::Map};
use floe_render::ParticleSource;

use super::{resource::Floe, submitter::Submitter, waters::Waters};
use crate::schedules::{Phase, Run};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Run::Show, send.after(Phase::Record));
}

#[derive(Clone)]
pub(crate) enum Particles {
    InMemory(Arc<Vec<DrawParticle>>),
    OnDevice(wgpu::Buffer, u32),
}

impl Particles {
    pub fn is_empty(&self) -> bool {
        match self {
            Self::InMemory(particles) => particles.is_empty(),
            Self::OnDevice(_, at_most) => *at_most == 0,
        }
    }

    pub fn source(&self) -> ParticleSource<'_> {
        match self {
            Self::InMemory(particles) => ParticleSource::Slice(particles),
            Self::OnDevice(buffer, at_most) => ParticleSource::Buffer { buffer, at_most: *at_most },
        }
    }
}

#[derive(Clone)]
pub(crate) enum Texels {
    InMemory(Arc<Map>),
    OnDevice(wgpu::Texture),
}

/// The particles that are awake, at `blend` between the last two ticks, and on a GPU what submits them.
pub(crate) fn awake(floe: &mut Floe, blend: f32) -> (Particles, Option<Submitter>) {
    let engine = floe.engine_mut();
    let Some(submitter) = engine.submitter.clone().filter(|_| engine.as_cpu().is_none()) else {
        let mut particles = Vec::new();
        engine.as_cpu().expect("water with no submitter is on the CPU").draw_awake(blend, &mut particles);
        return (Particles::InMemory(Arc::new(particles)), None);
    };
    let copy = engine.shown[1].take();
    let (water, encoder) = engine.as_gpu().expect("only water on a GPU has a submitter");
    let (drawn, at_most) = water.awake_buffer(encoder, blend);
    let copy = copy.filter(|copy| copy.size() == drawn.size()).unwrap_or_else(|| {
        submitter.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some("floe shown"),
            size: drawn.size(),
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    });
    let bytes = DrawParticle::HEADER_BYTES + u64::from(at_most) * size_of::<DrawParticle>() as u64;
    encoder.copy_buffer_to_buffer(drawn, 0, &copy, 0, bytes);
    engine.shown[1] = engine.shown[0].replace(copy.clone());
    (Particles::OnDevice(copy, at_most), Some(submitter))
}

/// The same for a second time in one frame, when that replaces the first.
pub(crate) fn awake_again(floe: &mut Floe, blend: f32) -> (Particles, Option<Submitter>) {
    // The other copy may still be in the render thread's hands.
    floe.engine_mut().shown.swap(0, 1);
    let awake = awake(floe, blend);
    floe.engine_mut().send();
    awake
}

/// A channel's size in cells, and its values.
pub(crate) fn texels(floe: &mut Floe, channel: &str) -> floe::Result<(UVec3, Texels)> {
    let engine = floe.engine_mut();
    if let Some(water) = engine.as_cpu() {
        return water.channel(channel).map(|map| (map.grid().cells(), Texels::InMemory(map.into())));
    }
    let (water, encoder) = engine.as_gpu().expect("water that is not on the CPU is on a GPU");
    let texture = water.channel_texture(encoder, channel)?;
    let cells = UVec3::new(texture.width(), texture.height(), texture.depth_or_array_layers());
    Ok((cells, Texels::OnDevice(texture)))
}

fn send(mut waters: Waters) {
    waters.iter_mut().for_each(|floe| floe.engine_mut().send());
}
