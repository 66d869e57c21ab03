//! The events that a stamp is allowed to correct.

use super::plan::Plan;

/// The events around a stamp, along places in either direction, up to a number of other stamps away.
///
/// Those stamps screen off what lies beyond, so resampling it would only thin its particles. The
/// number grows as the cube root of the particles, so the filter is exact in the limit.
#[derive(Clone, Debug)]
pub(super) struct Reach {
    stamps_away: usize,
    /// By event, whether this row's stamps tie it down: its own, or that of a sensor on it.
    screens: Vec<bool>,
    found: Vec<usize>,
    count: usize,
    is_found: Vec<bool>,
}

impl Reach {
    pub(super) fn new(plan: &Plan) -> Self {
        let events = plan.order.len();
        Self {
            stamps_away: (3..plan.particles)
                .take_while(|away| (2 * away).pow(3) <= plan.particles)
                .last()
                .unwrap_or(3),
            screens: vec![false; events],
            found: vec![0; events],
            count: 0,
            is_found: vec![false; events],
        }
    }

    pub(super) fn start_row(&mut self, plan: &Plan, stamps: &[Option<f64>]) {
        self.screens.fill(false);
        for event in (0..stamps.len()).filter(|&event| stamps[event].is_some()) {
            if plan.graph.outgoing(event).len() > 0 {
                self.screens[event] = true;
            } else {
                for link in &plan.links[event] {
                    self.screens[link.from] = true;
                }
            }
        }
    }

    /// The events found by the last search.
    pub(super) fn events(&self) -> &[usize] {
        &self.found[..self.count]
    }

    /// Finds the events in reach of a stamp on `origin`, in time proportional to their places.
    pub(super) fn search(&mut self, plan: &Plan, origin: usize, stamps: &[Option<f64>]) {
        for &event in &self.found[..self.count] {
            self.is_found[event] = false;
        }
        (self.found[0], self.is_found[origin], self.count) = (origin, true, 1);
        let mut level = 0..1;
        for _ in 0..self.stamps_away {
            for index in level.clone() {
                // Nothing is learnt through a known input, however much it feeds.
                let event = self.found[index];
                if stamps[event].is_none() || !plan.links[event].is_empty() {
                    self.add_neighbours(plan, event);
                }
            }
            let mut index = level.end;
            while index < self.count {
                let event = self.found[index];
                let is_own_subject = level.start == 0
                    && stamps[event].is_none()
                    && plan.links[origin].iter().any(|link| link.from == event);
                if !self.screens[event] || is_own_subject {
                    self.add_neighbours(plan, event);
                }
                index += 1;
            }
            level = level.end..self.count;
        }
    }

    fn add_neighbours(&mut self, plan: &Plan, event: usize) {
        let causes = plan.links[event].iter().map(|link| link.from);
        for other in causes.chain(plan.graph.outgoing(event).map(|place| place.to)) {
            if !std::mem::replace(&mut self.is_found[other], true) {
                self.found[self.count] = other;
                self.count += 1;
            }
        }
    }
}
