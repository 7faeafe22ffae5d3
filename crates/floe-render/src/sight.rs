//! The part of the world whose water one camera needs: its frustum, and what casts a shadow into that.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use crate::camera::CameraUniform;
use crate::sun::Casters;

/// Water this many spacings outside a sight is kept too. With less, the cut shows: smoothing, thickness and
/// caustics all reach in from the side. As in `sight.wgsl`.
pub(crate) const MARGIN: f32 = 10.0;
/// The same reach for water that is finer than the picture, in pixels.
const MARGIN_PIXELS: f32 = 8.0;
/// A camera at rest may start to move by this many spacings, and to turn by this many radians, within a frame.
/// With less it has the particles sorted twice in that frame; with more, unseen water is worked on.
const SLACK: (f32, f32) = (4.0, 0.035);
/// A camera that goes further than this in a frame, in spacings and radians, has jumped and will not go on so.
const JUMP: (f32, f32) = (100.0, 0.3);
/// With more cameras than this, nothing is culled.
const MAX_SIGHTS: usize = 16;

/// Points and planes are relative to the eye.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sight {
    eye: Vec3,
    perspective: bool,
    /// Four sides, near and far. Their normals point inward.
    planes: [Vec4; 6],
    /// Of the camera's own frustum, however it is widened. The first four are on the near plane.
    corners: [Vec3; 8],
    casters: Option<Casters>,
}

impl Sight {
    pub fn new(camera: &CameraUniform, casters: Option<Casters>) -> Self {
        let ends = [Vec2::splat(-MARGIN_PIXELS), camera.size.as_vec2() + MARGIN_PIXELS]
            .map(|pixel| pixel * camera.plane_scale + camera.plane_offset);
        let (min, max) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let (forward, perspective) = (camera.forward, camera.perspective > 0.0);
        let side = |axis: Vec3, at: f32| match perspective {
            true => (axis - at * forward).normalize().extend(0.0),
            false => axis.extend(-at),
        };
        let corner = |index: usize| {
            let pick = |bit: usize, min: f32, max: f32| if index & bit == 0 { min } else { max };
            let across = camera.right * pick(1, min.x, max.x) + camera.up * pick(2, min.y, max.y);
            let depth = pick(4, camera.near, camera.far);
            across * if perspective { depth } else { 1.0 } + forward * depth
        };
        let planes = [
            side(camera.right, min.x),
            -side(camera.right, max.x),
            side(camera.up, min.y),
            -side(camera.up, max.y),
            forward.extend(-camera.near),
            (-forward).extend(camera.far),
        ];
        Self { eye: camera.eye, perspective, planes, corners: std::array::from_fn(corner), casters }
    }

    /// The near plane alone.
    pub fn near_plane(camera: &CameraUniform) -> Self {
        Self::new(&CameraUniform { far: camera.near, ..*camera }, None)
    }

    /// The width and height of the near plane, m.
    pub fn near_size(&self) -> Vec2 {
        Vec2::from_array([1, 2].map(|corner| self.corners[0].distance(self.corners[corner])))
    }

    /// With room for where the camera will be in the next frame, going by where it was `before`.
    pub fn widened(&self, before: Option<&Self>, spacing: f32) -> Self {
        let moved = before.map(|before| self.motion_since(before));
        let (shift, turn) =
            moved.filter(|&(shift, turn)| shift < JUMP.0 * spacing && turn < JUMP.1).unwrap_or_default();
        let shift = SLACK.0 * spacing + 2.0 * shift;
        // Parallel rays may start far away, where an angle is dear. They get enough for rounding.
        let turn = if self.perspective { SLACK.1 } else { 1e-4 } + 2.0 * turn;

        let (mut planes, forward) = (self.planes, self.planes[4].truncate());
        for plane in &mut planes[..4] {
            let normal = plane.truncate();
            let (sin, cos) = turn.min(0.5 * normal.angle_between(forward)).sin_cos();
            let onward = forward.reject_from_normalized(normal).normalize_or_zero();
            *plane = (cos * normal + sin * onward).extend(cos * plane.w);
        }
        planes[5].w *= 1.1 + 2.0 * turn;
        planes.iter_mut().for_each(|plane| plane.w += shift);
        let casters = self.casters.map(|it| Casters { radius: 1.1 * it.radius + shift, ..it });
        Self { planes, casters, ..*self }
    }

    /// How far the near plane has moved, m, and the sides have turned, in radians.
    fn motion_since(&self, before: &Self) -> (f32, f32) {
        let shift =
            |index: usize| (self.eye - before.eye + self.corners[index] - before.corners[index]).length();
        let turn = |index: usize| self.planes[index].truncate().distance(before.planes[index].truncate());
        ((0..4).map(shift).fold(0.0, f32::max), (0..4).map(turn).fold(0.0, f32::max))
    }

    /// Whether this holds all the water that the camera of `other` needs.
    fn covers(&self, other: &Self) -> bool {
        let drift = match (self.casters, other.casters) {
            (_, None) => 0.0,
            (Some(own), Some(other))
                if own.centre.distance(other.centre) + other.radius <= own.radius
                    && other.reach <= own.reach =>
            {
                own.to_sun.distance(other.to_sun) * other.reach
            }
            _ => return false,
        };
        let inside = |point: Vec3| self.planes.iter().all(|plane| plane.dot(point.extend(1.0)) >= drift);
        other.corners.iter().all(|&corner| inside(other.eye - self.eye + corner))
    }

    /// Whether a box may come within `margin` metres. This is `is_in_sight` of `sight.wgsl`, for a box.
    pub fn touches(&self, (min, max): (Vec3, Vec3), margin: f32) -> bool {
        let casters =
            self.casters.filter(|it| it.centre.clamp(min, max).distance(it.centre) < it.radius + margin);
        let (to_sun, reach) = casters.map_or((Vec3::ZERO, 0.0), |it| (it.to_sun, it.reach));
        let (mut enters, mut leaves) = (0.0_f32, reach);
        for plane in self.planes {
            let normal = plane.truncate();
            let deepest = Vec3::select(normal.cmpgt(Vec3::ZERO), max, min) - self.eye;
            let (inside, rate) = (normal.dot(deepest) + plane.w + margin, normal.dot(to_sun));
            if rate < -1e-9 {
                enters = enters.max(inside / rate);
            } else {
                leaves = leaves.min(inside / rate.max(1e-9));
            }
        }
        enters <= leaves
    }
}

/// The sights that the particles are culled to. With none, all particles are kept.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sights(Vec<Sight>);

impl Sights {
    pub fn of(sight: Sight) -> Self {
        Self(vec![sight])
    }

    pub fn add(&mut self, sight: Sight) {
        if self.0.len() <= MAX_SIGHTS && !self.0.contains(&sight) {
            self.0.push(sight);
        }
    }

    /// With as many of the `others` as there is room for. `None` if that is all the water.
    pub fn joined(&self, others: &[Self]) -> Option<Self> {
        if others.iter().chain([self]).any(|it| it.in_use().is_empty()) {
            return None;
        }
        Some(Self(
            self.0.iter().chain(others.iter().flat_map(|it| &it.0)).take(MAX_SIGHTS).copied().collect(),
        ))
    }

    fn in_use(&self) -> &[Sight] {
        if self.0.len() > MAX_SIGHTS { &[] } else { &self.0 }
    }

    pub fn cover(&self, sight: &Sight) -> bool {
        self.in_use().is_empty() || self.0.iter().any(|own| own.covers(sight))
    }

    pub fn uniform(&self) -> SightsUniform {
        self.uniform_after(&Self::default())
    }

    /// With `earlier` sights for `was_seen`.
    pub fn uniform_after(&self, earlier: &Self) -> SightsUniform {
        let (own, earlier) = (self.in_use(), earlier.in_use());
        let mut uniform =
            SightsUniform { count: own.len() as u32, earlier: earlier.len() as u32, ..Zeroable::zeroed() };
        for (slot, sight) in uniform.list.iter_mut().zip(own.iter().chain(earlier)) {
            (slot.planes, slot.eye) = (sight.planes, sight.eye);
            if let Some(Casters { to_sun, reach, centre, radius }) = sight.casters {
                (slot.to_sun, slot.reach, slot.casters) = (to_sun.extend(0.0), reach, centre.extend(radius));
            }
        }
        uniform
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct SightUniform {
    planes: [Vec4; 6],
    eye: Vec3,
    reach: f32,
    to_sun: Vec4,
    casters: Vec4,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct SightsUniform {
    count: u32,
    earlier: u32,
    padding: [u32; 2],
    list: [SightUniform; 2 * MAX_SIGHTS],
}

#[cfg(test)]
mod tests {
    use glam::{Mat4, Quat, UVec2, vec3};

    use super::*;
    use crate::Camera;
    use crate::gpu::testing::assert_layout;

    const SPACING: f32 = 0.05;

    fn lenses() -> [Mat4; 4] {
        [
            Mat4::perspective_infinite_reverse_rh(0.8, 2.0, 0.1),
            Mat4::perspective_rh(3.1, 2.0, 0.1, 50.0),
            Mat4::frustum_rh(0.1, 0.3, -0.05, 0.1, 0.2, 30.0),
            Mat4::orthographic_rh(-1.0, 3.0, -1.0, 2.0, -4.0, 500.0),
        ]
    }

    fn sight(lens: Mat4, position: Vec3, turn: f32, casters: Option<Casters>) -> Sight {
        let view = Mat4::from_rotation_translation(Quat::from_rotation_y(turn), position).inverse();
        Sight::new(&Camera::new(view, lens).uniform(UVec2::ZERO, UVec2::new(800, 400)).unwrap(), casters)
    }

    #[test]
    fn layout_matches_the_shader() {
        assert_layout!("sight", "Sight", SightUniform { planes, eye, reach, to_sun, casters });
        assert_layout!("sight", "Sights", SightsUniform { count, earlier, list });
    }

    #[test]
    fn a_widened_sight_covers_its_camera_at_rest_but_not_after_a_jump() {
        for lens in lenses() {
            let here = sight(lens, Vec3::ONE, 0.4, None);
            let wide = here.widened(Some(&sight(lens, Vec3::ONE, 2.0, None)), SPACING);
            assert!(wide.covers(&here), "{lens}");
            assert!(!wide.covers(&sight(lens, Vec3::ONE, 1.0, None)), "{lens}");
            assert!(!wide.covers(&sight(lens, vec3(1.0, 1.0, 9.0), 0.4, None)), "{lens}");
        }
    }

    #[test]
    fn a_widened_sight_covers_a_camera_that_goes_on_as_it_did() {
        for lens in [lenses()[0], lenses()[3]] {
            let [first, second, third] = [0.0, 1.0, 2.0].map(|at| sight(lens, Vec3::X * at, 0.1 * at, None));
            assert!(second.widened(Some(&first), SPACING).covers(&third), "{lens}");
        }
    }

    #[test]
    fn a_box_out_of_view_counts_only_if_its_shadow_falls_into_it() {
        let casters = Casters { to_sun: Vec3::Y, reach: 20.0, centre: Vec3::ZERO, radius: 100.0 };
        let [plain, sunny] = [None, Some(casters)].map(|it| sight(lenses()[0], Vec3::ZERO, 0.0, it));
        for (at, expected) in [
            (vec3(0.0, 0.0, -5.0), [true, true]),
            (vec3(0.0, 8.0, -5.0), [false, true]),
            (vec3(0.0, 30.0, -5.0), [false, false]),
            (vec3(0.0, -8.0, -5.0), [false, false]),
            (vec3(0.0, 8.0, 5.0), [false, false]),
        ] {
            assert_eq!([plain, sunny].map(|it| it.touches((at - 0.5, at + 0.5), 0.5)), expected, "{at}");
        }
        assert!(!plain.widened(None, SPACING).covers(&sunny));
    }
}
