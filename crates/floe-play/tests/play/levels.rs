//! Each level's solution, played headless.

use bevy::prelude::*;
use floe_play::{
    game::{Level, Rehearsal},
    quality::Quality,
};

use crate::rig::played;

fn rehearsal(number: usize, quality: Quality) -> Rehearsal {
    Rehearsal::new(Level::built_in().remove(number - 1), quality)
}

fn assert_solved(number: usize, quality: Quality) {
    let mut game = rehearsal(number, quality);
    game.finish();
    assert!(game.reached_exit(), "{game}");
}

macro_rules! level_tests {
    ($($name:ident: $number:literal),*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn is_solved_at_low_quality() {
                assert_solved($number, Quality::Low);
            }

            #[test]
            fn is_solved_at_medium_quality() {
                assert_solved($number, Quality::Medium);
            }

            #[test]
            fn is_solved_at_high_quality() {
                assert_solved($number, Quality::High);
            }

            #[test]
            fn is_not_solved_without_frost_and_fire() {
                let mut game = rehearsal($number, Quality::Low).without_spells();
                game.finish();
                assert!(!game.reached_exit(), "{game}");
            }
        }
    )*};
}

level_tests!(dry_well: 1, sluice: 2, ice_dam: 3, mill: 4, thin_ice: 5, lamplighter: 6, ember_road: 7);

/// A level's solution, played after one edit of its file.
fn altered(text: &str, from: &str, to: &str) -> Rehearsal {
    assert!(text.contains(from), "the level has no `{from}`");
    played(Rehearsal::new(Level::parse(&text.replace(from, to)).unwrap(), Quality::Low))
}

#[test]
fn thin_ice_is_not_solved_if_ice_never_breaks() {
    let game =
        altered(include_str!("../../levels/5_thin_ice.toml"), "ice_strength = 5e5", "ice_strength = inf");
    assert!(!game.reached_exit() && game.feet().y > 1.3, "{game}");
}

#[test]
fn the_lamplighter_is_not_solved_if_oil_sinks() {
    let text = include_str!("../../levels/6_lamplighter.toml");
    let game = altered(text, "\nlamps =", "\nliquids.oil.density = 1500\nlamps =");
    assert!(!game.reached_exit() && game.feet().x < 6.5, "{game}");
}

#[test]
fn the_ember_road_is_not_solved_if_lava_never_sets() {
    let text = include_str!("../../levels/7_ember_road.toml");
    let game = altered(text, "\ntaps =", "\nliquids.lava.freezing_point = -100\ntaps =");
    assert!(!game.reached_exit() && game.feet().x < 5.3, "{game}");
}

#[test]
fn the_raft_rides_the_flood() {
    let mut game = rehearsal(3, Quality::Low);
    let mut highest: f32 = 0.0;
    while game.is_running() {
        game.advance(0.25);
        let raft = game.cargo()[1];
        let deck = Rect::new(-1.0, 0.16, 1.0, 0.6);
        let particles = game.particles();
        let awash =
            particles.iter().filter(|it| deck.contains(raft.inverse_transform_point(it.position.xy())));
        // One layer of particles over the deck would be 180.
        assert!(awash.count() < 40, "{game}");
        highest = highest.max(raft.translation.y);
    }
    assert!(highest > 1.25, "{highest}");
}
