//! The synthesiser's samples, and what the water makes it play.

use floe_play::game::sound::{Ambience, Cue, Heard, Sound, Synth};

use crate::rig::basin;

const RATE: usize = 48_000;
const FULL: Heard = Heard { level: 1.0, pan: 0.0 };
const SOUNDS: [Sound; 5] = [Sound::Splash, Sound::Crack, Sound::Thud, Sound::Clunk, Sound::Chime];

fn synth() -> Synth {
    Synth::new(RATE as u32)
}

fn rms(samples: &[[f32; 2]]) -> f32 {
    (samples.as_flattened().iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32 / 2.0)
        .sqrt()
}

/// The root mean square frequency, in Hz, from how far each sample is from the last.
fn pitch(samples: &[[f32; 2]]) -> f32 {
    let steps =
        Vec::from_iter(samples.windows(2).map(|pair| [0, 1].map(|side| pair[1][side] - pair[0][side])));
    (rms(&steps) / rms(samples) / 2.0).asin() * RATE as f32 / std::f32::consts::PI
}

fn cue(sound: Sound, heard: Heard) -> Vec<[f32; 2]> {
    let mut synth = synth();
    synth.play(Cue { sound, heard });
    synth.take(4 * RATE).collect()
}

#[test]
fn each_cue_sounds_dies_away_and_repeats_exactly() {
    for sound in SOUNDS {
        let samples = cue(sound, FULL);
        assert!(rms(&samples[..RATE / 2]) > 0.01, "{sound:?}: {}", rms(&samples[..RATE / 2]));
        assert_eq!(rms(&samples[3 * RATE + RATE / 2..]), 0.0, "{sound:?}");
        assert!(samples == cue(sound, FULL), "{sound:?}");
    }
}

#[test]
fn a_great_splash_is_louder_and_deeper_and_comes_from_its_side() {
    let [small, great] = [0.2, 1.0].map(|level| cue(Sound::Splash, Heard { level, pan: -0.8 }));
    assert!(rms(&great) > 4.0 * rms(&small) && pitch(&great) < pitch(&small));
    let [left, right] = [0, 1].map(|side| great.iter().map(|sample| sample[side].abs()).sum::<f32>());
    assert!(left > 4.0 * right);
}

#[test]
fn each_lasting_sound_has_its_own_pitch_and_stops() {
    let quiet = Ambience::default();
    for (ambience, band) in [
        (Ambience { pouring: FULL, ..quiet }, 1000.0..4000.0),
        (Ambience { freezing: FULL, ..quiet }, 3500.0..7000.0),
        (Ambience { melting: FULL, ..quiet }, 700.0..2500.0),
        (Ambience { steam: FULL, ..quiet }, 6000.0..10_000.0),
        (Ambience { fire: FULL, ..quiet }, 100.0..1500.0),
        (Ambience { frost: FULL, ..quiet }, 1200.0..3000.0),
    ] {
        let mut synth = synth();
        synth.set_ambience(ambience);
        let samples = Vec::from_iter(synth.by_ref().take(RATE));
        let (level, pitch) = (rms(&samples), pitch(&samples));
        assert!(
            (0.015..0.15).contains(&level) && band.contains(&pitch),
            "{level} at {pitch} Hz: {ambience:?}"
        );
        synth.set_ambience(quiet);
        assert_eq!(rms(&Vec::from_iter(synth.skip(2 * RATE).take(1000))), 0.0);
    }
}

#[test]
fn samples_stay_in_range_whatever_is_played_at_any_rate() {
    for rate in [8000, 44_100, 192_000] {
        let mut synth = Synth::new(rate);
        for level in [f32::NAN, -1.0, f32::INFINITY] {
            let heard = Heard { level, pan: level };
            synth.set_ambience(Ambience { steam: heard, freezing: heard, ..Ambience::default() });
            SOUNDS.repeat(50).into_iter().for_each(|sound| synth.play(Cue { sound, heard }));
            assert!(synth.by_ref().take(4000).flatten().all(|sample| sample.abs() <= 1.0));
        }
    }
}

/// How loud the second after the first half is, in a basin with these things in it.
fn loudness(rest: &str) -> f32 {
    let mut game = basin(1.5, rest);
    game.advance(0.5);
    rms(&game.listen(1.0, &mut synth()))
}

#[test]
fn the_water_is_heard_when_something_happens_to_it() {
    let pool = "start = [-0.3, 1.5]\nwater = [{ area = [0, 0, 3, 0.4] }]";
    let ice = "start = [-0.3, 1.5]\nwater = [{ area = [0, 0.6, 3, 0.8], frozen = true }]";
    let still = loudness(pool).max(loudness(ice));
    assert!(still < 0.003, "{still}");
    let lever = "levers = [{ name = 'tap', at = [-0.3, 1.5] }]\nsolution = ['pull']";
    let tap = "taps = [{ at = [1.5, 1.5], flow = 0.3, worked_by = 'tap', fills = [0, 0, 3, 1] }]";
    for (name, level) in [
        ("splash", format!("{pool}\nsolution = [{{ wait = 0.3 }}, {{ walk = 1.5 }}]")),
        ("steam", format!("{pool}\nheat = [{{ area = [0, 0, 3, 1], temperature = 300, rate = 0.4 }}]")),
        ("pouring", format!("{pool}\n{lever}\n{tap}")),
        ("freezing", format!("{pool}\nheat = [{{ area = [0, 0, 3, 1], temperature = -20, rate = 5 }}]")),
        ("melting", format!("{ice}\nheat = [{{ area = [1, 0, 1.1, 1], temperature = 20, rate = 6 }}]")),
        ("crack", format!("{ice}\nice_strength = 2e5\nboulders = [{{ at = [1.5, 4], radius = 0.4 }}]")),
    ] {
        let loudness = loudness(&level);
        assert!(loudness > 0.006, "{name}: {loudness}");
    }
}
