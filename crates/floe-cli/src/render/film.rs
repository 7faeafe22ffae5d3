//! Where rendered frames go, chosen by the extension of `--out`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use image::RgbImage;

use super::gif::{self, Gif};
use super::mp4::{Encoder, Mp4};
use crate::atomic_write::AtomicWrite;
use crate::outputs::{self, Folder, Kind};

const FRAME: Kind = Kind { name: "frame_#.png", mark: b"tEXtSoftware\0Floe" };

/// A film that has been found possible, and of which nothing is written yet.
pub enum Format {
    Still,
    Gif,
    Mp4(Encoder),
    Folder(Folder),
}

impl Format {
    /// `frames` is asked only for a GIF, since counting them reads the snapshot that a run resumes from.
    pub fn choose(
        path: &Path,
        inputs: &[PathBuf],
        size: (u32, u32),
        fps: u32,
        frames: impl FnOnce() -> u64,
    ) -> Result<Self> {
        let extension = path.extension().filter(|_| !path.is_dir()).unwrap_or_default();
        let format = match extension.to_string_lossy().to_lowercase().as_str() {
            "png" => Self::Still,
            "gif" => gif::check(size, fps, frames()).map(|()| Self::Gif)?,
            "mp4" => Self::Mp4(Encoder::find()?),
            "" => return Folder::open(path, &[FRAME], inputs).map(Self::Folder),
            other => bail!("cannot write .{other}: --out must end in .png, .gif or .mp4, or be a folder"),
        };
        outputs::check_file(path, inputs).map(|()| format)
    }
}

pub enum Film {
    /// Only the last frame.
    Still(PathBuf),
    Gif(Gif),
    Mp4(Mp4),
    Folder {
        folder: Folder,
        frames: u64,
    },
}

impl Film {
    pub fn start(format: Format, path: &Path, size: (u32, u32), fps: u32) -> Result<Self> {
        Ok(match format {
            Format::Still => Self::Still(path.into()),
            Format::Gif => Self::Gif(Gif::new(AtomicWrite::new(path)?, fps)),
            Format::Mp4(encoder) => Self::Mp4(Mp4::start(AtomicWrite::new(path)?, encoder, size, fps)?),
            Format::Folder(folder) => Self::Folder { folder, frames: 0 },
        })
    }

    pub fn is_still(&self) -> bool {
        matches!(self, Self::Still(_))
    }

    pub fn add(&mut self, frame: &RgbImage) -> Result<()> {
        match self {
            Self::Still(path) => write_png(frame, path),
            Self::Gif(gif) => gif.add(frame),
            Self::Mp4(mp4) => mp4.add(frame),
            Self::Folder { folder, frames } => {
                write_png(frame, &FRAME.path(&folder.path, *frames))?;
                *frames += 1;
                if *frames == 1 { folder.clear_from(1) } else { Ok(()) }
            }
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Gif(gif) => gif.finish(),
            Self::Mp4(mp4) => mp4.finish(),
            Self::Still(_) | Self::Folder { .. } => Ok(()),
        }
    }
}

fn write_png(frame: &RgbImage, path: &Path) -> Result<()> {
    AtomicWrite::new(path)?.write(|file| {
        let mut encoder = png::Encoder::new(file, frame.width(), frame.height());
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        encoder.add_text_chunk("Software".into(), "Floe".into())?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(frame)?;
        Ok(writer.finish()?)
    })
}
