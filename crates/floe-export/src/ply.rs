//! Writes a mesh as binary PLY.

use std::io::{self, Write};

use crate::SurfaceMesh;

impl SurfaceMesh {
    /// Writes binary little-endian PLY with normals. The writes are small, so buffer a file.
    pub fn write_ply(&self, mut file: impl Write) -> io::Result<()> {
        writeln!(file, "ply\nformat binary_little_endian 1.0\ncomment Floe's surface")?;
        writeln!(file, "element vertex {}", self.vertices.len())?;
        for name in ["x", "y", "z", "nx", "ny", "nz"] {
            writeln!(file, "property float {name}")?;
        }
        writeln!(
            file,
            "element face {}\nproperty list uchar uint vertex_indices\nend_header",
            self.triangles.len()
        )?;
        for (vertex, normal) in self.vertices.iter().zip(&self.normals) {
            for vector in [vertex, normal] {
                file.write_all(vector.to_array().map(f32::to_le_bytes).as_flattened())?;
            }
        }
        for triangle in &self.triangles {
            file.write_all(&[3])?;
            file.write_all(triangle.map(u32::to_le_bytes).as_flattened())?;
        }
        Ok(())
    }
}
