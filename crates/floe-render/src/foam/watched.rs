//! Which water has lately been in sight, and so has made its foam.

use crate::sight::Sights;

/// The sights are noted this often, s, and the last two notes are kept. With less, a glance away doubles the foam; with
/// more, water comes back into view with none left.
const NOTE_SECONDS: f32 = 0.25;

/// By default all water has been.
#[derive(Default)]
pub(super) struct Watched {
    last: Sights,
    notes: [Sights; 2],
    since_note: f32,
}

impl Watched {
    /// Moves on by `seconds` to `sights`. Gives the earlier ones, if any water may be new.
    pub fn advance(&mut self, sights: &Sights, seconds: f32) -> Option<Sights> {
        let earlier = if self.last == *sights { None } else { self.last.joined(&self.notes) };
        self.last = sights.clone();
        self.since_note += seconds;
        if self.since_note >= NOTE_SECONDS {
            self.notes.swap(0, 1);
            (self.notes[0], self.since_note) = (sights.clone(), 0.0);
        }
        earlier
    }
}
