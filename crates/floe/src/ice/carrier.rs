//! Ice that was frozen to a collider which has begun to move. It comes loose some ticks later, as if it had ridden along.

use glam::Vec3;

use super::table::PieceMotion;
use crate::{geometry::Pose, key::Key};

#[derive(Clone, Copy, Debug)]
pub struct Carrier {
    pub key: Key,
    /// Where it last stood still, where it was a tick ago, and where it is.
    pub rested: Pose,
    pub before: Pose,
    pub now: Pose,
}

impl Carrier {
    /// What has become of a frame that stood still with it.
    pub fn carried(&self, frame: PieceMotion, tick_seconds: f32) -> PieceMotion {
        let back = self.rested.rotation.normalize().conjugate();
        let [before, now] = [self.before, self.now].map(|pose| {
            let turn = pose.rotation.normalize() * back;
            Pose::new(pose.position + turn * (frame.position - self.rested.position), turn * frame.rotation)
        });
        let turn = now.rotation * before.rotation.conjugate();
        let spin: Vec3 = (turn * turn.w.signum()).to_scaled_axis() / tick_seconds;
        PieceMotion {
            position: now.position,
            rotation: now.rotation,
            velocity: (now.position - before.position) / tick_seconds,
            spin,
        }
    }
}
