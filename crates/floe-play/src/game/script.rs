//! Plays a level's solution through the same controls as a player, acting on what it sees.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_floe::prelude::*;
use serde::Deserialize;

use super::{
    Turn,
    conditions::{Condition, Facts},
    hero::{Controls, Hero, Stance},
    level::{Point, Size},
    spells::Spell,
};

/// A step that cannot finish is given up after this many seconds.
const PATIENCE: f32 = 8.0;
/// The box in which a script looks for water, in metres.
const GAUGE: Vec3 = vec3(0.3, 0.2, 1.0);

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Step {
    /// To an x, pushing what is in the way.
    Walk(f32),
    /// To an x, jumping at obstacles and edges.
    Run(f32),
    Pull,
    Wait(Size),
    WaitForWater(Point),
    WaitUntil(Condition),
    Frost(Sweep),
    Fire(Sweep),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sweep {
    from: Point,
    to: Point,
    seconds: Size,
}

#[derive(Resource)]
pub(super) struct Script {
    steps: Vec<Step>,
    pub done: usize,
    /// Seconds spent on the present step.
    spent: f32,
    pub casts_spells: bool,
}

impl Script {
    pub fn new(steps: Vec<Step>) -> Self {
        Self { steps, done: 0, spent: 0.0, casts_spells: true }
    }

    pub fn step(&self) -> Option<Step> {
        self.steps.get(self.done).cloned()
    }
}

#[derive(Component)]
struct Gauge;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, follow.in_set(Turn::Decide).run_if(resource_exists::<Script>));
}

fn follow(
    mut commands: Commands,
    (time, hero, space, facts): (Res<Time>, Single<&Hero>, SpatialQuery, Facts),
    mut script: ResMut<Script>,
    mut controls: ResMut<Controls>,
    gauge: Query<(Entity, &WaterSensor), With<Gauge>>,
) {
    *controls = Controls { jump_held: true, aim: controls.aim, ..default() };
    let Some(step) = script.step() else { return };
    let out_of_patience = script.spent > PATIENCE;
    let finished = match step {
        Step::Walk(x) | Step::Run(x) => {
            let gap = x - hero.feet.x;
            controls.run = (gap * 5.0).clamp(-1.0, 1.0);
            let ahead = (hero.feet + vec2(gap.signum() * 0.1, 0.4)).extend(0.0);
            let drop = space.cast_ray(ahead, Dir3::NEG_Y, 0.95, true, &SpatialQueryFilter::DEFAULT).is_none();
            controls.jump = matches!(step, Step::Run(_)) && (hero.blocked || (drop && hero.is_grounded()));
            (gap.abs() < 0.1 && hero.stance != Stance::Airborne) || out_of_patience
        }
        Step::Pull => {
            controls.pull = true;
            true
        }
        Step::Wait(seconds) => script.spent >= *seconds,
        Step::WaitForWater(place) => {
            if gauge.is_empty() {
                let place = Transform::from_translation(place.extend(0.0));
                commands.spawn((
                    Gauge,
                    WaterSensor::default(),
                    WaterShape::cuboid(GAUGE.x, GAUGE.y, GAUGE.z),
                    place,
                ));
            }
            gauge.iter().any(|(_, sensor)| sensor.water() > GAUGE.element_product() * 0.4) || out_of_patience
        }
        Step::WaitUntil(ref condition) => facts.hold(condition) || out_of_patience,
        Step::Frost(sweep) | Step::Fire(sweep) => {
            let spell = if matches!(step, Step::Frost(_)) { Spell::Frost } else { Spell::Fire };
            controls.spell = script.casts_spells.then_some(spell);
            controls.aim = sweep.from.lerp(*sweep.to, script.spent / *sweep.seconds);
            script.spent >= *sweep.seconds
        }
    };
    script.spent += time.delta_secs();
    if finished {
        (script.done, script.spent) = (script.done + 1, 0.0);
        gauge.iter().for_each(|(entity, _)| commands.entity(entity).despawn());
    }
}
