use std::fmt::Display;

/// What went wrong with a file, and where.
#[derive(Debug, thiserror::Error)]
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
    #[error("line {line}{}: {cause}", .column.map(|c| format!(", column {c}")).unwrap_or_default())]
    Log {
        /// The line of the file, from 1.
        line: u64,
        /// The cell within the line, from 1, when the fault lies in one cell.
        column: Option<usize>,
        /// What is wrong there.
        cause: String,
    },
    /// A text that is no time in the form of a log.
    #[error("{0}")]
    Time(String),
    /// A drawing would take too long to lay out.
    #[error("the drawing has {parts} boxes and arrow segments, and the limit for SVG is {limit}")]
    TooLargeToDraw {
        /// Its boxes and arrow segments.
        parts: usize,
        /// The most that are allowed.
        limit: usize,
    },
    /// The file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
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
