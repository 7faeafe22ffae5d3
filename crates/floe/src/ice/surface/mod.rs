//! A mesh about frozen particles that is smooth enough to walk on, with a patch for each brick.
//!
//! It lies about half a spacing outside them, and is wound anticlockwise from outside. Lengths are in spacings, except in meshes.

mod field;
mod net;
mod simplify;
#[cfg(test)]
pub mod tests;

use std::{
    any::Any,
    collections::{BTreeMap, BTreeSet},
    fmt,
    sync::{Arc, OnceLock},
};

use glam::{IVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::{
    field::{Field, REACH},
    net::Net,
};
use super::{
    members::{BRICK, BrickKey, Members, bricks_between, cell_of, first_cell_of},
    preparer::Prepared,
};
use crate::geometry::{Bounds, Mesh, Scale};

/// A place on the surface, and the outward normal there.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub place: Vec3,
    pub normal: Vec3,
}

/// A part of a piece's [surface](crate::Piece::surface), some 16 spacings across. A change to the piece leaves the patches
/// elsewhere as they are. Clones share their data.
#[derive(Clone)]
pub struct IcePatch(Arc<(Mesh, OnceLock<Prepared>)>);

impl IcePatch {
    /// In the piece's frame, m.
    pub fn mesh(&self) -> &Mesh {
        &self.0.0
    }

    fn is_like(&self, other: &Self) -> bool {
        self.mesh().vertices() == other.mesh().vertices()
            && self.mesh().triangles() == other.mesh().triangles()
    }

    /// What `make` makes of its mesh, such as a collider. The first result is kept for later calls that want its type.
    pub fn cached<T: Any + Clone + Send + Sync>(&self, make: impl Fn(&Mesh) -> T) -> T {
        let kept = self.0.1.get_or_init(|| Arc::new(make(self.mesh())));
        kept.downcast_ref().cloned().unwrap_or_else(|| make(self.mesh()))
    }
}

impl fmt::Debug for IcePatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "IcePatch({} triangles)", self.mesh().triangles().len())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Surface {
    /// Each with about one probe for a square spacing.
    patches: BTreeMap<BrickKey, (IcePatch, Arc<[Probe]>)>,
    whole: OnceLock<Mesh>,
}

impl Surface {
    /// That of the members, made from that of an earlier version of them.
    pub fn new(members: &Members, (earlier, surface): (&Members, &Self), scale: Scale) -> Self {
        let reached =
            |Bounds { min, max }| bricks_between(cell_of(min, scale) - REACH, cell_of(max, scale) + REACH);
        let stale =
            Vec::from_iter(members.differences(earlier, scale).flat_map(reached).collect::<BTreeSet<_>>());
        let made: Vec<_> = stale.par_iter().with_max_len(1).map(|&key| patch(members, key, scale)).collect();
        let mut patches = surface.patches.clone();
        for (key, patch) in stale.into_iter().zip(made) {
            match patch {
                // Most changes within reach leave it as it was, and a host keeps what it has made of it.
                Some(patch) if patches.get(&key).is_some_and(|old| old.0.is_like(&patch.0)) => {
                    patches.insert(key, (patches[&key].0.clone(), patch.1))
                }
                Some(patch) => patches.insert(key, patch),
                None => patches.remove(&key),
            };
        }
        Self { patches, whole: OnceLock::new() }
    }

    pub fn patches(&self) -> impl Iterator<Item = &IcePatch> {
        self.patches.values().map(|(patch, _)| patch)
    }

    pub fn probes(&self) -> Vec<Probe> {
        self.patches.values().flat_map(|(_, probes)| probes.iter().copied()).collect()
    }

    /// The patches agree on their rims to the bit, and are welded there.
    pub fn whole(&self) -> &Mesh {
        self.whole.get_or_init(|| {
            let (mut vertices, mut triangles, mut known) = (Vec::new(), Vec::new(), FxHashMap::default());
            for mesh in self.patches().map(IcePatch::mesh) {
                let mut weld = |vertex: &Vec3| {
                    *known.entry(vertex.to_array().map(f32::to_bits)).or_insert_with(|| {
                        vertices.push(*vertex);
                        vertices.len() as u32 - 1
                    })
                };
                let indices: Vec<u32> = mesh.vertices().iter().map(&mut weld).collect();
                triangles.extend(
                    mesh.triangles().iter().map(|corners| corners.map(|corner| indices[corner as usize])),
                );
            }
            Mesh::new(vertices, triangles).expect("a piece has a surface")
        })
    }
}

fn patch(members: &Members, key: BrickKey, scale: Scale) -> Option<(IcePatch, Arc<[Probe]>)> {
    let (first, units) = (first_cell_of(key), scale.units(1.0));
    let (min, max) = (first - REACH, first + BRICK - 1 + REACH);
    let around = Bounds {
        min: min.saturating_mul(IVec3::splat(units)),
        max: (max + 1).saturating_mul(IVec3::splat(units)) - 1,
    };
    let bricks = bricks_between(min, max).filter_map(|key| members.bricks(scale).get(&key));
    let near = bricks
        .filter(|brick| brick.bounds.meets(around))
        .flat_map(|brick| &brick.members)
        .filter(|member| around.holds(member.place));
    let places: Vec<_> = near
        .map(|member| {
            (cell_of(member.place, scale) - first, scale.between(IVec3::ZERO, member.place & (units - 1)))
        })
        .collect();
    let net = Net::new(first, &Field::new(places));
    let (mut triangles, mut vertices, mut kept_as) =
        (simplify::triangles(&net), Vec::new(), vec![None; net.vertices.len()]);
    for index in triangles.as_flattened_mut() {
        *index = *kept_as[*index as usize].get_or_insert_with(|| {
            vertices.push(net.vertices[*index as usize] * scale.spacing());
            vertices.len() as u32 - 1
        });
    }
    let mesh = Mesh::new(vertices, triangles).ok()?;
    Some((IcePatch(Arc::new((mesh, OnceLock::new()))), net.probes().into()))
}
