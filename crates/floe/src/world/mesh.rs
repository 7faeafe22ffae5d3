//! Triangle meshes, shared between the things that use them.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use glam::Vec3;

use crate::error::{Error, FARTHEST, Result, check_vector};

/// Triangles in any winding, watertight or not. Clones share their data.
#[derive(Clone)]
pub struct Mesh(Arc<Data>);

struct Data {
    id: u64,
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    bounds: (Vec3, Vec3),
}

impl Mesh {
    /// A mesh from vertices in m and triples of indices into them.
    pub fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        if triangles.is_empty() {
            return Err(Error::invalid("triangles", "empty", "at least one triangle"));
        }
        let mut bounds = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        for &index in triangles.as_flattened() {
            let beyond = || Error::invalid("vertex index", index, format_args!("below {}", vertices.len()));
            let &vertex = vertices.get(index as usize).ok_or_else(beyond)?;
            check_vector("vertex", vertex, FARTHEST, "m")?;
            bounds = (bounds.0.min(vertex), bounds.1.max(vertex));
        }
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Ok(Self(Arc::new(Data { id, vertices, triangles, bounds })))
    }

    /// The vertices, m.
    pub fn vertices(&self) -> &[Vec3] {
        &self.0.vertices
    }

    /// Each triangle's indices into [`vertices`](Self::vertices).
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.triangles
    }

    /// A number that this mesh shares with its clones only, to key a cache with.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    pub(crate) fn bounds(&self) -> (Vec3, Vec3) {
        self.0.bounds
    }

    pub(crate) fn contains(&self, _point: Vec3) -> bool {
        false
    }
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mesh({} triangles)", self.triangles().len())
    }
}
