//! Transitions and their arcs.

use particle_density::{Density, Distribution};
use rand::Rng;

use super::token_rule::Need;
use super::{Memory, Servers};
use crate::{Condition, Guard, Sensor};

/// The subnet that a transition belongs to (Chiachío et al., Definition 6).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It touches no numerical place.
    Symbolic,
    /// It touches numerical places only.
    Numerical,
    /// It touches places of both kinds.
    Mixed,
}

/// An arc, seen from its transition.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Arc<W> {
    /// The index of the place in its subnet.
    pub place: usize,
    /// A number of tokens, or the importance of the information conveyed.
    pub weight: W,
}

/// A transition's arcs within one subnet, at most one of each kind to a place.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Arcs<W> {
    /// From the pre-set.
    pub inputs: Vec<Arc<W>>,
    /// To the post-set.
    pub outputs: Vec<Arc<W>>,
}

impl<W> Arcs<W> {
    pub(super) fn is_empty(&self) -> bool {
        self.inputs.is_empty() && self.outputs.is_empty()
    }
}

/// A transition of a built net.
#[derive(Clone, Debug)]
pub struct Transition {
    pub(super) name: String,
    pub(super) symbolic: Arcs<u64>,
    pub(super) numerical: Arcs<f64>,
    pub(super) inhibitors: Vec<Arc<u64>>,
    pub(super) tests: Vec<Arc<u64>>,
    pub(super) resets: Vec<usize>,
    pub(crate) needs: Vec<Need>,
    pub(super) density: Option<Density>,
    pub(super) sensor: Option<Sensor>,
    pub(crate) guard: Option<Condition>,
    pub(super) delay: Option<Distribution>,
    pub(super) priority: i32,
    pub(super) weight: f64,
    pub(super) servers: Servers,
    pub(super) memory: Memory,
}

impl Transition {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The subnet that it belongs to.
    pub fn kind(&self) -> Kind {
        if self.numerical.is_empty() {
            Kind::Symbolic
        } else if self.symbolic.is_empty() && self.needs.is_empty() && self.resets.is_empty() {
            Kind::Numerical
        } else {
            Kind::Mixed
        }
    }

    /// Its arcs from and to symbolic places.
    pub fn symbolic(&self) -> &Arcs<u64> {
        &self.symbolic
    }

    /// Its arcs from and to numerical places.
    pub fn numerical(&self) -> &Arcs<f64> {
        &self.numerical
    }

    /// Its inhibitor arcs, all from symbolic places.
    pub fn inhibitors(&self) -> &[Arc<u64>] {
        &self.inhibitors
    }

    /// Its test arcs, all from symbolic places.
    pub fn tests(&self) -> &[Arc<u64>] {
        &self.tests
    }

    /// The indices of the symbolic places that it empties.
    pub fn resets(&self) -> &[usize] {
        &self.resets
    }

    /// Its density, unless that is the homogeneous one.
    pub fn density(&self) -> Option<&Density> {
        self.density.as_ref()
    }

    /// What it measures, if it fires on readings.
    pub fn sensor(&self) -> Option<&Sensor> {
        self.sensor.as_ref()
    }

    /// Whether its numerical inputs have a say in enabling it.
    pub(crate) fn reads_densities(&self) -> bool {
        (self.density.is_some() || self.sensor.is_some()) && !self.numerical.inputs.is_empty()
    }

    /// Its guard, if it has one.
    pub fn guard(&self) -> Option<&Guard> {
        self.guard.as_ref().map(Condition::guard)
    }

    /// Its delay, if it has one.
    pub fn delay(&self) -> Option<&Distribution> {
        self.delay.as_ref()
    }

    /// Its priority in conflicts.
    pub fn priority(&self) -> i32 {
        self.priority
    }

    /// Its weight in conflicts of equal priority.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// How many delays it can have running at once.
    pub fn servers(&self) -> Servers {
        self.servers
    }

    /// What becomes of its delay if it is disabled.
    pub fn memory(&self) -> Memory {
        self.memory
    }

    /// Whether it has no delay, or one that is always zero.
    pub fn is_immediate(&self) -> bool {
        self.delay().is_none_or(|delay| delay.support().1 <= 0.0)
    }

    /// One draw of its delay.
    #[inline]
    pub(crate) fn draw_delay(&self, rng: &mut impl Rng) -> f64 {
        self.delay().map_or(0.0, |delay| delay.sample(rng).max(0.0))
    }

    /// How many of its delays run: one for each time that `tokens` covers its input arcs, up to
    /// its servers.
    #[inline]
    pub(crate) fn busy_servers(&self, is_enabled: bool, tokens: &[u64]) -> u64 {
        let most = match self.servers {
            _ if !is_enabled => return 0,
            Servers::Finite(1) => return 1,
            Servers::Finite(most) => most,
            Servers::Infinite => u64::MAX,
        };
        let inputs = self.symbolic.inputs.iter();
        inputs.fold(most, |most, arc| most.min(tokens[arc.place] / arc.weight))
    }
}
