use std::convert::Infallible;

/// The most rows, columns or entries of a matrix: 2 GiB dense and 3 GiB sparse over `MaxPlus`.
const MAX_ENTRIES: u64 = 1 << 28;

/// Why a value, a matrix or an event graph was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// NaN has no meaning in the semiring.
    #[error("NaN is not a max-plus value; ε is −∞")]
    NotANumber,
    /// A sum of finite weights is not a finite value of their type.
    #[error("a weight overflows the range of its number type")]
    Overflow,
    /// A value for a matrix was refused.
    #[error("entry {position:?}: {cause}")]
    Entry {
        /// Its row and column, from 0.
        position: (usize, usize),
        /// Why it was refused.
        cause: Box<Error>,
    },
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
        /// Such as "sum" or "product".
        operation: &'static str,
        /// Rows and columns of the left operand.
        left: (usize, usize),
        /// Rows and columns of the right operand.
        right: (usize, usize),
    },
    /// A vector, or a list of entries, does not fit its matrix.
    #[error("the vector has {found} entries, but the matrix needs {expected}")]
    VectorLength {
        /// The vector's length.
        found: usize,
        /// The length that would fit.
        expected: usize,
    },
    /// An entry of a sparse matrix has no place in it.
    #[error("entry {position:?} lies outside a {}×{} matrix; indices start at 0", shape.0, shape.1)]
    OutsideMatrix {
        /// The entry's row and column.
        position: (usize, usize),
        /// The number of rows and of columns.
        shape: (usize, usize),
    },
    /// A matrix would not fit in memory.
    #[error(
        "this matrix needs at least {found} rows, columns or entries, and the limit is {limit}"
    )]
    TooManyEntries {
        /// A lower bound on the number needed.
        found: u64,
        /// The most that is allowed.
        limit: u64,
    },
    /// Powers, stars and eigenvalues need a square matrix.
    #[error("this needs a square matrix, not one of {rows}×{columns}")]
    NotSquare {
        /// The number of rows.
        rows: usize,
        /// The number of columns.
        columns: usize,
    },
    /// The series of the star does not converge.
    #[error(
        "the circuit {} has a positive weight (in min-plus, a negative one), so the star diverges",
        if circuit.is_empty() { format!("through node {node}") } else { closed(circuit) }
    )]
    #[non_exhaustive]
    PositiveCircuit {
        /// A row of the matrix that lies on such a circuit.
        node: usize,
        /// Its nodes along the arcs, each once, from `node` on. Empty only over another crate's
        /// scalar that cannot find them.
        circuit: Vec<usize>,
    },
    /// An arc starts or ends outside its graph.
    #[error("arc {arc} names node {node}, but the graph has {nodes} nodes, numbered from 0")]
    NoSuchNode {
        /// The arc, by its place in the input.
        arc: usize,
        /// The node that it names.
        node: usize,
        /// The number of nodes.
        nodes: usize,
    },
    /// The weight of an arc is NaN or infinite.
    #[error("the weight of arc {arc}, {from} → {to}, is not finite; for ε, leave the arc out")]
    ArcWeight {
        /// The arc, by its place in the input.
        arc: usize,
        /// The node that it leaves.
        from: usize,
        /// The node that it enters.
        to: usize,
    },
    /// A graph has too many nodes or arcs.
    #[error("this graph has at least {found} nodes or arcs, and the limit is {limit}")]
    GraphTooLarge {
        /// A lower bound on the number of nodes, or of arcs.
        found: usize,
        /// The most that is allowed.
        limit: usize,
    },
    /// A circuit has no ratio.
    #[error(
        "the circuit {} holds no token; give one of its arcs a token",
        closed(nodes)
    )]
    TokenFreeCircuit {
        /// The nodes in the order of travel. The first is not repeated.
        nodes: Vec<usize>,
        /// The arc that leaves each of them, by its place in the input.
        arcs: Vec<usize>,
    },
    /// A matrix with ⊤ has no spectrum.
    #[error("entry ({row}, {column}) is ⊤, and eigenvalues need entries that are finite or ε")]
    TopEntry {
        /// The entry's row.
        row: usize,
        /// The entry's column.
        column: usize,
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
        along(events.iter())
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
    /// An initial time is not a value of the graph's scalar.
    #[error("the initial time of `{event}` does not fit the number type of the delays")]
    InitialTimeType {
        /// The event's name.
        event: String,
    },
    /// A table of times does not fit the graph.
    #[error("the times need a column for each {each}, which makes {expected}, but have {found}")]
    Columns {
        /// "input" or "event".
        each: &'static str,
        /// How many of those the graph has.
        expected: usize,
        /// The number of columns.
        found: usize,
    },
    /// No inputs are early enough for a due date.
    #[error("the initial times alone make `{event}` miss its due date in row {row} (from 0)")]
    DueDate {
        /// The event's name.
        event: String,
        /// The row of the due dates, from 0.
        row: usize,
    },
    /// A place never lets its tokens go.
    #[error("the delay of place {place} is ⊤, so the graph has no cycle time")]
    EndlessDelay {
        /// The place, by the order in which places were added.
        place: usize,
    },
    /// The dense matrices of a graph would not fit in memory.
    #[error("this graph needs matrices of order {found}, and the limit is {limit}")]
    TooLarge {
        /// The number of rows and columns needed.
        found: u64,
        /// The most that is allowed.
        limit: u64,
    },
}

impl From<Infallible> for Error {
    fn from(never: Infallible) -> Self {
        match never {}
    }
}

/// The stops of a walk, without the middle of a long one.
fn along(stops: impl Iterator<Item = impl ToString>) -> String {
    const SHOWN: usize = 12;
    let mut words: Vec<_> = stops.map(|stop| stop.to_string()).collect();
    if words.len() > SHOWN + 2 {
        words.splice(SHOWN..words.len() - 1, ["…".into()]);
    }
    words.join(" → ")
}

fn closed(circuit: &[usize]) -> String {
    along(circuit.iter().chain(circuit.first()))
}

impl Error {
    pub(crate) fn at(self, position: (usize, usize)) -> Self {
        Self::Entry {
            position,
            cause: Box::new(self),
        }
    }
}

#[inline]
pub(crate) fn check_size(found: u64) -> Result<(), Error> {
    let limit = MAX_ENTRIES;
    if found <= limit {
        Ok(())
    } else {
        Err(Error::TooManyEntries { found, limit })
    }
}

/// The number of entries of a dense matrix, if it is within the limit.
#[inline]
pub(crate) fn dense_size(rows: usize, columns: usize) -> Result<usize, Error> {
    let entries = rows.saturating_mul(columns);
    check_size(entries.max(rows).max(columns) as u64).map(|()| entries)
}

/// The order of a square matrix.
pub(crate) fn order_of((rows, columns): (usize, usize)) -> Result<usize, Error> {
    if rows == columns {
        Ok(rows)
    } else {
        Err(Error::NotSquare { rows, columns })
    }
}

#[inline]
pub(crate) fn check_shapes(
    operation: &'static str,
    left: (usize, usize),
    right: (usize, usize),
    fit: bool,
) -> Result<(), Error> {
    if fit {
        Ok(())
    } else {
        Err(Error::ShapeMismatch {
            operation,
            left,
            right,
        })
    }
}

#[inline]
pub(crate) fn check_length(found: usize, expected: usize) -> Result<(), Error> {
    if found == expected {
        Ok(())
    } else {
        Err(Error::VectorLength { found, expected })
    }
}
