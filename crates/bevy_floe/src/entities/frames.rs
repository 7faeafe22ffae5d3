//! An entity's frame in the world, as a pose and a stretch.

use bevy::{math::Affine3A, prelude::*};
use floe::Pose;

/// Where a physics engine has an entity, which its `Transform` need not say.
#[derive(Component, Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "avian"), allow(dead_code, reason = "only Avian gives one"))]
pub(crate) struct EnginePose(pub Pose);

pub(super) type Ancestors<'w, 's> =
    Query<'w, 's, (&'static Transform, Option<&'static EnginePose>, Option<&'static ChildOf>)>;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Frame {
    /// As a physics engine composes it, which loses what a stretched parent does to a turned child.
    plain: Transform,
    /// As it is drawn.
    pub drawn: Affine3A,
}

impl Frame {
    /// `GlobalTransform` is a frame old during the ticks, so this walks up the hierarchy itself.
    pub fn of(entity: Option<Entity>, ancestors: &Ancestors) -> Self {
        let Some((transform, engine, parent)) = entity.and_then(|it| ancestors.get(it).ok()) else {
            return default();
        };
        Self::of(parent.map(ChildOf::parent), ancestors).child(transform, engine)
    }

    pub fn child(&self, &transform: &Transform, engine: Option<&EnginePose>) -> Self {
        let plain = self.plain.mul_transform(transform);
        let Some(EnginePose(pose)) = engine else {
            return Self { plain, drawn: self.drawn * transform.compute_affine() };
        };
        let plain = plain.with_translation(pose.position).with_rotation(pose.rotation);
        Self { plain, drawn: plain.compute_affine() }
    }

    pub fn as_simulated(&self) -> (Pose, Mat3) {
        (
            Pose::new(self.plain.translation, self.plain.rotation.normalize()),
            Mat3::from_diagonal(self.plain.scale),
        )
    }

    /// The pose's y axis is the one that is drawn, so a tank is open where it looks so. The stretch takes any shear and mirroring.
    pub fn as_drawn(&self) -> (Pose, Mat3) {
        let (matrix, (plain, scale)) = (Mat3::from(self.drawn.matrix3), self.as_simulated());
        let pose = Pose::new(self.drawn.translation.into(), plain.rotation);
        let rounding = 1e-5 * self.plain.scale.abs().max_element();
        if scale.y_axis.y > 0.0 && matrix.abs_diff_eq(Mat3::from_quat(plain.rotation) * scale, rounding) {
            return (pose, scale);
        }
        let up = matrix.y_axis.normalize();
        let Some(across) = matrix.x_axis.reject_from(up).try_normalize() else { return (pose, scale) };
        // A mirror could go into x or into z. Whichever turns it less keeps a flip from sweeping the water.
        let across = across * across.dot(plain.rotation * Vec3::X).signum();
        let axes = Mat3::from_cols(across, up, across.cross(up));
        let stretch =
            (axes.transpose() * matrix).to_cols_array().map(|it| if it.abs() < rounding { 0.0 } else { it });
        (Pose::new(pose.position, Quat::from_mat3(&axes).normalize()), Mat3::from_cols_array(&stretch))
    }
}
