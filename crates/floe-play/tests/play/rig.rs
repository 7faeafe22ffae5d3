//! A small level to try things in.

use floe_play::{
    game::{Level, Rehearsal},
    quality::Quality,
};

/// A basin from x = 0 to 3 whose floor is at y = 0, between banks `bank` high.
pub fn basin(bank: f32, rest: &str) -> Rehearsal {
    let text = format!(
        "name = 'Basin'
        exit = [9, 5]
        bounds = [-3, -1, 10, 6]
        ground = [{{ rock = [-3, -1, 0, {bank}] }}, {{ rock = [0, -1, 3, 0] }}, {{ rock = [3, -1, 5, {bank}] }}]
        {rest}"
    );
    Rehearsal::new(Level::parse(&text).unwrap(), Quality::Low)
}

pub fn played(mut game: Rehearsal) -> Rehearsal {
    game.finish();
    game
}

pub fn frozen(game: &Rehearsal) -> usize {
    game.particles().iter().filter(|particle| particle.frozen).count()
}
