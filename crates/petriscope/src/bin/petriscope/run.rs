use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use petriscope::{Monitor, Timeline};
use ppn_engine::{Condition, Net};

use crate::files::{inputs, label, read_net};
use crate::flags::{Particles, Plot, Seed, brief, count, duration};
use crate::fleet::{Columns, Fleet, locked};
use crate::output::{Output, Sink};
use crate::report::{Format, StudyReport};
use crate::{note, study};

/// The most steps of a unit, whose lines wait in a temporary file. Readings have the same limit.
const MAX_UNIT_STEPS: u64 = 10_000_000;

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
#[command(mut_arg("json", |json| json.requires("runs")))]
pub(crate) struct Args {
    /// The net, as a model file or PNML, or - for standard input
    net: PathBuf,
    /// Stop at step K
    #[arg(long, value_name = "K", conflicts_with = "horizon", value_parser = count(0..=u64::MAX))]
    steps: Option<u64>,
    /// Stop at the last step whose time is at most T
    #[arg(long, value_name = "T", value_parser = duration())]
    horizon: Option<f64>,
    /// Stop at the first marking in which EXPR holds
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    until: Option<String>,
    #[command(flatten)]
    particles: Particles,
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
    format: Format,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: Plot,
}

/// What a run shows, and where it ends.
pub(crate) struct Plan<'net> {
    pub(crate) net: &'net Net,
    /// The name of its file.
    pub(crate) model: String,
    pub(crate) steps: Option<u64>,
    pub(crate) horizon: Option<f64>,
    pub(crate) until: Option<&'net Condition>,
    pub(crate) why: bool,
    pub(crate) particles: usize,
    pub(crate) seed: u64,
}

impl Plan<'_> {
    /// The last step that `--steps` or `--horizon` allows.
    pub(crate) fn last_step(&self) -> Option<u64> {
        let within = |time| self.net.steps_within(time);
        self.steps.or(self.horizon.map(within))
    }

    pub(crate) fn blame(&self, error: ppn_engine::Error) -> anyhow::Error {
        blame(error, self.model.clone())
    }
}

/// Says whether `--particles` or the model is at fault.
pub(crate) fn blame(error: ppn_engine::Error, model: String) -> anyhow::Error {
    let culprit = match error {
        ppn_engine::Error::Particles { .. } => "--particles".into(),
        _ => model,
    };
    anyhow::Error::from(error).context(culprit)
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        let inputs = inputs(&self.net, self.data.as_deref())?;
        let net = read_net(&self.net)?;
        let until = self.until.as_deref().map(|text| net.condition(text));
        let until = until.transpose().context("--until")?;
        let plan = Plan {
            net: &net,
            model: label(&self.net),
            steps: self.steps,
            horizon: self.horizon,
            until: until.as_ref(),
            why: self.why,
            particles: self.particles.count,
            seed: self.seed.seed,
        };
        let mut output = self.output.open(&inputs, &[self.plot.path()])?;
        let plot = Sink::optional(self.plot.path(), &inputs)?;
        if let Some(data) = &self.data {
            return self.trace_units(&plan, data, output, plot);
        } else if !net.reading_columns().is_empty() {
            note("without --data no reading arrives, so this is a forecast from the start");
        }

        let mut timeline = plot.as_ref().map(|_| Timeline::new(&net, ""));
        if let Some(runs) = self.study.runs {
            let summary = study::summary(&plan, self.study.first_run, runs)?;
            let report = StudyReport::new(&net, &summary);
            self.format.write(&report, &mut output)?;
            study::tell_endings(&plan, &summary);
        } else {
            plan.trace(self.study.first_run, timeline.as_mut(), &mut output)?;
        }
        if let Some((plot, timeline)) = plot.zip(timeline) {
            plot.finish_with(Timeline::svg(&net, &[timeline], 1))?;
        }
        output.finish()
    }

    fn trace_units(
        &self,
        plan: &Plan,
        data: &Path,
        output: Sink,
        plot: Option<Sink>,
    ) -> Result<()> {
        let net = plan.net;
        let fleet = Fleet::read(
            net,
            [&self.net, data],
            &self.columns,
            plan.particles,
            plan.seed,
        )?;
        ensure!(
            plan.last_step().is_none_or(|last| last <= MAX_UNIT_STEPS),
            "{}: with --data, the limit is {} steps",
            self.steps.map_or("--horizon", |_| "--steps"),
            brief(MAX_UNIT_STEPS)
        );
        let names = fleet
            .names()
            .take(plot.as_ref().map_or(0, |_| Timeline::MAX_UNITS));
        let shown: Vec<_> = names
            .map(|unit| (unit, Mutex::new(Timeline::new(net, unit))))
            .collect();
        let trace = |unit: &str, monitor: &mut Monitor<'_>, output: &mut dyn Write| {
            let own = shown.iter().find(|shown| shown.0 == unit);
            let mut timeline = own.map(|own| locked(&own.1));
            plan.trace_unit(unit, monitor, timeline.as_deref_mut(), output)
        };
        let svg = || {
            let runs: Vec<_> = shown.iter().map(|shown| locked(&shown.1).clone()).collect();
            Timeline::svg(net, &runs, fleet.names().len())
        };
        let mut header = Vec::new();
        plan.writer(&mut header).with_unit("").finish()?;
        fleet.write(output, &header, trace, plot, svg)
    }
}
