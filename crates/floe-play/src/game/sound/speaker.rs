//! Plays the synthesiser on the default audio device. With none, the game is silent.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use anyhow::{Context, bail};
use bevy::prelude::*;
use cpal::{
    FromSample, SampleFormat, SizedSample,
    traits::{DeviceTrait, HostTrait, StreamTrait},
};

use super::{Ambience, Cue, Synth};
use crate::game::{
    loading::{Loading, Task},
    progress::Phase,
};

/// Whether the player has turned the sound off.
#[derive(Default, Resource)]
pub struct Muted(pub bool);

/// What the game tells the audio thread.
enum Order {
    Play(Cue),
    Set(Ambience),
}

struct Speaker {
    orders: SyncSender<Order>,
    _stream: cpal::Stream,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Muted>();
    match open() {
        Ok(speaker) => _ = app.insert_non_send(speaker).add_systems(PostUpdate, send),
        Err(error) => debug!("there is no sound: {error:#}"),
    }
}

fn open() -> anyhow::Result<Speaker> {
    // ALSA would print a page of errors on a machine with no sound card.
    #[cfg(target_os = "linux")]
    let _errors = alsa::Output::local_error_handler()?;
    let device = cpal::default_host().default_output_device().context("no device")?;
    let config = device.default_output_config()?;
    let (orders, inbox) = sync_channel(256);
    let stream = match config.sample_format() {
        SampleFormat::F32 => stream::<f32>(&device, config.into(), inbox),
        SampleFormat::F64 => stream::<f64>(&device, config.into(), inbox),
        SampleFormat::I16 => stream::<i16>(&device, config.into(), inbox),
        SampleFormat::I24 => stream::<cpal::I24>(&device, config.into(), inbox),
        SampleFormat::I32 => stream::<i32>(&device, config.into(), inbox),
        SampleFormat::U16 => stream::<u16>(&device, config.into(), inbox),
        format => bail!("the device takes samples of {format}"),
    }?;
    stream.play()?;
    Ok(Speaker { orders, _stream: stream })
}

fn stream<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: cpal::StreamConfig,
    inbox: Receiver<Order>,
) -> Result<cpal::Stream, cpal::Error> {
    let (mut synth, channels) = (Synth::new(config.sample_rate), usize::from(config.channels).max(1));
    let fill = move |buffer: &mut [T], _: &cpal::OutputCallbackInfo| {
        for order in inbox.try_iter() {
            match order {
                Order::Play(cue) => synth.play(cue),
                Order::Set(ambience) => synth.set_ambience(ambience),
            }
        }
        for (frame, [left, right]) in buffer.chunks_mut(channels).zip(&mut synth) {
            let sides = if channels == 1 { [left.midpoint(right); 2] } else { [left, right] };
            for (channel, sample) in frame.iter_mut().enumerate() {
                *sample = T::from_sample(sides.get(channel).copied().unwrap_or(0.0));
            }
        }
    };
    device.build_output_stream(config, fill, |error| debug!("the sound stumbled: {error}"), None)
}

fn send(
    speaker: NonSend<Speaker>,
    (muted, phase, loading): (Res<Muted>, Res<State<Phase>>, Res<Loading>),
    ambience: Res<Ambience>,
    mut cues: MessageReader<Cue>,
) {
    let is_heard = !muted.0 && *phase != Phase::Paused && loading.task == Task::Done;
    let cues = cues.read().filter(|_| is_heard).map(|cue| Order::Play(*cue));
    for order in cues.chain([Order::Set(if is_heard { *ambience } else { default() })]) {
        // A device that has stalled or gone must not hold up the game.
        _ = speaker.orders.try_send(order);
    }
}
