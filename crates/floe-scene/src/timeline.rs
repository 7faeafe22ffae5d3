//! When things exist and where they are, as functions of the tick alone.
//!
//! Nothing here accumulates, so a resumed run sees the same poses as an unbroken one.

use floe::{Pose, World};
use glam::{DVec3, Quat, Vec3};
use std::ops::Range;

/// How many ticks of a scene make one second.
pub const TICKS_PER_SECOND: u32 = 60;

const RATE: f64 = TICKS_PER_SECOND as f64;

/// The first tick that starts at or after a time.
pub(crate) fn first_tick_from(seconds: f64) -> u64 {
    // Decimal times are not exact in binary: 8.3 s must be tick 498, not 499.
    (seconds * RATE - 1e-6).ceil() as u64
}

/// How many ticks of a scene pass in one of this world's.
pub(crate) fn ticks_per_step(world: &World) -> f64 {
    // Exactly 1 in a world that the scene made, although 1/60 is not exact.
    f64::from(world.tick_seconds()) / f64::from(1.0 / TICKS_PER_SECOND as f32)
}

/// The ticks in which something exists: sorted ranges that do not touch.
#[derive(Clone, Debug)]
pub(crate) struct Schedule(Vec<Range<u64>>);

impl Schedule {
    pub fn always() -> Self {
        Self::from_seconds([(0.0, f64::INFINITY)])
    }

    pub fn from_seconds(spans: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut spans: Vec<_> =
            spans.into_iter().map(|(from, to)| first_tick_from(from)..first_tick_from(to)).collect();
        spans.sort_by_key(|span| span.start);
        let mut merged: Vec<Range<u64>> = Vec::new();
        for span in spans {
            match merged.last_mut() {
                Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
                _ => merged.push(span),
            }
        }
        Self(merged)
    }

    pub fn contains(&self, tick: u64) -> bool {
        self.0.iter().any(|span| span.contains(&tick))
    }

    /// For how many of the first `seconds` it exists.
    pub fn seconds_within(&self, seconds: f64) -> f64 {
        let end = first_tick_from(seconds);
        self.0.iter().map(|span| span.end.min(end) - span.start.min(end)).sum::<u64>() as f64 / RATE
    }
}

/// A position in m, and angles in degrees about x, then y, then z.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Placement {
    pub position: Vec3,
    pub degrees: DVec3,
}

impl Placement {
    pub fn pose(self) -> Pose {
        let [x, y, z] = self.degrees.to_array().map(|angle| (angle % 360.0).to_radians() as f32);
        Pose::new(
            self.position,
            Quat::from_rotation_z(z) * Quat::from_rotation_y(y) * Quat::from_rotation_x(x),
        )
    }

    /// Blends the angles, not the rotations, so that 0 to 720 is two whole turns.
    fn towards(self, other: Self, share: f64) -> Self {
        Self {
            position: self.position + (other.position - self.position) * share as f32,
            degrees: self.degrees + (other.degrees - self.degrees) * share,
        }
    }
}

/// Where something is through time: straight lines between points, held at both ends or repeated.
#[derive(Clone, Debug)]
pub(crate) struct Path {
    /// At least one, with times in seconds that rise.
    points: Vec<(f64, Placement)>,
    looping: bool,
}

impl Path {
    pub fn fixed(placement: Placement) -> Self {
        Self::through(vec![(0.0, placement)], false)
    }

    pub fn through(points: Vec<(f64, Placement)>, looping: bool) -> Self {
        debug_assert!(points.len() > usize::from(looping) && points.is_sorted_by(|a, b| a.0 < b.0));
        Self { points, looping }
    }

    /// The poses at the path's points.
    pub fn corners(&self) -> impl Iterator<Item = Pose> {
        self.points.iter().map(|(_, placement)| placement.pose())
    }

    pub fn moves(&self) -> bool {
        self.points.len() > 1
    }

    /// The pose at the start of a tick.
    pub fn pose_at(&self, tick: u64) -> Pose {
        self.pose_after(tick as f64)
    }

    /// The pose after a number of ticks that need not be whole.
    pub fn pose_after(&self, ticks: f64) -> Pose {
        let (first, last) = (self.points[0], self.points[self.points.len() - 1]);
        let mut time = ticks / RATE;
        if self.looping && time > first.0 {
            time = first.0 + (time - first.0) % (last.0 - first.0);
        }
        match self.points.partition_point(|point| point.0 <= time) {
            0 => first.1.pose(),
            next if next == self.points.len() => last.1.pose(),
            next => {
                let ((start, from), (end, to)) = (self.points[next - 1], self.points[next]);
                from.towards(to, (time - start) / (end - start)).pose()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(x: f32, degrees: f64) -> Placement {
        Placement { position: Vec3::X * x, degrees: DVec3::Z * degrees }
    }

    #[test]
    fn decimal_times_fall_on_their_tick() {
        for tenths in 0..10_000 {
            assert_eq!(first_tick_from(tenths as f64 / 10.0), tenths * 6);
        }
        assert_eq!(first_tick_from(0.001), 1);
    }

    #[test]
    fn spans_hold_their_start_but_not_their_end_and_overlaps_count_once() {
        let schedule = Schedule::from_seconds([(4.0, 6.0), (0.5, 2.0), (1.0, 3.0)]);
        assert_eq!(
            [29, 30, 179, 180, 240].map(|tick| schedule.contains(tick)),
            [false, true, true, false, true]
        );
        assert_eq!(schedule.seconds_within(5.0), 3.5);
    }

    #[test]
    fn rotation_is_about_x_then_y_then_z() {
        let turned = Placement { position: Vec3::ZERO, degrees: DVec3::new(90.0, 90.0, 0.0) }.pose();
        assert!((turned.rotation * Vec3::Y).abs_diff_eq(Vec3::X, 1e-6));
    }

    #[test]
    fn a_path_is_linear_and_holds_at_both_ends() {
        let path = Path::through(vec![(1.0, at(2.0, 0.0)), (3.0, at(6.0, 0.0))], false);
        assert_eq!(
            [0, 60, 90, 180, 999].map(|tick| path.pose_at(tick).position.x),
            [2.0, 2.0, 3.0, 6.0, 6.0]
        );
    }

    #[test]
    fn a_looping_path_keeps_turning() {
        let path = Path::through(vec![(0.0, at(0.0, 0.0)), (4.0, at(0.0, 360.0))], true);
        assert!((path.pose_at(60 * 401).rotation * Vec3::X).abs_diff_eq(Vec3::Y, 1e-5));
    }
}
