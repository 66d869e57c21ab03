//! What fires next on the continuous clock, and when.

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use super::agenda::Agenda;
use super::enabling::Enabling;
use super::lottery::Lottery;
use super::plan::{Watcher, rate};
use super::script::{LAST_STEP, Target};
use super::timers::Timer;
use crate::{Error, Fault, Marking, Net, Part, Tick, Transition};

/// The most firings at one instant, in a symbolic net and in one whose firings move particles.
const MAX_BURST: [u64; 2] = [10_000_000, 10_000];

/// Keeps count of the firings of a [sprint](Race::sprint).
pub(crate) trait Tally {
    /// Whether `transition` may fire from marking `k` at `time`. If so, it will.
    fn admit(&mut self, k: u64, transition: usize, time: f64) -> bool;

    /// Notes what `place` holds from `time` on.
    fn hold(&mut self, place: usize, tokens: f64, time: f64);
}

/// A timer, and its standing among those that end at the same time.
#[derive(Clone, Debug)]
struct Runner {
    timer: Timer,
    /// Whether its delays can end together with others.
    can_tie: bool,
    /// The time that the agenda has for it, or NaN once that has come.
    listed: f64,
    /// Its last lot, and the time that it was drawn for.
    lot: (f64, f64),
}

/// The race between the enabled transitions.
///
/// Immediate and exponential transitions need no memory, so the lottery draws among them, as in
/// Gillespie's direct method. The others keep timers.
#[derive(Clone, Debug)]
pub(super) struct Race {
    pub(super) enabling: Enabling,
    lottery: Lottery,
    runners: Vec<Runner>,
    agenda: Agenda,
    /// The transitions whose busy servers depend on places that only their gates watch.
    crowded: Vec<usize>,
    is_crowded: Vec<bool>,
    /// The first marking at the present time.
    burst_start: u64,
    max_burst: u64,
}

impl Race {
    pub(super) fn new(net: &Net) -> Self {
        let runner = |&index: &usize| {
            let transition = &net.transitions()[index];
            let delay = transition.delay();
            Runner {
                timer: Timer::new(transition),
                can_tie: delay.is_some_and(|law| !law.has_density() || law.support().0 < 0.0),
                listed: f64::INFINITY,
                lot: (0.0, f64::NAN),
            }
        };
        Self {
            enabling: Enabling::new(net),
            lottery: net.plan.layout.lottery.clone(),
            runners: net.plan.timed.iter().map(runner).collect(),
            agenda: Agenda::new(net.plan.timed.len()),
            crowded: Vec::new(),
            is_crowded: vec![false; net.transitions().len()],
            burst_start: 0,
            max_burst: MAX_BURST[usize::from(!net.numerical_places().is_empty())],
        }
    }

    /// Replaces the transition in `fired`, which led to `marking`, with the one that fires from it,
    /// and gives the time of that firing. If none ever does, the time is infinite.
    #[inline(always)]
    pub(super) fn choose(
        &mut self,
        marking: &Marking<'_>,
        fired: &mut Vec<usize>,
        rng: &mut impl Rng,
    ) -> Result<f64, Error> {
        match fired.pop() {
            Some(last) => self.follow(last, marking, rng)?,
            None if marking.tick.k == 0 => self.start(marking, rng)?,
            None => return Ok(f64::INFINITY),
        }
        let (transition, time) = self.next(marking, rng)?.unzip();
        fired.extend(transition);
        Ok(time.unwrap_or(f64::INFINITY))
    }

    /// Takes the firing `next`, and those after it, for as long as they have scripts and `tally`
    /// admits them. Gives the first that it did not take. The draws are those of single steps.
    #[inline(never)]
    pub(super) fn sprint(
        &mut self,
        mut next: Option<(usize, f64)>,
        marking: &mut Marking<'_>,
        tally: &mut impl Tally,
        rng: &mut impl Rng,
    ) -> Result<Option<(usize, f64)>, Error> {
        let scripts = &marking.net().plan.scripts;
        while let Some((transition, time)) = next
            && let script @ [_, ..] = scripts.of(transition)
            && self.crowded.is_empty()
            && marking.tick.k < LAST_STEP
            && tally.admit(marking.tick.k, transition, time)
        {
            let tokens = &mut *marking.tokens;
            for line in script {
                let place = line.place as usize;
                let held = tokens[place].cast_signed() + i64::from(line.gain);
                tokens[place] = held.cast_unsigned();
                tally.hold(place, held as f64, time);
                let is_met = (held < i64::from(line.threshold)) == line.wants_fewer;
                match line.target {
                    Target::Member(index) => self.lottery.enable(index as usize, is_met),
                    Target::Gate(gate) => self.lottery.set_gate(gate as usize, is_met),
                    Target::Nobody => {}
                }
            }
            (marking.tick.k, marking.tick.t) = (marking.tick.k + 1, time);
            next = self.next(marking, rng)?;
        }
        Ok(next)
    }

    /// The winner, unless it is one firing too many at this instant.
    #[inline(always)]
    fn next(
        &mut self,
        marking: &Marking<'_>,
        rng: &mut impl Rng,
    ) -> Result<Option<(usize, f64)>, Error> {
        let Some((transition, time)) = self.winner(marking, rng)? else {
            return Ok(None);
        };
        let Tick { k, t, .. } = marking.tick;
        if time > t {
            self.burst_start = k + 1;
        } else if k - self.burst_start >= self.max_burst {
            return Err(self.standstill(marking, transition));
        }
        Ok(Some((transition, time)))
    }

    #[cold]
    fn standstill(&self, marking: &Marking<'_>, transition: usize) -> Error {
        let fault = Fault::Standstill {
            time: marking.tick.t,
            firings: self.max_burst,
        };
        let site = marking.net().transition_site(transition, Part::Delay);
        fault.in_step(self.burst_start, site)
    }

    #[inline(never)]
    fn start(&mut self, marking: &Marking<'_>, rng: &mut impl Rng) -> Result<(), Error> {
        let plan = &marking.net().plan;
        for (gate, need) in plan.layout.gates.iter().enumerate() {
            self.lottery.set_gate(gate, need.is_met(&marking.tokens));
        }
        (0..plan.entries.len()).try_for_each(|index| self.review(index, marking, 0.0, rng))
    }

    /// Catches up with the firing of `last`.
    #[inline(always)]
    fn follow(
        &mut self,
        last: usize,
        marking: &Marking<'_>,
        rng: &mut impl Rng,
    ) -> Result<(), Error> {
        let (plan, tokens, now) = (&marking.net().plan, &*marking.tokens, marking.tick.t);
        let entry = &plan.entries[last];
        for &place in &entry.changes {
            for watcher in &plan.watchers[place] {
                match *watcher {
                    Watcher::Member(index, need) => self.lottery.enable(index, need.is_met(tokens)),
                    Watcher::Gate(gate, need) => self.lottery.set_gate(gate, need.is_met(tokens)),
                    Watcher::Transition(index) => self.review(index, marking, now, rng)?,
                }
            }
        }
        for &index in &plan.polled {
            self.review(index, marking, now, rng)?;
        }
        if entry.timer.is_some_and(|i| self.runners[i].listed.is_nan()) {
            self.review(last, marking, now, rng)?;
        }
        if !self.crowded.is_empty() {
            self.recount(marking, rng)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn recount(&mut self, marking: &Marking<'_>, rng: &mut impl Rng) -> Result<(), Error> {
        // A review that finds one still crowded lists it again, behind those yet to be reviewed.
        for position in (0..self.crowded.len()).rev() {
            let index = self.crowded.swap_remove(position);
            self.is_crowded[index] = false;
            self.review(index, marking, marking.tick.t, rng)?;
        }
        Ok(())
    }

    /// The next transition to fire, and its time.
    #[inline(always)]
    fn winner(
        &mut self,
        marking: &Marking<'_>,
        rng: &mut impl Rng,
    ) -> Result<Option<(usize, f64)>, Error> {
        let (net, mut now) = (marking.net(), marking.tick.t);
        loop {
            let total = self.lottery.total();
            if total.rank == 0 {
                now = if total.weight > 0.0 {
                    now + rng.sample::<f64, _>(Exp1) / total.weight
                } else {
                    f64::INFINITY
                };
                let ((due, slot), alarm) = (self.agenda.first(), self.enabling.alarm());
                if due <= now && due < alarm {
                    self.runners[slot].timer.finish();
                    self.runners[slot].listed = f64::NAN;
                    return Ok(Some((net.plan.timed[slot], due)));
                } else if alarm <= now {
                    if alarm == f64::INFINITY {
                        return Ok(None);
                    }
                    now = alarm;
                    while let Some(index) = self.enabling.ring(net, now) {
                        self.review(index, marking, now, rng)?;
                    }
                    continue;
                }
            }
            // After a blank the time has passed all the same, which thins the bound to the rate.
            if let Some(transition) = self.lottery.draw(total, rng) {
                return Ok(Some((transition, now)));
            }
        }
    }

    /// Brings the lottery or the timer of one transition up to the time `now`.
    #[inline(never)]
    fn review(
        &mut self,
        index: usize,
        marking: &Marking<'_>,
        now: f64,
        rng: &mut impl Rng,
    ) -> Result<(), Error> {
        let (net, mut tick) = (marking.net(), marking.tick);
        tick.t = now;
        let is_enabled = self.enabling.judge(index, marking, tick, rng)?;
        let transition = &net.transitions()[index];
        if let Some(slot) = net.plan.entries[index].timer {
            let busy = transition.busy_servers(is_enabled, &marking.tokens);
            return self
                .time(slot, transition, busy, net, now, rng)
                .map_err(|fault| fault.in_step(tick.k, net.transition_site(index, Part::Servers)));
        }
        self.lottery.enable(index, is_enabled);
        if let (Some(leaf), Some(rate)) = (net.plan.layout.leaves[index], rate(transition)) {
            let (gated, tokens) = (&net.plan.layout.gated[index], &*marking.tokens);
            let is_open = gated.iter().all(|need| need.is_met(tokens));
            let further = transition
                .busy_servers(is_enabled && is_open, tokens)
                .max(1)
                - 1;
            self.lottery.set_rate(leaf, further as f64 * rate);

            let could_share = |arc: &crate::Arc<u64>| {
                tokens[arc.place] / 2 >= arc.weight || gated.iter().any(|n| n.place == arc.place)
            };
            if is_enabled
                && !gated.is_empty()
                && transition.symbolic().inputs.iter().all(could_share)
                && !std::mem::replace(&mut self.is_crowded[index], true)
            {
                self.crowded.push(index);
            }
        }
        Ok(())
    }

    /// Keeps `busy` delays of a transition running, and the first of them on the agenda.
    #[inline]
    fn time(
        &mut self,
        slot: usize,
        transition: &Transition,
        busy: u64,
        net: &Net,
        now: f64,
        rng: &mut impl Rng,
    ) -> Result<(), Fault> {
        let runner = &mut self.runners[slot];
        runner.timer.keep(busy, transition.memory(), now, |left| {
            let end = now + left.unwrap_or_else(|| transition.draw_delay(rng));
            if runner.can_tie {
                net.plan.grid.snap(end).max(now)
            } else {
                end
            }
        })?;
        let due = runner.timer.due();
        if due == runner.listed {
            return Ok(());
        }
        runner.listed = due;
        let mut order = 0;
        if runner.can_tie && due < f64::INFINITY {
            // The least of exponential lots falls to each in proportion to its rate. A rival's lot
            // is known to exceed the last winner's, so that one's next server starts from there.
            let start = if runner.lot.1 == due {
                runner.lot.0
            } else {
                0.0
            };
            runner.lot = (
                start + rng.sample::<f64, _>(Exp1) / transition.weight(),
                due,
            );
            let priorities = &net.plan.priorities;
            let above =
                priorities.len() - priorities.partition_point(|&p| p <= transition.priority());
            let bits = priorities.len().ilog2();
            order = (above as u64) << (63 - bits) | runner.lot.0.to_bits() >> bits;
        }
        self.agenda.set(slot, due, order);
        Ok(())
    }
}
