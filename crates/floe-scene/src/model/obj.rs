//! Wavefront OBJ.

use super::{Model, Reading, polygon::triangulate};
use crate::text;
use glam::Vec3;

pub(super) fn read(bytes: &[u8]) -> Reading {
    let options = tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..Default::default() };
    let no_materials = |_: &_| Err(tobj::LoadError::OpenFileFailed);
    let (objects, _) =
        tobj::load_obj_buf(&mut geometry(&text::decode(bytes)).as_bytes(), &options, no_materials)
            .map_err(|cause| format!("it is not valid OBJ: {cause}"))?;

    let mut model = Model::default();
    for tobj::Model { mesh, .. } in objects {
        let vertices: Vec<Vec3> = mesh.positions.chunks_exact(3).map(Vec3::from_slice).collect();
        model.append(&vertices, triangles(&mesh, &vertices))?;
    }
    Ok(model)
}

/// Only the positions and faces, so that a flaw in normals, textures or materials refuses nothing.
fn geometry(text: &str) -> String {
    let mut joined = String::new();
    for line in text.lines().flat_map(|line| line.split('\r')) {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        // A backslash carries a line on, unless it only ends a name.
        let carried =
            line.strip_suffix('\\').filter(|start| !start.trim_start().starts_with(['m', 'u', 'o', 'g']));
        joined.extend(carried.map_or([line, "\n"], |start| [start, " "]));
    }
    let mut kept = String::new();
    for line in joined.lines() {
        let words = line.split_whitespace();
        let max_words = match words.clone().next() {
            Some("v") => 4,
            Some("f") => usize::MAX,
            _ => continue,
        };
        for word in words.take(max_words) {
            kept.extend([word.split('/').next().unwrap_or_default(), " "]);
        }
        kept.push('\n');
    }
    kept
}

fn triangles(mesh: &tobj::Mesh, vertices: &[Vec3]) -> Vec<[u32; 3]> {
    if mesh.face_arities.is_empty() {
        return mesh.indices.as_chunks().0.to_vec();
    }
    let mut rest = &mesh.indices[..];
    let faces = mesh.face_arities.iter().filter_map(|&corners| rest.split_off(..corners as usize));
    faces.flat_map(|face| triangulate(face, vertices)).collect()
}
