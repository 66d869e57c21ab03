//! What can go wrong in building and running a net.

use crate::{ExpressionError, NotEventGraph, Site, UnknownName};

/// A net that cannot be built, or a run that cannot go on.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The description of the net is wrong.
    #[error("{site}: {cause}")]
    Build {
        /// Where.
        site: Box<Site>,
        /// What.
        cause: Fault,
    },
    /// A run met a value that it cannot go on from.
    #[error("step {step}: {site}: {cause}")]
    Step {
        /// The number of the marking that the step started from.
        step: u64,
        /// Where.
        site: Box<Site>,
        /// What.
        cause: Fault,
    },
    /// A run of a [`Study`](crate::Study) failed.
    #[error("run {run}: {cause}")]
    Run {
        /// Its number.
        run: u64,
        /// Why.
        cause: Box<Error>,
    },
    /// A [`Study`](crate::Study) that cannot be made.
    #[error("a study needs {expected}")]
    Study {
        /// What it lacks, in words.
        expected: &'static str,
    },
    /// A run was asked for too few or too many particles.
    #[error("the number of particles must be from 2 to {limit} for this net, not {found}")]
    Particles {
        /// The number asked for.
        found: usize,
        /// The most that this net can be run with.
        limit: usize,
    },
    /// A run was asked about a node that its net lacks.
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    /// The text of a [condition](crate::Net::condition) is wrong.
    #[error(transparent)]
    Expression(#[from] ExpressionError),
    /// The text of a [`region`](crate::region()) is wrong.
    #[error(transparent)]
    Region(#[from] Fault),
    /// The net has no [event graph](crate::Net::event_graph).
    #[error(transparent)]
    NotEventGraph(#[from] NotEventGraph),
}

/// What is wrong at a [`Site`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// A name that the net does not define.
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    /// A name that is given twice.
    #[error("`{name}` is given twice")]
    Duplicate {
        /// The name.
        name: String,
    },
    /// A name of no characters.
    #[error("a name cannot be empty")]
    EmptyName,
    /// A variable or draw that would hide the clock from expressions.
    #[error("`{name}` is the clock's name in expressions; choose another")]
    Reserved {
        /// The name.
        name: String,
    },
    /// A number outside its range.
    #[error("expected {expected}, found {found}")]
    Range {
        /// The range, in words.
        expected: &'static str,
        /// The number.
        found: f64,
    },
    /// More of something than its limit.
    #[error("there are {found} {things}, and the limit is {limit}")]
    TooMany {
        /// What they are, in words.
        things: &'static str,
        /// Their number.
        found: usize,
        /// The most that there can be.
        limit: usize,
    },
    /// A density or domain over the wrong number of variables.
    #[error("it has dimension {found}, but the net's `variables` number {expected}")]
    Dimension {
        /// The number of variables of the net.
        expected: usize,
        /// The dimension given.
        found: usize,
    },
    /// A numerical place in a net with no variable.
    #[error("a numerical place needs the net to name its `variables`")]
    NoVariables,
    /// A density on a transition that touches no numerical place.
    #[error("it would have no effect, since the transition has no arc to a numerical place")]
    IdleDensity,
    /// Something that the continuous clock cannot run.
    #[error("{feature} needs the stepped clock, and this net's is continuous")]
    NeedsSteps {
        /// What it is, in words.
        feature: &'static str,
    },
    /// Infinitely many servers, and no input arc to limit how many are busy.
    #[error("with no symbolic input, infinitely many delays would run at once")]
    AllServers,
    /// More delays than a run keeps, of one transition or of all.
    #[error("more than {limit} delays would run at once; give it fewer `servers`")]
    Crowd {
        /// The most that can.
        limit: u64,
    },
    /// Firings that never let time pass.
    #[error(
        "it is in a loop that takes no time: {limit} firings followed at time {time}; give a \
         transition of the loop a delay"
    )]
    Standstill {
        /// The time at which the run stands.
        time: f64,
        /// How many firings were allowed at one instant.
        limit: u64,
    },
    /// A transition that cannot take its readings.
    #[error("a reading {cause}")]
    Reading {
        /// Why not, in words.
        cause: &'static str,
    },
    /// A term of dynamics that depends on itself, or on one that does.
    #[error("it rests on terms that are defined by each other")]
    Circular,
    /// A bad expression.
    #[error(transparent)]
    Expression(#[from] ExpressionError),
    /// A guard that is neither true nor false.
    #[error("the condition compares a value that is NaN")]
    Undecided,
    /// A limit of a life that asks for an exact value, or does not depend on the state.
    #[error(
        "a limit needs `<`, `<=`, `>` or `>=` on the state, as a path steps over an exact value"
    )]
    NoInequality,
    /// Dynamics that take a variable to NaN or infinity.
    #[error("the next value of `{variable}` is {value}")]
    NotFinite {
        /// The variable.
        variable: String,
        /// Its value.
        value: f64,
    },
    /// More tokens than a place can hold.
    #[error("the place would hold more than {} tokens", u64::MAX)]
    Overflow,
    /// Information content, or dynamics of an unbounded state, with no domain.
    #[error("this needs the net to have a bounded `domain`")]
    NoDomain,
    /// A place that starts as a region which the domain leaves nothing of.
    #[error("the region has no volume within the `domain`")]
    OutsideDomain,
    /// A state with no finite mass that must be mixed with another.
    #[error(
        "`{place}` is homogeneous or an unbounded region, so it cannot be mixed with another \
         density; give the net a bounded `domain`"
    )]
    Unbounded {
        /// The place that holds it.
        place: String,
    },
    /// A [`Condition`](crate::Condition) put to a run of another net.
    #[error("it was made for another net")]
    OtherNet,
    /// A failed operation on densities.
    #[error(transparent)]
    Density(#[from] particle_density::Error),
}

impl Fault {
    /// This fault, in the description of a net.
    pub(crate) fn at(self, site: Site) -> Error {
        Error::Build {
            site: Box::new(site),
            cause: self,
        }
    }

    /// This fault, in a run.
    pub(crate) fn in_step(self, step: u64, site: Site) -> Error {
        Error::Step {
            step,
            site: Box::new(site),
            cause: self,
        }
    }
}

/// `found`, if it is `valid`.
pub(crate) fn require(valid: bool, expected: &'static str, found: f64) -> Result<f64, Fault> {
    if valid {
        Ok(found)
    } else {
        Err(Fault::Range { expected, found })
    }
}

/// Refuses more `things` than `limit`.
pub(crate) fn at_most(limit: usize, things: &'static str, found: usize) -> Result<(), Fault> {
    if found > limit {
        return Err(Fault::TooMany {
            things,
            found,
            limit,
        });
    }
    Ok(())
}

/// `found`, if it is positive and finite.
pub(crate) fn positive(found: f64) -> Result<f64, Fault> {
    require(found > 0.0 && found.is_finite(), "a positive number", found)
}
