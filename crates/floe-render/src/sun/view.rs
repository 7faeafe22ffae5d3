//! Where the sun looks from.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Mat4, Vec3, Vec4};

use crate::camera::CameraUniform;
use crate::{Camera, Lighting, Look, ShadowArea};

/// More texels than this to a spacing show nothing new.
const TEXELS_PER_SPACING: f32 = 5.0;
/// The map takes in water up to this many radii of the area towards and away from the sun.
const DEPTH_IN_RADII: f32 = 2.0;
/// One map does for an area with up to this radius, in spacings or in metres, whichever is more. With less, a room
/// pays for a second map; with more, its caustics blur.
const ROOM_RADIUS: (f32, f32) = (128.0, 4.0);
/// A shadow falls at least this far beyond the water, in spacings or in metres, whichever is more. With less, the shadows
/// of high water fade; with more, water is drawn whose shadow would only come into view under the ground.
const SHADOW_REACH: (f32, f32) = (400.0, 20.0);

/// The sine of the lowest sun whose shadows are drawn to their full length.
const LOWEST_SUN: f32 = 0.1;

/// The ball of water that casts shadows, and how they fall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Casters {
    pub to_sun: Vec3,
    /// How far a shadow falls, m.
    pub reach: f32,
    pub centre: Vec3,
    pub radius: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Window {
    centre: Vec3,
    per_width: f32,
    half_depth: f32,
    padding: [f32; 3],
}

/// As in `windows.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct SunWindows {
    axes: [Vec4; 3],
    area: Window,
    near: Window,
    far: Window,
    reach: f32,
    side: u32,
    padding: [f32; 2],
}

/// Takes a world vector to across the sun's map, down it, and along the beams.
pub(crate) fn sun_axes(to_sun: Vec3) -> Mat3 {
    let view = Mat4::look_to_rh(Vec3::ZERO, -to_sun, to_sun.any_orthonormal_vector());
    Mat3::from_diagonal(Vec3::new(1.0, -1.0, -1.0)) * Mat3::from_mat4(view)
}

/// Whether an area of `radius` metres is more than a room.
pub(crate) fn is_level(radius: f32, spacing: f32) -> bool {
    radius > (ROOM_RADIUS.0 * spacing).max(ROOM_RADIUS.1)
}

/// The sun's view of a host's whole area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SunView {
    to_sun: Vec3,
    area: ShadowArea,
    spacing: f32,
    /// How far a shadow falls, m.
    reach: f32,
    /// The map's side, in texels.
    pub side: u32,
}

impl SunView {
    /// `None` if the water casts no shadow.
    pub fn new(lighting: &Lighting, look: &Look, spacing: f32) -> Option<Self> {
        let max_side = look.quality.budget().sun_map_side;
        let area = lighting.shadow_area.filter(|_| look.view.is_shaded() && max_side > 0)?;
        // In coarse steps, so that an area that changes a little keeps its textures.
        let steps = (2.0 * area.radius / spacing * TEXELS_PER_SPACING / 128.0).ceil().max(1.0);
        let side = (steps * 128.0).min(max_side as f32) as u32;
        let to_sun = lighting.to_sun.normalize();
        let rise = to_sun.dot((-look.gravity).normalize_or(Vec3::Y));
        // The last quarter fades. It grows by doubling, since each change has the particles sorted again.
        let least = (SHADOW_REACH.0 * spacing).max(SHADOW_REACH.1);
        let wanted = (area.height / rise.max(LOWEST_SUN)).min(2.0 * DEPTH_IN_RADII * area.radius) / 0.75;
        let reach = least * (wanted / least).max(1.0).log2().ceil().exp2();
        Some(Self { to_sun, area: area.height(0.0), spacing, reach, side })
    }

    /// Whether one map of the whole area is too coarse for a camera.
    pub fn needs_fitting(&self, camera: &CameraUniform) -> bool {
        let ShadowArea { centre, radius, .. } = self.area;
        let nearest = ((centre - camera.eye).dot(camera.forward) - radius).max(camera.near);
        let pixel = camera.plane_scale.y.abs() * if camera.perspective > 0.0 { nearest } else { 1.0 };
        is_level(radius, self.spacing) && 2.0 * radius / self.side as f32 > pixel
    }

    pub fn casters(&self) -> Casters {
        let radius = self.area.radius * Vec3::new(1.0, 1.0, DEPTH_IN_RADII).length();
        Casters { to_sun: self.to_sun, reach: self.reach, centre: self.area.centre, radius }
    }

    pub(super) fn camera(&self) -> Camera {
        let (ShadowArea { centre, radius, .. }, to_sun) = (self.area, self.to_sun);
        let half_depth = DEPTH_IN_RADII * radius;
        let view = Mat4::look_to_rh(centre + to_sun * half_depth, -to_sun, to_sun.any_orthonormal_vector());
        Camera::new(view, Mat4::orthographic_rh(-radius, radius, -radius, radius, 0.0, 2.0 * half_depth))
    }

    /// With one map of the whole area, for a camera at `eye`.
    pub fn windows(&self, eye: Vec3) -> SunWindows {
        let axes = sun_axes(self.to_sun);
        let area = Window {
            centre: axes * (self.area.centre - eye),
            per_width: (0.5 / self.area.radius).max(f32::MIN_POSITIVE),
            half_depth: DEPTH_IN_RADII * self.area.radius,
            padding: [0.0; 3],
        };
        let axes = [0, 1, 2].map(|axis| axes.col(axis).extend(0.0));
        SunWindows { axes, area, near: area, reach: self.reach, side: self.side, ..Zeroable::zeroed() }
    }
}

#[cfg(test)]
#[test]
fn layout_matches_the_shader() {
    use crate::gpu::testing::assert_layout;
    assert_layout!("sun/windows", "Window", Window { centre, per_width, half_depth });
    assert_layout!("sun/windows", "SunWindows", SunWindows { axes, area, near, far, reach, side });
}
