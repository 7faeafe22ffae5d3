//! What the hero can do, each in a small level of its own.

use crate::rig::{basin, frozen, played};

#[test]
fn the_hero_steps_and_jumps_only_so_high() {
    let gets_onto = |bank: f32, gait: &str| {
        played(basin(bank, &format!("start = [2, 0]\nsolution = [{{ {gait} = 4 }}]"))).feet().x > 3.8
    };
    assert!(gets_onto(0.25, "walk") && !gets_onto(0.45, "walk"));
    assert!(gets_onto(0.95, "run") && !gets_onto(1.2, "run"));
}

#[test]
fn wading_is_slower_than_running_and_swimming_slower_still() {
    let distance = |depth: f32| {
        let water =
            if depth > 0.0 { format!("water = [{{ area = [0, 0, 3, {depth}] }}]") } else { String::new() };
        let start = (depth - 0.6).max(0.0);
        let mut game = basin(
            2.0,
            &format!("start = [0.3, {start}]\n{water}\nsolution = [{{ wait = 0.5 }}, {{ walk = 3 }}]"),
        );
        game.advance(1.3);
        game.feet().x - 0.3
    };
    let [running, wading, swimming] = [0.0, 0.4, 1.0].map(distance);
    assert!(
        running > wading + 0.2 && wading > swimming + 0.3 && swimming > 0.4,
        "{running} {wading} {swimming}"
    );
}

#[test]
fn a_swimmer_floats_and_climbs_only_a_low_bank() {
    let swim = "start = [2, 0.4]\nwater = [{ area = [0, 0, 3, 1] }]\nsolution = [{ wait = 1 }, { run = 4 }]";
    let low = played(basin(1.15, swim));
    assert!(low.feet().x > 3.8, "{low}");
    let high = played(basin(1.65, swim));
    assert!(high.feet().x < 3.0 && high.feet().y > 0.15, "{high}");
}

#[test]
fn jumping_in_makes_waves() {
    let fastest = |x: f32| {
        let mut game = basin(1.5, &format!("start = [{x}, 1.5]\nwater = [{{ area = [0, 0, 3, 0.8] }}]"));
        game.advance(0.6);
        game.particles().iter().map(|particle| particle.velocity.length()).fold(0.0, f32::max)
    };
    let (calm, splashed) = (fastest(-1.0), fastest(1.5));
    assert!(splashed > 1.0 && splashed > 3.0 * calm, "{calm} {splashed}");
}

#[test]
fn a_current_carries_the_hero() {
    let mut game = basin(2.0, "start = [1.4, 0]\nwater = [{ area = [0, 0, 1, 1.5] }]");
    game.advance(1.0);
    assert!(game.feet().x > 1.9, "{game}");
}

#[test]
fn a_raft_bears_the_hero() {
    let mut game = basin(
        2.0,
        "start = [1.5, 0.9]\nwater = [{ area = [0, 0, 3, 0.7] }]\nrafts = [{ area = [0.6, 0.55, 2.4, 0.87] }]",
    );
    game.advance(3.0);
    assert!((0.7..1.0).contains(&game.feet().y), "{game}");
}

#[test]
fn spells_fall_short_of_what_is_out_of_reach() {
    let cast_from = |x: f32| {
        let frost = "{ frost = { from = [2.5, 0.3], to = [2.5, 0.3], seconds = 0.5 } }";
        let game = played(basin(
            0.5,
            &format!("start = [{x}, 0.5]\nwater = [{{ area = [0, 0, 3, 0.4] }}]\nsolution = [{frost}]"),
        ));
        game.particles().iter().filter(|particle| particle.frozen && particle.position.x > 2.2).count()
    };
    assert!(cast_from(-0.5) > 100);
    assert_eq!(cast_from(-2.5), 0);
}

#[test]
fn a_hero_who_is_frozen_in_gets_out_without_fire() {
    for feet in [0.0, 0.9] {
        let game = played(basin(
            1.6,
            &format!(
                "start = [1.5, {feet}]
                water = [{{ area = [0, 0, 3, 1.5] }}]
                solution = [
                    {{ frost = {{ from = [1.5, 0.7], to = [1.5, 1.3], seconds = 0.6 }} }},
                    {{ frost = {{ from = [0.5, 1.3], to = [2.6, 1.3], seconds = 1 }} }},
                    {{ run = 4 }},
                ]"
            ),
        ));
        assert!(frozen(&game) > 500 && game.feet().x > 3.8, "from {feet}: {game}");
    }
}

#[test]
fn a_fall_brings_back_the_checkpoint_with_its_ice() {
    let mut game = basin(
        0.5,
        "start = [-0.5, 0.5]
        checkpoints = [[3.6, 0.5]]
        water = [{ area = [0, 0, 3, 0.4] }]
        solution = [
            { frost = { from = [0.3, 0.2], to = [2.7, 0.2], seconds = 1 } },
            { walk = 4.2 },
            { fire = { from = [2.7, 0.2], to = [0.6, 0.2], seconds = 1.5 } },
            { walk = 5.6 },
        ]",
    );
    game.advance(2.5);
    let bridge = frozen(&game);
    game.advance(1.8);
    assert!(bridge > 1000 && frozen(&game) < bridge / 3, "{bridge} before: {game}");
    while game.returns() == 0 && game.is_running() {
        game.advance(0.05);
    }
    assert_eq!((game.returns(), frozen(&game)), (1, bridge), "{game}");
    assert!((game.feet().x - 3.6).abs() < 0.3, "{game}");
}

#[test]
fn lava_sends_the_hero_back_but_its_stone_does_not() {
    let returns = |frozen: bool| {
        let lava = format!("water = [{{ area = [0, 0, 3, 0.3], liquid = 'lava', frozen = {frozen} }}]");
        let walk = "checkpoints = [[-1, 0.5]]\nsolution = [{ walk = 1.5 }]";
        let mut game = basin(0.5, &format!("start = [-1, 0.5]\n{lava}\n{walk}"));
        game.advance(1.8);
        game.returns()
    };
    assert_eq!((returns(false), returns(true)), (1, 0));
}

#[test]
fn fire_neither_sets_lava_nor_boils_water_far_from_it() {
    let game = played(basin(
        0.5,
        "start = [-0.5, 0.5]
        slopes = [{ masonry = [[1, 1], [2, 0]] }]
        water = [{ area = [0, 0, 0.8, 0.3] }, { area = [2.2, 0, 3, 0.3], liquid = 'lava' }]
        solution = [
            { fire = { from = [0.2, 0.2], to = [0.2, 0.2], seconds = 1 } },
            { fire = { from = [0.8, 2.2], to = [2.6, 1.8], seconds = 0.2 } },
            { fire = { from = [2.6, 1.8], to = [2.6, 0.2], seconds = 1 } },
        ]",
    ));
    assert_eq!((game.particles().len(), frozen(&game)), (576, 0));
}

#[test]
fn a_retry_before_any_checkpoint_starts_the_level_again() {
    let frost = "{ frost = { from = [1, 0.2], to = [2, 0.2], seconds = 0.5 } }";
    let level = format!(
        "start = [-2, 0.5]\nwater = [{{ area = [0, 0, 3, 0.4] }}]\nsolution = [{{ walk = -0.5 }}, {frost}]"
    );
    let mut game = played(basin(0.5, &level));
    assert!(frozen(&game) > 300, "{game}");
    game.retry();
    game.advance(0.1);
    assert_eq!((game.particles().len(), frozen(&game), game.feet().x), (1440, 0, -2.0));
}
