//! Which of a host's bodies a piece of ice has frozen around.

use glam::Vec3;

use super::{IcePatch, Piece};
use crate::geometry::Mesh;

/// Ice that is nearer to a collider than this, in spacings, touches it.
const CONTACT_DISTANCE: f32 = 1.0;
/// Ice holds a collider that it penetrates deeper than this, in spacings. Less would weld bodies
/// that only rest on it; more would leave contacts to throw them out.
const MAX_PENETRATION: f32 = 0.4;
/// A triangle faces a collider if the cosine between its normal and the way there is at least this.
const FACING_COSINE: f32 = 0.7;
/// Contact normals whose cosine is at least this count as one.
const PARALLEL_COSINE: f32 = 0.97;
/// Ice holds a body between two contact normals whose cosine is below this.
const OPPOSED_COSINE: f32 = -0.7;
/// Up, with a tilt that keeps a ray off the edges of a surface that was made on a grid.
const RAY: Vec3 = Vec3::new(0.0137, 1.0, 0.0291);

/// A collider of a host's physics engine, as [`Piece::holds`] needs it. All points are in the
/// [piece's frame](Piece::pose), in m.
pub trait WeldCollider {
    /// The minimum and maximum corners of its bounding box.
    fn bounds(&self) -> (Vec3, Vec3);

    /// A point inside it if it is convex, such as its centre. `None` if it is not: the centre of a
    /// bowl may lie in ice that the bowl only carries.
    fn convex_centre(&self) -> Option<Vec3>;

    /// The point of its surface that is closest to `point`, and whether `point` is inside it.
    fn closest_point(&self, point: Vec3) -> (Vec3, bool);
}

impl Piece {
    /// Whether it has frozen around the body that has these colliders: it encloses one, penetrates one,
    /// or touches the body from opposite sides. `spacing` is the world's, m.
    ///
    /// Contacts would squeeze such a body out, so join the two with a fixed joint that disables them.
    /// Ask again whenever the piece changes. The cost is that of a pass over its triangles for each collider.
    ///
    /// ```
    /// use floe::{Piece, WeldCollider, glam::Vec3};
    ///
    /// struct Ball {
    ///     centre: Vec3,
    ///     radius: f32,
    /// }
    ///
    /// impl WeldCollider for Ball {
    ///     fn bounds(&self) -> (Vec3, Vec3) {
    ///         (self.centre - self.radius, self.centre + self.radius)
    ///     }
    ///
    ///     fn convex_centre(&self) -> Option<Vec3> {
    ///         Some(self.centre)
    ///     }
    ///
    ///     fn closest_point(&self, point: Vec3) -> (Vec3, bool) {
    ///         let offset = point - self.centre;
    ///         (self.centre + offset.normalize_or(Vec3::Y) * self.radius, offset.length() < self.radius)
    ///     }
    /// }
    ///
    /// fn needs_weld(piece: &Piece, position: Vec3, radius: f32, spacing: f32) -> bool {
    ///     let frame = piece.pose();
    ///     let centre = frame.rotation.inverse() * (position - frame.position);
    ///     piece.holds([Ball { centre, radius }], spacing)
    /// }
    /// ```
    pub fn holds(&self, colliders: impl IntoIterator<Item = impl WeldCollider>, spacing: f32) -> bool {
        let contact_distance = CONTACT_DISTANCE * spacing;
        let mut normals: Vec<Vec3> = Vec::new();
        for collider in colliders {
            if collider.convex_centre().is_some_and(|centre| {
                encloses(self.triangles_in(centre - contact_distance, Vec3::INFINITY), centre)
            }) {
                return true;
            }
            let (min, max) = collider.bounds();
            let (min, max) = (min - contact_distance, max + contact_distance);
            for [a, b, c] in self.triangles_in(min, max) {
                let centroid = (a + b + c) / 3.0;
                if !(centroid.cmpge(min) & centroid.cmple(max)).all() {
                    continue;
                }
                let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
                let (closest, is_inside) = collider.closest_point(centroid);
                if is_inside && closest.distance(centroid) > MAX_PENETRATION * spacing {
                    return true;
                }
                let gap = if is_inside { Vec3::ZERO } else { closest - centroid };
                let is_contact =
                    gap.length() < contact_distance && gap.dot(normal) >= FACING_COSINE * gap.length();
                if is_contact && normals.iter().all(|other| other.dot(normal) < PARALLEL_COSINE) {
                    normals.push(normal);
                }
            }
        }
        normals.iter().any(|one| normals.iter().any(|other| one.dot(*other) < OPPOSED_COSINE))
    }

    /// Those of the patches that reach into a box.
    fn triangles_in(&self, min: Vec3, max: Vec3) -> impl Iterator<Item = [Vec3; 3]> {
        let reaches = move |mesh: &&Mesh| {
            let (centre, half) = mesh.local_box();
            (centre + half).cmpge(min).all() && (centre - half).cmple(max).all()
        };
        self.patches().map(IcePatch::mesh).filter(reaches).flat_map(triangles)
    }
}

fn triangles(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.triangles().iter().map(|triangle| triangle.map(|index| mesh.vertices()[index as usize]))
}

/// Whether a ray from the point crosses a closed surface an odd number of times. [`Mesh::contains`] would
/// first weld and index the surface, which a piece that keeps changing never repays.
fn encloses(triangles: impl Iterator<Item = [Vec3; 3]>, point: Vec3) -> bool {
    triangles.filter(|&triangle| ray_hits(point, triangle)).count() % 2 == 1
}

/// Whether the [`RAY`] from `origin` hits either side of a triangle, by Cramer's rule as in Parry.
fn ray_hits(origin: Vec3, [a, b, c]: [Vec3; 3]) -> bool {
    let (ab, ac, offset) = (b - a, c - a, origin - a);
    let normal = ab.cross(ac);
    let (slope, height) = (normal.dot(RAY), offset.dot(normal));
    let is_leaving = height < 0.0 && slope < 0.0 || height > 0.0 && slope > 0.0;
    if slope == 0.0 || is_leaving {
        return false;
    }
    // The hit's barycentric coordinates, times |slope|.
    let across = if height < 0.0 { RAY.cross(offset) } else { -RAY.cross(offset) };
    let (v, w) = (ac.dot(across), -ab.dot(across));
    v >= 0.0 && w >= 0.0 && v + w <= slope.abs()
}

#[cfg(all(test, feature = "cpu"))]
mod tests {
    use glam::{Vec3, vec3};

    use super::WeldCollider;
    use crate::{Headless, Piece, Pose, Shape, Water, World};

    const SPACING: f32 = 0.1;
    const RADIUS: f32 = 0.15;

    struct Ball {
        centre: Vec3,
        is_convex: bool,
    }

    impl WeldCollider for Ball {
        fn bounds(&self) -> (Vec3, Vec3) {
            (self.centre - RADIUS, self.centre + RADIUS)
        }

        fn convex_centre(&self) -> Option<Vec3> {
            self.is_convex.then_some(self.centre)
        }

        fn closest_point(&self, point: Vec3) -> (Vec3, bool) {
            let offset = point - self.centre;
            (self.centre + offset.normalize_or(Vec3::Y) * RADIUS, offset.length() < RADIUS)
        }
    }

    /// A cube of ice, and the middles of its bottom and top faces.
    fn cube() -> (Piece, Vec3, Vec3) {
        let mut world = World::builder(SPACING).build().unwrap();
        world.add_water(&Water::new(Shape::Cuboid { size: Vec3::splat(0.8) }).temperature(-10.0)).unwrap();
        let mut water = Headless::cpu(world);
        (0..10).for_each(|_| water.step().unwrap());
        let piece = water.world().ice_pieces().next().unwrap();
        let (min, max) = Shape::Mesh(piece.surface().clone()).bounds(Pose::IDENTITY);
        (piece, min.midpoint(max).with_y(min.y), min.midpoint(max).with_y(max.y))
    }

    fn ball(near: Vec3, above: f32) -> Ball {
        Ball { centre: near + vec3(0.0, above, 0.0), is_convex: true }
    }

    #[test]
    fn ice_holds_a_convex_collider_that_it_encloses() {
        let (piece, bottom, top) = cube();
        let centre = bottom.midpoint(top);
        assert!(piece.holds([Ball { centre, is_convex: true }], SPACING));
        assert!(!piece.holds([Ball { centre, is_convex: false }], SPACING));
        // The ray from below goes in and out again.
        assert!(!piece.holds([ball(bottom, -1.0)], SPACING));
    }

    #[test]
    fn ice_holds_a_collider_that_it_penetrates_but_not_one_that_rests_on_it() {
        let (piece, _, top) = cube();
        assert!(!piece.holds([ball(top, RADIUS - 0.2 * SPACING)], SPACING));
        assert!(piece.holds([ball(top, RADIUS - 0.9 * SPACING)], SPACING));
    }

    #[test]
    fn ice_holds_a_body_whose_colliders_touch_it_from_opposite_sides() {
        let (piece, bottom, top) = cube();
        let clamp = |gap: f32| [ball(top, RADIUS + gap), ball(bottom, -RADIUS - gap)];
        assert!(piece.holds(clamp(0.3 * SPACING), SPACING));
        assert!(!piece.holds(clamp(1.5 * SPACING), SPACING));
        assert!(clamp(0.3 * SPACING).into_iter().all(|jaw| !piece.holds([jaw], SPACING)));
    }
}
