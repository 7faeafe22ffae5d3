//! Files as editors and shells on any system save them.

use std::borrow::Cow;
use std::io;
use std::path::Path;

/// Gives the bytes of a file that has at most so many: [`read_file`], or a host's own way.
pub(crate) type Files<'a> = &'a dyn Fn(&Path, u64) -> io::Result<Vec<u8>>;

/// Reads a whole file. Devices and pipes may never end, so only regular files are taken.
pub(crate) fn read_file(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    let about = std::fs::metadata(path)?;
    if !about.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if about.len() > most_bytes {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", most_bytes >> 20)));
    }
    std::fs::read(path)
}

/// Decodes UTF-8, or UTF-16 with a byte order mark, which PowerShell's `>` writes.
///
/// Other encodings differ only in comments and names, so their bytes are replaced, not refused.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest),
    }
}

/// Mends what TOML forbids and no editor shows: a byte order mark, lone carriage returns, and the
/// no-break spaces of text copied from a page. Spaces after a quote may be part of a name, and stay.
pub(crate) fn tidy(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let lines = text.split_inclusive('\n').map(|line| {
        let (plain, quoted) = line.split_at(line.find(['"', '\'']).unwrap_or(line.len()));
        plain.replace(['\u{a0}', '\u{202f}', '\u{3000}'], " ") + quoted
    });
    lines.collect()
}
