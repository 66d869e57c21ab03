//! Delays that one shared need starts and stops together.
//!
//! When a crew comes free, all the n repairs that wait for it start their delays, and all but one
//! are forgotten when it is taken. So only the first to end is drawn, and the next if it comes to
//! that. On the scale of its own cumulative hazard each delay is a unit exponential, and n of those
//! come in order with independent gaps of rate n, n − 1, … (Rényi, *On the theory of order
//! statistics*). Like delays end in that order. Unlike ones are drawn in it until none that is left
//! could end first, even if it had the quickest law.

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use super::roster::{Roster, delay_at};
use crate::Net;

/// The delay of a member, which now needs a timer.
pub(super) struct Drawn {
    pub(super) transition: usize,
    pub(super) start: f64,
    pub(super) delay: f64,
    /// Whether it was drawn in the order of the hazards. A few that start together are not.
    pub(super) is_in_order: bool,
    /// Constant delays all tie, and then the hazard serves as the lot.
    pub(super) lot: Option<f64>,
}

/// The members of a cohort that have all their other needs, in a run.
#[derive(Clone, Debug, Default)]
pub(super) struct Cohort {
    /// First those with no timer: all of them while the shared need is unmet, and otherwise those
    /// not yet drawn. Then the drawn ones, and those that came after the start.
    ready: Vec<usize>,
    undrawn: usize,
    /// Where each member is in `ready`.
    positions: Vec<Option<usize>>,
    /// Since when the shared need is met.
    start: Option<f64>,
    /// The member with the shortest delay of those drawn since the last such one stopped, and that
    /// delay.
    leader: Option<(usize, f64)>,
    /// The cumulative hazard of the last draw.
    hazard: f64,
    /// What that shows every undrawn delay to last.
    floor: Option<f64>,
}

impl Cohort {
    pub(super) fn new(roster: &Roster) -> Self {
        Self {
            positions: vec![None; roster.members.len()],
            ..Self::default()
        }
    }

    /// Notes whether a member has its other needs, and says whether it must keep a timer.
    pub(super) fn enlist(&mut self, member: usize, is_ready: bool) -> bool {
        match (self.positions[member], is_ready) {
            (None, true) => {
                self.positions[member] = Some(self.ready.len());
                self.ready.push(member);
                self.undrawn += usize::from(self.start.is_none());
            }
            (Some(mut position), false) => {
                if position < self.undrawn {
                    position = self.single_out(position);
                }
                self.swap(position, self.ready.len() - 1);
                self.ready.pop();
                self.positions[member] = None;
                self.release(member);
            }
            _ => {}
        }
        self.positions[member].is_some_and(|position| position >= self.undrawn)
    }

    /// Notes that a member's delay is over.
    pub(super) fn release(&mut self, member: usize) {
        self.leader.take_if(|leader| leader.0 == member);
    }

    /// Notes whether the shared need is met at `now`, and gives the members whose timers must stop.
    pub(super) fn switch(&mut self, is_met: bool, now: f64) -> &[usize] {
        if is_met {
            self.start.get_or_insert(now);
            return &[];
        }
        (self.start, self.leader, self.hazard, self.floor) = (None, None, 0.0, None);
        &self.ready[std::mem::replace(&mut self.undrawn, self.ready.len())..]
    }

    /// Whether any member keeps a timer.
    pub(super) fn has_timers(&self) -> bool {
        self.undrawn < self.ready.len()
    }

    /// Whether no undrawn delay is shorter than `delay`.
    pub(super) fn outlasts(&self, delay: f64) -> bool {
        self.floor.is_some_and(|floor| floor >= delay)
    }

    /// Whether a running timer ends before any undrawn delay can.
    pub(super) fn is_led(&self) -> bool {
        self.leader.is_some_and(|(_, delay)| self.outlasts(delay))
    }

    /// When the undrawn delays started, and the least that they last, if any run.
    pub(super) fn soonest(&self, roster: &Roster) -> Option<(f64, f64)> {
        let start = self.start.filter(|_| self.undrawn > 0)?;
        Some((
            start,
            roster.constant.or(self.floor).unwrap_or(0.0).max(0.0),
        ))
    }

    /// Draws the next delay, if any that runs is undrawn.
    pub(super) fn draw(&mut self, roster: &Roster, net: &Net, rng: &mut impl Rng) -> Option<Drawn> {
        let start = self.start.filter(|_| self.undrawn > 0)?;
        let is_in_order = self.hazard > 0.0 || self.undrawn >= roster.min_size();
        let (member, delay) = if is_in_order {
            self.hazard += rng.sample::<f64, _>(Exp1) / self.undrawn as f64;
            let position = self.single_out(rng.random_range(0..self.undrawn));
            let member = self.ready[position];
            let delay = delay_at(&net.transitions()[roster.members[member]], self.hazard);
            self.floor = roster.floor(self.hazard, net).or(Some(delay));
            if self.leader.is_none_or(|(_, shortest)| delay < shortest) {
                self.leader = Some((member, delay));
            }
            (member, delay)
        } else {
            self.undrawn -= 1;
            let member = self.ready[self.undrawn];
            (
                member,
                net.transitions()[roster.members[member]].draw_delay(rng),
            )
        };
        Some(Drawn {
            transition: roster.members[member],
            start,
            delay,
            is_in_order,
            lot: (is_in_order && roster.constant.is_some()).then_some(self.hazard),
        })
    }

    /// Moves a member from among those with no timer, and gives its new position.
    fn single_out(&mut self, position: usize) -> usize {
        self.undrawn -= 1;
        self.swap(position, self.undrawn);
        self.undrawn
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.ready.swap(a, b);
        self.positions[self.ready[a]] = Some(a);
        self.positions[self.ready[b]] = Some(b);
    }
}
