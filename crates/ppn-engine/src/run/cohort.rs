//! Like delays that one shared need starts and stops together.
//!
//! When a crew comes free, all the n repairs that wait for it start their delays, and all but one
//! are forgotten when it is taken. So only the first to end is drawn, and the next if it comes to
//! that. On the scale of the cumulative hazard, n like delays are unit exponentials, whose order
//! statistics have independent gaps of rate n, n − 1, … (Rényi, *On the theory of order statistics*).

use std::collections::{BTreeMap, HashMap};

use particle_density::Distribution;
use rand::{Rng, RngExt};
use rand_distr::Exp1;

use super::runners::can_tie;
use crate::net::Need;
use crate::{Memory, Servers, Transition};

/// Fewer delays than this are quicker to draw one by one.
const MIN_SIZE: usize = 8;

/// Sorts `timed` transitions that tokens alone enable into cohorts: a need, and who shares it.
pub(super) fn gather<'a>(
    timed: impl Iterator<Item = (usize, &'a Transition)>,
) -> Vec<(Need, Vec<usize>)> {
    let fit: Vec<_> = timed
        .filter(|(_, t)| t.servers() == Servers::Finite(1) && t.memory() == Memory::Enabling)
        .filter_map(|(index, transition)| Some((index, transition, transition.delay()?)))
        .filter(|(.., law)| matches!(law, Distribution::Constant(_)) || !can_tie(law))
        .collect();
    let mut sharers = HashMap::<Need, usize>::new();
    for need in fit.iter().flat_map(|(_, transition, _)| &transition.needs) {
        *sharers.entry(*need).or_default() += 1;
    }
    let mut cohorts = BTreeMap::<_, (&Distribution, Vec<usize>)>::new();
    for (index, transition, law) in fit {
        let Some(&need) = transition.needs.iter().max_by_key(|need| sharers[need]) else {
            continue;
        };
        let figures = [law.mean(), law.variance(), transition.weight()].map(f64::to_bits);
        let cohort = cohorts.entry((need, transition.priority(), figures));
        let (first, members) = cohort.or_insert((law, Vec::new()));
        members.extend((*first == law).then_some(index));
    }
    let cohorts = cohorts.into_iter().map(|(key, (_, all))| (key.0, all));
    cohorts.filter(|(_, all)| all.len() >= MIN_SIZE).collect()
}

/// The members of a cohort that have all their other needs, in a run.
#[derive(Clone, Debug, Default)]
pub(super) struct Cohort {
    /// First those with no timer: all of them while the shared need is unmet, and otherwise those
    /// whose delays end after the leader's. Then the leader, and those that came after the start.
    ready: Vec<usize>,
    undrawn: usize,
    /// Where each member is in `ready`.
    positions: Vec<Option<usize>>,
    /// Since when the shared need is met.
    start: Option<f64>,
    leader: Option<usize>,
    /// The cumulative hazard at the end of the leader's delay.
    hazard: f64,
}

impl Cohort {
    pub(super) fn new(size: usize) -> Self {
        Self {
            positions: vec![None; size],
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
        self.leader.take_if(|leader| *leader == member);
    }

    /// Notes whether the shared need is met at `now`, and gives the members whose timers must stop.
    pub(super) fn switch(&mut self, is_met: bool, now: f64) -> &[usize] {
        if is_met {
            self.start.get_or_insert(now);
            return &[];
        }
        (self.start, self.leader, self.hazard) = (None, None, 0.0);
        &self.ready[std::mem::replace(&mut self.undrawn, self.ready.len())..]
    }

    /// Gives a member that needs a timer, with the start of its delay. A new leader comes with the
    /// hazard at its end. If only a few start together, each comes in turn, with none.
    pub(super) fn elect(&mut self, rng: &mut impl Rng) -> Option<(usize, f64, Option<f64>)> {
        let start = (self.start).filter(|_| self.leader.is_none() && self.undrawn > 0)?;
        if self.hazard == 0.0 && self.undrawn < MIN_SIZE {
            self.undrawn -= 1;
            return Some((self.ready[self.undrawn], start, None));
        }
        self.hazard += rng.sample::<f64, _>(Exp1) / self.undrawn as f64;
        let position = self.single_out(rng.random_range(0..self.undrawn));
        self.leader = Some(self.ready[position]);
        Some((self.ready[position], start, Some(self.hazard)))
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
