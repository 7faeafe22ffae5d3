//! Runs the plugin's own schedules from Bevy's.
//!
//! The plugin's systems are many and small, and all use the same waters. So each public set holds a single
//! system that runs a schedule of them on one thread, which spares the main thread a round trip to the pool
//! for each.

use bevy::{
    app::FixedMainScheduleOrder,
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    platform::time::Instant,
    prelude::*,
};

use super::{
    cadence::Cadence,
    clock::{PhysicsClock, close_for_save},
    resource::Floe,
    tick::TickOwed,
};
use crate::schedules::{FloeSystems, Phase, Run};

#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct BetweenTicks;

/// The water's steps have been [moved](follow) out of `FixedPreUpdate` and `FixedPostUpdate`.
#[derive(Resource)]
#[cfg_attr(not(feature = "avian"), allow(dead_code, reason = "only Avian moves them"))]
struct Moved;

pub(super) fn plugin(app: &mut App) {
    use Phase::*;
    use RunFixedMainLoopSystems::*;
    let own = [Run::Prepare, Run::Admit, Run::Receive, Run::Send, Run::Step, Run::Release, Run::Show];
    for label in own.iter().map(Run::intern).chain([BetweenTicks.intern()]) {
        app.edit_schedule(label, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
    }
    app.world_mut().resource_mut::<FixedMainScheduleOrder>().insert_after(FixedLast, BetweenTicks);
    let opens = |cadence: Res<Cadence>| cadence.is_opening();
    let closes = |cadence: Res<Cadence>| cadence.is_closing();
    let runs = |cadence: Res<Cadence>| cadence.is_running();
    let in_place = |schedule: Run| {
        move |world: &mut World| {
            if !world.contains_resource::<Moved>() {
                run(world, schedule);
            }
        }
    };
    let show = |world: &mut World| {
        if !world.resource::<PhysicsClock>().is_per_frame {
            run(world, Run::Show);
        }
    };
    app.configure_sets(Run::Prepare, (Choose, Restart, Program, Restore, Spawn, Rebind, Save).chain())
        .configure_sets(
            Run::Receive,
            (Decide, (Hear, React, Tidy).chain().run_if(opens), Push.run_if(runs)).chain(),
        )
        .configure_sets(
            Run::Send,
            (Weigh, (Describe, Place, Ask, Set, Play, Fill).chain().run_if(closes)).chain(),
        )
        .add_systems(
            RunFixedMainLoop,
            (
                system(Run::Prepare).in_set(FloeSystems::Prepare).in_set(BeforeFixedMainLoop),
                system(Run::Admit).after(BeforeFixedMainLoop).before(FixedMainLoop),
                system(Run::Release).after(FixedMainLoop).before(AfterFixedMainLoop),
                show.in_set(FloeSystems::Show).in_set(AfterFixedMainLoop),
            ),
        )
        .add_systems(FixedPreUpdate, in_place(Run::Receive).in_set(FloeSystems::Receive))
        .add_systems(
            FixedPostUpdate,
            (in_place(Run::Send).in_set(FloeSystems::Send), in_place(Run::Step).in_set(FloeSystems::Step))
                .chain(),
        )
        .add_systems(BetweenTicks, system(Run::Admit));
}

/// Takes the water's steps into the schedule of a physics engine, which then orders them around its own.
#[cfg(feature = "avian")]
pub(crate) fn follow(app: &mut App, schedule: bevy::ecs::schedule::InternedScheduleLabel) {
    let is_per_frame = !app.world().resource::<FixedMainScheduleOrder>().labels.contains(&schedule);
    app.world_mut().resource_mut::<PhysicsClock>().is_per_frame = is_per_frame;
    let sets = [FloeSystems::Receive, FloeSystems::Send, FloeSystems::Step];
    app.insert_resource(Moved).configure_sets(schedule, (sets[0], sets[1], sets[2]).chain());
    for (own, set) in [Run::Receive, Run::Send, Run::Step].into_iter().zip(sets) {
        app.add_systems(schedule, system(own).in_set(set));
    }
    if is_per_frame {
        app.add_systems(Last, system(Run::Show).in_set(FloeSystems::Show).after(FloeSystems::Step));
    }
}

/// `FixedPreUpdate` is usually empty, and one system is not worth a trip to the pool.
pub(crate) fn finish(app: &mut App) {
    if let Some(schedule) = app.get_schedule_mut(FixedPreUpdate).filter(|it| it.systems_len() == 1) {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
}

fn system(schedule: Run) -> impl FnMut(&mut World) {
    move |world| run(world, schedule)
}

fn run(world: &mut World, schedule: Run) {
    let (start, cadence) = (Instant::now(), world.resource::<Cadence>());
    let so_far = if schedule == Run::Prepare { default() } else { world.resource::<Floe>().frame_time() };
    let (is_running, is_open, is_closing) = (cadence.is_running(), cadence.is_open(), cadence.is_closing());
    let schedules: &[Run] = match schedule {
        Run::Send if !is_running => return,
        Run::Step if !is_closing => return,
        // A snapshot needs the water and its bodies at one time.
        Run::Prepare if is_open && matches!(world.run_system_cached(close_for_save), Ok(true)) => {
            &[Run::Send, Run::Step, Run::Prepare]
        }
        Run::Admit if world.resource::<TickOwed>().0 => &[Run::Step, Run::Admit],
        _ => &[schedule],
    };
    schedules.iter().for_each(|&schedule| world.run_schedule(schedule));
    world.resource_mut::<Floe>().set_frame_time(so_far + start.elapsed());
}
