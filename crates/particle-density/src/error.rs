//! What can go wrong.

/// Why a distribution or a state of information could not be built or used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument is outside its range.
    #[error("{subject}: {cause}")]
    Invalid {
        /// What was being built or computed, such as `uniform`.
        subject: &'static str,
        /// The argument at fault, and what is wrong with it.
        cause: String,
    },
    /// Two things over different numbers of variables were combined.
    #[error("expected {expected} variables but found {found}")]
    Dimension {
        /// The number of variables of the first.
        expected: usize,
        /// The number of variables of the second.
        found: usize,
    },
    /// More particles were asked for than [`MAX_VALUES`](crate::MAX_VALUES) allows.
    #[error(
        "{found} particles exceed the limit of {limit} for this many variables; use fewer particles"
    )]
    TooManyParticles {
        /// The number of particles.
        found: usize,
        /// The most that there may be, with their number of variables.
        limit: usize,
    },
    /// A moment or a draw was asked of the empty state.
    #[error("the state of information is empty, so it has no moments and nothing to draw")]
    Empty,
    /// A homogeneous state or an unbounded region was used where a total mass is needed.
    #[error(
        "a homogeneous state or an unbounded region has no finite mass; restrict it to a bounded \
         domain"
    )]
    Improper,
    /// A region was to stand for a uniform density, but the search found no point of it.
    #[error(
        "no point was found in the region; if it is small, give it limits that enclose it closely"
    )]
    NoPoint,
    /// The answer lies where there are too few particles to give it.
    #[error(
        "the particles hold no information where this or earlier evidence has led; use more \
         particles, or check whether the evidence conflicts with the model"
    )]
    Uninformed,
    /// No proposal was found that fits a conjunction, so its particles would mislead.
    #[error(
        "the conjunction is too irregular to sample; describe its region by bounds, or use fewer \
         variables"
    )]
    Intractable,
}

impl Error {
    pub(crate) fn unless_same_dimension(expected: usize, found: usize) -> Result<(), Self> {
        if expected == found {
            Ok(())
        } else {
            Err(Self::Dimension { expected, found })
        }
    }

    pub(crate) fn invalid(subject: &'static str, cause: impl Into<String>) -> Self {
        Self::Invalid {
            subject,
            cause: cause.into(),
        }
    }
}
