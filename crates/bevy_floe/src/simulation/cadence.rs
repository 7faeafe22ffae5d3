//! Groups the game's steps into the water's ticks.
//!
//! A step is a fixed tick, or a step of Avian's wherever that runs. Usually each is one tick of the water. Short ones
//! share a tick: it opens before the first, which hears the water's report, and closes after the last. All waters
//! take the same ticks.

use bevy::prelude::Resource;

/// The water takes about this long a tick of the game's clock, s. With less, a frame holds more ticks than a GPU may be behind.
const PREFERRED: f32 = 1.0 / 64.0;

/// In slow motion it takes at least this long a tick of its own, s. With less it runs ticks that show nothing new; with more it is drawn
/// further behind its bodies.
const SHORTEST: f32 = 1.0 / 150.0;

#[derive(Resource, Debug, Default)]
pub(crate) struct Cadence {
    /// The steps of the open tick so far, and their time on the game's clock and on the water's; s.
    steps: u32,
    clock: f32,
    seconds: f32,
    /// How many more will follow if they are like the last.
    steps_left: u32,
    /// The length of the last step on both clocks, s.
    step: (f32, f32),
    is_running: bool,
    is_closing: bool,
}

impl Cadence {
    /// Takes in a step that lasts `clock` s for the game and `seconds` for the water. Returns the length of its tick.
    pub fn begin_step(&mut self, clock: f32, seconds: f32) -> f32 {
        self.step = (clock, seconds);
        self.steps_left = self.steps_to_close() - 1;
        (self.steps, self.clock, self.seconds) = (self.steps + 1, self.clock + clock, self.seconds + seconds);
        (self.is_running, self.is_closing) = (true, self.steps_left == 0);
        self.seconds + self.steps_left as f32 * seconds
    }

    fn steps_to_close(&self) -> u32 {
        let by_clock = if self.step.0 > 0.0 { ((PREFERRED - self.clock) / self.step.0).round() } else { 0.0 };
        (by_clock.max(((SHORTEST - self.seconds) / self.step.1).ceil()) as u32).max(1)
    }

    /// For a step in which the water takes no part.
    pub fn skip_step(&mut self) {
        (self.is_running, self.is_closing) = (false, false);
    }

    /// Makes the last step the tick's last. Returns the water's time in it, s.
    pub fn close_early(&mut self) -> f32 {
        self.is_closing = true;
        self.seconds
    }

    pub fn close(&mut self) {
        *self = Self { step: self.step, is_running: self.is_running, ..Self::default() };
        self.steps_left = self.steps_to_close();
    }

    pub fn is_open(&self) -> bool {
        self.steps > 0
    }

    /// Whether the water takes part in this step.
    pub fn is_running(&self) -> bool {
        self.is_running
    }

    pub fn is_opening(&self) -> bool {
        self.is_running && self.steps == 1
    }

    pub fn is_closing(&self) -> bool {
        self.is_closing
    }

    /// The water's time in this step, s.
    #[cfg(feature = "avian")]
    pub fn step_seconds(&self) -> f32 {
        self.step.1
    }

    /// This step's share of what is left of the tick.
    pub fn share(&self) -> f32 {
        (self.steps_left as f32 + 1.0).recip()
    }

    /// Where to draw between the last two ticks, when bodies are drawn so far through their last step.
    #[cfg(any(feature = "render", test))]
    pub fn blend(&self, through: f32) -> f32 {
        let done = self.steps as f32 + if self.is_running { through } else { 1.0 };
        (done / self.steps.saturating_add(self.steps_left).max(1) as f32).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_steps_share_a_tick_that_is_drawn_at_an_even_pace() {
        for (hertz, speed, wanted) in
            [(30.0, 1.0, 1), (90.0, 1.0, 1), (240.0, 1.0, 4), (64.0, 0.5, 1), (64.0, 0.01, 43)]
        {
            let (mut cadence, mut left) = (Cadence::default(), 1.0);
            for step in 1..=wanted {
                let length = cadence.begin_step(1.0 / hertz, speed / hertz);
                assert!((length * hertz / speed - wanted as f32).abs() < 1e-3);
                assert_eq!((cadence.is_opening(), cadence.is_closing()), (step == 1, step == wanted));
                let part = left * cadence.share();
                assert!((part * wanted as f32 - 1.0).abs() < 1e-3);
                left -= part;
                if cadence.is_closing() {
                    cadence.close();
                }
                assert!((cadence.blend(0.5) * wanted as f32 - (step % wanted) as f32 - 0.5).abs() < 1e-3);
            }
        }
    }
}
