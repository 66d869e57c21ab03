use std::fmt::Display;
use std::io;

use crate::text::list;

/// What went wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fault in a model file.
    #[error("{path}: {cause}")]
    Model {
        /// The JSON path of the fault, such as `event_graph.places[2].delay`, or its line and node
        /// in PNML.
        path: String,
        /// What is wrong there.
        cause: String,
    },
    /// A fault in a log.
    #[error("line {line}{}: {cause}", .column.map_or_default(|c| format!(", column {c}")))]
    Log {
        /// The line of the file, from 1.
        line: u64,
        /// The cell within the line, from 1, when the fault lies in one cell.
        column: Option<usize>,
        /// What is wrong there.
        cause: String,
    },
    /// A text that is no time in the form of a log.
    #[error("{} {cause}", list([text.as_str()]))]
    Time {
        /// The text.
        text: String,
        /// What is wrong with it, as the rest of a sentence.
        cause: String,
    },
    /// A text that is not in the form of a [`LongColumns`](crate::LongColumns) or a
    /// [`RowFilter`](crate::RowFilter).
    #[error("expected {expected}, not {}", list([found.as_str()]))]
    Syntax {
        /// The form.
        expected: &'static str,
        /// The text.
        found: String,
    },
    /// A drawing would take too long to lay out.
    #[error("the drawing has {found} boxes and arrow segments, and the limit for SVG is {limit}")]
    TooLargeToDraw {
        /// Its boxes and arrow segments.
        found: usize,
        /// The most that are allowed.
        limit: usize,
    },
    /// The file could not be read or written.
    #[error("{cause}")]
    Io {
        /// The kind of failure, such as a closed pipe.
        kind: io::ErrorKind,
        /// The system's words for it.
        cause: String,
    },
}

impl From<&io::Error> for Error {
    fn from(error: &io::Error) -> Self {
        Self::Io {
            kind: error.kind(),
            cause: error.to_string(),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::from(&error)
    }
}

impl Error {
    pub(crate) fn log(line: u64, column: Option<usize>, cause: impl Display) -> Self {
        Self::Log {
            line,
            column,
            cause: cause.to_string(),
        }
    }

    pub(crate) fn not_utf8(line: u64, column: Option<usize>) -> Self {
        Self::log(
            line,
            column,
            "this is not UTF-8 text; save the log as CSV in UTF-8",
        )
    }

    pub(crate) fn model(path: impl Into<String>, cause: impl Display) -> Self {
        Self::Model {
            path: path.into(),
            cause: cause.to_string(),
        }
    }
}
