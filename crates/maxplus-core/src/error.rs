use std::convert::Infallible;

/// Why a value, a matrix or an event graph was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// NaN has no meaning in the semiring.
    #[error("NaN is not a max-plus value; ε is −∞")]
    NotANumber,
    /// The rows of a matrix differ in length.
    #[error("row {row} has {found} entries, but row 0 has {expected}")]
    RaggedRows {
        /// The first row that differs, from 0.
        row: usize,
        /// Its length.
        found: usize,
        /// The length of the first row.
        expected: usize,
    },
    /// Two matrices do not fit the operation.
    #[error(
        "a {}×{} matrix and a {}×{} matrix have no {operation}",
        left.0, left.1, right.0, right.1
    )]
    ShapeMismatch {
        /// "sum" or "product".
        operation: &'static str,
        /// Rows and columns of the left operand.
        left: (usize, usize),
        /// Rows and columns of the right operand.
        right: (usize, usize),
    },
    /// The star needs a square matrix.
    #[error("a {rows}×{columns} matrix is not square, so it has no star")]
    NotSquare {
        /// The number of rows.
        rows: usize,
        /// The number of columns.
        columns: usize,
    },
    /// The series of the star does not converge.
    #[error("a circuit of positive weight passes through node {node}, so the star diverges")]
    #[non_exhaustive]
    PositiveCircuit {
        /// A row of the matrix that lies on such a circuit.
        node: usize,
    },
    /// Two events or inputs share a name.
    #[error("`{name}` is declared twice")]
    DuplicateEvent {
        /// The shared name.
        name: String,
    },
    /// A place leads to an input.
    #[error("`{input}` is an input, whose times come from outside, so no place can lead to it")]
    PlaceIntoInput {
        /// The place, by the order in which places were added.
        place: usize,
        /// The input's name.
        input: String,
    },
    /// The graph is not live.
    #[error(
        "the cycle {} holds no token, so it can never fire; give one of its places a token",
        events.join(" → ")
    )]
    TokenFreeCycle {
        /// The events along the cycle, with the first repeated at the end.
        events: Vec<String>,
        /// One of the cycle's places, by the order in which places were added.
        place: usize,
    },
    /// An initial time is not a finite number.
    #[error("the initial time of `{event}` is not finite; leave it out for ε")]
    InitialTime {
        /// The event's name.
        event: String,
    },
    /// The dense matrices of a graph would not fit in memory.
    #[error("this graph needs matrices of order {order}, and the limit is {limit}")]
    TooLarge {
        /// The number of rows and columns needed.
        order: u64,
        /// The most that is allowed.
        limit: u64,
    },
}

impl From<Infallible> for Error {
    fn from(never: Infallible) -> Self {
        match never {}
    }
}
