//! Views that gltfpack and glTF Transform have compressed.

use gltf::buffer::View;
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde::Deserialize;

pub(super) const EXTENSIONS: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compressed {
    buffer: usize,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: String,
    #[serde(default)]
    filter: String,
}

/// Writes a compressed view out into its own buffer. `None` if it is broken.
pub(super) fn expand(view: &View, buffers: &mut [Vec<u8>]) -> Option<()> {
    let Some(keys) = EXTENSIONS.iter().find_map(|name| view.extension_value(name)) else { return Some(()) };
    let keys = Compressed::deserialize(keys).ok()?;
    let place = view.offset()..view.offset().checked_add(keys.count.checked_mul(keys.byte_stride)?)?;
    buffers[view.buffer().index()].get(place.clone())?;
    let plain = decode(&keys, buffers.get(keys.buffer)?.get(keys.byte_offset..)?.get(..keys.byte_length)?)?;
    buffers[view.buffer().index()][place].copy_from_slice(&plain);
    Some(())
}

fn decode(keys: &Compressed, packed: &[u8]) -> Option<Vec<u8>> {
    let Compressed { count, byte_stride: stride, .. } = *keys;
    if keys.mode == "ATTRIBUTES" {
        ((4..=256).contains(&stride) && stride.is_multiple_of(4)).then_some(())?;
        let mut words = vec![0_u32; count * stride / 4];
        vertexcodec::decode_vertex_buffer(bytemuck::cast_slice_mut(&mut words), count, stride, packed)
            .ok()?;
        // The other filters are for normals and colours.
        match &*keys.filter {
            "EXPONENTIAL" => vertexfilter::decode_filter_exp(&mut words),
            "QUATERNION" if stride == 8 => {
                vertexfilter::decode_filter_quat(bytemuck::cast_slice_mut(&mut words))
            }
            _ => {}
        }
        return Some(bytemuck::cast_slice(&words).to_vec());
    }
    matches!(stride, 2 | 4).then_some(())?;
    let mut indices = vec![0_u32; count];
    match &*keys.mode {
        "TRIANGLES" if count.is_multiple_of(3) => {
            indexcodec::decode_index_buffer(&mut indices, packed).ok()?
        }
        "INDICES" => indexcodec::decode_index_sequence(&mut indices, packed).ok()?,
        _ => return None,
    }
    Some(indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
}
