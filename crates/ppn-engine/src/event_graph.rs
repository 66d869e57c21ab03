//! Nets that are timed event graphs.

use std::collections::{HashMap, HashSet};

use maxplus_core::EventGraph;
use particle_density::Distribution;

use crate::clock::count;
use crate::{Error, Kind, Net, Place, Servers, Transition};

/// The most values that a random delay can take once it is rounded to steps, and that all the
/// different ones can.
const MAX_STEPS: f64 = 100_000.0;
const MAX_VALUES: f64 = 1e7;

/// The chance beyond either end of such a delay that is moved to that end.
const TAIL: f64 = 1e-12;

/// Why a net is not a timed event graph.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum NotEventGraph {
    /// Two transitions take from one place.
    #[error("`{}` and `{}` both take from place `{place}`", .transitions[0], .transitions[1])]
    Choice {
        /// The place.
        place: String,
        /// The transitions.
        transitions: [String; 2],
    },
    /// Two transitions fill one place.
    #[error("`{}` and `{}` both fill place `{place}`", .transitions[0], .transitions[1])]
    Merge {
        /// The place.
        place: String,
        /// The transitions.
        transitions: [String; 2],
    },
    /// A place has something that an event graph cannot express.
    #[error("place `{place}` {cause}")]
    Place {
        /// The place.
        place: String,
        /// What it has, in words.
        cause: &'static str,
    },
    /// A transition has something that an event graph cannot express.
    #[error("transition `{transition}` {cause}")]
    Transition {
        /// The transition.
        transition: String,
        /// What it has, in words.
        cause: &'static str,
    },
    /// The graph is not live.
    #[error(transparent)]
    Graph(#[from] maxplus_core::Error),
}

/// An event graph's place, between events that are given by number.
type Link = (usize, usize, u32, Distribution);

/// The delays that have been rounded to steps, since many transitions may share one.
#[derive(Default)]
struct Rounded<'a> {
    /// By the mean and variance, each with its result.
    known: HashMap<[u64; 2], (&'a Distribution, Distribution)>,
    values: f64,
}

impl Net {
    /// The timed event graph whose events happen when this net's transitions fire, from time 0.
    ///
    /// Event i is transition i. A constant delay goes on the places before it. A random one gets a
    /// place of its own, after a further event `NAME (start)`, so that it is drawn once. Servers are
    /// the tokens of a loop, and a capacity is a place that leads back. A place that nothing takes
    /// from is left out.
    ///
    /// On the stepped clock a delay is rounded up to whole steps, and the firing takes one more.
    /// One delay can spread over 10⁵ steps, and all the different ones together over 10⁷.
    /// In an event graph no token overtakes another, so with a random delay on several servers the
    /// graph can be slower than the net. The cycle time at mean delays bounds both from below.
    ///
    /// # Errors
    /// [`Error::NotEventGraph`], with the first node or cycle that stands in the way.
    pub fn event_graph(&self) -> Result<EventGraph<Distribution>, Error> {
        let transitions = self.transitions();
        let mut names: Vec<_> = transitions.iter().map(|t| t.name().to_owned()).collect();
        let mut taken: HashSet<_> = names.iter().cloned().collect();
        let mut links: Vec<Link> = Vec::new();
        // For each transition, the event that its inputs lead to, and their delay.
        let mut entries = Vec::new();
        let mut rounded = Rounded::default();
        for (index, transition) in transitions.iter().enumerate() {
            let refuse = |cause| NotEventGraph::Transition {
                transition: transition.name().into(),
                cause,
            };
            check(transition).map_err(refuse)?;
            let duration = self.duration(transition, &mut rounded).map_err(refuse)?;
            let (least, most) = duration.support();
            let (entry, delay) = if least == most {
                (index, duration)
            } else {
                links.push((names.len(), index, 0, duration));
                let mut start = format!("{} (start)", transition.name());
                while !taken.insert(start.clone()) {
                    start.push('\'');
                }
                names.push(start);
                (names.len() - 1, constant(0.0))
            };
            if let Some(servers) = self.busy_servers(transition).map_err(refuse)? {
                links.push((index, entry, servers, delay.clone()));
            }
            entries.push((entry, delay));
        }

        let mut link = |from: usize, to: usize, tokens: u64| {
            let tokens = u32::try_from(tokens).map_err(|_| "can hold 2^32 tokens or more")?;
            links.push((from, entries[to].0, tokens, entries[to].1.clone()));
            Ok(())
        };
        for (place, ends) in self.symbolic_places().iter().zip(self.ends()?) {
            self.link_place(place, ends, &mut link)
                .map_err(|cause| NotEventGraph::Place {
                    place: place.name().into(),
                    cause,
                })?;
        }

        let mut graph = EventGraph::builder();
        for name in &names {
            graph = graph.event(name).initial(name, 0.0);
        }
        for (from, to, tokens, delay) in links {
            graph = graph.place(&names[from], &names[to], tokens, delay);
        }
        Ok(graph.build().map_err(NotEventGraph::Graph)?)
    }

    fn link_place(
        &self,
        place: &Place<u64>,
        ends: [Option<usize>; 2],
        link: &mut impl FnMut(usize, usize, u64) -> Result<(), &'static str>,
    ) -> Result<(), &'static str> {
        match (ends, place.capacity()) {
            ([None, Some(_)], _) => Err("is never refilled"),
            ([Some(_), None], Some(_)) => Err("fills up and is never emptied"),
            ([_, None], _) => Ok(()),
            ([Some(from), Some(to)], Some(capacity)) if from != to => {
                let filler = &self.transitions()[from];
                if !filler.is_immediate() && filler.servers() != Servers::Finite(1) {
                    return Err("has a capacity, and is filled by several servers");
                }
                link(from, to, *place.initial())?;
                link(to, from, capacity - place.initial())
            }
            ([Some(from), Some(to)], _) => link(from, to, *place.initial()),
        }
    }

    /// The transition that fills each symbolic place, and the one that takes from it.
    fn ends(&self) -> Result<Vec<[Option<usize>; 2]>, NotEventGraph> {
        let mut ends = vec![[None; 2]; self.symbolic_places().len()];
        for (index, transition) in self.transitions().iter().enumerate() {
            let arcs = transition.symbolic();
            for (side, arcs) in [(1, &arcs.inputs), (0, &arcs.outputs)] {
                for arc in arcs {
                    let Some(first) = ends[arc.place][side].replace(index) else {
                        continue;
                    };
                    let place = self.symbolic_places()[arc.place].name().into();
                    let transitions = [first, index].map(|t| self.transitions()[t].name().into());
                    return Err(if side == 0 {
                        NotEventGraph::Merge { place, transitions }
                    } else {
                        NotEventGraph::Choice { place, transitions }
                    });
                }
            }
        }
        Ok(ends)
    }

    /// How many firings can be under way at once, if that holds the transition back.
    fn busy_servers(&self, transition: &Transition) -> Result<Option<u32>, &'static str> {
        match (self.is_continuous(), transition.servers()) {
            (true, _) if transition.is_immediate() => Ok(None),
            (true, Servers::Infinite) => Ok(None),
            (true, Servers::Finite(servers)) => u32::try_from(servers)
                .map(Some)
                .map_err(|_| "has 2^32 servers or more"),
            (false, servers) if servers == Servers::Finite(1) || transition.is_immediate() => {
                Ok(Some(1))
            }
            (false, _) => Err("has several servers on the stepped clock"),
        }
    }

    /// The time from when a transition has its inputs to when its outputs are there.
    fn duration<'a>(
        &self,
        transition: &'a Transition,
        rounded: &mut Rounded<'a>,
    ) -> Result<Distribution, &'static str> {
        const TOO_LONG: &str = "has a delay that spreads over too many steps";
        const TOO_MANY: &str = "takes the different delays past 10 million steps of spread in all; \
                                use a longer step or the continuous clock";
        let step = self.step_length();
        let Some(delay) = transition.delay().filter(|_| !transition.is_immediate()) else {
            return Ok(constant(if self.is_continuous() { 0.0 } else { step }));
        };
        if self.is_continuous() {
            return Ok(delay.clone());
        }
        let key = [delay.mean(), delay.variance()].map(f64::to_bits);
        if let Some((_, known)) = rounded.known.get(&key).filter(|(law, _)| *law == delay) {
            return Ok(known.clone());
        }
        let steps = |p| self.clock.steps(delay.quantile(p).max(0.0)).ceil();
        let (first, last) = (steps(TAIL), steps(1.0 - TAIL));
        if last - first > MAX_STEPS {
            return Err(TOO_LONG);
        }
        rounded.values += last - first;
        if rounded.values > MAX_VALUES {
            return Err(TOO_MANY);
        }
        let (mut values, mut masses, mut below) = (Vec::new(), Vec::new(), 0.0);
        for steps in (0..=count(last - first)).map(|more| first + more as f64) {
            // The clock, too, takes a delay that is a hair over a step for that step.
            let end = steps * step * (1.0 + 1e-12);
            let share = if steps < last { delay.cdf(end) } else { 1.0 };
            if share > below {
                values.push((steps + 1.0) * step);
                masses.push(share - below);
                below = share;
            }
        }
        let law = Distribution::weighted_empirical(&values, &masses).map_err(|_| TOO_LONG)?;
        rounded.known.insert(key, (delay, law.clone()));
        Ok(law)
    }
}

fn constant(time: f64) -> Distribution {
    Distribution::constant(time).expect("a step is finite")
}

fn check(transition: &Transition) -> Result<(), &'static str> {
    let arcs = transition.symbolic();
    let is_heavy = arcs
        .inputs
        .iter()
        .chain(&arcs.outputs)
        .any(|a| a.weight > 1);
    let faults = [
        (transition.kind() != Kind::Symbolic, "has a numerical arc"),
        (transition.guard().is_some(), "has a guard"),
        (!transition.inhibitors().is_empty(), "has an inhibitor arc"),
        (!transition.tests().is_empty(), "has a test arc"),
        (!transition.resets().is_empty(), "has a reset arc"),
        (is_heavy, "has an arc whose weight is not 1"),
    ];
    let fault = faults.into_iter().find(|fault| fault.0);
    fault.map_or(Ok(()), |fault| Err(fault.1))
}
