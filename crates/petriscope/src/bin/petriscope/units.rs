//! `run --data`: a trace for each unit of a file of readings.

use std::io::Write;

use anyhow::{Context, Result};
use petriscope::{Monitor, Timeline, Trace};
use ppn_engine::{Condition, Net, Study};

use crate::fleet::prefix;
use crate::note;

/// What each unit's trace shows, and where it ends.
pub(crate) struct Plan<'a> {
    pub(crate) net: &'a Net,
    pub(crate) steps: Option<u64>,
    pub(crate) horizon: Option<f64>,
    pub(crate) until: Option<&'a Condition>,
    /// The steps for which `until` is awaited after the last reading, if no other end is given.
    pub(crate) patience: u64,
    pub(crate) why: bool,
    pub(crate) seed: u64,
}

impl Plan<'_> {
    pub(crate) fn header(&self) -> Result<Vec<u8>> {
        let mut header = Vec::new();
        Trace::with_columns(self.net, Some(""), self.why, &mut header)?.finish()?;
        Ok(header)
    }

    pub(crate) fn trace(
        &self,
        unit: &str,
        monitor: &mut Monitor<'_>,
        mut timeline: Option<&mut Timeline>,
        output: &mut dyn Write,
    ) -> Result<()> {
        let last_reading = monitor.last_time().unwrap_or(0.0);
        let Monitor { run, rng, .. } = monitor;
        let end = match (self.horizon, self.steps, self.until) {
            (Some(horizon), ..) => run.inspect(horizon, [], rng).context("--horizon")?,
            (_, Some(_), _) => f64::INFINITY,
            (.., Some(_)) => last_reading + self.patience as f64 * self.net.step_length(),
            _ => last_reading,
        };
        if self.why {
            run.keep_reasons();
        }
        let [_, mut until_rng] = Study::streams(self.seed, 0);
        let mut trace = Trace::with_columns(self.net, Some(unit), self.why, output)?;
        loop {
            let fired = run.firing(rng)?.to_vec();
            trace.explained_line(run, &fired)?;
            let (marking, tick) = (run.marking(), run.marking().tick());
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
                        "note: {unit}stopped at time {time}, where --until had not held"
                    ));
                }
                if let Some(timeline) = timeline {
                    timeline.sample(marking);
                }
                return Ok(trace.finish()?);
            }
            run.step(rng)?;
        }
    }
}
