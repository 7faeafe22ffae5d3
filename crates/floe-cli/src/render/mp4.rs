//! H.264 video, encoded by ffmpeg from frames on its standard input.

use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, anyhow};
use image::RgbImage;

use crate::atomic_write::AtomicWrite;

/// Most players need 4:2:0 colour, which needs even sides, and assume BT.709 primaries.
const ENCODING: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -pix_fmt yuv420p \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -movflags +faststart -f mp4";

/// Encoders of H.264, best first, with their options. Left to choose, an ffmpeg without the first writes MPEG-4 Part 2.
const ENCODERS: &[&str] =
    &["libx264 -crf 18", "libopenh264 -b:v 12M", "h264_videotoolbox -b:v 12M", "h264_mf -b:v 12M"];

const NO_FFMPEG: &str = "cannot start ffmpeg, which .mp4 needs; install it or write a .gif";

pub struct Encoder(&'static str);

impl Encoder {
    pub fn find() -> Result<Self> {
        let listing =
            Command::new("ffmpeg").args(["-v", "error", "-encoders"]).output().context(NO_FFMPEG)?;
        let listing = String::from_utf8_lossy(&listing.stdout);
        let names: Vec<_> = listing.lines().map(|line| line.split_whitespace().nth(1)).collect();
        let found = ENCODERS.iter().find(|encoder| names.contains(&encoder.split(' ').next()));
        found
            .map(|encoder| Self(encoder))
            .context("this ffmpeg has no H.264 encoder; install one with libx264, or write a .gif")
    }
}

pub struct Mp4 {
    ffmpeg: Ffmpeg,
    output: AtomicWrite,
}

impl Mp4 {
    pub fn start(
        output: AtomicWrite,
        Encoder(encoder): Encoder,
        (width, height): (u32, u32),
        fps: u32,
    ) -> Result<Self> {
        let log = tempfile::tempfile().context("cannot make a temporary file")?;
        let input = format!(
            "-y -v error -xerror -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i - -c:v {encoder}"
        );
        let mut command = Command::new("ffmpeg");
        command.args(input.split(' ')).args(ENCODING.split(' ')).arg(std::path::absolute(output.path())?);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log.try_clone()?);
        // Ctrl-C must not reach it: it finishes the file when its input ends.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let child = command.spawn().context(NO_FFMPEG)?;
        Ok(Self { ffmpeg: Ffmpeg { child, log }, output })
    }

    pub fn add(&mut self, frame: &RgbImage) -> Result<()> {
        let input = self.ffmpeg.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe.into());
        // If it has stopped reading, its own words say why.
        input
            .and_then(|input| input.write_all(frame))
            .or_else(|cause| self.ffmpeg.wait().and(Err(cause.into())))
    }

    pub fn finish(mut self) -> Result<()> {
        self.ffmpeg.wait()?;
        self.output.commit()
    }
}

struct Ffmpeg {
    child: Child,
    log: std::fs::File,
}

impl Ffmpeg {
    fn wait(&mut self) -> Result<()> {
        let status = self.child.wait()?;
        let mut log = Vec::new();
        self.log.rewind()?;
        self.log.read_to_end(&mut log)?;
        // Some versions report a full disk, and still exit with 0.
        if status.success() && log.is_empty() {
            return Ok(());
        }
        Err(anyhow!("ffmpeg could not write the video ({status}): {}", String::from_utf8_lossy(&log).trim()))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
