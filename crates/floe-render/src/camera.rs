//! Turns a host's matrices into rays and linear depth.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};

use crate::error::{Error, require};

/// Stands for an infinite far plane, m.
const HORIZON: f32 = 1e7;

/// The camera that the host drew its scene with.
///
/// View space is right-handed and looks down -z, and clip depth runs from 0 to 1, as in glam's `_rh`
/// constructors. Perspective or orthographic, reversed or ordinary depth, an infinite far plane and an
/// off-centre or jittered frustum are all read from the matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    view_from_world: Mat4,
    clip_from_view: Mat4,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct CameraUniform {
    pub eye: Vec3,
    pub perspective: f32,
    pub right: Vec3,
    pub near: f32,
    pub up: Vec3,
    pub far: f32,
    pub forward: Vec3,
    pub reversed: u32,
    pub depth_terms: Vec4,
    pub plane_scale: Vec2,
    pub plane_offset: Vec2,
    pub size: UVec2,
    pub corner: UVec2,
    pub hole: Vec4,
    pub halved: u32,
    pub padding: [u32; 3],
}

impl CameraUniform {
    pub fn set_viewport(&self, pass: &mut wgpu::RenderPass) {
        let (corner, size) = (self.corner.as_vec2(), self.size.as_vec2());
        pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
    }

    /// The camera that the water is worked out for.
    pub fn working(&self) -> Self {
        let step = 1 << self.halved;
        Self { size: (self.size + step - 1) / step, plane_scale: self.plane_scale * step as f32, ..*self }
    }

    /// The pixels that a length in m spans on the near plane.
    pub fn max_pixels(&self, length: f32) -> f32 {
        length / (self.plane_scale.y.abs() * if self.perspective > 0.0 { self.near } else { 1.0 })
    }
}

impl Camera {
    /// A camera from its view matrix, which may not scale, and its projection. The world is in m.
    pub fn new(view_from_world: Mat4, clip_from_view: Mat4) -> Self {
        Self { view_from_world, clip_from_view }
    }

    pub(crate) fn clip_from_world(&self) -> Mat4 {
        self.clip_from_view * self.view_from_world
    }

    /// For points that are relative to `origin`.
    pub(crate) fn clip_from_around(&self, origin: Vec3) -> Mat4 {
        self.clip_from_view
            * (self.view_from_world.as_dmat4() * DMat4::from_translation(origin.into())).as_mat4()
    }

    /// For a picture of `size` pixels that starts at `corner` of the host's textures.
    pub(crate) fn uniform(&self, corner: UVec2, size: UVec2) -> Result<CameraUniform, Error> {
        let (view, clip) = (self.view_from_world, self.clip_from_view);
        let axes = Mat3::from_mat4(view).transpose();
        let rigid = view.is_finite() && (axes * axes.transpose()).abs_diff_eq(Mat3::IDENTITY, 1e-3);
        require(rigid, "the camera's view matrix", "a finite rotation and translation", view)?;

        // Clip depth is (a z + b) / (c z + d) at a distance z in front of the eye.
        let [a, mut b, c, d] = [-clip.z_axis.z, clip.w_axis.z, -clip.z_axis.w, clip.w_axis.w];
        let perspective = c != 0.0;
        let ends = [0.0, 1.0].map(|depth: f32| match depth * c - a {
            0.0 => HORIZON,
            divisor => ((b - depth * d) / divisor).min(HORIZON),
        });
        let (mut near, mut far) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let zoom = Vec2::new(clip.x_axis.x, clip.y_axis.y);
        let upright =
            [clip.x_axis.y, clip.x_axis.z, clip.x_axis.w, clip.y_axis.x, clip.y_axis.z, clip.y_axis.w];
        let usable = clip.is_finite()
            && zoom.abs().min_element() > 0.0
            && upright == [0.0; 6]
            && near < far
            && if perspective { c > 0.0 && d == 0.0 && near > 0.0 } else { d > 0.0 };
        let expected = "a finite, right-handed perspective or orthographic matrix with depth from 0 to 1";
        require(usable, "the camera's projection", expected, clip)?;

        let forward = -axes.z_axis;
        let mut eye = -(axes * view.w_axis.truncate());
        let (scale, offset) = if perspective {
            (c / zoom, Vec2::new(clip.z_axis.x, clip.z_axis.y) / zoom)
        } else {
            // Depths are compared by their bits, so the eye moves behind a near plane that is not in front.
            let back = if near > 0.0 { 0.0 } else { 1e-3 - near };
            eye -= forward * back;
            b -= a * back;
            (near, far) = ((near + back).max(f32::MIN_POSITIVE), far + back);
            (d / zoom, -Vec2::new(clip.w_axis.x, clip.w_axis.y) / zoom)
        };
        Ok(CameraUniform {
            eye,
            perspective: f32::from(perspective),
            right: axes.x_axis,
            near,
            up: axes.y_axis,
            far,
            forward,
            reversed: u32::from(ends[0] > ends[1]),
            depth_terms: Vec4::new(a, b, c, d),
            plane_scale: scale * Vec2::new(2.0, -2.0) / size.as_vec2(),
            plane_offset: offset + scale * Vec2::new(-1.0, 1.0),
            size,
            corner,
            hole: Vec4::ZERO,
            halved: 0,
            padding: [0; 3],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::testing::assert_layout;

    #[test]
    fn layout_matches_the_shader() {
        assert_layout!(
            "camera",
            "Camera",
            CameraUniform {
                eye,
                perspective,
                right,
                near,
                up,
                far,
                forward,
                reversed,
                depth_terms,
                plane_scale,
                plane_offset,
                size,
                corner,
                hole,
                halved,
            }
        );
    }

    #[test]
    fn a_ray_at_a_depth_projects_back_to_its_pixel() {
        let view = Mat4::look_at_rh(Vec3::new(3.0, 2.0, 5.0), Vec3::Y, Vec3::Y);
        let size = UVec2::new(200, 100);
        for (projection, reversed) in [
            (Mat4::perspective_rh(0.8, 2.0, 0.1, 50.0), 0),
            (Mat4::perspective_infinite_rh(0.8, 2.0, 0.1), 0),
            (Mat4::perspective_infinite_reverse_rh(0.8, 2.0, 0.1), 1),
            (Mat4::frustum_rh(-0.1, 0.3, -0.05, 0.1, 0.2, 30.0), 0),
            (Mat4::orthographic_rh(-1.0, 3.0, -1.0, 2.0, -4.0, 20.0), 0),
            (Mat4::orthographic_rh(-2.0, 2.0, -1.0, 1.0, 20.0, 0.0), 1),
        ] {
            let camera = Camera::new(view, projection);
            let rays = camera.uniform(UVec2::ZERO, size).unwrap();
            let (pixel, depth) = (Vec2::new(30.5, 80.5), 7.0);
            let plane = pixel * rays.plane_scale + rays.plane_offset;
            let across =
                (rays.right * plane.x + rays.up * plane.y) * (1.0 + (depth - 1.0) * rays.perspective);
            let clip = camera.clip_from_world().project_point3(rays.eye + across + rays.forward * depth);
            let [a, b, c, d] = rays.depth_terms.to_array();
            let expected = Vec3::new(-0.695, -0.61, (a * depth + b) / (c * depth + d));
            assert!(clip.abs_diff_eq(expected, 1e-4), "{projection}: {clip} is not {expected}");
            assert_eq!(rays.reversed, reversed, "{projection}");
        }
    }
}
