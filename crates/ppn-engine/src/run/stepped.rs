//! What fires in a step of the stepped clock.

use rand::Rng;

use super::agenda::Agenda;
use super::conflict::Conflict;
use super::enabling::Enabling;
use super::plan::Watcher;
use super::timers::Timer;
use crate::clock::count;
use crate::{Error, Marking, Net, Part};

/// The timers of a run, which count in steps and fractions of one.
#[derive(Clone, Debug)]
pub(super) struct Rounds {
    pub(super) enabling: Enabling,
    timers: Vec<Timer>,
    agenda: Agenda,
    conflict: Conflict,
    /// The transitions to judge in the next marking.
    stale: Vec<usize>,
    is_stale: Vec<bool>,
    /// When the last choice was made.
    before: f64,
}

impl Rounds {
    pub(super) fn new(net: &Net) -> Self {
        let (timed, transitions) = (&net.plan.timed, net.transitions());
        Self {
            enabling: Enabling::new(net),
            timers: timed.iter().map(|&i| Timer::new(&transitions[i])).collect(),
            agenda: Agenda::new(timed.len()),
            conflict: Conflict::new(net),
            stale: (0..transitions.len()).collect(),
            is_stale: vec![true; transitions.len()],
            before: -1.0,
        }
    }

    /// Replaces the transitions in `fired`, which led to `marking`, with those that fire from it.
    #[inline(never)]
    pub(super) fn choose(
        &mut self,
        marking: &Marking<'_>,
        fired: &mut Vec<usize>,
        rng: &mut impl Rng,
    ) -> Result<(), Error> {
        let (net, plan) = (marking.net(), &marking.net().plan);
        let now = net.clock.steps(marking.tick.t);
        self.follow(net, fired);
        plan.polled.iter().for_each(|&index| self.mark(index));
        while let Some(index) = self.enabling.ring(net, marking.tick.t) {
            self.mark(index);
        }
        while let (due, slot) = self.agenda.first()
            && due <= now
        {
            self.agenda.set(slot, f64::INFINITY, 0);
            self.mark(plan.timed[slot]);
        }

        // Whatever claims its tokens stays stale, whether it wins them or not.
        let mut kept = 0;
        for position in 0..self.stale.len() {
            let index = self.stale[position];
            self.is_stale[index] = self.review(index, marking, now, rng)?;
            self.stale[kept] = index;
            kept += usize::from(self.is_stale[index]);
        }
        self.stale.truncate(kept);
        self.before = now;

        self.conflict.settle(net, &marking.tokens, fired, rng);
        for slot in fired.iter().filter_map(|&index| plan.entries[index].timer) {
            self.timers[slot].finish();
        }
        Ok(())
    }

    /// How many steps from `marking` on are sure to fire nothing, once the choice is made.
    /// `None` if no step will ever fire anything.
    pub(super) fn idle_steps(&self, marking: &Marking<'_>, has_readings: bool) -> Option<u64> {
        let net = marking.net();
        let could_fire = |&index: &usize| {
            let transition = &net.transitions()[index];
            (has_readings || transition.sensor().is_none())
                && transition.has_concession(&marking.tokens)
        };
        if !self.stale.is_empty() || net.plan.polled.iter().any(could_fire) {
            return Some(0);
        }
        let alarm = net.clock.steps(self.enabling.alarm()).floor();
        let next = self.agenda.first().0.ceil().min(alarm);
        (next < f64::INFINITY).then(|| count(next - self.before.floor()))
    }

    /// Has whatever the `fired` transitions can affect judged again.
    #[inline]
    pub(super) fn follow(&mut self, net: &Net, fired: &[usize]) {
        for place in fired.iter().flat_map(|&index| net.effects.changes(index)) {
            for watcher in &net.plan.watchers[place] {
                if let Watcher::Transition(index) = *watcher {
                    self.mark(index as usize);
                }
            }
        }
    }

    fn mark(&mut self, index: usize) {
        if !std::mem::replace(&mut self.is_stale[index], true) {
            self.stale.push(index);
        }
    }

    /// Judges a transition, and has it claim its tokens if its delay has passed. Says if it did.
    fn review(
        &mut self,
        index: usize,
        marking: &Marking<'_>,
        now: f64,
        rng: &mut impl Rng,
    ) -> Result<bool, Error> {
        let (net, tick) = (marking.net(), marking.tick);
        let transition = &net.transitions()[index];
        let is_enabled = self.enabling.judge(index, marking, tick, rng)?;
        let Some(slot) = net.plan.entries[index].timer else {
            if is_enabled {
                self.conflict.claim(index, transition, 0.0);
            }
            return Ok(is_enabled);
        };
        let timer = &mut self.timers[slot];
        let was_due = timer.due();
        let end = |left: Option<f64>| {
            let steps = left.unwrap_or_else(|| net.clock.steps(transition.draw_delay(rng)));
            // However short, a delay that is not zero lasts until the next marking.
            (now + steps).max(if steps > 0.0 { now.next_up() } else { now })
        };
        timer
            .keep(transition, is_enabled, &marking.tokens, now, end)
            .map_err(|fault| fault.in_step(tick.k, net.transition_site(index, Part::Servers)))?;
        let due = timer.due();
        if due <= now {
            // Having lost an earlier conflict gives no advantage, or weights would mean little.
            let lead = if due > self.before { now - due } else { 0.0 };
            self.conflict.claim(index, transition, lead);
        }
        // A timer that has ended is off the agenda, and one that runs is on it.
        let listed = |due: f64| if due > now { due } else { f64::INFINITY };
        if listed(due) != listed(was_due) || self.timers[slot].has_servers() {
            self.agenda.set(slot, listed(due), 0);
        }
        Ok(due <= now)
    }
}
