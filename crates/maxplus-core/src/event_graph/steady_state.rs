//! The pace at which an event graph settles when its inputs hold nothing up.

use super::slack::{self, Arc};
use crate::components::Components;
use crate::sparse::index;
use crate::{CycleTime, Digraph, Error, EventGraph, Max, Place, Tropical, Weight};

/// The cycle time of an event graph, the circuit that sets it, and the slack of each place.
///
/// ```
/// use maxplus_core::{EventGraph, MaxPlus};
///
/// let cell = EventGraph::builder()
///     .place("load", "weld", 0, MaxPlus::new(5.0)?)
///     .place("weld", "load", 2, MaxPlus::new(3.0)?)
///     .place("weld", "weld", 1, MaxPlus::new(6.0)?)
///     .build()?;
///
/// let steady = cell.steady_state()?;
/// assert_eq!(steady.cycle_time(), Some(6.0));
/// assert_eq!(steady.bottleneck_places(), [2]);
/// // Two pallets may take 12 to come round, and they take 8.
/// assert_eq!(steady.slacks()?, [4.0, 4.0, 0.0]);
/// # Ok::<(), maxplus_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SteadyState {
    cycle_time: Option<f64>,
    event_cycle_times: Vec<Option<f64>>,
    bottleneck_events: Vec<usize>,
    bottleneck_places: Vec<usize>,
    critical_places: Vec<usize>,
    potentials: Vec<f64>,
    /// The places that lie on a circuit, at their reduced costs.
    arcs: Vec<Option<Arc>>,
}

impl<W: Weight> EventGraph<Tropical<W, Max>> {
    /// Finds the long-run pace, at a few times the cost of [`Digraph::cycle_times`]. A place whose
    /// delay is ε counts as absent.
    ///
    /// # Errors
    /// A delay of ⊤ is refused, and so are delays whose sums overflow.
    pub fn steady_state(&self) -> Result<SteadyState, Error> {
        let mut delays = self.places.iter().map(|place| place.delay);
        if let Some(place) = delays.position(|delay| delay == Tropical::TOP) {
            return Err(Error::EndlessDelay { place });
        }
        let nodes = self.events.len();
        let digraph = |places: &[usize]| {
            let places = places.iter().map(|&place| &self.places[place]);
            Digraph::new(
                nodes,
                places.map(|place| (place.from, place.to, place.delay.get(), place.tokens)),
            )
        };
        let present = (0..self.places.len()).filter(|&place| self.places[place].delay.is_finite());
        let present: Vec<_> = present.collect();
        let mut graph = digraph(&present)?;
        let mut times = graph.cycle_times()?;
        let event_cycle_times = times.iter().map(|&time| Some(time?.ratio)).collect();

        // A long delay between two components would swamp the potentials of the later one.
        let ends = |&place: &usize| (index(self.places[place].from), index(self.places[place].to));
        let component = Components::from_arcs(nodes, present.iter().map(ends)).of;
        let is_inner = |place: &Place<_>| component[place.from] == component[place.to];
        let mut inner = present.clone();
        inner.retain(|&place| is_inner(&self.places[place]));
        if inner.len() < present.len() {
            graph = digraph(&inner)?;
            times = graph.cycle_times()?;
        }
        let circuit = graph.max_cycle_ratio()?;

        let cycle_time = circuit.as_ref().map(crate::Circuit::ratio);
        let steps = circuit.iter().flat_map(crate::Circuit::arcs);
        let bottleneck_places: Vec<_> = steps.map(|&arc| inner[arc]).collect();
        let source = |&place: &usize| self.places[place].from;
        let potential = |time: &Option<CycleTime>| time.map_or(0.0, |time| time.potential);
        let arc = |place| reduced(place, &times, cycle_time?).filter(|_| is_inner(place));
        let mut arcs: Vec<_> = self.places.iter().map(arc).collect();
        let critical = graph.critical_graph()?;
        let critical_places: Vec<_> = critical.arcs().iter().map(|&arc| inner[arc]).collect();
        for &place in &critical_places {
            arcs[place] = arcs[place].take().map(|arc| Arc { cost: 0.0, ..arc });
        }
        Ok(SteadyState {
            cycle_time,
            event_cycle_times,
            bottleneck_events: bottleneck_places.iter().map(source).collect(),
            bottleneck_places,
            potentials: times.iter().map(potential).collect(),
            critical_places,
            arcs,
        })
    }
}

/// The place at the cost λ · tokens − delay, shifted by the potentials so that it is not negative.
fn reduced<W: Weight>(
    place: &Place<Tropical<W, Max>>,
    times: &[Option<CycleTime>],
    cycle_time: f64,
) -> Option<Arc> {
    let (from, to) = (times[place.from]?, times[place.to]?);
    if !place.delay.is_finite() {
        return None;
    }
    let terms = [
        to.potential - from.potential,
        cycle_time * f64::from(place.tokens),
        -place.delay.get().to_f64(),
    ];
    // A cost within the rounding error of its terms is zero, so critical circuits cost exactly 0.
    let magnitudes = [to.potential, from.potential, terms[1], terms[2]];
    let noise = magnitudes.map(|term| 2.0 * f64::EPSILON * term.abs());
    let cost: f64 = terms.iter().sum();
    let is_free = cost.is_finite() && cost <= noise.iter().sum();
    Some(Arc {
        from: place.from,
        to: place.to,
        cost: if is_free { 0.0 } else { cost },
    })
}

impl SteadyState {
    /// λ, the greatest delay per token of any circuit: the long-run time from one row to the next.
    /// It is `None` if the graph has no circuit.
    pub fn cycle_time(&self) -> Option<f64> {
        self.cycle_time
    }

    /// 1/λ, the most rows per unit of time. It is infinite unless a circuit takes time.
    pub fn throughput(&self) -> f64 {
        let limit = self.cycle_time.filter(|&time| time > 0.0);
        limit.map_or(f64::INFINITY, f64::recip)
    }

    /// For each event, the greatest delay per token of a circuit that leads to it, if any does.
    /// It is the limit of x(k)/k when all initial times are finite.
    pub fn event_cycle_times(&self) -> &[Option<f64>] {
        &self.event_cycle_times
    }

    /// The events in order along one circuit that sets the cycle time; none if there is no circuit.
    pub fn bottleneck_events(&self) -> &[usize] {
        &self.bottleneck_events
    }

    /// The place that leaves each of the [`bottleneck_events`](Self::bottleneck_events).
    pub fn bottleneck_places(&self) -> &[usize] {
        &self.bottleneck_places
    }

    /// The places on every circuit that sets the cycle time, to within rounding, in ascending order.
    pub fn critical_places(&self) -> &[usize] {
        &self.critical_places
    }

    /// Whether another circuit is as slow as the bottleneck, to within rounding.
    pub fn is_tied(&self) -> bool {
        self.critical_places.len() > self.bottleneck_places.len()
    }

    /// How much each place's delay alone can grow before the cycle time does: the least
    /// λ · tokens − delay of a circuit through it. That is 0 on every critical circuit, and
    /// infinite on no circuit. Slacks are `f64` for every weight type, and one below about 10⁻¹⁵ of
    /// the times in its component counts as 0.
    ///
    /// Memory is linear. So is the time for lines, rings, trees and other narrow graphs. A place in
    /// a tangled part costs one bidirectional search, which is O(places · log events) at worst.
    ///
    /// # Errors
    /// [`Error::Overflow`] if the costs of the circuits do not fit an `f64`.
    pub fn slacks(&self) -> Result<Vec<f64>, Error> {
        self.slacks_with_progress(|_, _| {})
    }

    /// The [`slacks`](Self::slacks), with calls of `progress(searches done, searches in all)`.
    ///
    /// # Errors
    /// Those of `slacks`.
    pub fn slacks_with_progress(
        &self,
        progress: impl FnMut(usize, usize),
    ) -> Result<Vec<f64>, Error> {
        slack::cheapest_circuits(&self.potentials, &self.arcs, progress)
    }
}
