//! The way through the game: levels, checkpoints, falls and the ending.

use bevy::prelude::*;
use bevy_floe::prelude::*;

use super::{
    Turn,
    changes::Changes,
    conditions::{Deed, Deeds},
    hero::{Controls, Hero},
    level::Level,
    machines::Drives,
    stage,
};
use crate::quality::Quality;

/// How long the picture takes to fade at the exit, in seconds.
pub const FAREWELL: f32 = 0.8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, States)]
pub enum Phase {
    #[default]
    Title,
    Playing,
    Paused,
    /// The hero has reached the exit.
    Leaving,
    Ending,
}

#[derive(Clone, Copy)]
pub enum Jump {
    /// To the start of the level with this index.
    Level(usize),
    Checkpoint,
    /// Into a new version of the present level, at the last checkpoint if it still has that.
    Revision,
}

#[derive(Resource)]
pub struct Campaign {
    pub levels: Vec<Level>,
    pub current: usize,
    /// Carried out before the next tick.
    pub jump: Option<Jump>,
    /// Whether the quality may drop when frames are slow.
    pub adapts: bool,
}

impl Campaign {
    pub fn new(levels: Vec<Level>, adapts: bool) -> Self {
        Self { levels, current: 0, jump: Some(Jump::Level(0)), adapts }
    }
}

/// One go at a level.
#[derive(Default, Resource)]
pub struct Attempt {
    /// Seconds since the level started.
    pub age: f32,
    /// Seconds since the hero last appeared.
    pub life: f32,
    /// Seconds since the hero reached the exit.
    pub leaving: f32,
    /// Seconds since the hero touched lava.
    pub burning: f32,
    /// How often the hero has gone back to a checkpoint.
    pub returns: u32,
    pub checkpoint: Option<Checkpoint>,
    frames: u32,
    slow_frames: u32,
}

pub struct Checkpoint {
    pub index: usize,
    drives: Drives,
    /// The water, the ice and the bodies. It comes a few frames after it is asked for.
    snapshot: Option<floe::Snapshot>,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Attempt>()
        .add_systems(PreUpdate, (keep_snapshot, jump).chain())
        .add_systems(FixedUpdate, watch_hero.in_set(Turn::React).run_if(in_state(Phase::Playing)))
        .add_systems(Update, (keep_time, leave.run_if(in_state(Phase::Leaving))))
        .add_systems(OnEnter(Phase::Paused), |mut time: ResMut<Time<Virtual>>| time.pause())
        .add_systems(OnExit(Phase::Paused), |mut time: ResMut<Time<Virtual>>| time.unpause());
}

fn keep_time(time: Res<Time>, real: Res<Time<Real>>, mut attempt: ResMut<Attempt>) {
    attempt.age += time.delta_secs();
    attempt.life += time.delta_secs();
    attempt.frames += 1;
    attempt.slow_frames += u32::from(real.delta_secs() > 1.0 / 28.0);
}

fn watch_hero(
    (level, drives, hero): (Res<Level>, Res<Drives>, Single<&Hero>),
    mut attempt: ResMut<Attempt>,
    mut campaign: ResMut<Campaign>,
    mut floe: ResMut<Floe>,
    mut deeds: ResMut<Deeds>,
    mut phase: ResMut<NextState<Phase>>,
) {
    let passes =
        |place: Vec2| (hero.feet.x - place.x).abs() < 0.35 && (-0.2..1.0).contains(&(hero.feet.y - place.y));
    if let Some(index) = level.checkpoints.iter().position(|place| passes(**place))
        && attempt.checkpoint.as_ref().is_none_or(|last| last.index < index)
    {
        attempt.checkpoint = Some(Checkpoint { index, drives: drives.clone(), snapshot: None });
        floe.save();
        *deeds = default();
    }
    if passes(*level.exit) {
        phase.set(Phase::Leaving);
    } else if hero.feet.y < level.bounds.min.y - 1.0 {
        campaign.jump = Some(Jump::Checkpoint);
    }
}

fn keep_snapshot(mut saved: MessageReader<WaterSaved>, mut attempt: ResMut<Attempt>) {
    if let (Some(saved), Some(checkpoint)) = (saved.read().last(), &mut attempt.checkpoint) {
        checkpoint.snapshot = Some(saved.snapshot.clone());
    }
}

fn leave(
    time: Res<Time>,
    mut attempt: ResMut<Attempt>,
    mut campaign: ResMut<Campaign>,
    mut phase: ResMut<NextState<Phase>>,
) {
    attempt.leaving += time.delta_secs();
    if attempt.leaving < FAREWELL {
        return;
    }
    if campaign.current + 1 < campaign.levels.len() {
        campaign.jump = Some(Jump::Level(campaign.current + 1));
        phase.set(Phase::Playing);
    } else {
        phase.set(Phase::Ending);
    }
}

fn jump(world: &mut World) {
    match world.resource_mut::<Campaign>().jump.take() {
        Some(Jump::Level(index)) => start(world, index),
        Some(Jump::Checkpoint) => {
            let has_burned = std::mem::take(&mut world.resource_mut::<Attempt>().burning) > 0.0;
            if !return_to_checkpoint(world) {
                start(world, world.resource::<Campaign>().current);
            }
            let mut deeds = world.resource_mut::<Deeds>();
            deeds.note(Deed::Retried);
            if has_burned {
                deeds.note(Deed::Burned);
            }
        }
        Some(Jump::Revision) => revise(world),
        None => {}
    }
}

fn revise(world: &mut World) {
    let passed = world.resource::<Attempt>().checkpoint.as_ref().map(|checkpoint| checkpoint.index);
    let campaign = world.resource::<Campaign>();
    let (index, level) = (campaign.current, campaign.levels[campaign.current].clone());
    let place = passed.and_then(|passed| level.checkpoints.get(passed).copied());
    world.insert_resource(level);
    start(world, index);
    if let Some(place) = place {
        move_hero(world, *place);
    }
}

fn move_hero(world: &mut World, feet: Vec2) {
    for mut hero in world.query::<&mut Hero>().iter_mut(world) {
        *hero = Hero::at(feet);
    }
}

/// A jump in time is nothing that the player or the water did.
fn forget_events(world: &mut World) {
    world.insert_resource(Changes::default());
    world.insert_resource(Deeds::default());
}

fn start(world: &mut World, index: usize) {
    let Attempt { frames, slow_frames, .. } = std::mem::take(&mut *world.resource_mut::<Attempt>());
    let mut campaign = world.resource_mut::<Campaign>();
    let struggled = campaign.adapts && frames > 60 && slow_frames > frames / 2;
    let (last, level) = (std::mem::replace(&mut campaign.current, index), campaign.levels[index].clone());
    // The scenery is built again whenever the level resource changes, which a restart need not wait for.
    if last != index || !world.contains_resource::<Level>() {
        world.insert_resource(level);
    }
    if struggled {
        world.insert_resource(world.resource::<Quality>().lower());
    }
    world.insert_resource(Controls::default());
    forget_events(world);
    if let Err(error) = world.run_system_cached(stage::set) {
        error!("the level could not be set up: {error}");
    }
}

/// Returns false if there is no checkpoint to return to.
fn return_to_checkpoint(world: &mut World) -> bool {
    let mut attempt = world.resource_mut::<Attempt>();
    let Some(Checkpoint { index, drives, snapshot: Some(snapshot) }) = &attempt.checkpoint else {
        return false;
    };
    let (index, drives, snapshot) = (*index, drives.clone(), snapshot.clone());
    attempt.life = 0.0;
    attempt.returns += 1;
    world.resource_mut::<Floe>().restore(snapshot);
    world.insert_resource(drives);
    forget_events(world);
    move_hero(world, *world.resource::<Level>().checkpoints[index]);
    true
}
