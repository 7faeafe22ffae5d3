//! Questions, answers and events.

use super::World;
use crate::{
    error::{Result, check_range},
    key::Key,
    queries::{Answer, Event, Query},
};

impl World {
    /// Asks or changes a question. Its first answer comes [`report_lag`](Self::report_lag) ticks
    /// after the next.
    pub fn set_query(&mut self, key: impl Into<Key>, query: Query) -> Result<()> {
        query.check(self.spacing())?;
        self.settings().number_of(&query.liquid)?;
        self.level.queries.by_key.insert(key.into(), query);
        Ok(())
    }

    /// Drops a question and its answer. Returns whether there was one.
    pub fn remove_query(&mut self, key: impl Into<Key>) -> bool {
        self.level.queries.by_key.remove(&key.into()).is_some()
    }

    /// The newest answer to a question, which is as old as the [report](Self::report).
    pub fn answer(&self, key: impl Into<Key>) -> Option<&Answer> {
        let key = key.into();
        self.state.answers.by_key.get(&key).filter(|_| self.level.queries.by_key.contains_key(&key))
    }

    /// Whether to look for [splashes](Event::Splash); not by default.
    pub fn listen_for_splashes(&mut self, listen: bool) {
        self.level.queries.listens_for_splashes = listen;
    }

    /// The least energy of a splash, in J for each tick. `None`, the default, suits the spacing: it lets through a
    /// step in a puddle, but neither a wave nor a single drop.
    pub fn set_splash_threshold(&mut self, joules: Option<f32>) -> Result<()> {
        check_range("splash_threshold", joules.unwrap_or(0.0), 0.0..=f32::INFINITY, "J")?;
        self.config.splash_threshold = joules;
        Ok(())
    }

    /// The events that have arrived since the last call, oldest first. The newest 4,096 are kept.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.state.answers.events)
    }
}
