//! The events that a stamp is allowed to correct.

use super::plan::Plan;

/// The events around a stamp, along places in either direction, as far as other stamps allow.
///
/// Those stamps screen off what lies beyond, so resampling it would only thin its particles.
#[derive(Clone, Debug)]
pub(super) struct Reach {
    /// The least and the most stamps away that a search ends. Both grow with the particles, so the
    /// filter is exact in the limit.
    stamps_away: (u32, u32),
    /// By event, whether this row's stamps tie it down: its own, or that of a sensor on it.
    screens: Vec<bool>,
    found: Vec<usize>,
    count: usize,
    is_found: Vec<bool>,
}

impl Reach {
    pub(super) fn new(plan: &Plan) -> Self {
        let (events, digits) = (plan.order.len(), plan.particles.max(100).ilog10());
        Self {
            stamps_away: (digits.max(3) - 2, digits * digits),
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
    /// Past the least distance it goes on only through the events that the stamp `moves`.
    pub(super) fn search(
        &mut self,
        plan: &Plan,
        origin: usize,
        stamps: &[Option<f64>],
        moves: impl Fn(usize) -> bool,
    ) {
        for &event in &self.found[..self.count] {
            self.is_found[event] = false;
        }
        (self.found[0], self.is_found[origin], self.count) = (origin, true, 1);
        let mut level = 0..1;
        for away in 0..self.stamps_away.1 {
            for index in level.clone() {
                // Nothing is learnt through a known input, however much it feeds.
                let event = self.found[index];
                let is_known_input = stamps[event].is_some() && plan.links[event].is_empty();
                let goes_on = || away < self.stamps_away.0 || moves(event);
                if away == 0 || self.screens[event] && !is_known_input && goes_on() {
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
