//! What can go wrong, and checks that name the value at fault.

use std::{fmt::Display, io, ops::RangeInclusive, path::PathBuf};

use glam::Vec3;

use crate::key::Key;

/// The result of a fallible Floe call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. A refused call changes nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is impossible, not finite, or past a stated limit.
    #[error("`{name}` is {value}, but must be {wanted}")]
    #[non_exhaustive]
    Invalid {
        /// The setting or argument.
        name: &'static str,
        /// What was given.
        value: String,
        /// What would be right.
        wanted: String,
    },
    /// More particles were asked for than there is room for.
    #[error("{wanted} particles do not fit: {limit} is {room}; use a larger spacing or less water")]
    #[non_exhaustive]
    TooManyParticles {
        /// How many were asked for.
        wanted: u64,
        /// How many fit.
        room: u64,
        /// Which limit was met.
        limit: &'static str,
    },
    /// The system would not give the memory that this many particles need.
    #[error("there is not the memory for {0} particles; use a larger spacing or less water")]
    OutOfMemory(u64),
    /// Nothing of the right kind is set under this key.
    #[error("there is no {0} under {1:?}")]
    UnknownKey(&'static str, Key),
    /// The world has no liquid of this name.
    #[error("there is no liquid `{name}`; {advice}")]
    #[non_exhaustive]
    UnknownLiquid {
        /// What was asked for.
        name: String,
        /// The nearest name, or else all.
        advice: String,
    },
    /// Something in a [program](crate::custom::Program) is declared or used wrongly.
    #[error("`{name}` {why}")]
    #[non_exhaustive]
    Program {
        /// The name at fault.
        name: String,
        /// What is wrong with it.
        why: String,
    },
    /// A stage's WGSL has a mistake.
    #[error("{file}:{line}:{column}: {message}")]
    #[non_exhaustive]
    Wgsl {
        /// The file, as it was named to [`Wgsl::new`](crate::custom::Wgsl::new).
        file: String,
        /// Counted from 1.
        line: u32,
        /// In characters, counted from 1.
        column: u32,
        /// What is wrong there.
        message: String,
    },
    /// The bytes are not a snapshot that this version can open or this world can take.
    #[error("cannot use the snapshot: {0}")]
    Snapshot(String),
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// No suitable graphics adapter was found.
    #[error("no GPU adapter: {0}")]
    NoAdapter(String),
    /// The graphics device failed, was lost, or is out of memory.
    #[error("the GPU failed: {0}")]
    Device(String),
    /// The graphics driver refuses one of the solver's kernels.
    #[error("the kernel `{name}` does not compile on this device: {cause}")]
    #[non_exhaustive]
    Kernel {
        /// Its entry point.
        name: String,
        /// What the driver said.
        cause: String,
    },
}

#[cfg(feature = "gpu")]
impl From<floe_gpu::KernelError> for Error {
    fn from(error: floe_gpu::KernelError) -> Self {
        Self::Kernel { name: error.kernel, cause: error.cause }
    }
}

impl Error {
    pub(crate) fn program(name: &str, why: impl Display) -> Self {
        Self::Program { name: name.into(), why: why.to_string() }
    }

    pub(crate) fn invalid(name: &'static str, value: impl Display, wanted: impl Display) -> Self {
        Self::Invalid { name, value: value.to_string(), wanted: wanted.to_string() }
    }
}

/// The largest length that any shape or position may have, m.
pub(crate) const FARTHEST: f32 = 1e6;

pub(crate) fn check_range<T: PartialOrd + Display>(
    name: &'static str,
    value: T,
    range: RangeInclusive<T>,
    unit: &str,
) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let wanted = format!("from {} to {} {unit}", range.start(), range.end());
    Err(Error::invalid(name, value, wanted.trim_end()))
}

pub(crate) fn check_vector(name: &'static str, value: Vec3, limit: f32, unit: &str) -> Result<()> {
    if value.length() <= limit {
        return Ok(());
    }
    Err(Error::invalid(name, value, format_args!("finite and at most {limit} {unit} in size")))
}

pub(crate) fn check_temperature(celsius: f32) -> Result<()> {
    check_range("temperature", celsius, -273.15..=10_000.0, "°C")
}

/// Asks the system for the memory that a large number of particles is about to take, since running out
/// on the way would abort the program.
pub(crate) fn check_memory(particles: usize, bytes_each: usize) -> Result<()> {
    let bytes = particles.saturating_mul(bytes_each);
    let mut probe = Vec::<u8>::new();
    if bytes > 1 << 24 && std::hint::black_box(&mut probe).try_reserve_exact(bytes).is_err() {
        return Err(Error::OutOfMemory(particles as u64));
    }
    std::hint::black_box(probe);
    Ok(())
}
