//! `bodies.csv`: where each named free body is at each tick.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use floe::Pose;
use floe_scene::Player;

use crate::atomic_write::{AtomicWrite, cannot_write};
use crate::outputs::Kind;
use crate::progress::seconds_at;

const HEADER: &str = "time,name,x,y,z,qx,qy,qz,qw\n";
pub const BODIES: Kind = Kind { name: "bodies.csv", mark: HEADER.trim_ascii_end().as_bytes() };

/// Rows wait in memory until [`flush`](Self::flush), so that writing stays off the stopwatch.
pub struct BodyLog {
    path: PathBuf,
    /// What the file starts with, until it has been started.
    opening: Option<String>,
    rows: Vec<(u64, String, Pose)>,
}

impl BodyLog {
    /// Starts with the rows that the folder has.
    pub fn open(folder: &Path) -> Self {
        let path = folder.join(BODIES.name);
        Self { opening: Some(fs::read_to_string(&path).unwrap_or_default()), path, rows: Vec::new() }
    }

    pub fn keep_before(&mut self, tick: u64) {
        let old = self.opening.take().unwrap_or_default();
        let time = |row: &str| row.split(',').next()?.parse::<f64>().ok();
        let limit = seconds_at(tick) - seconds_at(1) / 2.0;
        let earlier = old.split_inclusive('\n').filter(|row| time(row).is_some_and(|time| time < limit));
        self.opening = Some([HEADER].into_iter().chain(earlier).collect());
    }

    pub fn note(&mut self, tick: u64, player: &Player) {
        let bodies = player.solids().filter(|solid| solid.free);
        self.rows.extend(bodies.filter_map(|body| Some((tick, cell(body.name?), body.pose))));
    }

    pub fn flush(&mut self) -> Result<()> {
        if let Some(opening) = self.opening.take() {
            AtomicWrite::new(&self.path)?.write(|file| Ok(file.write_all(opening.as_bytes())?))?;
        }
        let rows = self.rows.drain(..).map(|(tick, name, pose)| {
            let ([x, y, z], [qx, qy, qz, qw]) = (pose.position.to_array(), pose.rotation.to_array());
            format!("{:.6},{name},{x},{y},{z},{qx},{qy},{qz},{qw}\n", seconds_at(tick))
        });
        append(&self.path, &rows.collect::<String>()).with_context(|| cannot_write(&self.path))
    }
}

/// Adds all of the text or none of it.
fn append(path: &Path, text: &str) -> io::Result<()> {
    let mut file = OpenOptions::new().append(true).open(path)?;
    let length = file.metadata()?.len();
    file.write_all(text.as_bytes()).inspect_err(|_| drop(file.set_len(length)))
}

/// A name as a cell that a spreadsheet shows as text, and does not run.
fn cell(name: &str) -> String {
    let guard = if name.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    if name.contains([',', '"', ';']) {
        format!("\"{guard}{}\"", name.replace('"', "\"\""))
    } else {
        format!("{guard}{name}")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_stay_text() {
        let cells = ["木箱", "=1+1", "-a,\"b\""].map(super::cell);
        assert_eq!(cells, ["木箱", "'=1+1", "\"'-a,\"\"b\"\"\""]);
    }
}
