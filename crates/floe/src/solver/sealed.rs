//! Keeps rigid particles on their own side of sealed containers.
//!
//! Ice and paused water meet no walls, and a host's contacts let a piece overlap one. What melted
//! there would be on the wrong side for good. So each tick leaves such particles on the side where it
//! found them. The next puts a piece's back in their places, so that the liquid feels its true shape.

use glam::{IVec3, Vec3};

use super::{Bounds, Scale, Solid, walls::MARGIN};

/// A particle that is nearer to a wall than this is moved, so that rounding never changes its side.
pub const UNSURE: f32 = 0.01;

/// However far particles went, they are packed in order into this share of the wall's [`MARGIN`]. Any
/// that shared one place would never part.
pub const PACKING: f32 = 0.8;

/// A copy of each sealed container in a tree, which stays where the tick starts. Its `skip` is the
/// original's index.
pub fn copies(tree: &[Solid]) -> impl Iterator<Item = Solid> {
    (0..).zip(tree).filter(|(_, solid)| solid.is_sealed()).map(|(skip, &solid)| Solid { skip, ..solid })
}

/// Where a particle ends that was at `from` among the `copies`, and would go to `to` among the `tree`.
#[inline]
pub fn confined(copies: &[Solid], tree: &[Solid], from: IVec3, mut to: IVec3, scale: Scale) -> IVec3 {
    let own = |solid: &Solid, place| solid.own_point(scale.between(solid.pivot, place));
    // A container that holds it has the last word.
    for is_inside in [false, true] {
        for before in copies {
            let is_near = before.bounds().meets(Bounds::at(from)) || before.bounds().meets(Bounds::at(to));
            if is_near && before.contains(own(before, from)) == is_inside {
                let now = &tree[before.skip as usize];
                if let Some(point) = put_back(now, own(now, to), is_inside) {
                    to = scale.moved(now.pivot, now.rotation * (point + now.offset));
                }
            }
        }
    }
    to
}

/// A place on one side of a container for a point that is not surely there. Both are in its frame.
fn put_back(container: &Solid, point: Vec3, is_inside: bool) -> Option<Vec3> {
    let (distance, outward) = container.outer_surface(point);
    if (if is_inside { -distance } else { distance }) >= UNSURE {
        return None;
    }
    let margin = MARGIN.min(container.depth() / 2.0);
    let (beyond, away) =
        if is_inside { container.shrunk(margin).outer_surface(point) } else { (margin - distance, -outward) };
    let beyond = beyond.max(0.0);
    Some(point - away * (beyond - PACKING * margin * beyond / (margin + beyond)))
}
