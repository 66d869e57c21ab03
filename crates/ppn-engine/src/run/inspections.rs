//! Readings that are to come, and the steps that they split.

use std::collections::VecDeque;

use rand::Rng;

use super::enabling::permits;
use super::{Phase, Run};
use crate::error::require;
use crate::{Error, Marking, Site, Surprise, Tick};

/// The most steps that an inspection can lie ahead.
const MAX_STEPS: f64 = 1e7;

/// The times at which a step must end, in order, each with its readings by column.
#[derive(Clone, Debug, Default)]
pub(super) struct Inspections {
    queue: VecDeque<(f64, Vec<(usize, f64)>)>,
    pub(super) is_used: bool,
}

impl Inspections {
    /// The tick after `marking`, which learns the length of its step and the readings that end it.
    #[inline]
    pub(super) fn plan(&mut self, marking: &mut Marking<'_>) -> Tick {
        let clock = marking.net().clock;
        let mut next = clock.after(marking.tick, 1);
        if self.is_used {
            marking.arriving.clear();
            if let Some((time, readings)) = self.queue.pop_front_if(|(time, _)| *time <= next.t) {
                next.t = time;
                marking.expect(readings);
            }
            marking.tick.dt = clock.span(marking.tick.t, next.t);
        }
        next
    }
}

impl Run<'_> {
    /// Announces an inspection: the readings, by [column](crate::Net::reading_columns), that are
    /// taken at `time`. Gives that time, or the tick from which only rounding parts it.
    ///
    /// A step will end at `time`, even with no readings, and apply them after its dynamics. Readings
    /// at the present time are applied at once, by firing their transitions alone.
    ///
    /// ```
    /// use ppn_engine::{Distribution, Dynamics, Net, Run, Transition};
    ///
    /// let unit = Distribution::normal(0.0, 1.0)?;
    /// let gauge = Transition::builder("gauge").input("health", 1);
    /// let net = Net::builder()
    ///     .variables(["wear"])
    ///     .dynamics("wearing", Dynamics::new().next("wear", "wear + 2 * dt"))
    ///     .dynamic_place("health", unit.clone(), "wearing")
    ///     .transition(gauge.reading("depth", "wear", unit))
    ///     .build()?;
    ///
    /// let rng = &mut ppn_engine::rng(1);
    /// let mut run = Run::new(&net, 10_000, rng)?;
    /// let time = run.inspect(2.5, [("depth", 7.0)], rng)?;
    /// while run.marking().tick().t < time {
    ///     run.step(rng)?;
    /// }
    /// assert!((run.marking().numerical()[0].mean()?[0] - 6.0).abs() < 1e-12);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the net has no such column or runs on the continuous clock, a reading is not finite, or
    /// `time` is over 10⁷ steps ahead, or within a step that is taken or [chosen](Self::firing).
    /// For readings at the present time, also as [`step`](Self::step).
    pub fn inspect<'a>(
        &mut self,
        time: f64,
        readings: impl IntoIterator<Item = (&'a str, f64)>,
        rng: &mut impl Rng,
    ) -> Result<f64, Error> {
        let (net, now) = (self.marking.net(), self.marking.tick);
        let at = |fault: crate::Fault| fault.in_step(now.k, Site::Inspection);
        if net.is_continuous() {
            return Err(at(crate::Fault::NeedsSteps {
                feature: "an inspection",
            }));
        }
        let time = net.clock.rounded(time);
        let is_ahead = match &self.phase {
            Phase::Arrived => time >= now.t,
            Phase::Chosen => time > self.next.t,
            Phase::Failed(error) => return Err(Error::clone(error)),
        };
        require(is_ahead, "a time that the run has not passed", time).map_err(at)?;
        let is_near = net.clock.steps(time - now.t) <= MAX_STEPS;
        require(is_near, "a time within 10 million steps of the clock", time).map_err(at)?;
        let mut resolved = Vec::new();
        for (column, value) in readings {
            let value = require(value.is_finite(), "a finite reading", value).map_err(at)?;
            resolved.push((net.columns.find("reading column", column)?, value));
        }

        self.inspections.is_used = true;
        let queue = &mut self.inspections.queue;
        if time == now.t {
            self.read_now(resolved, rng)
                .map_err(|error| self.fail(error))?;
        } else {
            match queue.binary_search_by(|(known, _)| known.total_cmp(&time)) {
                Ok(index) => queue[index].1.extend(resolved),
                Err(index) => queue.insert(index, (time, resolved)),
            }
        }
        Ok(time)
    }

    /// Takes the readings that were wild or only approximated since it was last called.
    pub fn take_surprises(&mut self) -> Vec<Surprise> {
        std::mem::take(&mut self.flow.surprises)
    }

    /// A step of no length, in which only readings fire. Rivals go by priority, then by order.
    fn read_now(&mut self, readings: Vec<(usize, f64)>, rng: &mut impl Rng) -> Result<(), Error> {
        let (net, tick) = (self.marking.net(), self.marking.tick);
        self.marking.expect(readings);
        let mut enabled = Vec::new();
        for (index, transition) in net.transitions().iter().enumerate() {
            if transition.sensor().is_some()
                && transition.has_concession(&self.marking.tokens)
                && permits(index, &self.marking, tick, None, rng)?
            {
                enabled.push(index);
            }
        }
        enabled.sort_by_key(|&index| std::cmp::Reverse(net.transitions()[index].priority()));
        let mut fired = Vec::new();
        for index in enabled {
            if net.transitions()[index].has_concession(&self.marking.tokens) {
                net.fire(&[index], &mut self.marking.tokens, tick.k)?;
                fired.push(index);
            }
        }
        // The next choice has yet to follow the transitions of the last whole step.
        let last = std::mem::replace(&mut self.step.fired, fired);
        (self.flow).apply(&mut self.marking, &mut self.step, tick.t, rng)?;
        let fired = std::mem::replace(&mut self.step.fired, last);
        if let super::Chooser::Stepped(rounds) = &mut self.chooser {
            rounds.follow(net, &fired);
        }
        Ok(())
    }
}
