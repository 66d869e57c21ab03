use crate::limits::MAX_TIME;

/// Why a graph or a row was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A slice does not have one entry for each event, input or delay.
    #[error("expected {expected} {what}, but was given {found}")]
    Length {
        /// What the entries are.
        what: &'static str,
        /// How many are needed.
        expected: usize,
        /// How many were given.
        found: usize,
    },
    /// A number is NaN, or so large that its square would overflow.
    #[error("{what} is {value:e}; it must be a number within ±{MAX_TIME:e}")]
    OutOfRange {
        /// What the number is, with the name of its event.
        what: String,
        /// The number.
        value: f64,
    },
    /// A delay has tails too heavy for a variance.
    #[error("{what} has an infinite variance; give its Student law more than 2 degrees of freedom")]
    InfiniteVariance {
        /// Which delay it is.
        what: String,
    },
    /// The graph has too many events and tokens for the method.
    #[error(
        "{method} must remember {needed} firings of this graph, {most} of them for `{event}`, \
         and its limit is {limit}"
    )]
    TooLarge {
        /// The method that refused it.
        method: &'static str,
        /// The firings that it would have to remember.
        needed: u64,
        /// The event that needs the most.
        event: String,
        /// How many that event needs.
        most: u64,
        /// The most that is allowed in all.
        limit: u64,
    },
    /// A [`MomentFilter`](crate::MomentFilter) has run out of room, and takes no more rows.
    #[error(
        "more than {limit} pairs of firings are correlated, which is the moment filter's limit; \
         stamp more events, or use the particle filter"
    )]
    TooCorrelated {
        /// The most covariances that it keeps.
        limit: usize,
    },
    /// There are no particles, or too many to fit in memory.
    #[error("a particle filter of this graph takes from 1 to {most} particles, not {particles}")]
    ParticleCount {
        /// How many were asked for.
        particles: usize,
        /// The most that is allowed.
        most: u64,
    },
    /// The order of a moment bound is unusable.
    #[error("the order of a moment bound must be from 1 to 31, not {0}")]
    Order(u8),
    /// A saved state is not whole.
    #[error("this is not a saved state, or it is damaged or from another release")]
    DamagedState,
    /// A saved state belongs to another estimator.
    #[error("this state was saved with another model, method or setting")]
    ForeignState,
    /// An estimator from another crate does not save its state.
    #[error("this estimator cannot save or restore its state")]
    NoState,
    /// The classes of a graph are unusable.
    #[error("{cause}")]
    Class {
        /// The numbers of the class and the place, if the fault lies in one delay.
        at: Option<(usize, usize)>,
        /// What is wrong.
        cause: String,
    },
    /// A log cannot give what was asked of it.
    #[error("{0}")]
    Log(String),
    /// The events do not make a graph.
    #[error(transparent)]
    Graph(#[from] maxplus_core::Error),
    /// The numbers do not make a distribution.
    #[error(transparent)]
    Distribution(#[from] particle_density::Error),
    /// The inversion of the expectation failed.
    #[error(transparent)]
    Inversion(#[from] interval_contractor::Error),
}
