//! A glTF file's buffers, and the numbers in them.

use super::meshopt;
use crate::model::{MAX_FILE_BYTES, MAX_TRIANGLES};
use crate::text;
use base64::Engine;
use gltf::accessor::{DataType, Item, Iter};
use gltf::{Accessor, Document, buffer};
use std::path::Path;

pub(super) struct Buffers(Vec<Vec<u8>>);

impl Buffers {
    pub fn load(
        document: &Document,
        mut blob: Option<Vec<u8>>,
        folder: &Path,
        files: text::Files,
    ) -> Result<Self, String> {
        if document.buffers().map(|buffer| buffer.length() as f64).sum::<f64>() > MAX_FILE_BYTES as f64 {
            return Err(format!("its buffers are larger than the limit of {} MiB", MAX_FILE_BYTES >> 20));
        }
        let load = |buffer: buffer::Buffer| match buffer.source() {
            // Room for what is compressed.
            _ if meshopt::EXTENSIONS.iter().any(|name| buffer.extension_value(name).is_some()) => {
                Ok(vec![0; buffer.length()])
            }
            buffer::Source::Bin => blob.take().ok_or_else(|| "its binary chunk is missing".into()),
            buffer::Source::Uri(uri) => fetch(uri, folder, files),
        };
        let mut buffers: Vec<_> = document.buffers().map(load).collect::<Result<_, _>>()?;
        let expanded = document.views().try_for_each(|view| meshopt::expand(&view, &mut buffers));
        expanded.map(|()| Self(buffers)).ok_or_else(|| "its compressed data is broken".into())
    }

    /// Rows of `N` numbers of any type. `what` names them in an error.
    pub fn floats<const N: usize>(&self, accessor: &Accessor, what: &str) -> Result<Vec<[f32; N]>, String> {
        let rows = match accessor.data_type() {
            DataType::F32 => self.rows(accessor, |x: f32| x),
            DataType::U32 => self.rows(accessor, |x: u32| x as f32),
            DataType::U16 => self.rows(accessor, |x: u16| scaled(x, u16::MAX, accessor)),
            DataType::I16 => self.rows(accessor, |x: i16| scaled(x, i16::MAX, accessor)),
            DataType::U8 => self.rows(accessor, |x: u8| scaled(x, u8::MAX, accessor)),
            DataType::I8 => self.rows(accessor, |x: i8| scaled(x, i8::MAX, accessor)),
        };
        rows.ok_or_else(|| broken(what))
    }

    pub fn indices<const N: usize>(&self, accessor: &Accessor, what: &str) -> Result<Vec<[u32; N]>, String> {
        let rows = match accessor.data_type() {
            DataType::U32 => self.rows(accessor, |x: u32| x),
            DataType::U16 => self.rows(accessor, |x: u16| x.into()),
            DataType::U8 => self.rows(accessor, |x: u8| x.into()),
            _ => None,
        };
        rows.ok_or_else(|| broken(what))
    }

    fn rows<T: Item + Copy, U, const N: usize>(
        &self,
        accessor: &Accessor,
        convert: impl Fn(T) -> U,
    ) -> Option<Vec<[U; N]>> {
        is_sound(accessor, N).then_some(())?;
        let converted = |Row(row): Row<T, N>| row.map(&convert);
        if accessor.view().is_none() && accessor.sparse().is_none() {
            return Some((0..accessor.count()).map(|_| converted(Row::zero())).collect());
        }
        let rows = Iter::new(accessor.clone(), |buffer| self.0.get(buffer.index()).map(Vec::as_slice))?;
        Some(rows.take(accessor.count()).map(converted).collect())
    }
}

/// The library reads arrays of two to four only.
#[derive(Clone, Copy)]
struct Row<T, const N: usize>([T; N]);

impl<T: Item + Copy, const N: usize> Item for Row<T, N> {
    fn from_slice(bytes: &[u8]) -> Self {
        Self(std::array::from_fn(|at| T::from_slice(&bytes[at * size_of::<T>()..])))
    }

    fn zero() -> Self {
        Self([T::zero(); N])
    }
}

fn broken(what: &str) -> String {
    format!("its {what} are cut short or of the wrong type")
}

fn scaled<T: Into<f32>>(number: T, largest: T, accessor: &Accessor) -> f32 {
    if accessor.normalized() { (number.into() / largest.into()).max(-1.0) } else { number.into() }
}

fn fetch(uri: &str, folder: &Path, files: text::Files) -> Result<Vec<u8>, String> {
    if let Some((_, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
        let decoded = base64::engine::general_purpose::STANDARD.decode(data);
        return decoded.map_err(|cause| format!("an embedded buffer is broken: {cause}"));
    }
    let path = folder.join(percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/"));
    files(&path, MAX_FILE_BYTES).map_err(|cause| format!("its buffer {}: {cause}", path.display()))
}

/// Whether the library can read an accessor: it checks where the bytes end, but trusts the rest.
fn is_sound(accessor: &Accessor, width: usize) -> bool {
    let counts = 1..=3 * MAX_TRIANGLES;
    let fits = |view: buffer::View, offset: usize, size: usize| {
        view.stride().is_none_or(|stride| stride >= size)
            && [view.offset(), view.length(), offset].iter().all(|&bytes| bytes as u64 <= MAX_FILE_BYTES)
    };
    accessor.dimensions().multiplicity() == width
        && counts.contains(&accessor.count())
        && accessor.view().is_none_or(|view| fits(view, accessor.offset(), accessor.size()))
        && accessor.sparse().is_none_or(|sparse| {
            let (indices, values) = (sparse.indices(), sparse.values());
            counts.contains(&sparse.count())
                && fits(indices.view(), indices.offset(), indices.index_type().size())
                && fits(values.view(), values.offset(), accessor.size())
        })
}
