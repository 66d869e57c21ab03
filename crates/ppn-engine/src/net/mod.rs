//! The structure of a net.

mod builder;
mod incidence;
mod place;
mod timing;
mod token_rule;
mod transition;
mod transition_builder;

use std::sync;

use particle_density::{Density, Region};

pub use builder::{MAX_VARIABLES, NetBuilder};
pub use incidence::Incidence;
pub use place::{Place, PlaceId};
pub use timing::{Memory, Servers};
pub(crate) use token_rule::{Effect, Effects, Need};
pub use transition::{Arc, Arcs, Kind, Transition};
pub use transition_builder::TransitionBuilder;

use crate::clock::{Clock, count};
use crate::motion::Motion;
use crate::names::{Names, Numbered};
use crate::run::Plan;
use crate::{Condition, Error, Guard, Part, Site};

/// A checked Plausible Petri net (Chiachío et al., Definition 6).
///
/// A net never changes, and any number of [`Run`](crate::Run)s on any threads can share it.
/// Places and transitions keep the order in which the builder was given them.
#[derive(Clone, Debug)]
pub struct Net {
    pub(crate) names: sync::Arc<Names>,
    pub(crate) clock: Clock,
    pub(crate) plan: Plan,
    pub(crate) motions: Vec<Motion>,
    pub(crate) effects: Effects,
    /// The numerical places that have dynamics, and the index of those.
    pub(crate) moving: Vec<(usize, usize)>,
    /// The columns of the readings.
    pub(crate) columns: Numbered,
    domain: Option<Region>,
    symbolic: Vec<Place<u64>>,
    numerical: Vec<Place<Density>>,
    transitions: Vec<Transition>,
}

impl Net {
    /// Starts a net with no nodes, no variables and a step of length 1.
    pub fn builder() -> NetBuilder {
        NetBuilder::new()
    }

    /// The names of the variables, which every density is over.
    pub fn variables(&self) -> &[String] {
        self.names.variables()
    }

    /// The bounded box in which the variables lie, if the net has one.
    pub fn domain(&self) -> Option<&Region> {
        self.domain.as_ref()
    }

    /// The places that hold tokens.
    pub fn symbolic_places(&self) -> &[Place<u64>] {
        &self.symbolic
    }

    /// The places that hold states of information.
    pub fn numerical_places(&self) -> &[Place<Density>] {
        &self.numerical
    }

    /// The place called `name`.
    pub fn place(&self, name: &str) -> Option<PlaceId> {
        self.names.get(name)
    }

    /// The transitions.
    pub fn transitions(&self) -> &[Transition] {
        &self.transitions
    }

    /// The columns that its transitions read, each once.
    pub fn reading_columns(&self) -> &[String] {
        self.columns.names()
    }

    /// Whether time passes from one firing to the next, and not in steps.
    pub fn is_continuous(&self) -> bool {
        self.names.is_continuous
    }

    /// The time from one marking to the next, or 0 on the continuous clock.
    pub fn step_length(&self) -> f64 {
        if self.is_continuous() {
            0.0
        } else {
            self.clock.dt()
        }
    }

    /// The number of whole steps in `time`, allowing for rounding: 0.3 holds three steps of 0.1.
    /// On the continuous clock there is no bound, and this is [`u64::MAX`].
    pub fn steps_within(&self, time: f64) -> u64 {
        if self.is_continuous() {
            u64::MAX
        } else {
            count(self.clock.steps(time))
        }
    }

    /// Readies an expression or a closure to test this net's markings, as a guard would.
    ///
    /// # Errors
    /// [`Error::Expression`] if it is malformed, names something that the net lacks, or reads the
    /// time in a way that the net's clock cannot follow.
    pub fn condition(&self, guard: impl Into<Guard>) -> Result<Condition, Error> {
        Ok(Condition::new(guard.into(), &self.names)?)
    }

    /// Whether a place changes even in a step that fires nothing.
    pub(crate) fn has_dynamics(&self) -> bool {
        !self.moving.is_empty()
    }

    pub(crate) fn transition_site(&self, index: usize, part: Part) -> Site {
        Site::Transition(index, self.transitions[index].name().to_owned(), part)
    }
}
