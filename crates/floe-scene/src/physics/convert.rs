//! Rapier has its own version of glam.

use floe::Pose;
use glam::{Quat, Vec3};
use rapier3d::math;

pub(super) fn to_vector(vector: Vec3) -> math::Vector {
    vector.to_array().into()
}

pub(super) fn from_vector(vector: math::Vector) -> Vec3 {
    vector.to_array().into()
}

pub(super) fn to_pose(pose: Pose) -> math::Pose {
    math::Pose::from_parts(to_vector(pose.position), math::Rotation::from_array(pose.rotation.to_array()))
}

pub(super) fn from_pose(pose: &math::Pose) -> Pose {
    Pose::new(from_vector(pose.translation), Quat::from_array(pose.rotation.to_array()))
}
