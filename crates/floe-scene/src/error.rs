//! What can be wrong with a scene or a model, and where.

use std::fmt::{self, Display};
use std::sync::Arc;

/// The result of reading or playing a scene.
pub type Result<T> = std::result::Result<T, Error>;

/// A fault in a scene or a model. It prints as `file:line: what is wrong and what would be right`.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{place}: {message}")]
pub struct Error {
    place: Place,
    message: String,
}

impl Error {
    /// The line at fault, counted from 1, if the fault has one.
    pub fn line(&self) -> Option<usize> {
        self.place.line
    }

    /// What is wrong, without the file and the line.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// A file, or a line in one.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    file: Arc<str>,
    line: Option<usize>,
}

impl Place {
    pub fn file(name: impl Display) -> Self {
        Self { file: name.to_string().into(), line: None }
    }

    pub fn at_line(&self, line: usize) -> Self {
        Self { file: self.file.clone(), line: Some(line) }
    }

    pub fn file_name(&self) -> &str {
        &self.file
    }

    pub fn whole_file(&self) -> Self {
        Self { file: self.file.clone(), line: None }
    }

    pub fn error(&self, message: impl Display) -> Error {
        Error { place: self.clone(), message: message.to_string() }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}", self.file),
            None => f.write_str(&self.file),
        }
    }
}

/// The candidate that `word` is most likely a slip for.
pub(crate) fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, candidate), candidate))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}
