//! Each level's solution, played headless, and the level format's refusals.

use floe_play::{
    game::{Level, Rehearsal},
    quality::Quality,
};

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

level_tests!(dry_well: 1, sluice: 2, ice_dam: 3, mill: 4);

#[test]
fn a_bad_level_is_refused_with_its_cause() {
    let head = "name = 'Test'\nstart = [0, 0]\nexit = [3, 0]\n";
    for (rest, cause) in [
        ("bounds = [-1, -1, 2, 2]", "`exit` lies outside"),
        ("bounds = [5, -1, -1, 2]", "[left, bottom, right, top]"),
        ("bounds = [-1, -1, nan, 2]", "within 200 m"),
        ("bounds = [-1, -1, 5, 2]\nlava = []", "unknown field `lava`"),
        ("bounds = [-1, -1, 5, 2]\nview_height = 0", "line 5"),
        ("bounds = [-1, -1, 5, 2]\nwater = [{ area = [0, 0, 50, 50] }]", "the most is 40"),
        ("bounds = [-1, -1, 5, 2]\nground = [{ rock = [0, -90, 90, 0] }]", "the most is 2000"),
        ("bounds = [-1, -1, 5, 2]\nsolution = [{ run = nan }]", "x = NaN"),
        (
            "bounds = [-1, -1, 5, 2]\ngates = [{ area = [1, 0, 2, 1], lift = 1, worked_by = 'crank' }]",
            "named `crank`",
        ),
    ] {
        let error = Level::parse(&format!("{head}{rest}")).unwrap_err().to_string();
        assert!(error.contains(cause), "{rest}: {error}");
    }
}
