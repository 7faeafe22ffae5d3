//! Water and bodies keep one time, at any rate and speed, and wherever Avian runs.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::{ecs::schedule::ScheduleLabel, prelude::*, time::TimeUpdateStrategy};
use bevy_floe::prelude::*;

use crate::{bodies::*, rig::*};

fn rig_in(schedule: impl ScheduleLabel, lag: u32) -> Rig {
    let mut app = headless_app("assets");
    app.add_plugins(PhysicsPlugins::new(schedule));
    let mut rig = walled(Rig::finish(app));
    rig.resource::<WaterConfig>().report_lag = Some(lag);
    rig
}

/// Frames last so many seconds, in turn. The raft must float still by the time that Avian has run for four.
#[track_caller]
fn assert_floats(rig: &mut Rig, frames: &[f32]) {
    let body = rig.spawn(raft(500.0));
    let impulses = rig.listen::<WaterImpulse>();
    let (mut frames, mut heights, mut fastest) = (frames.iter().cycle(), Vec::new(), 0.0_f32);
    let mut until = |rig: &mut Rig, end: f32| {
        while rig.resource::<Time<Physics>>().elapsed_secs() < end {
            let frame = Duration::from_secs_f32(*frames.next().unwrap());
            rig.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
            rig.update();
            if end > 3.0 {
                heights.push(rig.position(body).y);
                fastest = fastest.max(rig.get::<LinearVelocity>(body).length());
            }
        }
        (rig.resource::<Time<Physics>>().elapsed_secs(), impulses().iter().map(|it| it.linear.y).sum::<f32>())
    };
    let ((start, _), (end, given)) = (until(rig, 3.0), until(rig, 4.0));
    assert_near(heights.iter().sum::<f32>() / heights.len() as f32, AFLOAT, 0.05);
    assert_near(given / (end - start) / (45.0 * 9.81), 1.0, 0.03);
    assert!(fastest < 0.2 && rig.count() == POOL, "{fastest} m/s");
}

#[test]
fn a_raft_floats_still_at_any_fixed_rate() {
    for (hertz, lag) in [(20.0, 0), (120.0, 2), (240.0, 2), (2000.0, 2)] {
        let mut rig = rig_in(FixedPostUpdate, lag);
        rig.resource::<Time<Fixed>>().set_timestep_hz(hertz);
        assert_floats(&mut rig, &[1.0 / 60.0]);
    }
}

#[test]
fn a_raft_floats_still_in_any_slow_motion() {
    for (speed, lag) in [(0.3, 0), (0.03, 2)] {
        let mut rig = rig_in(FixedPostUpdate, lag);
        rig.resource::<Time<Physics>>().set_relative_speed(speed);
        assert_floats(&mut rig, &[0.1]);
    }
}

#[test]
fn a_raft_floats_still_wherever_avian_runs() {
    let uneven = [0.016, 0.017, 0.033, 0.009, 0.021, 0.004, 0.016, 0.05];
    for (frames, lag) in [(&[1.0 / 144.0][..], 2), (&[1.0 / 30.0], 0), (&uneven, 0), (&uneven, 2)] {
        assert_floats(&mut rig_in(PostUpdate, lag), frames);
    }
    assert_floats(&mut rig_in(FixedLast, 2), &uneven);
    assert_floats(&mut rig_in(FixedUpdate, 2), &uneven);
}

#[test]
fn a_drop_and_a_stone_fall_together_through_changes_of_speed() {
    for is_per_frame in [false, true] {
        let mut app = headless_app("assets");
        app.add_plugins(if is_per_frame {
            PhysicsPlugins::new(PostUpdate)
        } else {
            PhysicsPlugins::default()
        });
        let mut rig = Rig::finish(app);
        rig.resource::<WaterSettings>().kill_height = Some(-100.0);
        rig.spawn((Water::default(), WaterShape::cuboid(0.1, 0.1, 0.1)));
        let stone = rig.spawn((RigidBody::Dynamic, Collider::sphere(0.1), at(3.0, 0.0, 0.0)));
        for (speed, frames) in [(1.0, 10), (0.01, 333), (0.0, 5), (3.0, 4), (0.05, 50), (1.0, 2)] {
            rig.resource::<Time<Physics>>().set_relative_speed(speed);
            rig.run(frames);
        }
        rig.resource::<Time<Virtual>>().pause();
        rig.insert_resource(TimeUpdateStrategy::Automatic);
        let before = rig.tick();
        rig.floe().step_once();
        rig.run(3);
        assert_eq!(rig.tick(), before + 1);
        assert_near(rig.particles()[0].velocity.y, rig.get::<LinearVelocity>(stone).y, 0.01);
    }
}

#[test]
fn a_paused_game_saves_in_the_middle_of_a_tick() {
    let mut rig = rig_in(FixedPostUpdate, 0);
    rig.resource::<Time<Fixed>>().set_timestep_hz(256.0);
    let body = rig.spawn(raft(500.0));
    rig.run(63);
    rig.resource::<Time<Virtual>>().pause();
    rig.insert_resource(TimeUpdateStrategy::Automatic);
    let (place, snapshot) = (rig.position(body), rig.save());
    rig.resource::<Time<Virtual>>().unpause();
    rig.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    rig.run(40);
    let later = rig.position(body);
    rig.floe().restore(snapshot);
    rig.run(1);
    assert!(rig.position(body).distance(place) < 0.01);
    rig.run(39);
    assert!(rig.position(body).distance(later) < 0.02);
}
