//! A host's own work on a piece, done on the worker.

use std::{
    any::Any,
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use super::Piece;

pub type Prepared = Arc<dyn Any + Send + Sync>;

#[derive(Clone)]
pub struct Preparer(Arc<dyn Fn(&Piece) -> Prepared + Send + Sync>);

impl Preparer {
    pub fn new<T: Any + Send + Sync>(prepare: impl Fn(&Piece) -> T + Send + Sync + 'static) -> Self {
        Self(Arc::new(move |piece| Arc::new(prepare(piece))))
    }

    /// A panic leaves the piece unprepared, since a tick waits for the worker.
    pub fn prepare(&self, piece: &Piece) {
        if let Ok(prepared) = catch_unwind(AssertUnwindSafe(|| self.0(piece))) {
            piece.data.prepared.get_or_init(|| prepared);
        }
    }
}

impl fmt::Debug for Preparer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Preparer")
    }
}
