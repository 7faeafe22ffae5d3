//! Animated GIF with one palette for all frames, so that nothing flickers and what stands still
//! is stored once.

use std::io::Write;

use anyhow::{Result, ensure};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ImageFormat, RgbImage};
use indicatif::HumanBytes;

use super::palette::{Palette, Swatches};
use crate::atomic_write::AtomicWrite;
use crate::progress;

/// What a frame of foaming water takes for each pixel while it waits.
const BYTES_PER_PIXEL: f64 = 1.25;

/// Refuses a film that makes no good GIF, or whose frames would not fit in memory.
pub fn check((width, height): (u32, u32), fps: u32, frames: u64) -> Result<()> {
    ensure!(fps <= 30, "viewers slow down a GIF of {fps} frames a second; use --fps 30 or an .mp4");
    let room = sysinfo::System::new().map_or(u64::MAX, |mut system| {
        system.refresh_memory();
        system.available_memory().min(system.cgroup_limits().map_or(u64::MAX, |it| it.total_memory))
    });
    let wanted = (BYTES_PER_PIXEL * f64::from(width * height) * frames as f64) as u64;
    // A limit on the process shows only when it asks.
    ensure!(
        wanted <= room && Vec::<u8>::new().try_reserve(wanted as usize).is_ok(),
        "a GIF of {frames} frames needs {} of memory, which is more than there is; write an .mp4, or lower \
         --size, --fps or --seconds",
        HumanBytes(wanted)
    );
    Ok(())
}

pub struct Gif {
    output: AtomicWrite,
    fps: u32,
    /// The frames wait as PNG until all their colours are known.
    frames: Vec<Vec<u8>>,
    swatches: Swatches,
}

impl Gif {
    pub fn new(output: AtomicWrite, fps: u32) -> Self {
        Self { output, fps, frames: Vec::new(), swatches: Swatches::default() }
    }

    pub fn add(&mut self, frame: &RgbImage) -> Result<()> {
        let mut png = Vec::new();
        frame.write_with_encoder(PngEncoder::new_with_quality(
            &mut png,
            CompressionType::Fast,
            FilterType::Up,
        ))?;
        self.frames.push(png);
        self.swatches.add(frame);
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        let palette = Palette::new(&self.swatches);
        self.output.write(|file| encode(&self.frames, &palette, self.fps, file))
    }
}

fn encode(frames: &[Vec<u8>], palette: &Palette, fps: u32, file: &mut dyn Write) -> Result<()> {
    let decode =
        |png: &[u8]| image::load_from_memory_with_format(png, ImageFormat::Png).map(|it| it.into_rgb8());
    let Some(first) = frames.first() else { return Ok(()) };
    let (width, height) = decode(first)?.dimensions();
    let (width, height) = (u16::try_from(width)?, u16::try_from(height)?);
    let mut encoder = gif::Encoder::new(file, width, height, &palette.bytes())?;
    encoder.set_repeat(gif::Repeat::Infinite)?;

    // GIF counts in hundredths of a second, so the delays take turns to keep the pace.
    let start = |frame: usize| (100 * frame + fps as usize / 2) / fps as usize;
    let bar = progress::bar(frames.len() as u64).with_message("writing the GIF");
    let mut shown = vec![Palette::UNUSED; usize::from(width) * usize::from(height)];
    for (number, png) in bar.wrap_iter(frames.iter().enumerate()) {
        let mut changes = palette.dither(&decode(png)?);
        for (new, old) in changes.iter_mut().zip(&mut shown) {
            if std::mem::replace(old, *new) == *new {
                *new = Palette::UNUSED;
            }
        }
        let mut frame = gif::Frame::from_indexed_pixels(width, height, changes, Some(Palette::UNUSED));
        frame.delay = (start(number + 1) - start(number)) as u16;
        frame.dispose = gif::DisposalMethod::Keep;
        encoder.write_frame(&frame)?;
    }
    encoder.into_inner()?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use image::AnimationDecoder;

    use super::*;

    #[test]
    fn frames_keep_their_colours_and_their_pace() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.gif");
        let picture = |time: u32| {
            let colour = |x, y| if x / 8 == time { [200, 30, 30] } else { [20, 2 * x as u8, 4 * y as u8] };
            RgbImage::from_fn(96, 48, |x, y| colour(x, y).into())
        };
        let mut gif = Gif::new(AtomicWrite::new(&path).unwrap(), 30);
        (0..6).for_each(|time| gif.add(&picture(time)).unwrap());
        gif.finish().unwrap();

        let file = std::io::Cursor::new(std::fs::read(path).unwrap());
        let frames =
            image::codecs::gif::GifDecoder::new(file).unwrap().into_frames().collect_frames().unwrap();
        assert_eq!(frames.iter().map(|frame| frame.delay().numer_denom_ms().0).sum::<u32>(), 200);
        for (time, frame) in (0..).zip(&frames) {
            for (got, wanted) in frame.buffer().pixels().zip(picture(time).pixels()) {
                assert!(
                    (0..3).all(|channel| got[channel].abs_diff(wanted[channel]) < 20),
                    "{got:?} {wanted:?}"
                );
            }
        }
    }
}
