//! What hints and solutions can ask: what the player has done, and how the level stands.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_floe::prelude::*;
use serde::Deserialize;

use super::{
    Turn,
    changes::Changes,
    hero::{Controls, Hero, Stance},
    lamps::Lamp,
    level::{Area, LANE, Level, Size},
    machines::{Drives, Linked},
    spells::Spell,
    stage::{Cargo, OnStage, across_lane, placed},
};

/// An area is wet or solid when this share of it is.
const FULL: f32 = 0.4;
/// A crust is looked for in columns about this wide, in metres: less than a stride.
const COLUMN: f32 = 0.3;
/// A change of phase counts from this rate up, in m³/s.
const NOTICEABLE: f32 = 0.05;
/// The hero has got on after coming this much nearer to the exit, in metres.
const HEADWAY: f32 = 0.5;

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    /// It has happened since the last checkpoint.
    Did(Deed),
    /// This lever or wheel has moved, or this lamp burns.
    Worked(String),
    /// This lamp holds enough to be lit.
    Fuelled(String),
    /// The hero's feet are there.
    Hero(Area),
    /// The centre of a crate, raft or boulder is there.
    Body(Area),
    Wet(Area),
    Solid(Area),
    Crusted(Stretch),
    /// For so many seconds the hero has got no further, and done nothing new.
    Stuck(Size),
}

/// A stretch of some liquid, whose solid may cover it from end to end.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Stretch {
    area: Area,
    liquid: String,
}

impl Condition {
    /// The liquid that it names.
    pub fn liquid(&self) -> Option<&String> {
        if let Self::Crusted(stretch) = self { Some(&stretch.liquid) } else { None }
    }

    /// The lever, wheel or lamp that it names.
    pub fn drive(&self) -> Option<&String> {
        if let Self::Worked(name) = self { Some(name) } else { None }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    /// Tried the spell, whether or not it worked.
    Frost,
    Fire,
    Froze,
    Melted,
    Broke,
    Boiled,
    Swam,
    Burned,
    Retried,
}

/// Since the last checkpoint was passed or gone back to.
#[derive(Default, Resource)]
pub struct Deeds {
    done: Vec<Deed>,
    /// Seconds since the last headway.
    stuck: f32,
    /// The hero's least distance from the exit, in metres.
    nearest: Option<f32>,
    /// The sum of the drives' travel.
    travel: f32,
}

impl Deeds {
    pub fn note(&mut self, deed: Deed) {
        if !self.done.contains(&deed) {
            self.done.push(deed);
            self.stuck = 0.0;
        }
    }
}

/// The sensor over an area that a condition asks about.
#[derive(Component)]
#[require(OnStage, WaterSensor)]
pub struct Watch(Area);

/// The same, for the heights of a stretch.
#[derive(Component)]
#[require(OnStage)]
pub struct Survey(Stretch);

#[derive(SystemParam)]
pub struct Facts<'w, 's> {
    level: Res<'w, Level>,
    drives: Res<'w, Drives>,
    deeds: Res<'w, Deeds>,
    heroes: Query<'w, 's, &'static Hero>,
    cargo: Query<'w, 's, &'static Transform, With<Cargo>>,
    lamps: Query<'w, 's, (&'static Lamp, &'static Linked)>,
    surveys: Query<'w, 's, (&'static Survey, &'static WaterHeights)>,
    watches: Query<'w, 's, (&'static Watch, &'static WaterSensor)>,
}

impl Facts<'_, '_> {
    pub fn hold(&self, condition: &Condition) -> bool {
        match condition {
            Condition::Did(deed) => self.deeds.done.contains(deed),
            Condition::Worked(name) => self.is_worked(name),
            Condition::Fuelled(name) => self
                .lamps
                .iter()
                .any(|(lamp, link)| lamp.is_fuelled && Some(link.0) == self.level.drive(name)),
            Condition::Hero(area) => self.heroes.iter().any(|hero| area.contains(hero.feet)),
            Condition::Body(area) => self.cargo.iter().any(|place| area.contains(place.translation.xy())),
            Condition::Wet(area) => self.is_full(*area, WaterSensor::water),
            Condition::Solid(area) => self.is_full(*area, WaterSensor::ice),
            Condition::Crusted(stretch) => self.is_crusted(stretch),
            Condition::Stuck(seconds) => self.deeds.stuck >= **seconds,
        }
    }

    pub fn is_worked(&self, name: &str) -> bool {
        self.level.drive(name).is_some_and(|index| self.drives[index].travel > 0.2)
    }

    fn is_crusted(&self, stretch: &Stretch) -> bool {
        let is_covered = |column: &floe::Column| column.ice.is_some() && column.ice >= column.water;
        self.surveys.iter().any(|(survey, heights)| {
            survey.0 == *stretch && !heights.columns().is_empty() && heights.columns().iter().all(is_covered)
        })
    }

    fn is_full(&self, area: Area, volume: fn(&WaterSensor) -> f32) -> bool {
        let enough = FULL * area.size().element_product() * 2.0 * LANE;
        self.watches.iter().any(|(watch, sensor)| watch.0 == area && volume(sensor) >= enough)
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Deeds>().add_systems(FixedUpdate, (note_deeds, note_headway).in_set(Turn::Notice));
}

pub fn spawn(commands: &mut Commands, level: &Level) {
    let (mut areas, mut stretches) = (Vec::new(), Vec::new());
    for condition in level.conditions() {
        if let Condition::Wet(area) | Condition::Solid(area) = *condition
            && !areas.contains(&area)
        {
            areas.push(area);
            commands.spawn((Watch(area), across_lane(*area)));
        } else if let Condition::Crusted(stretch @ Stretch { area, liquid }) = condition
            && !stretches.contains(&stretch)
        {
            stretches.push(stretch);
            let counts = uvec2((area.width() / COLUMN).ceil() as u32, 1);
            let heights = WaterHeights::new(area.size().extend(COLUMN), counts);
            commands.spawn((
                Survey(stretch.clone()),
                heights,
                WaterLiquid::new(liquid.clone()),
                placed(**area),
            ));
        }
    }
}

fn note_deeds(
    (controls, changes, hero): (Res<Controls>, Res<Changes>, Single<&Hero>),
    mut breaks: MessageReader<IceBroke>,
    mut deeds: ResMut<Deeds>,
) {
    for (deed, happens) in [
        (Deed::Frost, controls.spell == Some(Spell::Frost)),
        (Deed::Fire, controls.spell == Some(Spell::Fire)),
        (Deed::Froze, changes.freezing > NOTICEABLE),
        (Deed::Melted, changes.melting > NOTICEABLE),
        (Deed::Boiled, changes.boiling > NOTICEABLE / 10.0),
        (Deed::Broke, breaks.read().count() > 0),
        (Deed::Swam, hero.stance == Stance::Swimming),
    ] {
        if happens {
            deeds.note(deed);
        }
    }
}

fn note_headway(
    (time, level, drives, hero): (Res<Time>, Res<Level>, Res<Drives>, Single<&Hero>),
    mut deeds: ResMut<Deeds>,
) {
    deeds.stuck += time.delta_secs();
    let distance = (level.exit.x - hero.feet.x).abs();
    if deeds.nearest.is_none_or(|nearest| distance < nearest - HEADWAY) {
        (deeds.nearest, deeds.stuck) = (Some(distance), 0.0);
    }
    let travel = drives.iter().map(|drive| drive.travel).sum();
    if deeds.travel != travel {
        (deeds.travel, deeds.stuck) = (travel, 0.0);
    }
}
