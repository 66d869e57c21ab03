//! The markings that the tokens of a net can reach.

mod choice;
mod search;
mod store;

use crate::{Error, Net};

/// A breadth-first search of the markings of a net's symbolic places, firing one transition at a time.
///
/// ```
/// use ppn_engine::{Net, Reach, Search, Transition};
///
/// let net = Net::builder()
///     .symbolic_place("spares", 2)
///     .transition(Transition::builder("fail").input("spares", 1))
///     .build()?;
/// let Reach::Complete(space) = Search::new().explore(&net)? else { unreachable!() };
/// assert_eq!((space.states, space.edges, space.deadlocks), (3, 2, 1));
/// assert_eq!(space.nearest_deadlock.unwrap().way, [0, 0]);
/// # Ok::<(), ppn_engine::Error>(())
/// ```
///
/// On the continuous clock, the immediate transitions of the highest priority go first, and the
/// markings that they leave at once count too. Otherwise any enabled transition can be next. A guard
/// is obeyed where the tokens decide it, and a transition that touches only numerical places is left
/// out. Whatever else could hold a transition back is a [`Caveat`].
///
/// An edge costs O(log places) for each place that it changes, and a marking typically 25 to 100 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Search {
    budget: usize,
    is_timed: bool,
}

impl Default for Search {
    fn default() -> Self {
        Self::new()
    }
}

impl Search {
    /// The most markings of a search that is given no [`budget`](Self::budget).
    pub const DEFAULT_BUDGET: usize = 10_000_000;

    /// A search that heeds the net's clock.
    pub fn new() -> Self {
        Self {
            budget: Self::DEFAULT_BUDGET,
            is_timed: true,
        }
    }

    /// Stops on finding more than this many markings, or than 3 × 10⁹.
    ///
    /// It also stops if they come to about 200 bytes for each of the budget, and 130 MB in all, as
    /// they can where firings change thousands of places.
    pub fn budget(mut self, markings: usize) -> Self {
        self.budget = markings;
        self
    }

    /// Ignores delays and priorities.
    pub fn untimed(mut self) -> Self {
        self.is_timed = false;
        self
    }

    /// Searches from the initial marking.
    ///
    /// # Errors
    /// [`Error::Step`] if a place overflows or a guard is NaN. The step is the fewest firings that
    /// lead there.
    pub fn explore(self, net: &Net) -> Result<Reach, Error> {
        search::explore(net, self)
    }
}

/// How a [`Search`] ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Reach {
    /// It found every marking.
    Complete(StateSpace),
    /// It spent its budget, so every count and bound may be larger.
    Partial(StateSpace),
}

/// What a [`Search`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StateSpace {
    /// The number of markings.
    pub states: u64,
    /// The number of pairs of a marking and a transition that can fire from it.
    pub edges: u64,
    /// The number of markings from which nothing can fire.
    pub deadlocks: u64,
    /// One of those that the fewest firings reach.
    pub nearest_deadlock: Option<Deadlock>,
    /// The most tokens in each symbolic place.
    pub bounds: Vec<u64>,
    /// The indices of the symbolic and mixed transitions that are on no edge.
    pub unfired: Vec<usize>,
    /// Why runs may not reach all of this. With none, the answer is exact.
    pub caveats: Vec<Caveat>,
}

/// A marking from which nothing can fire.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Deadlock {
    /// The indices of the transitions that lead to it from the initial marking, in order.
    pub way: Vec<usize>,
    /// The tokens of each symbolic place.
    pub tokens: Vec<u64>,
}

/// Something that can keep a transition from firing where a [`Search`] lets it, so that the
/// [`StateSpace`] is an over-approximation. Each holds the transition's index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caveat {
    /// The tokens did not decide its guard, so a run may also stall before it.
    Guard(usize),
    /// It waits for a reading, or its density must overlap those of its numerical inputs, so a run
    /// may also stall before it.
    Density(usize),
    /// Its delay may rule out some orders of firing. One that can end at any moment does not.
    Delay(usize),
    /// It may lose tokens or room to a higher priority within a step.
    Priority(usize),
}
