use crate::{Distribution, EventGraph, EventTime};

/// Keeps a row's estimates in order. A Gaussian knows no least delay, so after a very early stamp
/// it would put an event before its cause.
#[derive(Clone, Debug)]
pub(super) struct Precedence {
    /// The token-free places as (from, to, least delay), in the firing order of `to`.
    places: Vec<(usize, usize, f64)>,
    latest: Vec<f64>,
}

impl Precedence {
    pub(super) fn new(graph: &EventGraph<Distribution>) -> Self {
        let places = graph
            .firing_order()
            .iter()
            .flat_map(|&event| graph.incoming(event));
        let token_free = places.filter(|place| place.tokens == 0);
        Self {
            places: token_free
                .map(|place| (place.from, place.to, place.delay.support().0))
                .collect(),
            latest: vec![0.0; graph.events().len()],
        }
    }

    /// Pulls each estimate back before the stamps downstream, then pushes it after its causes.
    pub(super) fn enforce(&mut self, stamps: &[Option<f64>], events: &mut [Option<EventTime>]) {
        for (latest, stamp) in self.latest.iter_mut().zip(stamps) {
            *latest = stamp.unwrap_or(f64::INFINITY);
        }
        for &(from, to, least) in self.places.iter().rev() {
            if stamps[from].is_none() {
                self.latest[from] = self.latest[from].min(self.latest[to] - least);
                adjust(&mut events[from], [self.latest[from]; 3], f64::min);
            }
        }
        for &(from, to, least) in &self.places {
            if let (Some(cause), None) = (events[from], stamps[to]) {
                adjust(
                    &mut events[to],
                    points(cause).map(|point| point + least),
                    f64::max,
                );
            }
        }
    }
}

fn points(event: EventTime) -> [f64; 3] {
    let (lower, upper) = event.interval.unwrap_or((event.time, event.time));
    [lower, event.time, upper]
}

fn adjust(event: &mut Option<EventTime>, limits: [f64; 3], choose: impl Fn(f64, f64) -> f64) {
    if let Some(event) = event {
        let [lower, time, upper] = points(*event);
        event.time = choose(time, limits[1]);
        event.interval = Some((choose(lower, limits[0]), choose(upper, limits[2])));
    }
}
