//! Files as editors and shells on any system save them.

use std::borrow::Cow;
use std::io;
use std::path::Path;

/// Gives the bytes of a file that has at most so many: [`read_file`], or a host's own way.
pub(crate) type Files<'a> = &'a dyn Fn(&Path, u64) -> io::Result<Vec<u8>>;

/// Reads a whole file. Devices and pipes may never end, so only regular files are taken.
pub(crate) fn read_file(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let about = std::fs::metadata(path)?;
    if !about.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if about.len() > max_bytes {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", max_bytes >> 20)));
    }
    std::fs::read(path)
}

/// Decodes UTF-8, or UTF-16 with a byte order mark, which PowerShell's `>` writes.
///
/// Other encodings differ only in comments and names, so their bytes are replaced here. A scene refuses such a name.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
