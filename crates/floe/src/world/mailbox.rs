//! Where one thread leaves a result for another.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::solver::Outcome;

/// Takes one value, once. Clones share it.
#[derive(Debug, Default)]
pub(crate) struct Mailbox<T = Outcome>(Arc<OnceLock<T>>);

impl<T: Default> Mailbox<T> {
    pub fn post(&self, value: T) {
        self.0.get_or_init(|| value);
    }

    pub fn get(&self) -> Option<&T> {
        self.0.get()
    }

    pub fn wait(&self) -> &T {
        self.0.wait()
    }

    /// An empty mailbox and room for a value, made of this one's memory if nothing else holds it.
    pub fn recycled(mut self) -> (Self, T) {
        let value = Arc::get_mut(&mut self.0).and_then(OnceLock::take);
        value.map(|value| (self, value)).unwrap_or_default()
    }
}

impl<T> Clone for Mailbox<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Serialize> Serialize for Mailbox<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.get().serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Mailbox<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(|value| Self(Arc::new(value.into())))
    }
}
