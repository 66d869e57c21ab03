//! What fires next on the continuous clock, and when.

use rand::Rng;
use rand_distr::{Distribution, Exp1};

use super::enabling::{Enabling, WIDE};
use super::lottery::Lottery;
use super::marks::Marks;
use super::plan::{Watcher, rate};
use super::runners::Runners;
use crate::{Error, Fault, Marking, Net, Part, Tick};

/// The most firings at one instant, in a symbolic net and in one whose firings move particles.
const MAX_BURST: [u64; 2] = [10_000_000, 10_000];

/// Keeps count of the firings of a [sprint](Race::sprint).
pub(crate) trait Tally {
    /// Whether `transition` may fire from marking `k` at `time`. If so, it will.
    fn admit(&mut self, k: u64, transition: usize, time: f64) -> bool;

    /// Notes what `place` holds from `time` on.
    fn hold(&mut self, place: usize, tokens: u64, time: f64);
}

/// The race between the enabled transitions.
///
/// Immediate and exponential transitions need no memory, so the lottery draws among them, as in
/// Gillespie's direct method. The others keep timers.
#[derive(Clone, Debug)]
pub(super) struct Race {
    pub(super) enabling: Enabling,
    lottery: Lottery,
    runners: Runners,
    /// The transitions whose busy servers depend on places that only their gates watch.
    crowded: Marks,
    /// Those to review after a firing that changes many places, each of which might list them.
    stale: Marks,
    /// The first marking at the present time.
    burst_start: u64,
    max_burst: u64,
}

impl Race {
    pub(super) fn new(net: &Net) -> Self {
        Self {
            enabling: Enabling::new(net),
            lottery: net.plan.layout.lottery.clone(),
            runners: Runners::new(net),
            crowded: Marks::default(),
            stale: Marks::default(),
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
            Some(last) => {
                (self.lottery).flip_all(&marking.net().plan.switches[last], &marking.tokens);
                self.follow(last, marking, rng)?;
            }
            None if marking.tick.k == 0 => self.start(marking, rng)?,
            None => return Ok(f64::INFINITY),
        }
        let (transition, time) = self.next(marking, rng)?.unzip();
        fired.extend(transition);
        Ok(time.unwrap_or(f64::INFINITY))
    }

    /// Takes the firing `next`, and those after it, for as long as `tally` admits them. Gives the
    /// first that it did not take. The draws are those of single steps.
    #[inline(never)]
    pub(super) fn sprint(
        &mut self,
        mut next: Option<(usize, f64)>,
        marking: &mut Marking<'_>,
        tally: &mut impl Tally,
        rng: &mut impl Rng,
    ) -> Result<Option<(usize, f64)>, Error> {
        let net = marking.net();
        while let Some((transition, time)) = next
            && let k = marking.tick.k
            && tally.admit(k, transition, time)
        {
            let mut switches = &net.plan.switches[transition];
            // Most places have one switch, and it is quickest flipped as its place changes.
            let note = |place, held| {
                if let [switch, rest @ ..] = switches
                    && switch.need.place == place
                {
                    self.lottery.flip(switch, held);
                    switches = rest;
                }
                tally.hold(place, held, time);
            };
            net.fire_one(transition, &mut marking.tokens, note)
                .map_err(|overflow| overflow.in_step(k, net, transition))?;
            if !switches.is_empty() {
                self.lottery.flip_all(switches, &marking.tokens);
            }
            (marking.tick.k, marking.tick.t) = (k + 1, time);
            if !(net.plan.is_simple[transition] && self.crowded.is_empty()) {
                self.follow(transition, marking, rng)?;
            }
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
            limit: self.max_burst,
        };
        let site = marking.net().transition_site(transition, Part::Delay);
        fault.in_step(self.burst_start, site)
    }

    #[inline(never)]
    fn start(&mut self, marking: &Marking<'_>, rng: &mut impl Rng) -> Result<(), Error> {
        let plan = &marking.net().plan;
        for index in 0..plan.entries.len() {
            self.review(index, marking, 0.0, rng)?;
        }
        self.lottery.flip_all(&plan.all_switches, &marking.tokens);
        Ok(())
    }

    /// Catches up with the firing of `last`, once its own switches are set.
    #[inline(never)]
    fn follow(
        &mut self,
        last: usize,
        marking: &Marking<'_>,
        rng: &mut impl Rng,
    ) -> Result<(), Error> {
        let (net, tokens, now) = (marking.net(), &*marking.tokens, marking.tick.t);
        let is_wide = net.effects.changes(last).len() > WIDE;
        for place in net.effects.changes(last) {
            for watcher in &net.plan.watchers[place] {
                match *watcher {
                    Watcher::Switch(switch) => self.lottery.flip_all(&[switch], tokens),
                    Watcher::Cohort(i) => self.runners.switch(i as usize, net, tokens, now, rng),
                    Watcher::Transition(index) if is_wide => self.stale.mark(index as usize),
                    Watcher::Transition(index) => self.review(index as usize, marking, now, rng)?,
                }
            }
        }
        if is_wide {
            for position in 0..self.stale.take() {
                self.review(self.stale.taken(position), marking, now, rng)?;
            }
        }
        for &index in &net.plan.polled {
            self.review(index, marking, now, rng)?;
        }
        if self.runners.has_finished() {
            self.review(last, marking, now, rng)?;
        }
        if !self.crowded.is_empty() {
            self.recount(marking, rng)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn recount(&mut self, marking: &Marking<'_>, rng: &mut impl Rng) -> Result<(), Error> {
        for position in 0..self.crowded.take() {
            self.review(self.crowded.taken(position), marking, marking.tick.t, rng)?;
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
                    now + Distribution::<f64>::sample(&Exp1, rng) / total.weight
                } else {
                    f64::INFINITY
                };
                let (due, alarm) = (self.runners.due(), self.enabling.alarm());
                if due <= now && due < alarm {
                    return Ok(Some((self.runners.finish(net, rng), due)));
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
            return (self.runners)
                .time(slot, is_enabled, net, &marking.tokens, now, rng)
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
            {
                self.crowded.mark(index);
            }
        }
        Ok(())
    }
}
