//! The water at one tick, in memory and on disk.
//!
//! A file is the magic bytes, a `u32` version, four sections and a CRC-32 of all before it, all
//! little-endian. Each section is a `u64` length and that many bytes: the world's memory as CBOR,
//! the particles, the particles that wait for the next tick, and the host's data.

use std::{
    fmt, fs,
    io::{self, Read, Write},
    path::Path,
};

use crate::{
    error::{Error, Result},
    particle::Record,
    world::Memory,
};

const MAGIC: &[u8; 8] = b"FLOESNAP";
const VERSION: u32 = 1;

/// The water, the settings, the clock and the reports in flight. It resumes exactly on the backend
/// that made it, and closely on the other.
///
/// It holds no colliders, emitters or drains: a host sets those again under the same keys.
#[derive(Clone)]
pub struct Snapshot {
    memory: Memory,
    records: Vec<Record>,
    host_data: Vec<u8>,
}

impl Snapshot {
    pub(crate) fn new(memory: Memory, records: Vec<Record>) -> Self {
        Self { memory, records, host_data: Vec::new() }
    }

    pub(crate) fn memory(&self) -> &Memory {
        &self.memory
    }

    pub(crate) fn records(&self) -> &[Record] {
        &self.records
    }

    /// How many ticks had run.
    pub fn tick(&self) -> u64 {
        self.memory.progress.tick
    }

    /// The spacing that a world needs to take it, m.
    pub fn spacing(&self) -> f32 {
        self.memory.spacing
    }

    /// The capacity of the world that it was taken from.
    pub fn capacity(&self) -> u32 {
        self.memory.capacity
    }

    /// What the host stored with it.
    pub fn host_data(&self) -> &[u8] {
        &self.host_data
    }

    /// Stores bytes of the host's own with it, such as the state of a physics engine.
    pub fn with_host_data(self, host_data: Vec<u8>) -> Self {
        Self { host_data, ..self }
    }

    /// The bytes that [`save`](Self::save) writes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut memory = Vec::new();
        ciborium::into_writer(&self.memory, &mut memory).expect("plain data always fits a Vec");
        let (records, arrivals) =
            (bytemuck::cast_slice(&self.records), bytemuck::cast_slice(&self.memory.arrivals));
        let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
        for section in [&memory[..], records, arrivals, &self.host_data] {
            bytes.extend((section.len() as u64).to_le_bytes());
            bytes.extend_from_slice(section);
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Opens what [`to_bytes`](Self::to_bytes) made.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut rest = after_header(bytes)?;
        let [memory, records, arrivals, host_data] = [(); 4].map(|()| section(&mut rest));
        let (memory, records, arrivals, host_data) = (memory?, records?, arrivals?, host_data?);
        let (checksum, _) = rest.split_first_chunk().ok_or_else(truncated)?;
        if u32::from_le_bytes(*checksum) != crc32fast::hash(&bytes[..bytes.len() - rest.len()]) {
            return Err(damaged("its checksum does not match"));
        }
        let mut memory: Memory = ciborium::from_reader(memory).map_err(damaged)?;
        memory.arrivals = particles(arrivals)?;
        let records = particles(records)?;
        memory.check(&records).map_err(damaged)?;
        Ok(Self { memory, records, host_data: host_data.to_vec() })
    }

    /// Writes a file. If that fails, any older file at `path` stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        replace_file(path, &self.to_bytes()).map_err(|cause| Error::File { path: path.into(), cause })
    }

    /// Reads a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let failed = |cause| Error::File { path: path.as_ref().into(), cause };
        let (mut file, mut bytes) = (fs::File::open(&path).map_err(failed)?, Vec::new());
        // A foreign file is refused by its first bytes, however large it is.
        (&mut file).take(MAGIC.len() as u64 + 4).read_to_end(&mut bytes).map_err(failed)?;
        after_header(&bytes)?;
        file.read_to_end(&mut bytes).map_err(failed)?;
        Self::from_bytes(&bytes)
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Snapshot(tick {}, {} particles)", self.tick(), self.records.len())
    }
}

fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made like any other file, and so with the usual permissions rather than private ones.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

fn after_header(bytes: &[u8]) -> Result<&[u8]> {
    let rest =
        bytes.strip_prefix(MAGIC).ok_or_else(|| Error::Snapshot("it is not a Floe snapshot".into()))?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(truncated)?;
    match u32::from_le_bytes(*version) {
        VERSION => Ok(rest),
        other => Err(Error::Snapshot(format!("it has version {other}, and this Floe reads up to {VERSION}"))),
    }
}

fn section<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8]> {
    let (length, after) = rest.split_first_chunk().ok_or_else(truncated)?;
    let length = usize::try_from(u64::from_le_bytes(*length)).map_err(|_| truncated())?;
    let section;
    (section, *rest) = after.split_at_checked(length).ok_or_else(truncated)?;
    Ok(section)
}

fn particles(bytes: &[u8]) -> Result<Vec<Record>> {
    if !bytes.len().is_multiple_of(size_of::<Record>()) {
        return Err(damaged("it ends within a particle"));
    }
    Ok(bytemuck::pod_collect_to_vec(bytes))
}

fn truncated() -> Error {
    Error::Snapshot("it is truncated".into())
}

fn damaged(why: impl fmt::Display) -> Error {
    Error::Snapshot(format!("it is damaged: {why}"))
}
