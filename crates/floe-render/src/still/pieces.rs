//! The poses of still pieces of ice, which their frost and cracks are drawn in.

use std::collections::BTreeMap;

use floe::DrawParticle;
use glam::{Mat3, Vec3};

use crate::cloud::PieceFrame;

/// The number and the frame of each piece among `particles`.
pub(super) fn frames_of(particles: &[DrawParticle]) -> Vec<(u32, PieceFrame)> {
    let mut pieces = BTreeMap::<u32, Vec<&DrawParticle>>::new();
    for particle in particles.iter().filter(|it| it.piece != 0) {
        pieces.entry(particle.piece).or_default().push(particle);
    }
    pieces.into_iter().map(|(piece, members)| (piece, frame_of(&members))).collect()
}

/// From three particles, as `cloud/pieces.wgsl` does for ice that moves.
fn frame_of(members: &[&DrawParticle]) -> PieceFrame {
    let anchor = members[0];
    let offset = |it: &DrawParticle| it.position - anchor.position;
    let farthest_from = |axis: Vec3| {
        let distance = |it: &DrawParticle| offset(it).reject_from_normalized(axis).length_squared();
        members.iter().fold(anchor, |best, &it| if distance(it) > distance(best) { it } else { best })
    };
    let first = farthest_from(Vec3::ZERO);
    let second = farthest_from(offset(first).normalize_or_zero());
    let in_piece = |it: &DrawParticle| if it.in_piece.is_finite() { it.in_piece } else { Vec3::ZERO };
    let world = axes_from(offset(first), offset(second));
    let own = axes_from(in_piece(first) - in_piece(anchor), in_piece(second) - in_piece(anchor));
    PieceFrame::new(own * world.transpose(), anchor.position, in_piece(anchor))
}

fn axes_from(first: Vec3, second: Vec3) -> Mat3 {
    let (x, z) = (first.normalize_or(Vec3::X), first.cross(second).normalize_or(Vec3::Z));
    Mat3::from_cols(x, z.cross(x), z)
}
