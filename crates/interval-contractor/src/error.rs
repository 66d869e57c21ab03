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
    /// The parts of a constraint or a combination belong to boxes of different dimensions.
    #[error("cannot combine a part over {expected} variables with one over {found}")]
    MixedDimensions {
        /// The dimension of the first part.
        expected: usize,
        /// The dimension that differs from it.
        found: usize,
    },
    /// A contractor would not fit in memory.
    #[error("the contractor has {found} variables, and the limit is {limit}")]
    TooManyVariables {
        /// The dimension that was given.
        found: usize,
        /// The most that is allowed.
        limit: usize,
    },
    /// An index lies outside the box.
    #[error("there is no variable {variable} in a box of {dimension}; indices start at 0")]
    NoSuchVariable {
        /// The index that was given.
        variable: usize,
        /// The dimension of the box.
        dimension: usize,
    },
    /// A constraint has no variable, so its dimension is unknown.
    #[error("the constraint has no variable")]
    NoVariable,
    /// A combination has no member, so its dimension is unknown.
    #[error("a combination needs at least one contractor")]
    NoContractor,
    /// Two vectors do not fit z = A ⊗ x.
    #[error("a {}×{} matrix does not take an x of length {x} to a z of length {z}", a.0, a.1)]
    ProductShape {
        /// The rows and columns of A.
        a: (usize, usize),
        /// The length of x.
        x: usize,
        /// The length of z.
        z: usize,
    },
    /// A paving may hold no box.
    #[error("a paving needs a budget of at least one box")]
    Budget,
    /// The precision of a paving is unusable.
    #[error("the precision ({found}) must be positive and finite")]
    Precision {
        /// The number that was given.
        found: f64,
    },
    /// A number in an expression is NaN or infinite.
    #[error("the constant {found} in the constraint is not finite")]
    Constant {
        /// The number that was given.
        found: f64,
    },
    /// The tolerance of a search or a fixed point is unusable.
    #[error("the tolerance ({found}) must be positive and finite")]
    Tolerance {
        /// The number that was given.
        found: f64,
    },
    /// The constraint's function has no value at a point.
    #[error("row {row} of the function is NaN at {point:?}")]
    NotANumber {
        /// The row that was evaluated.
        row: usize,
        /// Where it was evaluated.
        point: Vec<f64>,
    },
    /// A function that must never decrease does.
    #[error("row {row} of the function falls as variable {variable} rises, so it is not isotone")]
    NotIsotone {
        /// The row that was evaluated.
        row: usize,
        /// The variable in which it falls.
        variable: usize,
    },
    /// A guess holds NaN.
    #[error("variable {variable} of the guess is NaN")]
    Guess {
        /// The first variable that is.
        variable: usize,
    },
    /// No relaxation can give a solution.
    #[error("the box or a target is empty, so there is nothing to invert")]
    Empty,
    /// A max-plus value or matrix was refused. With this, `?` serves the errors of both crates.
    #[error(transparent)]
    MaxPlus {
        /// Why it was refused.
        #[from]
        cause: maxplus_core::Error,
    },
}

#[inline]
pub(crate) fn check_dimension(expected: usize, found: usize) -> Result<(), Error> {
    if found == expected {
        Ok(())
    } else {
        Err(Error::Dimension { expected, found })
    }
}

pub(crate) fn check_index(variable: usize, dimension: usize) -> Result<(), Error> {
    if variable < dimension {
        Ok(())
    } else {
        Err(Error::NoSuchVariable {
            variable,
            dimension,
        })
    }
}

pub(crate) fn check_tolerance(tolerance: f64) -> Result<(), Error> {
    if tolerance > 0.0 && tolerance.is_finite() {
        Ok(())
    } else {
        Err(Error::Tolerance { found: tolerance })
    }
}

/// The one dimension that all parts have, if there is any part.
pub(crate) fn common_dimension(
    mut parts: impl Iterator<Item = usize>,
) -> Result<Option<usize>, Error> {
    let Some(expected) = parts.next() else {
        return Ok(None);
    };
    match parts.find(|&found| found != expected) {
        Some(found) => Err(Error::MixedDimensions { expected, found }),
        None => Ok(Some(expected)),
    }
}
