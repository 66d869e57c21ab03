//! The delays that need timers on the continuous clock, and which of them ends first.

use particle_density::Distribution;
use rand::{Rng, RngExt};
use rand_distr::Exp1;

use super::agenda::Agenda;
use super::cohort::Cohort;
use super::timers::Timer;
use crate::{Fault, Net};

/// The relative error that a time may have gathered from thousands of sums.
const ROUNDING: f64 = 1e-12;

/// Whether delays of this law can end together with others.
pub(super) fn can_tie(law: &Distribution) -> bool {
    !law.has_density() || law.support().0 < 0.0
}

/// A timer, and its standing among those that end at the same time.
#[derive(Clone, Debug)]
struct Runner {
    timer: Timer,
    can_tie: bool,
    /// The time that the agenda has for it, or NaN once that has come.
    listed: f64,
    /// Its last lot, and the time that it was drawn for.
    lot: (f64, f64),
}

/// By the slot of each transition in [`Plan::timed`](super::Plan::timed).
#[derive(Clone, Debug)]
pub(super) struct Runners {
    slots: Vec<Runner>,
    agenda: Agenda,
    cohorts: Vec<Cohort>,
    /// The delays that run on several servers.
    running: u64,
    /// The slot whose delay ended, until it is timed again.
    finished: Option<usize>,
    /// The last time to which the delays that end a rounding error later were drawn in.
    rallied: f64,
}

impl Runners {
    pub(super) fn new(net: &Net) -> Self {
        let runner = |&index: &usize| {
            let transition = &net.transitions()[index];
            Runner {
                timer: Timer::new(transition),
                can_tie: transition.delay().is_some_and(can_tie),
                listed: f64::INFINITY,
                lot: (0.0, f64::NAN),
            }
        };
        Self {
            slots: net.plan.timed.iter().map(runner).collect(),
            agenda: Agenda::new(net.plan.timed.len()),
            cohorts: net.plan.rosters.iter().map(Cohort::new).collect(),
            running: 0,
            finished: None,
            rallied: f64::NAN,
        }
    }

    /// When the first delay ends, or infinity if none runs.
    #[inline]
    pub(super) fn due(&self) -> f64 {
        self.agenda.first().0
    }

    /// Ends the first delay, and gives its transition, which must then be [timed](Self::time).
    #[inline]
    pub(super) fn finish(&mut self, net: &Net, rng: &mut impl Rng) -> usize {
        let (due, mut slot) = self.agenda.first();
        if self.slots[slot].can_tie && due != self.rallied {
            slot = self.rally(due, net, rng);
        }
        self.slots[slot].timer.finish(&mut self.running);
        self.slots[slot].listed = f64::NAN;
        self.finished = Some(slot);
        net.plan.timed[slot]
    }

    /// Whether a transition has yet to be timed since its delay ended.
    #[inline]
    pub(super) fn has_finished(&self) -> bool {
        self.finished.is_some()
    }

    /// Keeps as many delays of the transition in `slot` running as it has servers for.
    #[inline]
    pub(super) fn time(
        &mut self,
        slot: usize,
        mut is_enabled: bool,
        net: &Net,
        tokens: &[u64],
        now: f64,
        rng: &mut impl Rng,
    ) -> Result<(), Fault> {
        let index = net.plan.timed[slot];
        let has_fired = self.finished.take_if(|last| *last == slot).is_some();
        let seat = net.plan.entries[index].cohort;
        if let Some((cohort, member)) = seat {
            let cohort = &mut self.cohorts[cohort as usize];
            if has_fired {
                cohort.release(member as usize);
            }
            is_enabled = cohort.enlist(member as usize, is_enabled);
        }
        let (transition, runner) = (&net.transitions()[index], &mut self.slots[slot]);
        let busy = transition.busy_servers(is_enabled, tokens);
        runner
            .timer
            .keep(transition, busy, &mut self.running, now, |left| {
                let end = now + left.unwrap_or_else(|| transition.draw_delay(rng));
                snapped(end, runner.can_tie, net, now)
            })?;
        self.list(slot, net, now, None, rng);
        if let Some((cohort, _)) = seat {
            self.switch(cohort as usize, net, tokens, now, rng);
        }
        Ok(())
    }

    /// Brings a cohort up to date with its shared need, and starts the timers that it needs.
    #[inline(never)]
    pub(super) fn switch(
        &mut self,
        cohort: usize,
        net: &Net,
        tokens: &[u64],
        now: f64,
        rng: &mut impl Rng,
    ) {
        let roster = &net.plan.rosters[cohort];
        for &member in self.cohorts[cohort].switch(roster.need.is_met(tokens), now) {
            let slot = net.plan.slot(roster.members[member]);
            self.slots[slot].timer.set(f64::INFINITY);
            self.slots[slot].listed = f64::INFINITY;
            self.agenda.set(slot, f64::INFINITY, 0);
        }
        while !self.cohorts[cohort].is_led()
            && let Some(drawn) = self.cohorts[cohort].draw(roster, net, rng)
        {
            let slot = net.plan.slot(drawn.transition);
            let runner = &mut self.slots[slot];
            let end = snapped(drawn.start + drawn.delay, runner.can_tie, net, now);
            runner.timer.set(end.clamp(now, f64::MAX));
            self.list(slot, net, now, drawn.lot, rng);
        }
    }

    /// Has the delays that only rounding parts from `due` end then too, and gives the first.
    ///
    /// Sums of constant delays from a random time lie on no grid to which they could be snapped.
    #[inline(never)]
    fn rally(&mut self, due: f64, net: &Net, rng: &mut impl Rng) -> usize {
        self.rallied = due;
        for slot in self.agenda.between(due, due + slack(due, net)) {
            let lot = self.slots[slot].lot.0 * net.transitions()[net.plan.timed[slot]].weight();
            self.list(slot, net, due, Some(lot), rng);
        }
        self.agenda.first().1
    }

    /// Puts the first delay of a timer on the agenda. Its `lot` in a tie is drawn, unless given.
    #[inline]
    fn list(&mut self, slot: usize, net: &Net, now: f64, lot: Option<f64>, rng: &mut impl Rng) {
        let runner = &mut self.slots[slot];
        let mut due = runner.timer.due();
        if runner.can_tie && due <= now + slack(now, net) {
            due = now;
        }
        if due == runner.listed {
            return;
        }
        let has_fired = std::mem::replace(&mut runner.listed, due).is_nan();
        let mut order = 0;
        if runner.can_tie && due < f64::INFINITY {
            let transition = &net.transitions()[net.plan.timed[slot]];
            // The least of exponential lots falls to each in proportion to its rate. A rival's lot
            // is known to exceed the last winner's, so that one's next server starts from there.
            let is_next = has_fired && runner.lot.1 == due;
            let start = if is_next { runner.lot.0 } else { 0.0 };
            let lot = lot.unwrap_or_else(|| rng.sample(Exp1));
            runner.lot = (start + lot / transition.weight(), due);
            let priorities = &net.plan.priorities;
            let above =
                priorities.len() - priorities.partition_point(|&p| p <= transition.priority());
            let bits = priorities.len().ilog2();
            order = (above as u64) << (63 - bits) | runner.lot.0.to_bits() >> bits;
        }
        self.agenda.set(slot, due, order);
    }
}

/// The end of a delay, on the decimal grid if it can tie and only rounding keeps it off.
#[inline]
fn snapped(end: f64, can_tie: bool, net: &Net, now: f64) -> f64 {
    if can_tie {
        net.plan.grid.snap(end).max(now)
    } else {
        end
    }
}

/// How much later than `time` a delay can end and still tie. No constant delay is lost in it.
fn slack(time: f64, net: &Net) -> f64 {
    (ROUNDING * time).min(1e-3 * net.plan.shortest)
}
