//! What the hero hears of the water and the machines.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_floe::prelude::*;

use super::{Ambience, Cue, Heard, Sound};
use crate::game::{
    Turn,
    changes::Changes,
    hero::{Controls, Hero},
    machines::{Drives, Lever, Linked},
    progress::{Attempt, Phase},
    spells::{self, Casting, Spell},
    stage::Cargo,
};

/// How far the hero hears, in metres.
const EARSHOT: f32 = 12.0;
/// A splash comes in every tick while it lasts. It sounds again after this many seconds, or if it grows.
const SPLASH_INTERVAL: f32 = 0.28;

/// A body's vertical speed a tick ago, in m/s.
#[derive(Component, Default)]
struct Falling(f32);

pub fn plugin(app: &mut App) {
    app.add_message::<Cue>()
        .init_resource::<Ambience>()
        .add_observer(|hero: On<Add, Hero>, mut commands: Commands| {
            commands.entity(hero.entity).insert(WaterNoise::new(EARSHOT));
        })
        .add_observer(|cargo: On<Add, Cargo>, mut commands: Commands| {
            commands.entity(cargo.entity).insert(Falling::default());
        })
        .add_systems(
            FixedUpdate,
            (ambience, splashes, cracks, thuds, levers, checkpoints).chain().in_set(Turn::Notice),
        )
        .add_systems(OnEnter(Phase::Leaving), |mut cues: MessageWriter<Cue>| _ = cues.write(CHIME));
}

const CHIME: Cue = Cue { sound: Sound::Chime, heard: Heard { level: 0.8, pan: 0.0 } };

/// From 0 at `faint` to 1 at `loud`, by ratios, as the ear judges.
fn loudness(value: f32, faint: f32, loud: f32) -> f32 {
    ((value / faint).max(1.0).ln() / (loud / faint).ln()).min(1.0).powi(2)
}

fn heard(hero: &Hero, from: Vec2, level: f32) -> Heard {
    let offset = from - hero.feet;
    let fade = (1.0 - (offset.length() / EARSHOT).powi(2)).max(0.0);
    Heard { level: level * fade, pan: (offset.x / 5.0).clamp(-0.8, 0.8) }
}

fn ambience(
    (changes, casting, controls): (Res<Changes>, Res<Casting>, Res<Controls>),
    hero: Single<(&Hero, &WaterNoise)>,
    mut ambience: ResMut<Ambience>,
    (mut boils, mut boiling_at): (MessageReader<WaterBoiled>, Local<Vec2>),
) {
    *boiling_at = boils.read().last().map_or(*boiling_at, |boiled| boiled.position.xy());
    let (hero, noise) = *hero;
    let (water, aim) = (noise.position().xy(), spells::target(hero.feet, controls.aim));
    let spell = |spell| heard(hero, aim, f32::from(**casting == Some(spell)));
    // The report does not say where ice forms or melts, but it is mostly under the spell.
    let change =
        |rate| heard(hero, if casting.is_some() { aim } else { hero.feet }, loudness(rate, 0.002, 1.0));
    *ambience = Ambience {
        // The noise has faded with distance already.
        pouring: Heard { level: loudness(noise.power(), 2.0, 10_000.0), ..heard(hero, water, 1.0) },
        freezing: change(changes.freezing),
        melting: change(changes.melting),
        steam: heard(hero, *boiling_at, loudness(changes.boiling, 0.0003, 0.3)),
        fire: spell(Spell::Fire),
        frost: spell(Spell::Frost),
    };
}

/// Only those of bodies: water that falls on water is in the ambience.
fn splashes(
    (time, hero): (Res<Time>, Single<&Hero>),
    mut splashes: MessageReader<Splash>,
    mut cues: MessageWriter<Cue>,
    (mut last_level, mut since): (Local<f32>, Local<f32>),
) {
    *since += time.delta_secs();
    let all = splashes.read().filter(|splash| splash.body.is_some());
    let all = all.map(|splash| heard(&hero, splash.position.xy(), loudness(splash.energy, 0.02, 300.0)));
    if let Some(heard) = all.max_by(|a, b| a.level.total_cmp(&b.level))
        && heard.level > if *since > SPLASH_INTERVAL { 0.03 } else { *last_level * 1.6 }
    {
        cues.write(Cue { sound: Sound::Splash, heard });
        (*last_level, *since) = (heard.level, 0.0);
    }
}

fn cracks(hero: Single<&Hero>, mut breaks: MessageReader<IceBroke>, mut cues: MessageWriter<Cue>) {
    if let Some(broke) = breaks.read().max_by(|a, b| a.radius.total_cmp(&b.radius)) {
        let heard = heard(&hero, broke.position.xy(), (0.4 + broke.radius).min(1.0));
        cues.write(Cue { sound: Sound::Crack, heard });
    }
}

fn thuds(
    hero: Single<&Hero>,
    mut bodies: Query<(&mut Falling, &LinearVelocity, &Position)>,
    mut cues: MessageWriter<Cue>,
) {
    for (mut falling, velocity, position) in &mut bodies {
        let jolt = velocity.y - std::mem::replace(&mut falling.0, velocity.y);
        if jolt > 1.2 {
            cues.write(Cue { sound: Sound::Thud, heard: heard(&hero, position.xy(), (jolt / 5.0).min(1.0)) });
        }
    }
}

fn levers(
    (drives, attempt, hero): (Res<Drives>, Res<Attempt>, Single<&Hero>),
    levers: Query<(&Linked, &Transform), With<Lever>>,
    mut cues: MessageWriter<Cue>,
    mut before: Local<Drives>,
) {
    for (link, place) in &levers {
        // A retry puts levers back too.
        if attempt.life > 0.2 && before.get(link.0).is_some_and(|drive| drive.pulled != drives[link.0].pulled)
        {
            cues.write(Cue { sound: Sound::Clunk, heard: heard(&hero, place.translation.xy(), 1.0) });
        }
    }
    before.clone_from(&drives);
}

fn checkpoints(attempt: Res<Attempt>, mut cues: MessageWriter<Cue>, mut before: Local<Option<usize>>) {
    let passed = attempt.checkpoint.as_ref().map(|checkpoint| checkpoint.index);
    if std::mem::replace(&mut *before, passed) < passed {
        cues.write(CHIME);
    }
}
