//! The clock, restarts and snapshots.

use std::time::Duration;

use bevy::{prelude::*, reflect::GetPath, time::TimeUpdateStrategy};
use bevy_floe::{floe::Snapshot, prelude::*};

use crate::rig::*;

#[test]
fn water_follows_pause_single_steps_slow_motion_and_the_timestep() {
    let mut rig = Rig::new();
    rig.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_micros(15_625)));
    rig.spawn((Water::default(), WaterShape::cuboid(0.1, 0.1, 0.1)));
    rig.run(8);
    let before = rig.particles();
    rig.resource::<Time<Virtual>>().pause();
    rig.run(8);
    assert_eq!((rig.tick(), rig.particles()), (8, before));
    rig.floe().step_once();
    rig.run(8);
    assert_eq!(rig.tick(), 9);

    rig.resource::<Time<Virtual>>().unpause();
    rig.resource::<Time<Virtual>>().set_relative_speed(0.25);
    rig.run(28);
    assert_eq!(rig.tick(), 16);
    rig.resource::<Time<Virtual>>().set_relative_speed(1.0);
    rig.resource::<Time<Fixed>>().set_timestep_hz(32.0);
    rig.run(16);
    assert_eq!(rig.tick(), 24);
    assert_near(rig.particles()[0].velocity.y, -9.81 * 0.5, 0.02);
}

#[test]
fn a_reset_or_another_spacing_fills_the_water_again() {
    let mut rig = Rig::new().pool();
    let restarts = rig.listen::<WaterRestarted>();
    rig.run(5);
    let first = rig.particles();
    rig.floe().reset();
    rig.run(5);
    assert_eq!(rig.particles(), first);
    rig.resource::<WaterConfig>().spacing = 2.0 * SPACING;
    rig.run(20);
    assert_eq!((rig.count(), restarts().len()), (POOL / 8, 2));
    assert!(rig.bounds().0.y > 0.0);
}

#[test]
fn settling_takes_no_game_time() {
    let mut rig = Rig::new();
    rig.spawn((WaterCollider::tank(), WaterShape::cuboid(1.0, 4.0, 0.5), at(0.0, 2.0, 0.0)));
    rig.spawn((Water::default(), WaterShape::cuboid(0.5, 0.6, 0.5), at(0.25, 0.3, 0.0)));
    rig.floe().settle(3.0);
    rig.run(2);
    assert!(rig.tick() == 1 && rig.bounds().1.y < 0.4, "{:?}", rig.bounds());
}

#[test]
fn settings_can_be_set_through_reflection() {
    let mut rig = Rig::new();
    assert!(
        rig.world().resource::<AppTypeRegistry>().read().get_with_short_type_path("WaterSettings").is_some()
    );
    *rig.resource::<WaterSettings>().path_mut::<f32>(".0.viscosity").unwrap() = 5.0;
    rig.run(1);
    assert_eq!(rig.floe().world().settings().viscosity, 5.0);
}

#[test]
fn a_snapshot_resumes_exactly_in_another_app() {
    let level = |decoys: u32| {
        let mut rig = Rig::new();
        (0..decoys).for_each(|_| _ = rig.spawn(Transform::default()));
        let mut rig = rig.pool();
        rig.spawn((WaterEmitter::nozzle(0.1, 0.037), WaterKey::named("tap"), at(0.0, 1.0, 0.0)));
        rig
    };
    let mut first = level(0);
    first.run(20);
    let snapshot = Snapshot::from_bytes(&first.save().to_bytes()).unwrap();
    first.run(19);

    let mut second = level(7);
    second.floe().restore(snapshot);
    second.run(20);
    assert_eq!((second.tick(), second.count()), (40, first.count()));
    assert_eq!(second.particles(), first.particles());
}
