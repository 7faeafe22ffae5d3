//! Chooses the hint that fits what the player has done.

use bevy::prelude::*;

use super::{
    Turn,
    conditions::Facts,
    hero::Hero,
    level::{Hint, Level},
};

/// A hint must fit for this many seconds before it replaces another, or a wave or a jump would make them flicker.
const DELAY: f32 = 0.35;

#[derive(Default, Resource)]
pub struct Advice {
    shown: Option<String>,
    /// For how many seconds that has not been the one that fits.
    outdated: f32,
}

impl Advice {
    pub fn text(&self) -> Option<&str> {
        self.shown.as_deref()
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Advice>().add_systems(FixedUpdate, choose.in_set(Turn::Notice));
}

fn choose(
    (time, level, hero): (Res<Time>, Res<Level>, Single<&Hero>),
    facts: Facts,
    mut advice: ResMut<Advice>,
) {
    let fits = |hint: &&Hint| {
        hint.past.is_none_or(|x| hero.feet.x > x)
            && hint.after.as_ref().is_none_or(|name| facts.is_worked(name))
            && hint.when.iter().all(|condition| facts.hold(condition))
            && !hint.unless.iter().any(|condition| facts.hold(condition))
    };
    let text = level.hints.iter().rfind(fits).map(|hint| hint.text.as_str());
    advice.outdated = if text == advice.text() { 0.0 } else { advice.outdated + time.delta_secs() };
    if advice.outdated > DELAY || level.is_changed() {
        *advice = Advice { shown: text.map(String::from), outdated: 0.0 };
    }
}
