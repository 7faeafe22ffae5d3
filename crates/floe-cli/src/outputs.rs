//! Keeps what a run writes away from what it reads, from another run's files, and from the user's own.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::atomic_write::{AtomicWrite, cannot_write};

/// A file that a command writes into a folder. In its name, `#` stands for a tick's or a frame's number.
#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    /// Bytes near its start by which it is known as this command's work.
    pub mark: &'static [u8],
}

impl Kind {
    pub fn path(&self, folder: &Path, number: u64) -> PathBuf {
        folder.join(self.name.replace('#', &format!("{number:06}")))
    }

    /// The number in a file's name, if it has a name of this kind; `u64::MAX` if the kind has none.
    fn number(&self, path: &Path) -> Option<u64> {
        // Windows and macOS take names in any case for one.
        let name = path.file_name()?.to_str()?.to_lowercase();
        let Some((start, end)) = self.name.split_once('#') else {
            return (name == self.name).then_some(u64::MAX);
        };
        let digits = name.strip_prefix(start)?.strip_suffix(end)?;
        digits.parse().ok().filter(|number| format!("{number:06}") == digits)
    }

    fn is_marked(&self, path: &Path) -> bool {
        let mut start = Vec::new();
        path.is_file()
            && File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start)).is_ok()
            && start.windows(self.mark.len()).any(|bytes| bytes == self.mark)
    }
}

fn is_input(path: &Path, inputs: &[PathBuf]) -> bool {
    inputs.iter().any(|input| same_file::is_same_file(path, input).unwrap_or(false))
}

/// Refuses a file that cannot be written, or that the run reads.
pub fn check_file(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    ensure!(!is_input(path, inputs), "{}: the run reads it; name another file", cannot_write(path));
    AtomicWrite::new(path).map(drop)
}

/// A folder for one run's files.
pub struct Folder {
    pub path: PathBuf,
    kinds: Vec<Kind>,
    /// What an earlier run left, by number.
    old: Vec<(u64, PathBuf)>,
}

impl Folder {
    /// Refuses a folder in which a name of these kinds belongs to an input, or to any file but an earlier run's.
    pub fn open(path: &Path, kinds: &[Kind], inputs: &[PathBuf]) -> Result<Self> {
        AtomicWrite::new(&kinds[0].path(path, 0)).with_context(|| cannot_write(path))?;
        let mut old = Vec::new();
        for entry in fs::read_dir(path).with_context(|| cannot_write(path))? {
            let file = entry?.path();
            let Some((number, kind)) = kinds.iter().find_map(|kind| Some((kind.number(&file)?, kind))) else {
                continue;
            };
            ensure!(
                !is_input(&file, inputs),
                "{}: the run reads {}; name another folder",
                cannot_write(path),
                file.display()
            );
            ensure!(
                kind.is_marked(&file),
                "{}: {} has the name of an output, but is not known as one; move it, or name another folder",
                cannot_write(path),
                file.display()
            );
            old.push((number, file));
        }
        Ok(Self { path: path.into(), kinds: kinds.into(), old })
    }

    /// Whether another output of the run would get in this folder's way.
    pub fn clashes_with(&self, file: &Path) -> bool {
        let (folder, file) = (resolved(&self.path), resolved(file));
        folder.starts_with(&file)
            || file.parent() == Some(&folder) && self.kinds.iter().any(|kind| kind.number(&file).is_some())
    }

    pub fn has_old_run(&self) -> bool {
        !self.old.is_empty()
    }

    /// Removes what an earlier run left, from this number on.
    pub fn clear_from(&self, first: u64) -> Result<()> {
        let mut stale = self.old.iter().filter(|(number, _)| *number >= first);
        stale.try_for_each(|(_, file)| {
            fs::remove_file(file).with_context(|| format!("cannot remove {}", file.display()))
        })
    }
}

/// The one spelling of a path that need not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let mut whole = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.into()).components() {
        match part {
            Component::ParentDir => _ = whole.pop(),
            part => whole.push(part),
        }
        whole = fs::canonicalize(&whole).unwrap_or(whole);
    }
    whole
}
