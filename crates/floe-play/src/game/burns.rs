//! Lava sends the hero back to the checkpoint.

use bevy::prelude::*;
use bevy_floe::prelude::*;

use super::{
    Turn,
    hero::{HEIGHT, Hero},
    level::Level,
    progress::{Attempt, Campaign, Jump, Phase},
};

/// How long the hero burns before going back, in seconds.
pub const AGONY: f32 = 0.5;
/// This much round the hero burns, in m³. A few drops do not.
const DOSE: f32 = 0.012;

/// Feels what is round the hero. It ends above the soles, so that what flows under a crust does not count.
#[derive(Component)]
struct Skin;

pub fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, burn.in_set(Turn::React).run_if(in_state(Phase::Playing))).add_observer(
        |hero: On<Add, Hero>, level: Res<Level>, mut commands: Commands| {
            if level.scalding_liquids().next().is_some() {
                let shape = WaterShape::cuboid(0.6, HEIGHT - 0.1, 0.7);
                commands.spawn((
                    Skin,
                    ChildOf(hero.entity),
                    WaterSensor::default(),
                    shape,
                    Transform::default(),
                ));
            }
        },
    );
}

fn burn(
    (time, level, settings): (Res<Time>, Res<Level>, Res<WaterSettings>),
    skin: Single<&WaterSensor, With<Skin>>,
    (mut attempt, mut campaign): (ResMut<Attempt>, ResMut<Campaign>),
) {
    let numbers = level.scalding_liquids().filter_map(|(name, _)| settings.liquid_number(name).ok());
    // Just after a return, the sensor still tells of where the hero was.
    let is_touched = attempt.life > 0.3 && numbers.map(|number| skin.liquid(number)).sum::<f32>() > DOSE;
    if is_touched || attempt.burning > 0.0 {
        attempt.burning += time.delta_secs();
    }
    if attempt.burning > AGONY {
        campaign.jump = Some(Jump::Checkpoint);
    }
}
