//! What fires in a step of the stepped clock.

use rand::Rng;

use super::agenda::Agenda;
use super::cohort::Cohort;
use super::conflict::Conflict;
use super::enabling::Enabling;
use super::marks::Marks;
use super::plan::Watcher;
use super::timers::Timer;
use crate::clock::count;
use crate::{Error, Marking, Net, Part};

/// The timers of a run, which count in steps and fractions of one.
#[derive(Clone, Debug)]
pub(super) struct Rounds {
    pub(super) enabling: Enabling,
    timers: Vec<Timer>,
    /// The delays that run on several servers.
    running: u64,
    cohorts: Vec<Cohort>,
    /// A slot for each timer, and then one for each cohort's next draw.
    agenda: Agenda,
    conflict: Conflict,
    /// The transitions to judge in the next marking.
    stale: Marks,
    stale_cohorts: Marks,
    /// When the last choice was made.
    before: f64,
}

impl Rounds {
    pub(super) fn new(net: &Net) -> Self {
        let (plan, transitions) = (&net.plan, net.transitions());
        let mut stale = Marks::default();
        (0..transitions.len()).for_each(|index| stale.mark(index));
        Self {
            enabling: Enabling::new(net),
            timers: (plan.timed.iter().map(|&i| Timer::new(&transitions[i]))).collect(),
            running: 0,
            cohorts: plan.rosters.iter().map(Cohort::new).collect(),
            agenda: Agenda::new(plan.timed.len() + plan.rosters.len()),
            conflict: Conflict::new(net),
            stale,
            stale_cohorts: Marks::default(),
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
        plan.polled.iter().for_each(|&index| self.stale.mark(index));
        while let Some(index) = self.enabling.ring(net, marking.tick.t) {
            self.stale.mark(index);
        }
        while let (due, slot) = self.agenda.first()
            && due <= now
        {
            self.agenda.set(slot, f64::INFINITY, 0);
            match plan.timed.get(slot) {
                Some(&index) => self.stale.mark(index),
                None => self.stale_cohorts.mark(slot - plan.timed.len()),
            }
        }

        for position in 0..self.stale_cohorts.marked().len() {
            self.halt(self.stale_cohorts.marked()[position], marking, now);
        }
        for position in 0..self.stale.take() {
            self.review(self.stale.taken(position), marking, now, rng)?;
        }
        for position in 0..self.stale_cohorts.take() {
            self.muster(self.stale_cohorts.taken(position), marking, now, rng);
        }
        self.before = now;

        self.conflict.settle(net, &marking.tokens, fired, rng);
        for slot in fired.iter().filter_map(|&index| plan.entries[index].timer) {
            self.timers[slot].finish(&mut self.running);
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
                match *watcher {
                    Watcher::Transition(index) => self.stale.mark(index as usize),
                    Watcher::Cohort(cohort) => self.stale_cohorts.mark(cohort as usize),
                    Watcher::Switch(_) => {}
                }
            }
        }
    }

    /// Judges a transition, and has it claim its tokens if its delay has passed.
    fn review(
        &mut self,
        index: usize,
        marking: &Marking<'_>,
        now: f64,
        rng: &mut impl Rng,
    ) -> Result<(), Error> {
        let (net, tick) = (marking.net(), marking.tick);
        let (transition, entry) = (&net.transitions()[index], &net.plan.entries[index]);
        let mut is_enabled = self.enabling.judge(index, marking, tick, rng)?;
        let Some(slot) = entry.timer else {
            if is_enabled {
                self.claim(index, net, now, now, None);
            }
            return Ok(());
        };
        if let Some((cohort, member)) = entry.cohort {
            is_enabled = self.cohorts[cohort as usize].enlist(member as usize, is_enabled);
            self.stale_cohorts.mark(cohort as usize);
        }
        let timer = &mut self.timers[slot];
        let was_due = timer.due();
        let end = |left: Option<f64>| {
            let steps = left.unwrap_or_else(|| net.clock.steps(transition.draw_delay(rng)));
            end(now, steps)
        };
        let busy = transition.busy_servers(is_enabled, &marking.tokens);
        timer
            .keep(transition, busy, &mut self.running, now, end)
            .map_err(|fault| fault.in_step(tick.k, net.transition_site(index, Part::Servers)))?;
        let due = timer.due();
        // A timer that has ended is off the agenda, and one that runs is on it.
        let listed = |due: f64| if due > now { due } else { f64::INFINITY };
        if listed(due) != listed(was_due) || timer.has_servers() {
            self.agenda.set(slot, listed(due), 0);
        }
        if due <= now {
            self.claim(index, net, due, now, None);
        }
        Ok(())
    }

    /// Enters a transition whose delay ended at `due`. It stays stale, whether it wins or not.
    #[inline]
    fn claim(&mut self, index: usize, net: &Net, due: f64, now: f64, lot: Option<f64>) {
        // Having lost an earlier conflict gives no advantage, or weights would mean little.
        let is_new = due > self.before;
        let lead = if is_new { now - due } else { 0.0 };
        let transition = &net.transitions()[index];
        (self.conflict).claim(index, transition, lead, lot.filter(|_| is_new));
        self.stale.mark(index);
    }

    /// Stops the delays of a cohort whose need is unmet. Delays of zero start afresh in each step.
    fn halt(&mut self, cohort: usize, marking: &Marking<'_>, now: f64) {
        let plan = &marking.net().plan;
        let roster = &plan.rosters[cohort];
        if roster.constant == Some(0.0) || !roster.need.is_met(&marking.tokens) {
            for &member in self.cohorts[cohort].switch(false, now) {
                let slot = plan.slot(roster.members[member]);
                self.timers[slot].set(f64::INFINITY);
                self.agenda.set(slot, f64::INFINITY, 0);
            }
        }
    }

    /// Draws the delays of a cohort that have ended, until the rest could win no token.
    ///
    /// A member with no other rival either fires or finds the shared place empty. So once there is
    /// such a claim for each firing that the place allows, whoever comes after them must lose.
    fn muster(&mut self, cohort: usize, marking: &Marking<'_>, now: f64, rng: &mut impl Rng) {
        let (net, plan) = (marking.net(), &marking.net().plan);
        let (roster, need) = (&plan.rosters[cohort], plan.rosters[cohort].need);
        if need.is_met(&marking.tokens) {
            self.cohorts[cohort].switch(true, now);
        }
        let ends = |(start, delay)| end(start, net.clock.steps(delay)).min(f64::MAX);
        let mut firings = if roster.takes {
            marking.tokens[need.place] / need.least
        } else {
            u64::MAX
        };
        let mut longest = 0.0;
        while (self.cohorts[cohort].soonest(roster)).is_some_and(|soonest| ends(soonest) <= now)
            && (firings > 0 || !self.cohorts[cohort].outlasts(longest))
            && let Some(drawn) = self.cohorts[cohort].draw(roster, net, rng)
        {
            let (index, due) = (drawn.transition, ends((drawn.start, drawn.delay)));
            self.timers[plan.slot(index)].set(due);
            if due > now {
                self.agenda.set(plan.slot(index), due, 0);
                continue;
            }
            self.claim(index, net, due, now, drawn.lot);
            if firings > 0 && drawn.is_in_order && due > self.before && plan.is_unrivalled[index] {
                (firings, longest) = (firings - 1, drawn.delay.max(longest));
            }
        }
        let next = self.cohorts[cohort].soonest(roster);
        (self.agenda).set(
            plan.timed.len() + cohort,
            next.map_or(f64::INFINITY, ends),
            0,
        );
        if roster.constant == Some(0.0) && self.cohorts[cohort].has_timers() {
            self.stale_cohorts.mark(cohort);
        }
    }
}

/// The end of a delay of so many `steps`. However short, one that is not zero lasts until the next
/// marking.
fn end(start: f64, steps: f64) -> f64 {
    (start + steps).max(if steps > 0.0 { start.next_up() } else { start })
}
