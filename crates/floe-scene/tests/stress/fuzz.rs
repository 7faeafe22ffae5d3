//! Randomly damaged snapshots and scenes are refused, or run.

use std::panic;

use fastrand::Rng;
use floe::Headless;
use floe_scene::{Player, Scene};

use crate::{
    common::Show,
    released::{SCENE, SNAPSHOT, resume},
    variable,
};

/// Checks that some rounds were refused, some ran, and none panicked.
fn fuzz(round: fn(&mut Rng) -> Option<Show>) {
    let (mut ran, mut panicked) = (0, Vec::new());
    let rounds: u64 = variable("FLOE_FUZZ_ROUNDS", "1500").parse().unwrap();
    for seed in 0..rounds {
        match panic::catch_unwind(|| round(&mut Rng::with_seed(seed)).and_then(run)) {
            Ok(outcome) => ran += u64::from(outcome.is_some()),
            Err(_) => panicked.push(seed),
        }
    }
    assert!(panicked.is_empty(), "rounds {panicked:?} panicked");
    assert!(ran > rounds / 50 && ran < rounds, "{ran} of {rounds} ran");
}

fn run(Show { mut water, mut player }: Show) -> Option<()> {
    for _ in 0..4 {
        player.before_tick(water.world_mut()).ok()?;
        water.step().ok()?;
        player.after_tick(water.world_mut()).ok()?;
    }
    assert!(water.particles().unwrap().iter().all(|it| it.position.is_finite() && it.velocity.is_finite()));
    Some(())
}

#[test]
fn snapshots() {
    fuzz(|rng| {
        let mut bytes = SNAPSHOT[..SNAPSHOT.len() - 4].to_vec();
        for _ in 0..rng.u32(1..4) {
            let (at, from) = (rng.usize(..bytes.len() - 8), rng.usize(..bytes.len() - 8));
            match rng.u32(..4) {
                0 => bytes[at] ^= 1 << rng.u32(..8),
                1 => bytes[at] = rng.u8(..),
                2 => bytes[at..at + rng.usize(1..8)].fill(rng.choice([0, 0x7f, 0xff]).unwrap()),
                _ => bytes.copy_within(from..from + rng.usize(1..8), at),
            }
        }
        // A right checksum lets the damage reach the readers behind it.
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        resume(&bytes)
    });
}

#[test]
fn scenes() {
    const WORDS: [&str; 14] =
        ["0", "-1", "1e-30", "1e30", "1e6", "inf", "nan", "999", "0.001", "[]", "{}", "''", "true", "\n"];
    fuzz(|rng| {
        let mut text = String::new();
        for word in SCENE.split_inclusive([' ', '\n', '[', ',']) {
            let number = word.trim_end_matches([']', ',', ' ', '\n']);
            let is_changed = rng.f32() < if number.parse::<f32>().is_ok() { 0.012 } else { 0.0005 };
            text += if is_changed { rng.choice(WORDS).unwrap() } else { number };
            text += &word[number.len()..];
        }
        let scene = Scene::parse(&text).ok()?;
        let mut water = Headless::cpu(scene.world(2).ok()?);
        let player = Player::start(scene, water.world_mut()).ok()?;
        Some(Show { water, player })
    });
}
