use super::RandomMax;
use crate::history::{EPSILON, History};
use crate::limits::check_graph;
use crate::{Distribution, Error, EventGraph};

/// The point estimates of the recent firings, and the expectation of an event given them.
#[derive(Clone, Debug)]
pub(super) struct Predictor {
    pub(super) graph: EventGraph<()>,
    /// By event, over its incoming places.
    pub(super) waits: Vec<RandomMax>,
    pub(super) history: History,
    /// The α of each event that this row has predicted, and 1 for the rest.
    factors: Vec<f64>,
    times: Vec<f64>,
}

impl Predictor {
    pub(super) fn new(graph: &EventGraph<Distribution>) -> Result<Self, Error> {
        check_graph(graph)?;
        let count = graph.events().len();
        let wait = |event| RandomMax::new(graph.incoming(event).map(|place| &place.delay));
        Ok(Self {
            graph: graph.map(|_| ()),
            history: History::new(graph, "the expectation filter")?,
            waits: (0..count).map(wait).collect(),
            factors: vec![1.0; count],
            times: Vec::new(),
        })
    }

    /// Sets an event to its expectation given the current estimates (Eq. 23), or to `fallback` if
    /// that is ε. Later events of the row see its advance over its last firing times `factor`.
    pub(super) fn predict(
        &mut self,
        event: usize,
        factor: f64,
        fallback: impl FnOnce() -> f64,
    ) -> f64 {
        self.times.clear();
        for place in self.graph.incoming(event) {
            let (mut time, factor) = (self.history.entered(place), self.factors[place.from]);
            if place.tokens == 0 && factor != 1.0 {
                let advance = time - self.history.get(place.from, 1);
                time += if advance.is_finite() {
                    (factor - 1.0) * advance
                } else {
                    0.0
                };
            }
            self.times.push(time);
        }
        let expected = self.waits[event].expected(&self.times);
        let time = if expected == EPSILON {
            fallback()
        } else {
            expected
        };
        self.history.set(event, time);
        self.factors[event] = factor;
        time
    }

    /// Sets an event to a time that later events of the row see as it is.
    pub(super) fn fix(&mut self, event: usize, time: f64) {
        self.history.set(event, time);
        self.factors[event] = 1.0;
    }

    pub(super) fn is_source(&self, event: usize) -> bool {
        self.graph.incoming(event).len() == 0
    }

    pub(super) fn is_output(&self, event: usize) -> bool {
        self.graph.outgoing(event).len() == 0
    }
}
