//! The recent firings of each event, in one ring per event.

use maxplus_core::Place;

use crate::state::{Persist, Tape};
use crate::{Error, EventGraph};

/// The most firings that a [`History`] holds: 128 MiB.
const MAX_FIRINGS: u64 = 1 << 24;

/// The time of an event that nothing has timed.
pub(crate) const EPSILON: f64 = f64::NEG_INFINITY;

#[derive(Clone, Copy, Debug)]
struct Ring {
    start: usize,
    len: usize,
    head: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct History {
    rings: Vec<Ring>,
    /// By slot.
    pub(crate) times: Vec<f64>,
}

impl History {
    /// Keeps every firing that a place can refer to, all through a row.
    pub(crate) fn new<D>(graph: &EventGraph<D>, method: &'static str) -> Result<Self, Error> {
        Self::with_rings(graph, method, MAX_FIRINGS, |place| {
            u64::from(place.tokens) + 1
        })
    }

    /// Gives each event's ring the greatest `length` of its outgoing places, and fills it with the
    /// initial time.
    pub(crate) fn with_rings<D>(
        graph: &EventGraph<D>,
        method: &'static str,
        limit: u64,
        length: impl Fn(&Place<D>) -> u64,
    ) -> Result<Self, Error> {
        let ring_length = |event| graph.outgoing(event).map(&length).fold(1, u64::max);
        let lengths: Vec<_> = (0..graph.events().len()).map(ring_length).collect();
        check_total(graph, method, limit, &lengths)?;
        let mut history = Self {
            rings: Vec::new(),
            times: Vec::new(),
        };
        for (event, length) in graph.events().iter().zip(lengths) {
            let start = history.times.len();
            history
                .times
                .extend((0..length).map(|_| event.initial().get()));
            history.rings.push(Ring {
                start,
                len: history.times.len() - start,
                head: 0,
            });
        }
        Ok(history)
    }

    /// Takes on the firings of another history of the same graph.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.rings.copy_from_slice(&other.rings);
        self.times.copy_from_slice(&other.times);
    }

    /// Starts the next row. Each event's current slot holds its oldest firing until it is set.
    pub(crate) fn advance(&mut self) {
        for ring in &mut self.rings {
            ring.head = ring.head.checked_sub(1).unwrap_or(ring.len - 1);
        }
    }

    /// Where the firing of `lag` rows ago is kept.
    pub(crate) fn slot(&self, event: usize, lag: u32) -> usize {
        let Ring { start, len, head } = self.rings[event];
        let offset = head + lag as usize;
        start + if offset < len { offset } else { offset - len }
    }

    pub(crate) fn get(&self, event: usize, lag: u32) -> f64 {
        self.times[self.slot(event, lag)]
    }

    /// The time at which the token that this row uses entered a place.
    pub(crate) fn entered<D>(&self, place: &Place<D>) -> f64 {
        self.get(place.from, place.tokens)
    }

    pub(crate) fn set(&mut self, event: usize, time: f64) {
        let slot = self.slot(event, 0);
        self.times[slot] = time;
    }
}

/// The sum of the firings that a method must remember of each event, if it is within `limit`.
pub(crate) fn check_total<D>(
    graph: &EventGraph<D>,
    method: &'static str,
    limit: u64,
    counts: &[u64],
) -> Result<u64, Error> {
    let needed = counts.iter().copied().fold(0, u64::saturating_add);
    let events = graph.events().iter().zip(counts.iter().copied());
    match events.max_by_key(|&(_, count)| count) {
        Some((event, most)) if needed > limit => Err(Error::TooLarge {
            method,
            found: needed,
            event: event.name().into(),
            most,
            limit,
        }),
        _ => Ok(needed),
    }
}

impl Persist for History {
    fn persist(&mut self, tape: &mut Tape) {
        for ring in &mut self.rings {
            tape.index(&mut ring.head, ring.len);
        }
        tape.floats(&mut self.times);
    }
}
