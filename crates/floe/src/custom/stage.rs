//! A stage: when it runs, and its code for each backend.

use std::{fmt, sync::Arc};

use super::{CellView, GridId, ParticleView};

/// When a stage runs. Stages of one kind run in the order in which they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum When {
    /// Once for each new particle, before its first substep.
    Spawn,
    /// Before each substep.
    Substep,
    /// After the last substep of each tick, before heat is exchanged and queries are answered.
    Tick,
}

/// WGSL text, with the name of its file for messages. Several stages can share one.
#[derive(Clone, Debug, PartialEq)]
pub struct Wgsl {
    pub(crate) file: Arc<str>,
    pub(crate) text: Arc<str>,
    pub(crate) first_line: u32,
}

impl Wgsl {
    /// The text of a whole file.
    pub fn new(file: impl AsRef<str>, text: impl AsRef<str>) -> Self {
        let text = text.as_ref().trim_start_matches('\u{feff}');
        Self { file: file.as_ref().into(), text: text.into(), first_line: 1 }
    }

    /// For text that is part of a larger file: the line on which it starts, counted from 1.
    pub fn starting_at(self, first_line: u32) -> Self {
        Self { first_line, ..self }
    }

    /// The name of its file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Its text.
    pub fn text(&self) -> &str {
        &self.text
    }
}

type ParticleCode = Arc<dyn Fn(&mut ParticleView) + Send + Sync>;
type CellCode = Arc<dyn Fn(&mut CellView) + Send + Sync>;

/// What a stage runs for, with its closure.
#[derive(Clone)]
pub(crate) enum Over {
    Particles(Option<ParticleCode>),
    Cells(GridId, Option<CellCode>),
}

/// A stage of either kind.
#[derive(Clone)]
pub(crate) struct Entry {
    pub name: String,
    pub when: When,
    pub wgsl: Option<Wgsl>,
    pub over: Over,
    pub allows_sleep: bool,
}

impl Entry {
    pub fn has_closure(&self) -> bool {
        matches!(self.over, Over::Particles(Some(_)) | Over::Cells(_, Some(_)))
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {:?}", self.name, self.when)
    }
}

/// Code that runs for each particle. Give it WGSL, a closure, or both.
#[derive(Clone, Debug)]
pub struct Stage(pub(crate) Entry);

impl Stage {
    /// A stage with no code yet.
    pub fn new(name: impl Into<String>, when: When) -> Self {
        Self(Entry {
            name: name.into(),
            when,
            wgsl: None,
            over: Over::Particles(None),
            allows_sleep: when == When::Spawn,
        })
    }

    /// Its code for the GPU: the function of the stage's name, which takes and returns nothing.
    pub fn wgsl(self, wgsl: Wgsl) -> Self {
        Self(Entry { wgsl: Some(wgsl), ..self.0 })
    }

    /// Its code for the CPU. It is called from many threads, in no order.
    pub fn rust(self, code: impl Fn(&mut ParticleView) + Send + Sync + 'static) -> Self {
        Self(Entry { over: Over::Particles(Some(Arc::new(code))), ..self.0 })
    }

    /// Whether calm water may sleep, and so be passed over by it. Only a [`When::Spawn`] stage allows that by default, and
    /// one stage that does not keeps all water awake. Where it has work on water that may be asleep, call
    /// [`World::wake`](crate::World::wake).
    pub fn allows_sleep(self, allows_sleep: bool) -> Self {
        Self(Entry { allows_sleep, ..self.0 })
    }
}

/// Code that runs for each cell of a grid. Give it WGSL, a closure, or both.
#[derive(Clone, Debug)]
pub struct CellStage(pub(crate) Entry, GridId);

impl CellStage {
    /// A stage with no code yet. It runs at [`When::Substep`] or [`When::Tick`].
    pub fn new(name: impl Into<String>, when: When, grid: GridId) -> Self {
        Self(
            Entry { name: name.into(), when, wgsl: None, over: Over::Cells(grid, None), allows_sleep: true },
            grid,
        )
    }

    /// Its code for the GPU: the function of the stage's name, which takes and returns nothing.
    pub fn wgsl(self, wgsl: Wgsl) -> Self {
        Self(Entry { wgsl: Some(wgsl), ..self.0 }, self.1)
    }

    /// Its code for the CPU. It is called from many threads, in no order.
    pub fn rust(self, code: impl Fn(&mut CellView) + Send + Sync + 'static) -> Self {
        Self(Entry { over: Over::Cells(self.1, Some(Arc::new(code))), ..self.0 }, self.1)
    }
}
