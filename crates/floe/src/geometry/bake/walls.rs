//! From a mesh's own triangles to the walls that water meets.

use glam::{DVec3, Vec3, Vec3A};
use rayon::prelude::*;

use super::{Word, octree, simplify::simplify, surface::Surface, triangle::Triangle, volume::Volume};
use crate::{error::Error, geometry::Mesh};

/// Vertices that share a cube this wide become one, which also closes most cracks.
const WELD: f64 = 0.1;

/// Past this, 32-bit floats no longer tell where on a mesh a particle is.
const WIDEST: f32 = 262_144.0;

/// Simplifying moves a surface less than this, so the original is sampled this far from it.
const SKIN: f32 = 0.15;

/// A wall with less solid behind it is a sheet: water that got in might belong on either side.
const THICK: f32 = 0.6;

/// Why a mesh cannot be baked.
#[derive(Clone, Copy, Debug)]
pub enum Refusal {
    Width,
    Memory,
    Tangle,
}

impl Refusal {
    pub fn explain(self, mesh: &Mesh, spacing: f32) -> Error {
        let (count, size) = (mesh.triangles().len(), 2.0 * mesh.local_box().1.max_element());
        let wanted = match self {
            Self::Width => format!("at most {WIDEST} spacings across; scale it down or split it"),
            Self::Memory => {
                format!(
                    "at most {} MiB when baked; simplify it or use a larger spacing",
                    Mesh::MAX_BAKED_BYTES >> 20
                )
            }
            Self::Tangle => {
                "less tangled: too many triangles pass through the same places; simplify it".into()
            }
        };
        Error::invalid(
            "mesh",
            format_args!("{count} triangles over {size} m at a spacing of {spacing} m"),
            wanted,
        )
    }
}

pub fn walls(mesh: &Mesh, spacing: f32) -> Result<Vec<Word>, Refusal> {
    let (centre, half) = mesh.local_box();
    if 2.0 * half.max_element() / spacing > WIDEST {
        return Err(Refusal::Width);
    }
    let simplified = || {
        let place = |vertex: Vec3| (vertex.as_dvec3() - centre.as_dvec3()) / f64::from(spacing);
        let mut surface = Surface::welded(mesh.vertices(), mesh.triangles(), place, WELD);
        simplify(&mut surface);
        surface
    };
    let (surface, volume) = rayon::join(simplified, || mesh.volume());
    let may_be_backed = volume.has_solid() && 4 * surface.triangles.len() <= volume.affordable_lines();
    let triangles: Vec<_> = surface
        .triangles
        .par_iter()
        .filter_map(|&corners| Triangle::new(surface.at(corners).map(DVec3::as_vec3)))
        .map(|triangle| if may_be_backed { facing_out(triangle, volume, spacing) } else { (triangle, false) })
        .collect();
    octree::bake(&triangles, half / spacing, &|point| may_be_backed && volume.is_solid(point * spacing))
}

/// The triangle, and whether there is solid behind all of it; if so it is turned to face away.
fn facing_out(triangle: Triangle, volume: &Volume, spacing: f32) -> (Triangle, bool) {
    let ([a, b, c], normal) = (triangle.corners(), triangle.normal());
    let (middle, axis) = ((a + b + c) / 3.0, normal.abs().max_position());
    // 1 with solid behind this point of it and none in front, -1 the other way round, and else 0.
    let facing = |point: Vec3A| {
        let crossings = volume.crossings((point * spacing).into(), axis);
        let is_solid =
            |out: f32| volume.is_solid_on((&crossings, (point[axis] + out / normal[axis]) * spacing));
        match [-THICK, -SKIN, SKIN, THICK].map(is_solid) {
            [Some(true), Some(true), Some(false), _] => 1,
            [_, Some(false), Some(true), Some(true)] => -1,
            _ => 0,
        }
    };
    let side = facing(middle);
    let is_backed = side != 0 && [a, b, c].iter().all(|corner| facing(corner.lerp(middle, 0.3)) == side);
    (if side < 0 { triangle.flipped() } else { triangle }, is_backed)
}
