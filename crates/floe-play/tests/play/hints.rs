//! Hints follow what the player has and has not done.

use floe_play::game::Rehearsal;

use crate::rig::basin;

/// Each hint that is shown in so many seconds, in turn.
fn shown(game: &mut Rehearsal, seconds: u32) -> Vec<String> {
    let mut hints = Vec::new();
    for _ in 0..seconds * 8 {
        game.advance(0.125);
        hints.extend(game.hint().map(String::from));
    }
    hints.dedup();
    hints
}

#[test]
fn hints_notice_deeds_and_their_absence() {
    let mut game = basin(
        0.5,
        "start = [-0.5, 0.5]
        water = [{ area = [0, 0, 3, 0.4] }]
        hints = [
            { text = 'start' },
            { text = 'stuck', when = [{ stuck = 1 }] },
            { text = 'wrong spell', when = [{ did = 'fire' }], unless = [{ did = 'froze' }] },
            { text = 'bridge', when = [{ solid = [0.2, 0.1, 0.8, 0.4] }] },
            { text = 'on it', when = [{ hero = [0.3, 0.3, 1, 1] }] },
            { text = 'again', when = [{ did = 'retried' }, { wet = [0.2, 0.1, 0.8, 0.4] }] },
        ]
        solution = [
            { wait = 2 },
            { fire = { from = [2, 2], to = [2, 2], seconds = 0.6 } },
            { frost = { from = [0.5, 0.2], to = [0.5, 0.2], seconds = 1 } },
            { walk = 0.6 },
        ]",
    );
    assert_eq!(shown(&mut game, 5), ["start", "stuck", "wrong spell", "bridge", "on it"]);
    game.retry();
    assert_eq!(shown(&mut game, 1).last().unwrap(), "again");
}

#[test]
fn the_ice_that_a_level_starts_with_is_nobodys_deed() {
    let mut game = basin(
        0.5,
        "start = [-0.5, 0.5]
        checkpoints = [[-0.5, 0.5]]
        water = [{ area = [0, 0, 3, 0.3], frozen = true }]
        hints = [{ text = 'start' }, { text = 'froze', when = [{ did = 'froze' }] }, { text = 'melted', when = [{ did = 'melted' }] }]
        solution = [{ wait = 1 }, { fire = { from = [1, 0.2], to = [1, 0.2], seconds = 0.6 } }]",
    );
    assert_eq!(shown(&mut game, 2), ["start", "melted"]);
    game.retry();
    assert_eq!(shown(&mut game, 2).last().unwrap(), "start");
}
