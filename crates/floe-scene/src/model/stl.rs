//! STL, binary or text.

use super::{Model, Reading};
use crate::text;
use glam::Vec3;
use std::io::{self, Cursor};

const HEADER_BYTES: usize = 80;
const TRIANGLE_BYTES: u64 = 50;

pub(super) fn read(bytes: &[u8]) -> Reading {
    let plain = if is_binary(bytes) { without_header(bytes) } else { as_one_solid(&text::decode(bytes))? };
    let corners = corners(plain).map_err(|cause| format!("it is not valid STL: {cause}"))?;
    let mut model = Model::default();
    model
        .append(&corners, (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]))?;
    Ok(model)
}

/// Binary files may also begin with `solid`, so their length decides.
fn is_binary(bytes: &[u8]) -> bool {
    let Some((count, body)) = bytes.get(HEADER_BYTES..).and_then(<[u8]>::split_first_chunk) else {
        return false;
    };
    // Text read as a count asks for gigabytes; some writers pad the end of a binary file.
    let count = u64::from(u32::from_le_bytes(*count));
    count * TRIANGLE_BYTES <= body.len() as u64
}

fn without_header(bytes: &[u8]) -> Vec<u8> {
    [&[0; HEADER_BYTES], &bytes[HEADER_BYTES..]].concat()
}

/// The library reads one lower-case solid with finite normals and nothing else; real files are looser than that.
fn as_one_solid(text: &str) -> Result<Vec<u8>, String> {
    let text = text.to_lowercase();
    let lines = text
        .split(['\r', '\n'])
        .map(|line| line.trim_matches(|it: char| it.is_whitespace() || it.is_control()));
    let lines = lines.filter(|line| !line.is_empty());
    let is_end =
        |line: &str| line.strip_prefix("end").is_some_and(|rest| rest.trim_start().starts_with("solid"));
    if !(lines.clone().next().is_some_and(|line| line.starts_with("solid"))
        && lines.clone().next_back().is_some_and(is_end))
    {
        return Err("it is cut short, or is not STL".into());
    }
    let mut plain = String::from("solid all\n");
    for line in lines {
        let mut words = line.split_whitespace();
        let line = match (words.next(), words.next()) {
            (Some("facet"), _) => "facet normal 0 0 0",
            (Some("endloop"), _) | (Some("end"), Some("loop")) => "endloop",
            (Some("endfacet"), _) | (Some("end"), Some("facet")) => "endfacet",
            (Some("outer" | "vertex"), _) => line,
            _ => continue,
        };
        plain.extend([line, "\n"]);
    }
    Ok((plain + "endsolid all\n").into_bytes())
}

fn corners(file: Vec<u8>) -> io::Result<Vec<Vec3>> {
    let mut corners = Vec::new();
    for triangle in stl_io::create_stl_reader(&mut Cursor::new(file))? {
        corners.extend(triangle?.vertices.map(|vertex| Vec3::from(vertex.0)));
    }
    Ok(corners)
}
