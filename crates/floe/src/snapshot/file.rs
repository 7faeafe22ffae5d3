//! A snapshot or a region as bytes, and in a file.

use std::{
    fmt, fs,
    io::{self, Read, Write},
    path::Path,
};

use super::{Snapshot, compact, convert::Stores, v1};
use crate::{
    error::{Error, Result},
    geometry::Scale,
    particles::{PressureState, Record},
    sleep::{Island, Sleeper},
    streaming::Region,
};

const MAGIC: &[u8; 8] = b"FLOESNAP";
const COMPACT_MAGIC: &[u8; 8] = b"FLOEPACK";
const REGION_MAGIC: &[u8; 8] = b"FLOEAREA";
const VERSION: u32 = 2;

impl Snapshot {
    /// The bytes that [`save`](Self::save) writes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let [records, spawned] = [&self.records, self.state.spawned.records()]
            .map(|records| Vec::from_iter(records.iter().map(v1::Particle::save)));
        sealed(
            MAGIC,
            [&self.memory(), bytemuck::cast_slice(&records), bytemuck::cast_slice(&spawned), &self.host_data],
        )
    }

    /// The same for a network, in at most 12 bytes a particle, and 2 more for each custom number that varies.
    ///
    /// Places are kept to a 256th of a spacing and speeds to 0.4%. Particles get new ids, ice comes as new pieces, and
    /// floating bodies find their level anew. So play goes on closely, not exactly; but alike wherever it is opened.
    pub fn to_compact_bytes(&self) -> Vec<u8> {
        let ((mut rest, water), mut packed) = (self.loosened(), Vec::new());
        for sleeper in water {
            compact::pack(&sleeper.island, !sleeper.is_due && sleeper.paused == 0, &mut packed);
            let mut blank = Island::default();
            blank.extras.fields.clone_from(&sleeper.island.extras.fields);
            rest.state.sleep.sleepers.push(Sleeper { island: blank.into(), ..sleeper });
        }
        sealed(COMPACT_MAGIC, [&rest.memory(), &packed, &[], &self.host_data])
    }

    fn memory(&self) -> Vec<u8> {
        let Self { spacing, capacity, state, stances, custom, .. } = self;
        let (progress, custom, stances) = (Stores::save(state), Stores::save(custom), Stores::save(stances));
        cbor(&v1::Memory { spacing: *spacing, capacity: *capacity, progress, custom, stances })
    }

    /// Opens what [`to_bytes`](Self::to_bytes) or [`to_compact_bytes`](Self::to_compact_bytes) made.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (version, [memory, records, spawned, host_data]) = opened(bytes, &[MAGIC, COMPACT_MAGIC])?;
        let v1::Memory { spacing, capacity, progress, custom, stances } =
            ciborium::from_reader(memory).map_err(damaged)?;
        let (state, stances, custom, host_data) =
            (progress.load(), stances.load(), custom.load(), host_data.to_vec());
        let mut snapshot = Self { stances, spacing, capacity, state, records: Vec::new(), custom, host_data };
        if version == 1 {
            v1::migrate(&mut snapshot.state);
        }
        if bytes.starts_with(COMPACT_MAGIC) {
            snapshot = snapshot.unpacked(records).map_err(damaged)?;
        } else {
            let older = |it: Record| Record {
                pressure_state: PressureState(it.pressure_state.0 | u32::from(it.is_tentative)),
                is_tentative: false,
                ..it
            };
            snapshot.records = particles(records)?.map(older).collect();
            particles(spawned)?.for_each(|record| snapshot.state.spawned.push(record));
        }
        snapshot.check().map_err(damaged)?;
        Ok(snapshot)
    }

    /// Each of its sleepers lacks its particles, which are in these bytes.
    fn unpacked(mut self, bytes: &[u8]) -> Result<Self> {
        let kinds = std::mem::take(&mut self.state.sleep.sleepers);
        self.check()?;
        let (mut reader, mut water, spacing) = (compact::Reader(bytes), Vec::new(), self.spacing);
        for kind in kinds {
            kind.island.extras.check(0)?;
            let island = reader.unpack(kind.island.extras.clone(), Scale::new(spacing))?;
            island.check(Scale::new(spacing), u32::MAX)?;
            water.push(Sleeper { island: island.into(), ..kind });
        }
        Ok(self.filled(water, spacing))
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
        after_header(&bytes, &[MAGIC, COMPACT_MAGIC])?;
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

impl Region {
    /// Its bytes, to keep while it is unloaded.
    pub fn to_bytes(&self) -> Vec<u8> {
        sealed(REGION_MAGIC, [&cbor(&<v1::sleep::Region as Stores<Self>>::save(self))])
    }

    /// Opens what [`to_bytes`](Self::to_bytes) made.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (_, [stored]) = opened(bytes, &[REGION_MAGIC])?;
        let region: Self = ciborium::from_reader::<v1::sleep::Region, _>(stored).map_err(damaged)?.load();
        region.check().map_err(damaged)?;
        Ok(region)
    }
}

fn cbor(stored: &impl serde::Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(stored, &mut bytes).expect("plain data always fits a Vec");
    bytes
}

/// A file of these sections.
fn sealed<const N: usize>(magic: &[u8; 8], sections: [&[u8]; N]) -> Vec<u8> {
    let mut bytes = [&magic[..], &VERSION.to_le_bytes()].concat();
    for section in sections {
        bytes.extend((section.len() as u64).to_le_bytes());
        bytes.extend_from_slice(section);
    }
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The version and the sections of a file that starts with one of these.
fn opened<'a, const N: usize>(bytes: &'a [u8], magics: &[&[u8; 8]]) -> Result<(u32, [&'a [u8]; N])> {
    let ((version, mut rest), mut sections) = (after_header(bytes, magics)?, [&[][..]; N]);
    for own in &mut sections {
        *own = section(&mut rest)?;
    }
    let (checksum, _) = rest.split_first_chunk().ok_or_else(truncated)?;
    if u32::from_le_bytes(*checksum) != crc32fast::hash(&bytes[..bytes.len() - rest.len()]) {
        return Err(damaged("its checksum does not match"));
    }
    Ok((version, sections))
}

fn after_header<'a>(bytes: &'a [u8], magics: &[&[u8; 8]]) -> Result<(u32, &'a [u8])> {
    let kind = if magics == [REGION_MAGIC] { "region" } else { "snapshot" };
    let rest = magics.iter().find_map(|&magic| bytes.strip_prefix(magic));
    let (version, rest) = rest
        .ok_or_else(|| Error::Snapshot(format!("it is not a Floe {kind}")))?
        .split_first_chunk()
        .ok_or_else(truncated)?;
    match u32::from_le_bytes(*version) {
        version @ 1..=VERSION => Ok((version, rest)),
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
