//! The level format: its parts, its refusals, and files that change.

use std::fs;

use floe_play::{
    game::{Level, Rehearsal},
    quality::Quality,
};

use crate::rig::{basin, frozen, played};

#[test]
fn the_hero_walks_up_a_slope_of_any_kind() {
    for kind in ["rock", "masonry", "timber"] {
        let slope = format!("slopes = [{{ {kind} = [[3, 1.4], [0.8, 0]] }}]");
        let game = played(basin(1.4, &format!("start = [0.3, 0]\n{slope}\nsolution = [{{ walk = 4 }}]")));
        assert!(game.feet().x > 3.8, "{kind}: {game}");
    }
}

#[test]
fn water_and_boulders_run_down_a_slope() {
    let mut game = basin(
        2.0,
        "start = [4, 2]
        slopes = [{ masonry = [[1, 0], [3, 1]] }]
        water = [{ area = [2, 1, 2.4, 1.4] }]
        boulders = [{ at = [2.7, 1.3], radius = 0.25 }]",
    );
    game.advance(4.0);
    let particles = game.particles();
    let low = particles.iter().filter(|particle| particle.position.x < 1.6).count();
    assert!(particles.len() == 192 && low > 170 && game.cargo()[0].translation.x < 1.5, "{low}: {game}");
}

#[test]
fn a_drain_and_a_heater_wait_for_their_lever() {
    let start = |rest: &str| {
        let lever = "levers = [{ name = 'on', at = [4, 1] }]\nsolution = [{ wait = 1 }, 'pull']";
        let mut game = basin(1.0, &format!("start = [4, 1]\n{lever}\n{rest}"));
        game.advance(1.0);
        game
    };
    let mut draining =
        start("water = [{ area = [0, 0, 3, 0.3] }]\ndrains = [{ area = [1, 0, 2, 0.2], worked_by = 'on' }]");
    assert_eq!(draining.particles().len(), 1080);
    draining.advance(2.0);
    assert!(draining.particles().len() < 400, "{draining}");

    let mut melting = start(
        "water = [{ area = [0, 0, 3, 0.3], frozen = true }]
        heat = [{ area = [0, 0, 1, 1], temperature = 40, worked_by = 'on' }]",
    );
    assert_eq!(frozen(&melting), 1080);
    melting.advance(1.0);
    assert!((600..=720).contains(&frozen(&melting)), "{melting}");
}

#[test]
fn a_drain_can_take_one_liquid_and_leave_the_other() {
    let mut game = basin(
        1.0,
        "start = [4, 1]
        liquids.spirit.density = 700
        water = [{ area = [0, 0, 3, 0.2] }, { area = [0, 0.2, 3, 0.4], liquid = 'spirit' }]
        drains = [{ area = [0, 0, 3, 1], only = 'water' }]",
    );
    game.advance(0.2);
    let particles = game.particles();
    assert!(particles.len() == 720 && particles.iter().all(|particle| particle.liquid == 1), "{game}");
}

#[test]
fn only_a_lamp_with_its_fuel_is_lit_and_only_by_fire() {
    let lights = |liquid: &str, spell: &str| {
        let game = played(basin(
            0.5,
            &format!(
                "start = [-0.5, 0.5]
                water = [{{ area = [0, 0, 3, 0.2], liquid = '{liquid}' }}]
                lamps = [{{ name = 'lamp', area = [0, 0, 3, 0.3] }}]
                hints = [{{ after = 'lamp', text = 'lit' }}]
                solution = [{{ {spell} = {{ from = [1, 0.4], to = [1, 0.4], seconds = 0.9 }} }}]"
            ),
        ));
        game.hint().is_some()
    };
    assert!(lights("oil", "fire") && !lights("water", "fire") && !lights("oil", "frost"));
}

#[test]
fn cold_freezes_at_its_rate() {
    let frozen_at = |rate: f32| {
        let cold = format!("heat = [{{ area = [0, 0, 1, 1], temperature = -20, rate = {rate} }}]");
        let mut game = basin(1.0, &format!("start = [4, 1]\nwater = [{{ area = [0, 0, 3, 0.3] }}]\n{cold}"));
        game.advance(0.6);
        frozen(&game)
    };
    assert!(frozen_at(24.0) > 300 && frozen_at(1.0) == 0);
}

#[test]
fn a_spell_that_the_level_forbids_does_nothing() {
    let frost = "solution = [{ frost = { from = [1, 0.2], to = [2, 0.2], seconds = 0.5 } }]";
    let level =
        format!("start = [-0.5, 0.5]\nspells = ['fire']\nwater = [{{ area = [0, 0, 3, 0.3] }}]\n{frost}");
    assert_eq!(frozen(&played(basin(0.5, &level))), 0);
}

#[test]
fn a_saved_file_is_played_at_once_and_a_broken_one_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    let with_floor_at = |top: &str| {
        format!(
            "\u{feff}name = 'Mine'\r\nstart = [0, 1]\r\nexit = [9, 0]\r\nbounds = [-3, -1, 10, 6]\r
            checkpoints = [[2, 0]]\r\nground = [{{ rock = [-3, -1, 5, {top}] }}]\r\nsolution = [{{ walk = 3 }}]"
        )
    };
    fs::write(&path, with_floor_at("0")).unwrap();
    let mut game = played(Rehearsal::new(Level::open(&path).unwrap(), Quality::Low));

    fs::write(&path, with_floor_at("high")).unwrap();
    game.advance(1.0);
    assert!(game.fault().is_some_and(|fault| fault.contains("mine.toml") && fault.contains("line 6")));
    assert!(game.feet().distance([3.0, 0.0].into()) < 0.2, "{game}");

    fs::remove_file(&path).unwrap();
    game.advance(1.0);
    assert!(game.fault().is_some_and(|fault| !fault.contains("line 6")));

    fs::write(&path, with_floor_at("-0.5")).unwrap();
    game.advance(1.5);
    assert_eq!(game.fault(), None);
    assert!(game.feet().distance([2.0, -0.5].into()) < 0.05, "it goes on from the checkpoint: {game}");
}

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
        ("bounds = [-1, -1, 5, 2]\nslopes = [{ rock = [[0, 0], [2, 0]] }]", "the ends of a slope"),
        ("bounds = [-1, -1, 5, 2]\nheat = [{ area = [0, 0, 1, 1], temperature = nan }]", "from -200 to 2000"),
        ("bounds = [-1, -1, 5, 2]\ndrains = [{ area = [0, 0, 1, 1], worked_by = 'plug' }]", "named `plug`"),
        ("bounds = [-1, -1, 5, 2]\nboulders = [{ at = [0, 0], radius = 2 }]", "fits the lane"),
        (
            "bounds = [-1, -1, 5, 2]\nwater = [{ area = [0, 0, 1, 1], liquid = 'larva' }]",
            "did you mean `lava`",
        ),
        ("bounds = [-1, -1, 5, 2]\nliquids.tar.preset = 'pitch'", "`pitch` is no preset"),
        ("bounds = [-1, -1, 5, 2]\nliquids.tar.density = 0", "the liquid `tar`"),
        (
            "bounds = [-1, -1, 5, 2]\nsolution = [{ wait_until = { fuelled = 'wick' } }]",
            "no lamp is named `wick`",
        ),
        ("bounds = [-1, -1, 5, 2]\nice_strength = nan", "`ice_strength` is NaN"),
        ("bounds = [-1, -1, 5, 2]\nhints = [{ text = '', unless = [{ worked = 'tap' }] }]", "named `tap`"),
        (
            "bounds = [-1, -1, 5, 2]\nhints = [{ text = '', when = [{ did = 'flew' }] }]",
            "unknown variant `flew`",
        ),
        (
            "bounds = [-1, -1, 5, 2]\ngates = [{ area = [1, 0, 2, 1], lift = 1, worked_by = 'crank' }]",
            "named `crank`",
        ),
    ] {
        let error = Level::parse(&format!("{head}{rest}")).unwrap_err().to_string();
        assert!(error.contains(cause), "{rest}: {error}");
    }
}
