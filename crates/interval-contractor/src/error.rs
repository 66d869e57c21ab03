/// Why an interval or a contraction was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bounds are NaN or reversed, or a real interval would hold only an infinity.
    #[error("[{lower}, {upper}] holds no value")]
    Bounds {
        /// The lower bound that was given.
        lower: f64,
        /// The upper bound that was given.
        upper: f64,
    },
    /// A box or a point does not have the contractor's dimension.
    #[error("the contractor has {expected} variables, but was given {found}")]
    Dimension {
        /// The contractor's dimension.
        expected: usize,
        /// The length that was given.
        found: usize,
    },
    /// The tolerance of a search is unusable.
    #[error("the tolerance ({0}) must be positive and finite")]
    Tolerance(f64),
    /// The constraint's function has no value at a point.
    #[error("row {row} of the function is NaN at {point:?}")]
    NotANumber {
        /// The row that was evaluated.
        row: usize,
        /// Where it was evaluated.
        point: Vec<f64>,
    },
    /// A coordinate of a guess is NaN.
    #[error("coordinate {0} of the guess is NaN")]
    Guess(usize),
    /// No relaxation can give a solution.
    #[error("the box or a target is empty, so there is nothing to invert")]
    Empty,
}
