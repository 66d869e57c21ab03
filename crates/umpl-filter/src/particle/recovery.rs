//! Stamps that no particle explains: setting them aside, or moving the particles to them.

use super::plan::{Link, Plan};
use super::update::Update;
use super::weights::Stamp;
use crate::Status;
use crate::state::{Persist, Tape};

/// The most stamps of one event that are set aside in a row.
const PATIENCE: usize = 2;

/// How a stamp lies to the particles' blind draws of its event.
#[derive(Clone, Copy, Debug)]
pub(super) struct Miss {
    /// How late it is for their mean.
    lateness: f64,
    /// The same in standard deviations.
    pub(super) score: f64,
    /// Whether it is later than them all, by more than rounding.
    is_beyond: bool,
    pub(super) is_impossible: bool,
}

/// A lasting delay that was followed lately. A breakdown reaches one stamped event after another.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Jump {
    lateness: f64,
    rows_left: usize,
}

impl Jump {
    /// For how many rows it vouches for a stamp that is about as late.
    const ROWS: usize = 8;

    pub(super) fn age(&mut self) {
        self.rows_left = self.rows_left.saturating_sub(1);
    }
}

impl Persist for Jump {
    fn persist(&mut self, tape: &mut Tape) {
        tape.float(&mut self.lateness);
        tape.index(&mut self.rows_left, Self::ROWS + 1);
    }
}

/// How the last stamps of an event fared.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Record {
    /// How many in a row were set aside.
    refusals: usize,
    /// How late the last one was, if it was set aside or later than every particle; otherwise 0.
    lateness: f64,
}

impl Record {
    /// Whether to believe a stamp. An impossible one is believed if it repeats the miss of the one
    /// before or a recent jump, or undoes one that was believed, or if too many have been set aside.
    pub(super) fn admits(&mut self, miss: Miss, jump: &mut Jump) -> bool {
        let expected = if self.refusals > 0 {
            self.lateness
        } else {
            -self.lateness
        };
        let repeats = |other: f64| (miss.lateness - other).abs() < 0.5 * other.abs();
        let is_confirmed = repeats(expected) || jump.rows_left > 0 && repeats(jump.lateness);
        let admits = !miss.is_impossible || is_confirmed || self.refusals >= PATIENCE;
        if miss.is_impossible && is_confirmed && miss.lateness > 0.0 {
            (jump.lateness, jump.rows_left) = (miss.lateness, Jump::ROWS);
        }
        *self = Self {
            refusals: if admits { 0 } else { self.refusals + 1 },
            lateness: if miss.is_impossible || miss.is_beyond {
                miss.lateness
            } else {
                0.0
            },
        };
        admits
    }
}

impl Persist for Record {
    fn persist(&mut self, tape: &mut Tape) {
        tape.index(&mut self.refusals, PATIENCE + 1);
        tape.float(&mut self.lateness);
    }
}

impl Update {
    /// Compares a stamp with the blind draws of its event.
    pub(super) fn measure(&self, plan: &Plan, event: usize, stamp: Stamp) -> Miss {
        let firing = self.cloud.firing(event, 0);
        let (draws, links) = (&firing.times, plan.links[event].iter());
        let starts = links.map(|link| self.cloud.entered(link).deviation());
        // Few particles can all be off together, by more than their spread shows.
        let blur = plan.scale * (2.0 + 30.0 / (plan.particles as f64).sqrt().max(3.0));
        let doubt = starts.fold(0.0, f64::max);
        let is_drawn = |link: &Link| self.cloud.firing(link.from, link.tokens).room.late > 0.0;
        let blur = if plan.links[event].iter().any(is_drawn) {
            blur
        } else {
            0.05 * plan.scale
        };
        let margin = 3.0 * doubt + blur + 2.0 * stamp.tolerance;
        let possible =
            draws.low - firing.room.early - margin..=draws.high + firing.room.late + margin;
        let lateness = stamp.time - draws.mean();
        let is_met = lateness.abs() <= stamp.tolerance;
        Miss {
            lateness,
            score: if is_met {
                0.0
            } else {
                lateness / draws.deviation()
            },
            is_beyond: stamp.time > draws.high + 2.0 * stamp.tolerance,
            is_impossible: !possible.contains(&stamp.time),
        }
    }

    /// Keeps the particles whose blind draws came nearest a stamp, and moves their hidden causes by
    /// what they still miss. Returns the density of the draws around the stamp.
    pub(super) fn recover(&mut self, plan: &Plan, event: usize, stamp: Stamp, miss: Miss) -> f64 {
        let nearby = self.keep_nearest(plan, event, stamp);
        let draws = &self.cloud.firing(event, 0).times;
        self.scratch.copy_from_slice(&draws.values);
        if miss.is_impossible && miss.lateness < 0.0 {
            self.set_back(plan, event, stamp.time, miss.lateness);
        }
        // A stamp later than all draws needs a hidden cause, even one that seemed to have slack.
        let links = &plan.links[event];
        let is_hidden = |link: &&Link| self.cloud.entered(link).is_uncertain();
        if let Some((_, ready)) = self.latest(links.iter())
            && let Some((link, hidden_ready)) = self.latest(links.iter().filter(is_hidden))
            && (miss.is_beyond || hidden_ready == ready)
            && !(miss.is_impossible && miss.lateness < 0.0)
        {
            let target = stamp.time + (ready - hidden_ready);
            self.shift_causes(plan, (link, event), target, miss.is_impossible);
        }
        self.cloud.write_waits(event, |waits, cloud| {
            for ((index, link), delays) in (0..).zip(links).zip(&mut waits.delays) {
                let starts = cloud.entered(link);
                let particles = starts.values.iter().zip(&waits.binders);
                for (delay, (start, &binder)) in delays.values.iter_mut().zip(particles) {
                    let most = stamp.time - start;
                    *delay = if binder == index {
                        most
                    } else {
                        delay.min(most)
                    };
                }
                delays.bound();
            }
        });
        nearby
    }

    fn keep_nearest(&mut self, plan: &Plan, event: usize, stamp: Stamp) -> f64 {
        let draws = &self.cloud.firing(event, 0).times;
        // Distances to a stamp far away would all round to the same.
        let target = stamp.time.clamp(draws.low, draws.high);
        for (distance, draw) in self.scratch.iter_mut().zip(&draws.values) {
            *distance = (draw - target).abs();
        }
        self.weights.values.copy_from_slice(&self.scratch);
        let rank = plan.particles.isqrt().min(plan.particles - 1);
        let radius = *self.scratch.select_nth_unstable_by(rank, f64::total_cmp).1;
        for weight in &mut self.weights.values {
            *weight = f64::from(weight.total_cmp(&radius).is_le());
        }
        self.resample(plan, plan.turns[event], (rank + 1) as f64);
        self.cloud.copy(event, 0..1, &self.copies);
        let width = 2.0 * (radius + (stamp.time - target).abs() + stamp.tolerance);
        (rank + 1) as f64 / plan.particles as f64 / width
    }

    /// The place whose token is ready last on average, and when.
    fn latest<'a>(&self, links: impl Iterator<Item = &'a Link>) -> Option<(&'a Link, f64)> {
        let ready = links.map(|link| (link, self.cloud.entered(link).mean() + link.delay.mean));
        ready.max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Moves the start of a link as far as takes each blind draw to `target`, and with it the
    /// hidden events of this row that it waited for, back to the last that a stamp vouches for.
    ///
    /// Any of them could have broken down. So a `breakdown` is not laid on one that its follower
    /// holds up, which catches up by itself and would pass a wrong delay upstream.
    fn shift_causes<'a>(
        &mut self,
        plan: &'a Plan,
        (mut link, mut follower): (&'a Link, usize),
        target: f64,
        breakdown: bool,
    ) {
        loop {
            let is_held_up = |other: &Link| other.from == follower && link.tokens == 0;
            if breakdown && plan.links[link.from].iter().any(is_held_up) {
                return;
            }
            let cause = self.latest(plan.links[link.from].iter());
            self.shift(link.from, link.tokens, target);
            match cause {
                Some((next, _))
                    if link.tokens == 0
                        && next.tokens == 0
                        && self.cloud.entered(next).is_uncertain()
                        && !self.is_vouched_for(plan, next.from) =>
                {
                    (link, follower) = (next, link.from);
                }
                _ => return,
            }
        }
    }

    /// Whether a sensor on an event was believed in this row. Such sensors come straight after it.
    fn is_vouched_for(&self, plan: &Plan, event: usize) -> bool {
        let later = plan.order[plan.turns[event] + 1..].iter();
        later
            .take_while(|&&other| plan.graph.outgoing(other).len() == 0)
            .any(|&sensor| self.cloud.firing(sensor, 0).status == Status::Observed)
    }

    /// After a clock is set back, or a wrong late stamp was believed, moves back the causes of the
    /// stamp and all else in reach that is too late for it. A time that this leaves too early is
    /// soon mended by the maximum; one left too late never would be.
    fn set_back(&mut self, plan: &Plan, event: usize, time: f64, lateness: f64) {
        for index in 0..self.reach.events().len() {
            let other = self.reach.events()[index];
            let newest = usize::from(plan.turns[other] >= plan.turns[event]);
            for back in newest..plan.depths[other] {
                let mean = self.cloud.firing(other, back).times.mean();
                let is_cause = |link: &Link| {
                    (link.from, link.tokens) == (other, back) && mean + link.delay.mean > time
                };
                if mean > time - 0.5 * lateness || plan.links[event].iter().any(is_cause) {
                    self.shift(other, back, time);
                }
            }
        }
    }

    /// Adds to a firing, in each particle, what takes the blind draw in the scratch to `target`.
    fn shift(&mut self, event: usize, back: usize, target: f64) {
        let times = &mut self.cloud.firing_mut(event, back).times;
        for (time, draw) in times.values.iter_mut().zip(&self.scratch) {
            *time = (*time - draw) + target;
        }
        times.bound();
    }
}
