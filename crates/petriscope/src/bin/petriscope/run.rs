use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use petriscope::{Model, Monitor, Timeline, Trace};
use ppn_engine::{Condition, Net, Run, Study};

use crate::files::{Output, label, read_model};
use crate::fleet::{Columns, Fleet, locked};
use crate::plot::Plot;
use crate::{Seed, count, note, study, units};

/// The last step of a run that is given no end.
const OPEN_LIMIT: u64 = 1_000;

/// The last step of a run that is given only `--until`.
const UNTIL_LIMIT: u64 = 10_000;

/// After this many lines at one instant, the run is checked for a loop that takes no time.
const LONG_BURST: u64 = 100;

const AFTER_HELP: &str = "\
With no end given, the run stops once no transition has the tokens to fire, or at step 1000.
With only --until, it stops at step 10000 if the condition has not held.
On the continuous clock a step is one firing. With --runs, both limits are 1000 times
higher for a net with no numerical place.
With --data, each unit's run ends at its last reading, unless another end is given.
--plot draws one run; for a run of a study, give --first-run without --runs.

Examples:
  petriscope example expert-system > net.json
  petriscope run net.json --steps 25 --plot run.svg
  petriscope run net.json --until 'tokens(s5) >= 1' --particles 1e6
  petriscope example repairable-system | petriscope run - --runs 1000 --horizon 1e5";

/// Run a plausible net and print each marking as CSV, or a summary of many runs
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, mut_arg("plot", |plot| plot.conflicts_with("runs")))]
pub(crate) struct Args {
    /// The model file, or - for standard input
    net: PathBuf,
    /// Stop at step K
    #[arg(long, value_name = "K", conflicts_with = "horizon", value_parser = count::<u64>, allow_negative_numbers = true)]
    steps: Option<u64>,
    /// Stop at the last step whose time is at most T
    #[arg(long, value_name = "T", value_parser = horizon, allow_negative_numbers = true)]
    horizon: Option<f64>,
    /// Stop at the first marking in which EXPR holds
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    until: Option<String>,
    /// Particles for each density that has no closed form
    #[arg(long, value_name = "N", value_parser = count::<usize>, default_value_t = 10_000)]
    particles: usize,
    /// Run the net for each unit in this file of readings, or - for standard input
    #[arg(long, value_name = "CSV", conflicts_with_all = ["runs", "first_run"])]
    data: Option<PathBuf>,
    #[command(flatten)]
    columns: Columns,
    /// Add a column that says why each transition fired: its guard's figures, or its reading
    #[arg(long, conflicts_with = "runs")]
    why: bool,
    #[command(flatten)]
    study: study::Args,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: Plot,
}

pub(crate) fn horizon(text: &str) -> Result<f64, &'static str> {
    let time = text
        .parse()
        .ok()
        .filter(|time: &f64| time.is_finite() && *time >= 0.0);
    time.ok_or("expected a time of zero or more")
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        let Model::Net(net) = read_model(&self.net)? else {
            bail!(
                "{} is an event graph, not a net; try `simulate`",
                label(&self.net)
            );
        };
        let until = self.until.as_deref().map(|text| net.condition(text));
        let until = until.transpose().context("--until")?;
        if let Some(data) = &self.data {
            return self.trace_units(&net, data, until.as_ref());
        } else if !net.reading_columns().is_empty() {
            note("note: without --data no reading arrives, so this is a forecast from the start");
        }
        self.plot.write(&self.output, &[&self.net], |output| {
            let summary = self.study.summary(&self.plan(&net, until.as_ref()));
            match summary.map_err(|error| self.blame(error))? {
                Some(summary) => {
                    let has_span = self.steps.is_some() || self.horizon.is_some();
                    self.study
                        .report(&net, &summary, until.as_ref(), has_span, output)?;
                    Ok(None)
                }
                None => self.trace(&net, until.as_ref(), output),
            }
        })
    }

    fn trace_units(&self, net: &Net, data: &Path, until: Option<&Condition>) -> Result<()> {
        let plan = units::Plan {
            net,
            steps: self.steps,
            horizon: self.horizon,
            until,
            patience: UNTIL_LIMIT,
            why: self.why,
            seed: self.seed.seed,
        };
        let files = [&self.net, data];
        let fleet = Fleet::read(net, files, &self.columns, self.particles, &self.seed)?;
        let names = fleet
            .names()
            .take(Timeline::UNITS)
            .filter(|_| self.plot.path().is_some());
        let shown: Vec<_> = names
            .map(|unit| (unit, Mutex::new(Timeline::new(net, unit))))
            .collect();
        let trace = |unit: &str, monitor: &mut Monitor<'_>, output: &mut dyn Write| {
            let own = shown.iter().find(|shown| shown.0 == unit);
            let mut timeline = own.map(|own| locked(&own.1));
            plan.trace(unit, monitor, timeline.as_deref_mut(), output)
        };
        let svg = || {
            let runs: Vec<_> = shown.iter().map(|shown| locked(&shown.1).clone()).collect();
            Timeline::svg(net, &runs, fleet.names().len())
        };
        fleet.write(
            files,
            &self.output,
            &plan.header()?,
            trace,
            (&self.plot, svg),
        )
    }

    fn plan<'net>(&self, net: &'net Net, until: Option<&Condition>) -> Study<'net> {
        let study = Study::new(net)
            .particles(self.particles)
            .seed(self.seed.seed);
        let study = self.steps.into_iter().fold(study, Study::steps);
        let study = self.horizon.into_iter().fold(study, Study::horizon);
        until.cloned().into_iter().fold(study, Study::until)
    }

    /// Says whether the option or the model is at fault.
    fn blame(&self, error: anyhow::Error) -> anyhow::Error {
        match error.downcast_ref() {
            Some(ppn_engine::Error::Particles { .. }) => error.context("--particles"),
            Some(_) => error.context(label(&self.net)),
            None => error,
        }
    }

    fn trace(
        &self,
        net: &Net,
        until: Option<&Condition>,
        output: &mut dyn Write,
    ) -> Result<Option<String>> {
        let end = self
            .steps
            .or(self.horizon.map(|time| net.steps_within(time)));
        let last = end.unwrap_or(if until.is_some() {
            UNTIL_LIMIT
        } else {
            OPEN_LIMIT
        });
        let is_open = end.is_none() && until.is_none();
        let model = || label(&self.net);

        let [mut rng, mut until_rng] = Study::streams(self.seed.seed, self.study.first_run);
        let run = Run::new(net, self.particles, &mut rng);
        let mut run = run.map_err(|error| self.blame(error.into()))?;
        if self.why {
            run.keep_reasons();
        }
        let mut trace = Trace::with_columns(net, None, self.why, output)?;
        let mut timeline = self.plot.path().map(|_| Timeline::new(net, ""));
        let horizon = self.horizon.unwrap_or(f64::INFINITY);
        let (mut fired, mut burst) = (Vec::new(), 0);
        let remark = loop {
            run.firing(&mut rng)
                .with_context(model)?
                .clone_into(&mut fired);
            let next = run.next_time(&mut rng).with_context(model)?;
            let marking = run.marking();
            trace.explained_line(&run, &fired)?;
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
                "note: stopped at step {k}, where {remark}; --steps or --horizon sets the end"
            ));
        }
        Ok(timeline.map(|mut timeline| {
            timeline.sample(run.marking());
            Timeline::svg(net, &[timeline], 1)
        }))
    }
}
