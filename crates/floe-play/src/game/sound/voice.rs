//! The two things that every sound is made of: a damped tone, and a band of noise.

use std::f32::consts::{FRAC_PI_4, PI, TAU};

use bevy::math::Vec2;
use fastrand::Rng;

/// A voice ends when it has fallen to this amplitude.
const INAUDIBLE: f32 = 1e-4;

/// The gains of the left and the right, which keep the power constant.
pub fn stereo(pan: f32) -> Vec2 {
    Vec2::from_angle((pan.clamp(-1.0, 1.0) + 1.0) * FRAC_PI_4)
}

/// White noise through a state-variable band-pass filter, in its trapezoidal form, which is stable at any pitch.
pub struct Band {
    /// tan(π f / rate), and 1/Q.
    g: f32,
    k: f32,
    state: [f32; 2],
    /// Makes the RMS about 1.
    gain: f32,
}

impl Band {
    pub fn new(hertz: f32, q: f32, rate: f32) -> Self {
        let share = (hertz / rate).min(0.45);
        let gain = (3.0 / (q * (TAU * share).sin() / 2.0)).sqrt();
        Self { g: (PI * share).tan(), k: q.recip(), state: [0.0; 2], gain }
    }

    pub fn sample(&mut self, rng: &mut Rng) -> f32 {
        let (white, [s1, s2]) = (rng.f32() * 2.0 - 1.0, self.state);
        let band = (s1 + self.g * (white - s2)) / (1.0 + self.g * (self.g + self.k));
        self.state = [2.0 * band - s1, s2 + 2.0 * self.g * band];
        band * self.gain
    }
}

/// What a voice is to sound like. Times are in seconds.
#[derive(Clone, Copy)]
pub struct Note {
    pub hertz: f32,
    /// For noise, the filter's Q; `None` is a tone.
    pub noise: Option<f32>,
    /// The octaves by which a tone rises while it falls to 1/e.
    pub glide: f32,
    pub amplitude: f32,
    /// How long it takes to fall to 1/e.
    pub decay: f32,
    pub attack: f32,
    pub delay: f32,
}

impl Note {
    pub fn tone(hertz: f32, amplitude: f32, decay: f32) -> Self {
        Self { hertz, noise: None, glide: 0.0, amplitude, decay, attack: 0.0005, delay: 0.0 }
    }

    pub fn noise(hertz: f32, q: f32, amplitude: f32, decay: f32) -> Self {
        Self { noise: Some(q), ..Self::tone(hertz, amplitude, decay) }
    }

    /// A bubble rings for some twenty cycles, and its pitch rises as it nears the surface.
    pub fn bubble(hertz: f32, amplitude: f32) -> Self {
        Self { glide: 0.2, ..Self::tone(hertz, amplitude, (18.0 / hertz).min(0.05)) }
    }

    pub fn after(self, delay: f32) -> Self {
        Self { delay, ..self }
    }
}

/// A note that is sounding. Its fields are per sample.
pub struct Voice {
    band: Option<Band>,
    /// In turns.
    phase: f32,
    step: f32,
    glide: f32,
    amplitude: f32,
    decay: f32,
    onset: f32,
    attack: f32,
    delay: u32,
    sides: Vec2,
}

impl Voice {
    pub fn new(note: Note, pan: f32, rate: f32) -> Self {
        Self {
            band: note.noise.map(|q| Band::new(note.hertz, q, rate)),
            phase: 0.0,
            step: note.hertz / rate,
            glide: (note.glide / (note.decay * rate)).exp2(),
            amplitude: note.amplitude,
            decay: (-1.0 / (note.decay * rate)).exp(),
            onset: 0.0,
            attack: (note.attack * rate).recip(),
            delay: (note.delay * rate) as u32,
            sides: stereo(pan),
        }
    }

    /// A tone ends too before it would alias.
    pub fn is_over(&self) -> bool {
        self.amplitude < INAUDIBLE || self.band.is_none() && self.step > 0.48
    }

    pub fn sample(&mut self, rng: &mut Rng) -> Vec2 {
        if self.delay > 0 {
            self.delay -= 1;
            return Vec2::ZERO;
        }
        self.onset = (self.onset + self.attack).min(1.0);
        self.amplitude *= self.decay;
        self.step *= self.glide;
        self.phase = (self.phase + self.step).fract();
        let wave = self.band.as_mut().map_or_else(|| (self.phase * TAU).sin(), |band| band.sample(rng));
        self.sides * (wave * self.amplitude * self.onset)
    }
}
