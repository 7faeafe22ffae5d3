//! Turns particles into a closed triangle mesh, for Blender and other offline tools.
//!
//! ```
//! use glam::Vec3;
//!
//! let cube: Vec<Vec3> = (0..64).map(|i| 0.1 * glam::uvec3(i % 4, i / 4 % 4, i / 16).as_vec3()).collect();
//! let mesh = floe_export::SurfaceMesh::around(&cube, 0.1)?;
//! let mut file = Vec::new();
//! mesh.write_ply(&mut file)?;
//! assert!(file.starts_with(b"ply\n") && !mesh.triangles().is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ply;

use glam::Vec3;
use splashsurf_lib::mesh::Mesh3d;
use splashsurf_lib::nalgebra::Vector3;
use splashsurf_lib::{GridDecompositionParameters, Parameters, SpatialDecomposition, postprocessing};

/// The radius over which a particle is spread, and the side of a marching cube, in spacings.
const SUPPORT: f32 = 2.0;
const CUBE: f32 = 0.5;
/// The share of full density at the surface. A half would keep a block's volume, were its edges not rounded.
const THRESHOLD: f32 = 0.48;
const SMOOTHING_ROUNDS: usize = 3;
/// The most spacings that the particles may span: the reconstruction lays one grid over them all.
const WIDEST: f32 = 20_000.0;

/// Why no mesh could be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The spacing is not a length.
    #[error("the spacing must be finite and above zero, but is {0}")]
    Spacing(f32),
    /// The particle with this index has no finite position.
    #[error("the position of particle {0} is not finite")]
    Position(usize),
    /// The particles span this many spacings.
    #[error("the particles span {0:.0} spacings, but one mesh can span at most {WIDEST}")]
    TooWide(f32),
    /// The reconstruction itself failed.
    #[error("the surface could not be reconstructed: {0}")]
    Reconstruction(String),
}

/// A closed surface whose triangles are anticlockwise from outside.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SurfaceMesh {
    vertices: Vec<Vec3>,
    normals: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl SurfaceMesh {
    /// The surface of particles at `positions`, which are `spacing` apart at rest; both in m.
    pub fn around(positions: &[Vec3], spacing: f32) -> Result<Self, Error> {
        if !(spacing.is_finite() && spacing > 0.0) {
            return Err(Error::Spacing(spacing));
        }
        if let Some(index) = positions.iter().position(|position| !position.is_finite()) {
            return Err(Error::Position(index));
        }
        let Some(origin) = positions.iter().copied().reduce(Vec3::min) else { return Ok(Self::default()) };
        // In spacings from a corner, the result depends on neither scale nor place.
        let scaled = positions.iter().map(|&position| (position - origin) / spacing);
        let span = scaled.clone().fold(Vec3::ZERO, Vec3::max).max_element();
        if span > WIDEST {
            return Err(Error::TooWide(span));
        }
        let scaled: Vec<Vector3<f32>> = scaled.map(|position| position.to_array().into()).collect();

        let mut parameters = Parameters::new(0.5, SUPPORT, CUBE);
        parameters.iso_surface_threshold = THRESHOLD;
        parameters.spatial_decomposition = SpatialDecomposition::UniformGrid(GridDecompositionParameters {
            subdomain_num_cubes_per_dim: 32,
            auto_disable: false,
        });
        let mut mesh = splashsurf_lib::reconstruct_surface::<i64, f32>(&scaled, &parameters)
            .map_err(|cause| Error::Reconstruction(cause.to_string()))?
            .mesh;
        let (neighbours, weights) = (mesh.vertex_vertex_connectivity(), vec![1.0; mesh.vertices.len()]);
        postprocessing::par_laplacian_smoothing_inplace(
            &mut mesh,
            &neighbours,
            SMOOTHING_ROUNDS,
            0.5,
            &weights,
        );

        let to_vec3 = |vector: &Vector3<f32>| Vec3::new(vector.x, vector.y, vector.z);
        Ok(Self {
            vertices: mesh.vertices.iter().map(|vertex| origin + to_vec3(vertex) * spacing).collect(),
            normals: mesh
                .vertex_normal_directions()
                .iter()
                .map(|it| to_vec3(it).normalize_or(Vec3::Y))
                .collect(),
            triangles: mesh.triangles.iter().map(|corners| corners.map(|index| index as u32)).collect(),
        })
    }

    /// Positions, m.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Each vertex's outward unit normal.
    pub fn normals(&self) -> &[Vec3] {
        &self.normals
    }

    /// Each triangle's indices into [`vertices`](Self::vertices).
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }
}
