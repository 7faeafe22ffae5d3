//! The step nearest to a wanted one that passes none of a few planes, by Seidel's incremental method.

use glam::Vec3A;

use super::contacts::MAX_CONTACTS;

/// A step may fall this far short of a plane, for rounding.
pub const SLACK: f32 = 1e-4;

/// It allows the steps whose part along the normal is at least the bound.
#[derive(Clone, Copy)]
pub struct Plane {
    pub normal: Vec3A,
    pub bound: f32,
}

impl Plane {
    pub const OPEN: Self = Self { normal: Vec3A::Y, bound: -1e9 };

    #[inline(always)]
    fn shortfall(&self, step: Vec3A) -> f32 {
        self.bound - step.dot(self.normal)
    }

    /// Moves a step onto the plane along this way.
    #[inline(always)]
    fn reached(&self, step: Vec3A, way: Vec3A) -> Vec3A {
        let slope = way.dot(self.normal);
        step + way * (self.shortfall(step) / slope.abs().max(1e-7).copysign(slope))
    }
}

/// A plane is left out if no step within `reach` suits both it and those before it. Returns whether all were kept.
#[inline(always)]
pub fn nearest_step(wanted: Vec3A, mut planes: [Plane; MAX_CONTACTS], reach: f32) -> (Vec3A, bool) {
    let (mut step, mut has_all) = (wanted, true);
    for last in 0..MAX_CONTACTS {
        let plane = planes[last];
        if plane.shortfall(step) <= SLACK {
            continue;
        }
        // The answer now lies on this plane, on its edge with another, or in their corner with a third.
        let on_plane = plane.reached(wanted, plane.normal);
        let mut found = on_plane;
        for (count, second) in planes[..last].iter().enumerate() {
            if second.shortfall(found) > SLACK {
                found = second.reached(on_plane, second.normal.reject_from_normalized(plane.normal));
                for third in &planes[..count] {
                    if third.shortfall(found) > SLACK {
                        found = third.reached(found, plane.normal.cross(second.normal));
                    }
                }
            }
        }
        if found.length() <= reach
            && planes[..=last].iter().all(|plane| plane.shortfall(found) <= 2.0 * SLACK)
        {
            step = found;
        } else {
            (planes[last], has_all) = (Plane::OPEN, false);
        }
    }
    (step, has_all)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::sequence::scattered;

    #[test]
    fn no_allowed_step_is_nearer() {
        for case in 0..500 {
            let point = |k: u32| Vec3A::from(scattered((case * 1000 + k).wrapping_pow(3)));
            let planes = [1, 2, 3, 4]
                .map(|k| Plane { normal: point(k).normalize(), bound: -0.2 * point(k + 4).x.abs() });
            let (step, has_all) = nearest_step(point(9), planes, 2.0);
            let is_allowed = |step: &Vec3A| planes.iter().all(|plane| plane.shortfall(*step) <= 2.0 * SLACK);
            assert!(has_all && is_allowed(&step), "case {case}");
            for other in (10..300).map(|k| step + point(k) * 0.1).filter(is_allowed) {
                assert!(other.distance(point(9)) > step.distance(point(9)) - 2e-3, "case {case}");
            }
        }
    }

    #[test]
    fn the_later_of_two_planes_that_leave_no_room_is_left_out() {
        let [floor, lid] = [Vec3A::Y, Vec3A::NEG_Y].map(|normal| Plane { normal, bound: 0.1 });
        assert_eq!(
            nearest_step(Vec3A::X, [floor, lid, Plane::OPEN, Plane::OPEN], 2.0),
            (Vec3A::new(1.0, 0.1, 0.0), false)
        );
    }
}
