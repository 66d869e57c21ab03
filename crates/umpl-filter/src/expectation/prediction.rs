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
    /// What α adds to each event's prediction, for the events of the same row that wait for it.
    surcharges: Vec<f64>,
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
            surcharges: vec![0.0; count],
            times: vec![EPSILON; graph.places().len()],
        })
    }

    /// Sets an event to its expectation given the current estimates (Eq. 23), or to `fallback` if
    /// that is ε. Later events of the row see its wait after its last token multiplied by `factor`.
    pub(super) fn predict(
        &mut self,
        event: usize,
        factor: f64,
        fallback: impl FnOnce() -> f64,
    ) -> f64 {
        let places = self.graph.incoming(event);
        let times = &mut self.times[..places.len()];
        for (time, place) in times.iter_mut().zip(places) {
            *time = self.history.entered(place);
            if place.tokens == 0 {
                *time += self.surcharges[place.from];
            }
        }
        let last_token = times.iter().copied().fold(EPSILON, f64::max);
        if last_token == EPSILON {
            self.fix(event, fallback());
        } else {
            let expected = self.waits[event].expected(times);
            self.history.set(event, expected);
            self.surcharges[event] = (factor - 1.0) * (expected - last_token);
        }
        self.history.get(event, 0)
    }

    /// Sets an event to a time that later events of the row see as it is.
    pub(super) fn fix(&mut self, event: usize, time: f64) {
        self.history.set(event, time);
        self.surcharges[event] = 0.0;
    }

    /// Lets later predictions see every time as it is.
    pub(super) fn drop_surcharges(&mut self) {
        self.surcharges.fill(0.0);
    }

    pub(super) fn is_source(&self, event: usize) -> bool {
        self.graph.incoming(event).len() == 0
    }

    pub(super) fn is_output(&self, event: usize) -> bool {
        self.graph.outgoing(event).len() == 0
    }
}
