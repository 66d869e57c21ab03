//! A time inside each interval.

use interval_contractor::Interval;

use super::window::persist_interval;
use crate::history::{EPSILON, History};
use crate::state::{Persist, Tape};
use crate::{Distribution, Error, EventGraph, EventTime, Status};

/// The most firings that an enclosure remembers, beside those of its window.
const MAX_FIRINGS: u64 = 1 << 20;

/// What is reported of one firing.
#[derive(Clone, Copy, Debug)]
pub(super) struct Firing {
    pub(super) bounds: Interval,
    /// ε for none.
    stamp: f64,
    time: f64,
}

impl Firing {
    pub(super) fn new(stamp: Option<f64>) -> Self {
        Self {
            bounds: Interval::ENTIRE,
            stamp: stamp.unwrap_or(EPSILON),
            time: EPSILON,
        }
    }

    pub(super) fn report(&self) -> Option<EventTime> {
        let interval = (self.bounds.lower(), self.bounds.upper());
        if interval == (self.stamp, self.stamp) {
            return Some(EventTime::observed(self.stamp));
        }
        let is_outlier = self.stamp > EPSILON;
        // An outlier is reported even if nothing else times its event.
        let time = if self.time > EPSILON {
            self.time
        } else {
            self.stamp
        };
        let mut known = EventTime::estimated(time, Some(interval))?;
        if is_outlier {
            known.status = Status::Outlier;
        }
        Some(known)
    }

    fn centre(&self) -> Option<f64> {
        let centre = self.bounds.lower().midpoint(self.bounds.upper());
        centre.is_finite().then_some(centre)
    }

    /// The time nearest to `wanted`. It is ε only if that is, and there is no bound at all.
    fn nearest(&self, wanted: f64) -> f64 {
        match wanted.clamp(self.bounds.lower(), self.bounds.upper()) {
            EPSILON if self.bounds.upper().is_finite() => self.bounds.upper(),
            time => time,
        }
    }
}

impl Persist for Firing {
    fn persist(&mut self, tape: &mut Tape) {
        persist_interval(&mut self.bounds, tape);
        tape.float(&mut self.stamp);
        tape.float(&mut self.time);
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Delay {
    least: f64,
    mean: f64,
}

/// Chooses the centre of a bounded interval. In an unbounded one it follows the mean delays, back
/// from the row's bounded events if any waits for it, and otherwise on from the past.
#[derive(Clone, Debug)]
pub(super) struct Points {
    pub(super) graph: EventGraph<Delay>,
    pub(super) history: History,
    /// By event, its time at mean delays.
    ready: Vec<f64>,
    /// By event, whether a bounded event of the row has set its time.
    is_held: Vec<bool>,
}

impl Points {
    pub(super) fn new(graph: &EventGraph<Distribution>) -> Result<Self, Error> {
        let history = History::with_rings(graph, "the enclosure", MAX_FIRINGS, |place| {
            u64::from(place.tokens) + 1
        })?;
        Ok(Self {
            graph: graph.map(|law| Delay {
                least: law.support().0,
                mean: law.mean(),
            }),
            history,
            ready: vec![EPSILON; graph.events().len()],
            is_held: vec![false; graph.events().len()],
        })
    }

    /// Times a new row.
    pub(super) fn choose(&mut self, row: &mut [Firing]) {
        self.history.advance();
        for (event, firing) in row.iter().enumerate() {
            let centre = firing.centre();
            self.is_held[event] = centre.is_some();
            self.history.set(event, centre.unwrap_or(EPSILON));
        }
        if self.is_held.contains(&false) {
            self.look_forward(row);
            self.look_back(row);
            self.look_forward(row);
        }
        for (event, firing) in row.iter_mut().enumerate() {
            firing.time = self.history.get(event, 0);
        }
        self.revise(row);
        for (event, firing) in row.iter().enumerate() {
            self.history.set(event, firing.time);
        }
    }

    /// Moves the times of a row into its present bounds, and after the events that they wait for.
    pub(super) fn revise(&self, row: &mut [Firing]) {
        for &event in self.graph.firing_order() {
            let causes = self.graph.incoming(event).filter(|place| place.tokens == 0);
            let wanted = causes
                .map(|place| row[place.from].time + place.delay.least)
                .fold(row[event].centre().unwrap_or(row[event].time), f64::max);
            row[event].time = row[event].nearest(wanted);
        }
    }

    fn look_forward(&mut self, row: &[Firing]) {
        for &event in self.graph.firing_order() {
            let places = self.graph.incoming(event);
            self.ready[event] = places
                .map(|place| self.history.entered(place) + place.delay.mean)
                .fold(EPSILON, f64::max);
            if !self.is_held[event] {
                let time = self.ready[event].max(row[event].bounds.lower());
                self.history.set(event, time.min(row[event].bounds.upper()));
            }
        }
    }

    fn look_back(&mut self, row: &[Firing]) {
        for &event in self.graph.firing_order().iter().rev() {
            let time = self.history.get(event, 0);
            let (mut due, mut is_awaited) = (f64::INFINITY, time == EPSILON);
            for place in self.graph.outgoing(event) {
                if place.tokens == 0 && self.is_held[place.to] {
                    due = due.min(self.history.get(place.to, 0) - place.delay.mean);
                    is_awaited |= time + place.delay.mean >= self.ready[place.to];
                }
            }
            if !self.is_held[event] && due.is_finite() && (is_awaited || due < time) {
                self.is_held[event] = true;
                self.history.set(event, row[event].nearest(due));
            }
        }
    }
}
