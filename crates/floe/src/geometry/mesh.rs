//! Triangle meshes, shared between the things that use them.

use std::{
    fmt,
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use glam::{Vec2, Vec3};

use super::{
    Scale,
    bake::{Refusal, Role, Volume, Word, boxes::apart},
    moments::{Moments, POINTS},
};
use crate::error::{Error, FARTHEST, Result, check_range, check_vector};

/// How many bakes a mesh keeps; it forgets the oldest first.
const BAKES_KEPT: usize = 8;

/// Triangles in any winding, watertight or not. Clones share their data.
///
/// As a collider, its closed pieces are solid and its open pieces are two-sided sheets. As water or
/// a zone, it is what is solid and what the open pieces surround, such as the inside of a cup. A hole that is
/// narrower than the spacing does not open a piece.
#[derive(Clone)]
pub struct Mesh(Arc<Data>);

struct Data {
    id: u64,
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    bounds: (Vec3, Vec3),
    volume: OnceLock<Arc<Volume>>,
    moments: OnceLock<Moments>,
    /// By the number of its holes that are closed, the narrowest first.
    mended: Mutex<Vec<(usize, Mesh)>>,
    /// By role and spacing.
    bakes: Mutex<Vec<((Role, f32), Baked)>>,
}

type Baked = Result<Arc<Vec<Word>>, Refusal>;

impl Mesh {
    /// The most bytes that one mesh may take when [baked](Self::bake). It fits in a storage buffer
    /// on any GPU.
    pub const MAX_BAKED_BYTES: usize = 120 << 20;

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
        let (volume, moments, mended, bakes) = Default::default();
        Ok(Self(Arc::new(Data { id, vertices, triangles, bounds, volume, moments, mended, bakes })))
    }

    /// Terrain: a sheet over a rectangle of `size` m along x and z, centred on the origin.
    ///
    /// `heights`, in m, come in rows of `columns`: each row runs toward +x, and the rows follow each
    /// other toward +z. The outermost ones lie on the rectangle's edges.
    pub fn height_field(heights: &[f32], columns: usize, size: Vec2) -> Result<Self> {
        check_range("columns", columns, 2..=1 << 16, "")?;
        let rows = heights.len() / columns;
        if !(2..=(1 << 26) / columns).contains(&rows) || rows * columns != heights.len() {
            let wanted = format_args!("two or more whole rows of {columns}, and at most 2²⁶ in all");
            return Err(Error::invalid("heights", format_args!("{} long", heights.len()), wanted));
        }
        size.to_array().into_iter().try_for_each(|side| check_range("size", side, 1e-6..=FARTHEST, "m"))?;
        heights.iter().try_for_each(|&height| check_range("height", height, -FARTHEST..=FARTHEST, "m"))?;
        let along = |index: usize, count: usize| index as f32 / (count - 1) as f32 - 0.5;
        let vertex = |(k, &height): (usize, &f32)| {
            Vec3::new(along(k % columns, columns) * size.x, height, along(k / columns, rows) * size.y)
        };
        let corners = (0..heights.len() - columns).filter(|k| k % columns != columns - 1);
        let triangles = corners.flat_map(|k| {
            let (near, far) = (k as u32, (k + columns) as u32);
            [[near, far, near + 1], [near + 1, far, far + 1]]
        });
        Self::new(heights.iter().enumerate().map(vertex).collect(), triangles.collect())
    }

    /// Prepares it for water of this spacing in m, and returns how many bytes that takes.
    ///
    /// A world does this when it is first given the mesh. To spare it the wait, call this on
    /// another thread beforehand: all clones share the result, and a second call costs nothing.
    pub fn bake(&self, spacing: f32) -> Result<usize> {
        check_range("spacing", spacing, Scale::SPACINGS, "m")?;
        let walls = self
            .mended(spacing)
            .baked(Role::Walls, spacing)
            .map_err(|refusal| refusal.explain(self, spacing))?;
        Ok(size_of_val(&walls[..]))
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

    /// The centre and half size of the box around it, m.
    pub(crate) fn local_box(&self) -> (Vec3, Vec3) {
        let (min, max) = self.0.bounds;
        ((min + max) / 2.0, (max - min) / 2.0)
    }

    pub(crate) fn contains(&self, point: Vec3) -> bool {
        let (min, max) = self.0.bounds;
        point.clamp(min, max) == point && self.volume().contains(point - self.local_box().0)
    }

    pub(crate) fn is_solid_at(&self, point: Vec3) -> bool {
        self.volume().is_solid(point - self.local_box().0)
    }

    /// The corners of the box around each of its pieces, m.
    pub(crate) fn boxes(&self) -> Vec<(Vec3, Vec3)> {
        let centre = self.local_box().0;
        self.volume().piece_boxes().iter().map(|piece| (piece.min + centre, piece.max + centre)).collect()
    }

    /// Of its closed pieces.
    pub(super) fn moments(&self) -> Moments {
        let of_group = |(min, max): (Vec3, Vec3)| {
            Moments::sampled((min.midpoint(max), (max - min) / 2.0), POINTS, |point| self.is_solid_at(point))
        };
        *self.0.moments.get_or_init(|| {
            apart(self.boxes(), 0.0).into_iter().filter(|_| self.volume().has_solid()).map(of_group).sum()
        })
    }

    /// The same mesh, with the holes closed that are narrower than a spacing in m.
    pub(crate) fn mended(&self, spacing: f32) -> Self {
        let count = self.volume().holes_under(spacing);
        if count == 0 {
            return self.clone();
        }
        let mut known = self.0.mended.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known.iter().position(|(closed, _)| *closed == count).unwrap_or_else(|| {
            let (vertices, triangles) = self.volume().patched(count, self.local_box().0);
            known.extend(Self::new(vertices, triangles).map(|mesh| (count, mesh)));
            known.len().saturating_sub(1)
        });
        known.get(found).map_or(self, |(_, mesh)| mesh).clone()
    }

    pub(crate) fn volume(&self) -> &Arc<Volume> {
        let (centre, half) = self.local_box();
        let build = || Volume::new(self.vertices(), self.triangles(), centre, 2.0 * half.max_element());
        self.0.volume.get_or_init(|| Arc::new(build()))
    }

    pub(crate) fn baked(&self, role: Role, spacing: f32) -> Baked {
        let bakes = || self.0.bakes.lock().unwrap_or_else(PoisonError::into_inner);
        let find = |bakes: &[(_, Baked)]| {
            bakes.iter().find(|bake| bake.0 == (role, spacing)).map(|bake| bake.1.clone())
        };
        if let Some(baked) = find(&bakes()) {
            return baked;
        }
        // No lock is held meanwhile: a pool's thread that waits in the bake may take up a job that
        // asks for the same mesh.
        let baked = role.bake(self, spacing).map(Arc::new);
        let mut bakes = bakes();
        find(&bakes).unwrap_or_else(|| {
            if bakes.len() == BAKES_KEPT {
                bakes.rotate_left(1);
                bakes.pop();
            }
            bakes.push(((role, spacing), baked.clone()));
            baked
        })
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
