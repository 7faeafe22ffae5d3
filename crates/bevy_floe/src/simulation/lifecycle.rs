//! The states that the water goes through, from its first build on.

/// Whether there is a backend that can step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum State {
    /// An empty world stands in until the first build succeeds.
    #[default]
    Unbuilt,
    /// It can step.
    Working,
    /// A step has failed, as when the device is lost. Only a rebuild leads out of this.
    Failed,
}

/// The water's state, and counters by which a system sees that the water has been replaced.
#[derive(Debug, Default)]
pub(crate) struct Lifecycle {
    state: State,
    has_ticked: bool,
    builds: u32,
    epoch: u32,
    generation: u32,
}

impl Lifecycle {
    /// Counts the builds, after which the program is installed anew.
    pub fn builds(&self) -> u32 {
        self.builds
    }

    /// Counts the builds and resets, after which each `Water` fills again.
    pub fn epoch(&self) -> u32 {
        self.epoch
    }

    /// Counts the builds, resets and restores, after which every entity is set anew.
    pub fn generation(&self) -> u32 {
        self.generation
    }

    pub fn is_working(&self) -> bool {
        self.state == State::Working
    }

    /// Whether no tick has run in this generation.
    pub fn is_fresh(&self) -> bool {
        !self.has_ticked
    }

    pub(super) fn built(&mut self) {
        self.builds += 1;
        self.state = State::Working;
        self.reset();
    }

    pub(super) fn reset(&mut self) {
        self.epoch += 1;
        self.restored();
    }

    pub(super) fn restored(&mut self) {
        self.generation += 1;
        self.has_ticked = false;
    }

    pub(super) fn ticked(&mut self) {
        self.has_ticked = true;
    }

    pub(super) fn fail(&mut self) {
        self.state = State::Failed;
    }
}

#[cfg(test)]
mod tests {
    use super::{Lifecycle as L, *};

    fn after(transitions: &[fn(&mut L)]) -> Lifecycle {
        let mut lifecycle = Lifecycle::default();
        transitions.iter().for_each(|transition| transition(&mut lifecycle));
        lifecycle
    }

    #[test]
    fn a_build_counts_as_a_reset_and_a_reset_as_a_restore() {
        let counted = |transition: fn(&mut L)| {
            let water = after(&[L::built, L::ticked, transition]);
            assert!(water.is_working() && water.is_fresh());
            [water.builds(), water.epoch(), water.generation()]
        };
        assert_eq!(counted(L::built), [2, 2, 2]);
        assert_eq!(counted(L::reset), [1, 2, 2]);
        assert_eq!(counted(L::restored), [1, 1, 2]);
    }

    #[test]
    fn only_a_build_makes_it_work() {
        assert!(!after(&[L::reset]).is_working() && !after(&[L::built, L::fail, L::reset]).is_working());
        assert!(after(&[L::built, L::fail, L::built]).is_working());
    }
}
