//! The time that each place cost, summed over the rows.

use super::Incident;
use super::debts::Debts;
use super::laws::Laws;
use super::recent::{Firing, Recent};
use crate::{Estimate, EventGraph, Status};

/// The most places that a wait is traced back through.
const TRACED: usize = 256;

/// A place that binds this surely had no rival to wait for.
const SURE: f64 = 1.0 - 1e-6;

/// An event that comes this many deviations early, and a whole delay before its cause, shows a wrong
/// stamp and no gain of time.
const BACKWARDS: f64 = 8.0;

/// What a place cost, over all the rows so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Loss {
    /// The time that its delays took beyond their median in each row's class; negative if they took
    /// less. A place with tokens overruns only where it binds an event that waits for nothing in its
    /// own row. Elsewhere its slowness shows in `caused`.
    pub overrun: f64,
    /// The time that rows stood in any queue because of this place.
    pub caused: f64,
    /// The time that rows stood at its end, waiting for another place. It is 0 if it has tokens.
    pub queue: f64,
    /// The rows in which it had a delay.
    pub rows: u64,
    /// The sum of those delays.
    pub delays: f64,
    /// The expected number of those rows in which it bound.
    pub bound: f64,
    /// The number of those in which both its ends were stamped. In the others, the model shared
    /// out the time of a longer span.
    pub stamped: u64,
}

impl Loss {
    /// `overrun + caused`: all the time that is this place's fault.
    pub fn lost(&self) -> f64 {
        self.overrun + self.caused
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Fired {
    /// The place that it waited for, with its delay.
    bound: Option<(usize, f64)>,
    debts: Debts,
    is_stamped: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Ledger {
    pub(super) places: Vec<Loss>,
    /// By event: the time that rows waited for it, though it waited for nothing.
    pub(super) arrivals: Vec<f64>,
    firings: Recent<Fired>,
    /// Steps through [0, 1) by the golden ratio, to pick among places as often as they bind.
    turn: f64,
    trace: Vec<(usize, f64)>,
}

impl Ledger {
    pub(super) fn new(graph: &EventGraph<usize>) -> Self {
        Self {
            places: vec![Loss::default(); graph.places().len()],
            arrivals: vec![0.0; graph.events().len()],
            firings: Recent::new(graph),
            turn: 0.0,
            trace: Vec::new(),
        }
    }

    pub(super) fn step(
        &mut self,
        graph: &EventGraph<usize>,
        (laws, class): (&Laws, usize),
        estimate: &Estimate,
    ) {
        let median = |place| laws.of(class, place).median;
        self.firings.advance();
        for &event in graph.firing_order() {
            let row = self.firings.row;
            let (firing, known) = (Firing { row, event }, estimate.event(event));
            let is_stamped = known.is_some_and(|known| known.status == Status::Observed);
            let bound = self.pick(graph, estimate, event, None);
            let owed = |firings: &Recent<Fired>, (place, delay): (usize, f64)| {
                let cause = firing.cause(&graph.places()[place]);
                let before = firings.holds(cause).then(|| firings[cause].debts);
                before
                    .unwrap_or_default()
                    .after(place, delay - median(place))
            };
            let debts = bound.map_or_default(|bound| owed(&self.firings, bound));
            self.firings[firing] = Fired {
                bound,
                debts,
                is_stamped,
            };
            let is_source = graph.incoming(event).all(|place| place.tokens > 0);
            for place in graph.incoming(event) {
                let (number, cause) = (place.delay, firing.cause(place));
                let Some(did) = estimate.place(number) else {
                    continue;
                };
                let (mut delay, mut wait) = (did.delay, 0.0);
                let ends = estimate.time(event).zip(estimate.time(place.from));
                if let Some((to, from)) = ends.filter(|_| place.tokens == 0) {
                    let (gap, law) = (to - from, laws.of(class, number));
                    if gap < law.moments.at(-BACKWARDS).min(0.0) - law.median.abs() {
                        continue;
                    }
                    delay = if did.binding > SURE {
                        gap
                    } else {
                        delay.min(gap)
                    };
                    wait = gap - delay;
                }
                let has_ends = self.firings.holds(cause) && self.firings[cause].is_stamped;
                let loss = &mut self.places[number];
                loss.rows += 1;
                loss.delays += delay;
                loss.bound += did.binding;
                loss.stamped += u64::from(is_stamped && has_ends);
                loss.queue += wait;
                if place.tokens == 0 {
                    loss.overrun += delay - median(number);
                } else if is_source {
                    loss.overrun += did.binding * (delay - median(number));
                }
                if wait > 0.0 {
                    let rival = self.pick(graph, estimate, event, Some(number));
                    let (rival, chance) = (rival.unwrap_or((number, wait)), 1.0 - did.binding);
                    let own = owed(&self.firings, (number, delay));
                    let debts = owed(&self.firings, rival).beyond(&own);
                    let left = self.blame_overruns(&debts, wait, chance);
                    self.blame_work(graph, firing, rival, left, chance);
                }
            }
        }
    }

    /// Books an incident that the estimate lacks, on its places by their variances.
    pub(super) fn add_outlier(&mut self, incident: &Incident, laws: &Laws) {
        let weight = |&place: &usize| laws.of(laws.overall(), place).moments.variance + 1e-100;
        let total: f64 = incident.places.iter().map(weight).sum();
        for place in &incident.places {
            let part = incident.excess * (weight(place) / total);
            self.places[*place].overrun += part;
            self.places[*place].delays += part;
        }
    }

    /// One of the places into an event, by its probability of binding, and its delay.
    fn pick(
        &mut self,
        graph: &EventGraph<usize>,
        estimate: &Estimate,
        event: usize,
        except: Option<usize>,
    ) -> Option<(usize, f64)> {
        let rivals = || {
            let numbers = graph.incoming(event).map(|place| place.delay);
            let others = numbers.filter(|&number| Some(number) != except);
            others.filter_map(|number| Some((number, estimate.place(number)?)))
        };
        self.turn = (self.turn + 0.618_033_988_749_895).fract();
        let mut left = self.turn * rivals().map(|(_, did)| did.binding).sum::<f64>();
        let picked = rivals().find(|(_, did)| {
            left -= did.binding;
            left < 0.0
        });
        picked.map(|(number, did)| (number, did.delay))
    }

    /// Books as much of a wait, which had this `chance` of happening at all, as the overruns of the
    /// chain that it waited for explain. Returns the rest.
    fn blame_overruns(&mut self, debts: &[(usize, f64)], wait: f64, chance: f64) -> f64 {
        let owed: f64 = debts.iter().map(|debt| debt.1).sum();
        let explained = wait.min(owed * chance);
        for &(place, debt) in debts.iter().filter(|debt| debt.1 > 0.0) {
            self.places[place].caused += explained * (debt / owed);
        }
        wait - explained
    }

    /// Shares out a wait before a firing among the places that were at work on that chain.
    fn blame_work(
        &mut self,
        graph: &EventGraph<usize>,
        mut firing: Firing,
        first: (usize, f64),
        wait: f64,
        chance: f64,
    ) {
        let (mut left, mut step) = (wait / chance, Some(first));
        self.trace.clear();
        while let Some((place, delay)) = step.take() {
            let part = delay.clamp(0.0, left);
            self.trace.push((place, part));
            left -= part;
            firing = firing.cause(&graph.places()[place]);
            if left > 0.0 && self.trace.len() < TRACED && self.firings.holds(firing) {
                step = self.firings[firing].bound;
            }
        }
        let mut wait = wait;
        if firing.row == self.firings.row && graph.incoming(firing.event).len() == 0 {
            self.arrivals[firing.event] += left * chance;
            wait -= left * chance;
        }
        // A wait that outlasts the trace is shared like its last part.
        let traced: f64 = self.trace.iter().map(|step| step.1).sum();
        if traced == 0.0 {
            self.places[first.0].caused += wait;
            return;
        }
        for &(place, part) in &self.trace {
            self.places[place].caused += wait * (part / traced);
        }
    }
}
