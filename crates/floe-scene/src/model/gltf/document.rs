//! The part of a glTF file that says where its triangles are.

use crate::text;
use gltf::json::validation::Validate;
use gltf::{Document, Glb, json};
use serde_json::{Value, json};

/// All else is dropped unread, so that a flaw or a novelty in the look or the animation refuses nothing.
const PARTS: &[&str] =
    &["accessors", "asset", "bufferViews", "buffers", "meshes", "nodes", "scene", "scenes", "skins"];

/// Required extensions that are read, or that leave the triangles as they are.
const EXTENSIONS: &[&str] = &[
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "KHR_animation_",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
];

/// The document, and the binary chunk of a GLB.
pub(super) fn parse(bytes: &[u8]) -> Result<(Document, Option<Vec<u8>>), String> {
    let (whole, blob) = match bytes.strip_prefix(b"glTF") {
        Some([_, _, _, _, a, b, c, d, ..])
            if (20..=bytes.len()).contains(&(u32::from_le_bytes([*a, *b, *c, *d]) as usize)) =>
        {
            let Glb { json, bin, .. } = Glb::from_slice(bytes).map_err(invalid)?;
            (serde_json::from_slice(&json), bin.map(Vec::from))
        }
        Some(_) => return Err("it is cut short".into()),
        None => (serde_json::from_str(&text::decode(bytes)), None),
    };
    let mut whole: Value = whole.map_err(invalid)?;
    let mut required = items(&mut whole, "extensionsRequired").filter_map(|name| name.as_str());
    if let Some(name) = required.find(|name| !EXTENSIONS.iter().any(|known| name.starts_with(known))) {
        return Err(format!("it needs the extension {name}; export it without that"));
    }
    drop(required);
    keep_geometry(&mut whole);
    let root = serde_json::from_value(whole).map_err(invalid)?;
    check(&root)?;
    Ok((Document::from_json_without_validation(root), blob))
}

pub(super) fn invalid(cause: impl std::fmt::Display) -> String {
    format!("it is not valid glTF: {cause}")
}

fn items<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

fn retain(object: Option<&mut Value>, is_kept: impl Fn(&str) -> bool) {
    if let Some(object) = object.and_then(Value::as_object_mut) {
        object.retain(|key, _| is_kept(key));
    }
}

fn keep_geometry(root: &mut Value) {
    retain(Some(root), |key| PARTS.contains(&key));
    for scene in items(root, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(json!([]));
    }
    for node in items(root, "nodes") {
        retain(node.get_mut("extensions"), |name| name == "EXT_mesh_gpu_instancing");
        retain(Some(node), |key| key != "camera");
    }
    for primitive in items(root, "meshes").flat_map(|mesh| items(mesh, "primitives")) {
        retain(Some(primitive), |key| !matches!(key, "material" | "extensions"));
        let is_read = |name: &str| ["POSITION", "JOINTS_", "WEIGHTS_"].iter().any(|it| name.starts_with(it));
        retain(primitive.get_mut("attributes"), is_read);
    }
}

/// The library panics on an index that points nowhere.
fn check(root: &json::Root) -> Result<(), String> {
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    if primitives.flat_map(|it| it.attributes.values()).any(|index| index.value() >= root.accessors.len()) {
        return Err(invalid("a mesh uses an accessor that is not there"));
    }
    let mut fault = None;
    root.validate(root, json::Path::new, &mut |path, error| {
        // Bounds are not needed, and an accessor without a view is all zeros.
        if error != json::validation::Error::Missing
            && !["min", "max"].iter().any(|bound| path().as_str().ends_with(bound))
        {
            fault.get_or_insert_with(|| invalid(format!("{}: {error}", path())));
        }
    });
    fault.map_or(Ok(()), Err)
}
