//! Turns cues and an ambience into samples. It knows no clock and no device.

use bevy::math::{FloatExt, Vec2};
use fastrand::Rng;

use super::{
    Ambience, Cue, Heard, Sound,
    voice::{Band, Note, Voice, stereo},
};

/// More would cost time and not be heard apart.
const MAX_VOICES: usize = 96;
/// How long a lasting sound takes to follow its level, in seconds. Much less would click.
const EASE: f32 = 0.06;

/// A number that is as likely in one octave as in another.
fn spread(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low * (high / low).powf(rng.f32())
}

/// A lasting sound: a band of noise, and short notes at random times.
struct Bed {
    band: Band,
    amplitude: f32,
    /// Notes a second at full level.
    density: f32,
    grain: fn(&mut Rng) -> Note,
    level: f32,
    sides: Vec2,
    wanted: (Heard, Vec2),
}

/// An endless iterator of left and right samples, from -1 to 1. The same calls give the same samples.
pub struct Synth {
    rate: f32,
    rng: Rng,
    voices: Vec<Voice>,
    beds: [Bed; 6],
}

impl Synth {
    /// A silent one, for so many samples a second.
    pub fn new(sample_rate: u32) -> Self {
        let rate = sample_rate.max(1000) as f32;
        let bed = |hertz, q, amplitude, density, grain| Bed {
            band: Band::new(hertz, q, rate),
            amplitude,
            density,
            grain,
            level: 0.0,
            sides: stereo(0.0),
            wanted: (Heard::default(), stereo(0.0)),
        };
        let pouring = |rng: &mut Rng| Note::bubble(spread(rng, 350.0, 2600.0), spread(rng, 0.01, 0.1));
        let freezing = |rng: &mut Rng| {
            Note::tone(spread(rng, 2400.0, 8000.0), spread(rng, 0.02, 0.2), spread(rng, 0.002, 0.025))
        };
        let melting = |rng: &mut Rng| Note {
            glide: 0.35,
            ..Note::bubble(spread(rng, 650.0, 1700.0), spread(rng, 0.08, 0.25))
        };
        let steam = |rng: &mut Rng| Note::noise(spread(rng, 2500.0, 7000.0), 2.0, 0.07, 0.006);
        let fire =
            |rng: &mut Rng| Note::noise(spread(rng, 900.0, 3500.0), 1.5, spread(rng, 0.02, 0.14), 0.003);
        let frost = |rng: &mut Rng| Note::tone(spread(rng, 2000.0, 4200.0), 0.012, 0.15);
        // In the order of `set_ambience`.
        let beds = [
            bed(800.0, 0.6, 0.075, 190.0, pouring as fn(&mut Rng) -> Note),
            bed(5000.0, 2.0, 0.006, 150.0, freezing),
            bed(1200.0, 1.0, 0.004, 22.0, melting),
            bed(6000.0, 1.1, 0.11, 45.0, steam),
            bed(140.0, 1.3, 0.11, 22.0, fire),
            bed(1300.0, 5.0, 0.035, 9.0, frost),
        ];
        Self { rate, rng: Rng::with_seed(1), voices: Vec::with_capacity(MAX_VOICES), beds }
    }

    /// Samples a second.
    pub fn sample_rate(&self) -> f32 {
        self.rate
    }

    /// Sets the lasting sounds, which ease to their new levels.
    pub fn set_ambience(&mut self, Ambience { pouring, freezing, melting, steam, fire, frost }: Ambience) {
        for (bed, heard) in self.beds.iter_mut().zip([pouring, freezing, melting, steam, fire, frost]) {
            let heard = in_range(heard);
            bed.wanted = (heard, stereo(heard.pan));
        }
    }

    /// Starts a sound.
    pub fn play(&mut self, cue: Cue) {
        let Heard { level, pan } = in_range(cue.heard);
        let mut rng = self.rng.fork();
        let mut add = |note: Note| {
            if self.voices.len() < MAX_VOICES {
                self.voices.push(Voice::new(
                    Note { amplitude: note.amplitude * level, ..note },
                    pan,
                    self.rate,
                ));
            }
        };
        match cue.sound {
            Sound::Splash => {
                // The slap, the cavity that closes, and the drops that fall back.
                let (length, pitch) = (0.04.lerp(0.2, level), 2200.0.lerp(900.0, level));
                add(Note {
                    attack: 0.012,
                    ..Note::noise(pitch * spread(&mut rng, 0.8, 1.25), 0.7, 0.2, length)
                });
                add(Note::bubble(pitch * spread(&mut rng, 0.17, 0.27), 0.3).after(0.03));
                for _ in 0..3 + (level * 14.0) as u32 {
                    let drop = Note::bubble(spread(&mut rng, 600.0, 3000.0), spread(&mut rng, 0.04, 0.16));
                    add(drop.after(rng.f32() * length * 3.0));
                }
            }
            Sound::Crack => {
                // High waves outrun low ones in a sheet of ice, so a crack sings a falling note.
                add(Note::noise(2600.0, 0.6, 0.45, 0.014));
                add(Note { glide: -1.3, ..Note::tone(spread(&mut rng, 1700.0, 2500.0), 0.22, 0.07) });
                add(Note::noise(170.0, 1.5, 0.2, 0.12));
                for _ in 0..12 {
                    let shard = Note::noise(spread(&mut rng, 1800.0, 7000.0), 6.0, 0.12, 0.008);
                    add(shard.after(spread(&mut rng, 0.02, 0.45)));
                }
            }
            Sound::Thud => {
                add(Note { glide: -0.3, ..Note::tone(95.0, 0.6, 0.09) });
                add(Note::noise(320.0, 0.9, 0.2, 0.04));
            }
            Sound::Clunk => {
                for tooth in 0..4 {
                    add(Note::noise(1900.0, 5.0, 0.12, 0.007).after(tooth as f32 * 0.08));
                }
                add(Note::tone(170.0, 0.3, 0.05).after(0.36));
                add(Note::noise(700.0, 2.0, 0.15, 0.02).after(0.36));
            }
            Sound::Chime => {
                for (index, hertz) in [659.3, 830.6, 987.8, 1318.5].into_iter().enumerate() {
                    add(Note::tone(hertz, 0.12, 0.4).after(index as f32 * 0.09));
                    add(Note::tone(hertz * 2.76, 0.025, 0.12).after(index as f32 * 0.09));
                }
            }
        }
    }
}

/// One NaN would stay in the filters for good.
fn in_range(Heard { level, pan }: Heard) -> Heard {
    if level.is_nan() || pan.is_nan() {
        return Heard::default();
    }
    Heard { level: level.clamp(0.0, 1.0), pan: pan.clamp(-1.0, 1.0) }
}

impl Iterator for Synth {
    type Item = [f32; 2];

    fn next(&mut self) -> Option<[f32; 2]> {
        let Self { rate, rng, voices, beds } = self;
        let (mut mix, ease) = (Vec2::ZERO, (EASE * *rate).recip());
        for bed in beds {
            let (Heard { level, pan }, sides) = bed.wanted;
            if level.max(bed.level) < 1e-3 {
                continue;
            }
            (bed.level, bed.sides) = (bed.level.lerp(level, ease), bed.sides.lerp(sides, ease));
            mix += bed.sides * (bed.band.sample(rng) * bed.amplitude * bed.level);
            // Half of the voices are kept for cues.
            if rng.f32() * *rate < bed.density * bed.level && voices.len() < MAX_VOICES / 2 {
                let note = (bed.grain)(rng);
                let note = Note { amplitude: note.amplitude * bed.level.sqrt(), ..note };
                voices.push(Voice::new(note, pan + (rng.f32() - 0.5) * 0.6, *rate));
            }
        }
        voices.retain_mut(|voice| {
            mix += voice.sample(rng);
            !voice.is_over()
        });
        // Loud moments are squashed, not clipped.
        Some(mix.to_array().map(f32::tanh))
    }
}
