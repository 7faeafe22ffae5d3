//! A snapshot as bytes, and in a file.

use std::{
    fmt, fs,
    io::{self, Read, Write},
    path::Path,
};

use super::{Snapshot, convert::Stores, v1};
use crate::{
    error::{Error, Result},
    particles::Record,
    step::State,
};

const MAGIC: &[u8; 8] = b"FLOESNAP";
const VERSION: u32 = 1;

impl Snapshot {
    /// The bytes that [`save`](Self::save) writes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { spacing, capacity, state, stances, records, custom, host_data } = self;
        let stored = v1::Memory {
            spacing: *spacing,
            capacity: *capacity,
            progress: Stores::save(state),
            custom: Stores::save(custom),
            stances: Stores::save(stances),
        };
        let mut memory = Vec::new();
        ciborium::into_writer(&stored, &mut memory).expect("plain data always fits a Vec");
        let [records, spawned] = [records, state.spawned.records()]
            .map(|records| Vec::from_iter(records.iter().map(v1::Particle::save)));
        let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
        for section in
            [&memory[..], bytemuck::cast_slice(&records), bytemuck::cast_slice(&spawned), host_data]
        {
            bytes.extend((section.len() as u64).to_le_bytes());
            bytes.extend_from_slice(section);
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Opens what [`to_bytes`](Self::to_bytes) made.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut rest = after_header(bytes)?;
        let [memory, records, spawned, host_data] = [(); 4].map(|()| section(&mut rest));
        let (memory, records, spawned, host_data) = (memory?, records?, spawned?, host_data?);
        let (checksum, _) = rest.split_first_chunk().ok_or_else(truncated)?;
        if u32::from_le_bytes(*checksum) != crc32fast::hash(&bytes[..bytes.len() - rest.len()]) {
            return Err(damaged("its checksum does not match"));
        }
        let v1::Memory { spacing, capacity, progress, custom, stances } =
            ciborium::from_reader(memory).map_err(damaged)?;
        let (mut state, records): (State, _) = (progress.load(), particles(records)?.collect());
        particles(spawned)?.for_each(|record| state.spawned.push(record));
        let snapshot = Self {
            stances: stances.load(),
            spacing,
            capacity,
            state,
            records,
            custom: custom.load(),
            host_data: host_data.to_vec(),
        };
        snapshot.check().map_err(damaged)?;
        Ok(snapshot)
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

fn particles(bytes: &[u8]) -> Result<impl Iterator<Item = Record>> {
    if !bytes.len().is_multiple_of(size_of::<v1::Particle>()) {
        return Err(damaged("it ends within a particle"));
    }
    Ok(bytes
        .chunks_exact(size_of::<v1::Particle>())
        .map(|bytes| bytemuck::pod_read_unaligned::<v1::Particle>(bytes).load()))
}

fn truncated() -> Error {
    Error::Snapshot("it is truncated".into())
}

fn damaged(why: impl fmt::Display) -> Error {
    Error::Snapshot(format!("it is damaged: {why}"))
}
