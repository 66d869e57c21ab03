//! `run` with no study: a line for each marking of one run, or of each unit's.

use std::io::Write;

use anyhow::{Context, Result};
use petriscope::{Monitor, Timeline, TraceWriter};
use ppn_engine::{Run, Study};

use crate::fleet::prefix;
use crate::note;
use crate::run::Plan;

/// The last step of a run that is given no end.
const OPEN_STEPS: u64 = 1_000;

/// The steps for which `--until` is awaited, after any readings, if no other end is given.
const UNTIL_STEPS: u64 = 10_000;

/// After this many lines at one instant, the run is checked for a loop that takes no time.
const LONG_BURST: u64 = 100;

impl<'net> Plan<'net> {
    pub(crate) fn writer<W: Write>(&self, output: W) -> TraceWriter<'net, W> {
        let trace = TraceWriter::new(output, self.net);
        if self.why {
            trace.with_reasons()
        } else {
            trace
        }
    }

    /// Traces the run with this number.
    pub(crate) fn trace(
        &self,
        number: u64,
        mut timeline: Option<&mut Timeline>,
        output: impl Write,
    ) -> Result<()> {
        let (net, until, end) = (self.net, self.until, self.last_step());
        let last = end.unwrap_or(until.map_or(OPEN_STEPS, |_| UNTIL_STEPS));
        let is_open = end.is_none() && until.is_none();
        let model = || self.model.clone();

        let [mut rng, mut until_rng] = Study::streams(self.seed, number);
        let mut run = Run::new(net, self.particles, &mut rng).map_err(|error| self.blame(error))?;
        if self.why {
            run.keep_reasons();
        }
        let mut trace = self.writer(output);
        let horizon = self.horizon.unwrap_or(f64::INFINITY);
        let (mut fired, mut burst) = (Vec::new(), 0);
        let remark = loop {
            run.firing(&mut rng)
                .with_context(model)?
                .clone_into(&mut fired);
            let next = run.next_time(&mut rng).with_context(model)?;
            let marking = run.marking();
            trace.line(&run, &fired)?;
            if let Some(timeline) = &mut timeline {
                timeline.add(marking, &fired);
            }
            if let Some(until) = until {
                let lasts = next.min(horizon.next_up());
                let time = marking.first_satisfies(until, lasts, &mut until_rng);
                if time.context("--until")?.is_some() {
                    break None;
                }
            }
            let is_last = marking.tick().k == last;
            burst = if next == marking.tick().t {
                burst + 1
            } else {
                0
            };
            if burst == LONG_BURST || (is_last && (1..LONG_BURST).contains(&burst)) {
                // Better to learn of an endless loop now than after millions of lines of it.
                run.clone()
                    .pass_instant(&mut rng.clone())
                    .with_context(model)?;
            }
            let is_dead = if net.is_continuous() {
                fired.is_empty()
            } else {
                is_open && marking.is_dead()
            };
            if is_dead && (until.is_some() || self.horizon.is_none()) && !(is_last && end.is_some())
            {
                break Some(if until.is_some() {
                    "no transition can fire again and --until had not held"
                } else {
                    "no transition can fire again"
                });
            } else if is_last || (net.is_continuous() && next > horizon) {
                break until
                    .map(|_| "--until had not held")
                    .or(is_open.then_some("the net could still fire"));
            }
            run.step(&mut rng).with_context(model)?;
        };
        trace.finish()?;

        if let Some(remark) = remark {
            let k = run.marking().tick().k;
            note(format_args!(
                "stopped at step {k}, where {remark}; --steps or --horizon sets the end"
            ));
        }
        if let Some(timeline) = timeline {
            timeline.sample(run.marking());
        }
        Ok(())
    }

    /// Traces the run that is fed a unit's readings.
    pub(crate) fn trace_unit(
        &self,
        unit: &str,
        monitor: &mut Monitor<'_>,
        mut timeline: Option<&mut Timeline>,
        output: impl Write,
    ) -> Result<()> {
        let last_reading = monitor.last_time().unwrap_or(0.0);
        let end = match (self.horizon, self.steps, self.until) {
            (Some(horizon), ..) => monitor.stop_at(horizon).context("--horizon")?,
            (_, Some(_), _) => f64::INFINITY,
            (.., Some(_)) => last_reading + UNTIL_STEPS as f64 * self.net.step_length(),
            _ => last_reading,
        };
        if self.why {
            monitor.keep_reasons();
        }
        let [_, mut until_rng] = Study::streams(self.seed, 0);
        let mut trace = self.writer(output).with_unit(unit);
        let mut fired = Vec::new();
        loop {
            monitor.firing()?.clone_into(&mut fired);
            trace.line(monitor.run(), &fired)?;
            let marking = monitor.run().marking();
            let tick = marking.tick();
            if let Some(timeline) = &mut timeline {
                timeline.add(marking, &fired);
            }
            let holds = self
                .until
                .map(|until| marking.satisfies(until, &mut until_rng));
            let holds = holds.transpose().context("--until")?;
            if holds == Some(true) || tick.t >= end || Some(tick.k) == self.steps {
                if holds == Some(false) {
                    let (unit, time) = (prefix(unit), tick.t);
                    note(format_args!(
                        "{unit}stopped at time {time}, where --until had not held"
                    ));
                }
                if let Some(timeline) = timeline {
                    timeline.sample(marking);
                }
                return Ok(trace.finish()?);
            }
            monitor.step()?;
        }
    }
}
