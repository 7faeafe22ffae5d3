//! Triangle models, read from files or generated.

mod generate;
mod gltf;
mod obj;
mod ply;
mod polygon;
mod stl;

use crate::error::{Place, Result};
use crate::text;
use floe::Mesh;
use glam::Vec3;
use std::path::Path;

const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_TRIANGLES: usize = 10_000_000;

/// A model, or why the file holds none.
type Reading = std::result::Result<Model, String>;

/// The triangles of a model file, in the file's own units and axes.
#[derive(Clone, Debug, Default)]
pub struct Model {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Model {
    /// Reads an OBJ, STL, PLY, glTF or GLB file, chosen by extension. Materials and textures are not needed.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_from(path.as_ref(), &text::read_file)
    }

    pub(crate) fn load_from(path: &Path, files: text::Files) -> Result<Self> {
        Self::read(path, files)
            .map_err(|cause| Place::file(path.display()).error(format!("cannot read the model: {cause}")))
    }

    fn read(path: &Path, files: text::Files) -> Reading {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let bytes = || match files(path, MAX_FILE_BYTES) {
            Ok(bytes) if bytes.is_empty() => Err("the file is empty".to_string()),
            outcome => outcome.map_err(|cause| cause.to_string()),
        };
        let model = match extension.as_str() {
            "obj" => obj::read(&bytes()?)?,
            "stl" => stl::read(&bytes()?)?,
            "ply" => ply::read(&bytes()?)?,
            "gltf" | "glb" => gltf::read(&bytes()?, path.parent().unwrap_or(Path::new("")), files)?,
            _ => return Err("its name must end in .obj, .stl, .ply, .gltf or .glb".into()),
        };
        if model.triangles.is_empty() {
            return Err("it holds no triangles".into());
        }
        Ok(model)
    }

    /// The corners of the triangles.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Indices into [`vertices`](Self::vertices).
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// A mesh for the simulation, scaled along each axis. A negative factor mirrors it.
    pub fn mesh(&self, scale: Vec3) -> floe::Result<Mesh> {
        let mirrored = scale.element_product() < 0.0;
        Mesh::new(
            self.vertices.iter().map(|&vertex| vertex * scale).collect(),
            self.triangles.iter().map(|&triangle| wound(triangle, mirrored)).collect(),
        )
    }

    pub(crate) fn corners(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        triangle.map(|index| self.vertices[index as usize])
    }

    /// A triangle's normal times its area.
    pub(crate) fn area_vector(&self, triangle: [u32; 3]) -> Vec3 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a) / 2.0
    }

    /// Adds a piece whose triangles index its own vertices.
    fn append(
        &mut self,
        vertices: &[Vec3],
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> std::result::Result<(), String> {
        if !vertices.iter().all(|vertex| vertex.is_finite()) {
            return Err("a vertex is not finite".into());
        }
        let first = self.vertices.len() as u32;
        self.vertices.extend(vertices);
        for triangle in triangles {
            if triangle.iter().any(|&corner| corner as usize >= vertices.len()) {
                return Err("a face uses a vertex that is not there".into());
            }
            self.triangles.push(triangle.map(|corner| first + corner));
        }
        if self.triangles.len() > MAX_TRIANGLES || self.vertices.len() > 3 * MAX_TRIANGLES {
            return Err(format!("it is larger than the limit of {MAX_TRIANGLES} triangles"));
        }
        Ok(())
    }
}

/// Mirroring turns a surface inside out unless its triangles are reversed too.
fn wound([a, b, c]: [u32; 3], reversed: bool) -> [u32; 3] {
    if reversed { [a, c, b] } else { [a, b, c] }
}
