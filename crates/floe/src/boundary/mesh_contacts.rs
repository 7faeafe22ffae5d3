//! The contacts of a baked mesh near a particle.
//!
//! They are taken nearest first, each the nearest that none before it hides. In any other order the
//! edge of a floor triangle could hide a wall, or crowd it out, before being hidden itself. An edge
//! counts only if it juts out: the creases of a bowl are not faces, and would stir its water for ever.

use bytemuck::{cast_slice, from_bytes};
use glam::{Vec3, Vec3A};

use super::{
    ColliderPart,
    contacts::{Contact, Contacts, HIDDEN, MAX_CONTACTS},
};
use crate::geometry::bake::{
    CONTACT_RANGE, Word,
    octree::{BACKED, Leaf, leaf},
    triangle::Triangle,
};

/// An edge juts out if a ball this large can touch it from the particle's side, give or take rounding. A
/// smaller ball lets creases count, and a larger one misses edges that stand close to a face.
pub const EDGE_PROBE: f32 = 0.1;
pub const EDGE_PROBE_CLEAR: f32 = 0.0995;

/// Adds the faces near a point in the own frame of `part`, whose walls start these words.
/// Each is `like` but for its direction, distance and rank.
#[inline(never)]
pub fn add_mesh_contacts(
    walls: &[Word],
    part: &ColliderPart,
    point: Vec3,
    like: Contact,
    contacts: &mut Contacts,
) {
    let Leaf { list, mut clearance, is_solid, cube: (corner, width) } = leaf(walls, point);
    let (triangles, point) = (&walls[walls[1][3] as usize..], Vec3A::from(point));
    let triangle = |index: usize| -> &Triangle {
        from_bytes(cast_slice(&triangles[3 * (list[index] & !BACKED) as usize..][..3]))
    };
    let juts_out = |edge: &Face| {
        let probe = point - edge.normal * (edge.distance - EDGE_PROBE);
        (0..list.len())
            .all(|index| Face::new(triangle(index), probe, index, EDGE_PROBE).distance > EDGE_PROBE_CLEAR)
    };
    // Bit k stands for every 32nd triangle from the kth; it is cleared once none of them can count.
    let mut left = ((1u64 << list.len().min(32)) - 1) as u32;
    let mut may_be_behind = false;
    for round in 0..MAX_CONTACTS {
        let (mut nearest, mut bits) = (Face::NONE, std::mem::take(&mut left));
        while bits != 0 {
            let first = bits.trailing_zeros() as usize;
            bits &= bits - 1;
            for index in (first..list.len()).step_by(32) {
                let face = Face::new(triangle(index), point, index, CONTACT_RANGE);
                clearance = clearance.min(face.distance);
                may_be_behind |= face.side < 0.0 && list[index] & BACKED != 0;
                let is_hidden = || match round {
                    0 => {
                        nearest.side != 0.0
                            && hides(nearest.distance, face.distance, nearest.normal.dot(face.normal))
                    }
                    _ => {
                        let normal = part.shape.rotation * face.normal;
                        let sheet =
                            Contact { normal, distance: face.distance, flags: ColliderPart::THIN, ..like };
                        contacts.iter().any(|other| sheet.is_hidden_by(other))
                    }
                };
                if face.distance < CONTACT_RANGE
                    && !is_hidden()
                    && (round == 0 || face.side != 0.0 || juts_out(&face))
                {
                    left |= 1 << first;
                    nearest = if face.distance < nearest.distance { face } else { nearest };
                }
            }
        }
        if left == 0 {
            break;
        }
        let is_backed = list[nearest.index] & BACKED != 0 && part.flags & ColliderPart::THIN == 0;
        let is_inside = is_backed && round == 0 && nearest.side < 0.0;
        let sign = if is_inside { -1.0 } else { 1.0 };
        // Water crushed into a thick moving mesh finds its way out again. In a level it might not.
        let flags = if is_backed && like.flags & ColliderPart::FIXED == 0 {
            like.flags
        } else {
            like.flags | ColliderPart::THIN
        };
        let (normal, distance) = (part.shape.rotation * (nearest.normal * sign), nearest.distance * sign);
        contacts.add(Contact { normal, distance, flags, ..like });
        clearance = clearance.min(distance);
        if is_inside {
            break;
        }
        if list.len() <= 32 {
            left &= !(1 << nearest.index);
        }
    }
    // If the nearest point of the listed triangles is in reach of the leaf, any that lay between would be listed too.
    let is_behind = || {
        let faces = (0..list.len()).map(|index| Face::new(triangle(index), point, index, f32::MAX));
        faces.min_by_key(|face| face.distance.to_bits()).is_some_and(|face| {
            let foot = Vec3::from(point - face.normal * face.distance);
            face.side < 0.0
                && list[face.index] & BACKED != 0
                && foot.clamp(corner, corner + width).distance(foot) < CONTACT_RANGE
        })
    };
    if clearance >= CONTACT_RANGE
        && !part.has(ColliderPart::THIN)
        && (is_solid || may_be_behind && is_behind())
    {
        // No face is in reach, but the way from the middle leads to one.
        clearance = -CONTACT_RANGE;
        contacts.add(Contact {
            normal: part.shape.rotation * point.normalize_or(Vec3A::Y),
            distance: clearance,
            ..like
        });
    }
    contacts.wants(clearance);
}

/// Whether a face at distance `nearer` hides one at `further`, given the cosine between them.
#[inline(always)]
fn hides(nearer: f32, further: f32, cosine: f32) -> bool {
    nearer <= further && cosine * further.max(0.02) >= (1.0 - HIDDEN) * nearer.max(0.02)
}

#[derive(Clone, Copy)]
struct Face {
    normal: Vec3A,
    /// Beyond the distance asked for, only a lower bound.
    distance: f32,
    /// 1 in front of the triangle, -1 behind it, and 0 past its edges.
    side: f32,
    index: usize,
}

impl Face {
    const NONE: Self = Self { normal: Vec3A::Y, distance: CONTACT_RANGE, side: 0.0, index: 0 };

    #[inline(always)]
    fn new(triangle: &Triangle, point: Vec3A, index: usize, within: f32) -> Self {
        let height = triangle.height(point);
        let side = if height < 0.0 { -1.0 } else { 1.0 };
        let flat = Self { normal: triangle.normal() * side, distance: height.abs(), side, index };
        if flat.distance >= within {
            return flat;
        }
        triangle.past_edges(point).map_or(flat, |away| {
            let distance = away.length();
            Self {
                normal: if distance > 1e-5 { away / distance } else { flat.normal },
                distance,
                side: 0.0,
                index,
            }
        })
    }
}
