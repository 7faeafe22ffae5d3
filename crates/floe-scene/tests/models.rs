//! Model files of each format, with the oddities that real ones have.

mod common;

use base64::Engine;
use common::encodings;
use floe_scene::{Model, Scene};
use glam::Vec3;
use serde_json::json;

/// A tetrahedron of volume 1/6, facing out.
const CORNERS: [[f32; 3]; 4] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
const FACES: [[u8; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];

const OBJ: &str = "mtllib lost.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nusemtl lost\n\
                   f 1 3 2\nf -4/1 -3/1 -1/1\nf 1//1 4//1 3//1\nf 2 3 4\n";

fn load(name: &str, bytes: &[u8]) -> floe_scene::Result<Model> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("the data.bin"), buffer()).unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Model::load(folder.path().join(name))
}

fn sum(model: &Model, measure: impl Fn([Vec3; 3]) -> f32) -> f32 {
    model.triangles().iter().map(|corners| measure(corners.map(|at| model.vertices()[at as usize]))).sum()
}

fn assert_tetrahedra(name: &str, bytes: &[u8], wanted: f32) {
    let found = sum(&load(name, bytes).unwrap(), |[a, b, c]| a.dot(b.cross(c)));
    assert!((found - wanted).abs() < 1e-4, "{name} holds {found} tetrahedra");
}

fn binary_stl() -> Vec<u8> {
    let mut bytes = format!("{:80}\x04\0\0\0", "solid in name only").into_bytes();
    for face in FACES {
        let vectors = [[0.0; 3]].into_iter().chain(face.map(|at| CORNERS[at as usize]));
        bytes.extend(vectors.flatten().flat_map(f32::to_le_bytes).chain([0, 0]));
    }
    bytes
}

fn text_stl() -> String {
    let vertex = |at: u8| CORNERS[at as usize].map(|number| number.to_string()).join(" ");
    let facets = FACES.map(|face| face.map(vertex).join("\nvertex "));
    let facets = facets.map(|it| format!("facet normal 0 0 0\nouter loop\nvertex {it}\nendloop\nendfacet\n"));
    format!("solid one\n{}endsolid one\n", facets.concat())
}

/// Positions interleaved with a word of something else, then indices.
fn buffer() -> Vec<u8> {
    let words = CORNERS.into_iter().flat_map(|[x, y, z]| [x, y, z, 7.0]);
    words.flat_map(f32::to_le_bytes).chain(FACES.into_iter().flatten()).collect()
}

/// The tetrahedron twice as wide and mirrored, with a child that is three times as tall again.
fn gltf(buffer: serde_json::Value) -> String {
    let document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0, "scale": [-2, 1, 1], "children": [1] }, { "mesh": 0, "scale": [1, 3, 1] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 1, "componentType": 5121, "count": 12, "type": "SCALAR" },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 64, "byteStride": 16 },
            { "buffer": 0, "byteOffset": 64, "byteLength": 12 },
        ],
        "buffers": [buffer],
    });
    format!("{:1024}", document.to_string())
}

fn glb() -> Vec<u8> {
    let (json, data) = (gltf(json!({ "byteLength": 76 })).into_bytes(), buffer());
    let word = |number: usize| (number as u32).to_le_bytes();
    let head = [*b"glTF", word(2), word(28 + json.len() + data.len()), word(json.len()), *b"JSON"];
    [head.as_flattened(), &json, &word(data.len()), b"BIN\0", &data].concat()
}

#[test]
fn obj_takes_negative_indices_and_needs_no_materials() {
    assert_tetrahedra("a.obj", OBJ.as_bytes(), 1.0);
}

#[test]
fn a_text_model_reads_the_same_however_it_was_saved() {
    let gltf = gltf(json!({ "byteLength": 76, "uri": "the%20data.bin" })).replace(',', ",\n");
    // The OBJ starts with a vertex, which a stray byte order mark would hide.
    let obj = OBJ.replace("mtllib lost.mtl\n", "");
    for (name, text, tetrahedra) in [("a.obj", obj, 1.0), ("a.stl", text_stl(), 1.0), ("a.gltf", gltf, 8.0)] {
        for bytes in encodings(&text) {
            assert_tetrahedra(name, &bytes, tetrahedra);
        }
    }
}

#[test]
fn a_concave_face_keeps_its_hollow() {
    let corners = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)];
    let text = corners.map(|(x, z)| format!("v {x} 0 {z}\n")).concat() + "f 1 2 3 4 5 6 7 8";
    let model = load("u.obj", text.as_bytes()).unwrap();
    assert_eq!(sum(&model, |[a, b, c]| (b - a).cross(c - a).length() / 2.0), 7.0);
}

#[test]
fn stl_may_be_binary_behind_the_word_solid_or_hold_several_solids() {
    assert_tetrahedra("A.STL", &binary_stl(), 1.0);
    assert_tetrahedra("a.stl", (text_stl() + &text_stl().to_uppercase()).as_bytes(), 2.0);
}

#[test]
fn gltf_follows_nested_and_mirrored_nodes_wherever_its_buffer_is() {
    let embedded = format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(buffer()));
    for uri in [&embedded, "the%20data.bin"] {
        assert_tetrahedra("a.gltf", gltf(json!({ "byteLength": 76, "uri": uri })).as_bytes(), 8.0);
    }
    assert_tetrahedra("a.glb", &glb(), 8.0);
}

#[test]
fn an_empty_or_broken_file_is_refused_by_name() {
    let lost = gltf(json!({ "byteLength": 76, "uri": "lost.bin" }));
    for (name, bytes, words) in [
        ("empty.obj", &b""[..], "empty"),
        ("words.obj", b"no model here", "no triangles"),
        ("index.obj", b"v 0 0 0\nf 1 2 3", "OBJ"),
        ("nan.obj", b"v nan 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", "not finite"),
        ("short.stl", &binary_stl()[..200], "cut short"),
        ("short.glb", &glb()[..500], "cut short"),
        ("lost.gltf", lost.as_bytes(), "lost.bin"),
        ("model.fbx", b"Kaydara", ".obj, .stl, .ply, .gltf or .glb"),
    ] {
        let error = load(name, bytes).unwrap_err().to_string();
        assert!(error.contains(name) && error.contains(words), "{error}");
    }
}

#[test]
fn a_damaged_file_gives_an_error_or_sound_triangles() {
    let plain = [
        ("a.obj", OBJ.into()),
        ("a.stl", binary_stl()),
        ("a.glb", glb()),
        ("a.ply", ply("binary_big_endian")),
    ];
    let packed = cubes().filter(|(name, _)| name.contains("meshopt")).map(|(_, bytes)| ("a.glb", bytes));
    for (name, whole) in plain.into_iter().chain(packed) {
        for (at, stray) in (0..whole.len()).flat_map(|at| [(at, b'0'), (at, b'9'), (at, 0xff)]) {
            let mut bytes: Vec<u8> = whole.clone();
            bytes[at] = stray;
            if let Ok(model) = load(name, &bytes) {
                assert!(model.vertices().iter().all(|vertex| vertex.is_finite()));
                assert!(
                    model.triangles().as_flattened().iter().all(|&at| (at as usize) < model.vertices().len())
                );
            }
        }
    }
}

#[test]
fn a_scene_finds_its_models_from_its_own_folder_with_either_separator() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("模型 art")).unwrap();
    std::fs::write(folder.path().join("模型 art/tank.obj"), OBJ).unwrap();
    let path = folder.path().join("scene.toml");
    for name in [r"'模型 art\tank.obj'", r#""模型 art\\tank.obj""#, r#""模型 art/tank.obj""#] {
        std::fs::write(&path, format!("spacing = 0.1\n[[collider]]\nmesh = {name}")).unwrap();
        Scene::load(&path).unwrap();
    }
}

fn cubes() -> impl Iterator<Item = (String, Vec<u8>)> {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cubes")).unwrap().flatten();
    files.map(|file| (file.file_name().into_string().unwrap(), std::fs::read(file.path()).unwrap()))
}

/// Those named `blender_` are from Blender 5.0, and those named `gltfpack_` went through gltfpack 1.3 as well.
#[test]
fn a_cube_of_one_metre_is_that_from_any_exporter() {
    assert_eq!(cubes().count(), 14);
    for (name, bytes) in cubes() {
        let volume = sum(&load(&name, &bytes).unwrap(), |[a, b, c]| a.dot(b.cross(c))) / 6.0;
        let wanted = if name.contains("three") { 3.0 } else { 1.0 };
        assert!((volume - wanted).abs() < 2e-3, "{name} holds {volume} m³");
    }
}

fn ply(format: &str) -> Vec<u8> {
    let mut bytes = format!(
        "ply\nformat {format} 1.0\ncomment a tetrahedron\nelement vertex 4\nproperty double x\nproperty double y\n\
         property double z\nproperty uchar red\nelement face 4\nproperty list uchar uchar vertex_index\nend_header\n"
    )
    .into_bytes();
    for corner in CORNERS.map(|corner| corner.map(f64::from)) {
        match format {
            "ascii" => bytes.extend(format!("{} {} {} 9\n", corner[0], corner[1], corner[2]).bytes()),
            "binary_big_endian" => bytes.extend(corner.map(f64::to_be_bytes).concat().into_iter().chain([9])),
            _ => bytes.extend(corner.map(f64::to_le_bytes).concat().into_iter().chain([9])),
        }
    }
    for [a, b, c] in FACES {
        bytes.extend(if format == "ascii" {
            format!("3 {a} {b} {c}\n").into_bytes()
        } else {
            vec![3, a, b, c]
        });
    }
    bytes
}

#[test]
fn ply_may_be_text_or_binary_of_either_order() {
    let text = encodings(&String::from_utf8(ply("ascii")).unwrap());
    for bytes in text.into_iter().chain([ply("binary_big_endian"), ply("binary_little_endian")]) {
        assert_tetrahedra("a.PLY", &bytes, 1.0);
    }
}
