use crate::fit::MIN_ROWS;
use crate::limits::MAX_TIME;

/// Why a graph, a row, a log or a saved state was refused.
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
    #[error("{what} is {found:e}; it must be a number within ±{MAX_TIME:e}")]
    OutOfRange {
        /// What the number is, with the name of its event.
        what: String,
        /// The number.
        found: f64,
    },
    /// A delay has tails too heavy for a variance.
    #[error("{what} has an infinite variance; give its Student law more than 2 degrees of freedom")]
    InfiniteVariance {
        /// Which delay it is.
        what: String,
    },
    /// The graph has too many events and tokens for the method.
    #[error(
        "{method} must remember {found} firings of this graph, {most} of them for `{event}`, \
         and its limit is {limit}"
    )]
    TooLarge {
        /// The method that refused it.
        method: &'static str,
        /// The firings that it would have to remember.
        found: u64,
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
    #[error("a particle filter of this graph takes from 1 to {limit} particles, not {found}")]
    ParticleCount {
        /// How many were asked for.
        found: usize,
        /// The most that is allowed.
        limit: u64,
    },
    /// The order of a moment bound is unusable.
    #[error("the order of a moment bound must be from 1 to 31, not {found}")]
    Order {
        /// The order.
        found: u8,
    },
    /// A saved state is not whole.
    #[error("this is not a saved state, or it is damaged or from another release")]
    DamagedState,
    /// A saved state belongs to another estimator.
    #[error("this state was saved with another model, method or setting")]
    ForeignState,
    /// An estimator from another crate does not save its state.
    #[error("this estimator cannot save or restore its state")]
    NoState,
    /// A graph or a log has no class, or too many.
    #[error("there must be 1 to {limit} classes, not {found}")]
    ClassCount {
        /// How many there are.
        found: usize,
        /// The most that is allowed.
        limit: usize,
    },
    /// Two classes have one name.
    #[error("two classes are called `{name}`")]
    DuplicateClass {
        /// The name.
        name: String,
    },
    /// The share of a class is unusable.
    #[error("the share of `{name}` must be a positive number, not {found}")]
    Share {
        /// The name of the class.
        name: String,
        /// Its share.
        found: f64,
    },
    /// The delay of one place in one class is unusable.
    #[error("place {place} of class {class}: {cause}")]
    ClassDelay {
        /// The number of the class.
        class: usize,
        /// The number of the place.
        place: usize,
        /// What is wrong.
        cause: DelayFault,
    },
    /// A number is not that of an event.
    #[error("there is no event {found}; the graph has {events}, numbered from 0")]
    UnknownEvent {
        /// The number.
        found: usize,
        /// How many events and inputs there are.
        events: usize,
    },
    /// A [`Backtest`](crate::Backtest) shows no event.
    #[error("show one or more of the graph's events")]
    NothingShown,
    /// A [`Backtest`](crate::Backtest) hides no stamp that it could score.
    #[error(
        "there is nothing to score: no later row has a stamp for every event that is shown and for \
         one that is hidden"
    )]
    NothingToScore,
    /// A line to be fitted has no place.
    #[error("a line needs two or more events")]
    ShortLine,
    /// Two events of a line are given in the wrong order.
    #[error(
        "`{to}` comes before `{from}` in most rows; give the events in the order in which a row \
         passes them"
    )]
    Reversed {
        /// The event that is given first.
        from: String,
        /// The one after it.
        to: String,
    },
    /// A log says too little about a place.
    #[error(
        "the delay from `{from}` to `{to}` cannot be learnt: fewer than {MIN_ROWS} rows have a \
         stamp for `{to}` and for all that it waits for"
    )]
    TooFewRows {
        /// The event that fills the place.
        from: String,
        /// The event that waits for it.
        to: String,
    },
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

/// What is wrong with a [`ClassDelay`](crate::ClassDelay).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DelayFault {
    /// It has too many loadings.
    #[error("there are {found} loadings, and the limit is {limit}")]
    LoadingCount {
        /// How many it has.
        found: usize,
        /// The most that is allowed.
        limit: usize,
    },
    /// Its loadings are too strong.
    #[error("loadings are correlations, so their squares must add up to at most 1, not {found:.3}")]
    Loadings {
        /// The sum of their squares.
        found: f64,
    },
    /// The probability of its hold-up is unusable.
    #[error("the probability of a hold-up must be at least 0 and below 1, not {found}")]
    Probability {
        /// The probability.
        found: f64,
    },
    /// Its hold-up can gain time.
    #[error("a hold-up loses time, so its `extra` cannot reach below 0")]
    NegativeHoldUp,
    /// Its usual law, or that of its hold-up, is out of range or has no variance.
    #[error(transparent)]
    Law(Box<Error>),
}
