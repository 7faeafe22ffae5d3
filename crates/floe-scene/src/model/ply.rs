//! PLY, binary or text.

use super::{Model, Reading, polygon::triangulate};
use crate::text;
use glam::Vec3;
use ply_rs_bw::parser::{ParseError, Parser, Reader};
use ply_rs_bw::ply::{Property, PropertyAccess, PropertyAccessResult};

/// What matters of a vertex or a face.
struct Element {
    position: Vec3,
    corners: Vec<u32>,
}

impl PropertyAccess for Element {
    fn new() -> Self {
        Self { position: Vec3::NAN, corners: Vec::new() }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        if let Some(axis) = ["x", "y", "z"].iter().position(|&axis| axis == name) {
            self.position[axis] = property.to_f32_lossy().unwrap_or(f32::NAN);
        } else if matches!(name, "vertex_indices" | "vertex_index") {
            self.corners = property.to_u32_list().unwrap_or_else(|| vec![u32::MAX; 3]);
        }
        PropertyAccessResult::Set
    }
}

pub(super) fn read(bytes: &[u8]) -> Reading {
    // Further lines are the parser's own business.
    let invalid = |cause: ParseError| {
        format!("it is not valid PLY: {}", cause.to_string().lines().take(2).collect::<String>())
    };
    let parser = Parser::<Element>::new();
    let is_text = text::decode(&bytes[..bytes.len().min(64)]).contains("format ascii");
    let text = is_text.then(|| text::decode(bytes).replace("\r\n", "\n").replace('\r', "\n"));
    let mut reader = Reader::new(text.as_ref().map_or(bytes, String::as_bytes));
    let mut header = parser.read_header(&mut reader).map_err(invalid)?;
    // These take no bytes, so nothing would end a count of billions.
    header.elements.retain(|_, element| !element.properties.is_empty());
    let elements = parser.read_payload(&mut reader, &header).map_err(invalid)?;

    let all = |name: &str| elements.get(name).into_iter().flatten();
    let vertices: Vec<_> = all("vertex").map(|vertex| vertex.position).collect();
    let mut model = Model::default();
    model.append(&vertices, all("face").flat_map(|face| triangulate(&face.corners, &vertices)))?;
    Ok(model)
}
