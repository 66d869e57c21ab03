use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow};
use petriscope::{LifePlot, LifeWriter, Monitor};
use ppn_engine::{Error, Life};

use crate::files::{inputs, read_net};
use crate::flags::{Particles, Plot, Seed, duration};
use crate::fleet::{Columns, Fleet, locked};
use crate::output::{Output, Sink};

const AFTER_HELP: &str = "\
After each reading it prints the 5%, 50% and 95% quantiles of the time until the limit first
holds, if the place is left to its dynamics. They are 0 once it holds, and inf if it never will.

Example:
  petriscope example crack-growth > net.json
  petriscope example crack-growth-readings > readings.csv
  petriscope life net.json readings.csv --place health --limit 'length >= 49.8' --within 5e4";

/// Forecast the remaining life of each unit from its readings, as CSV
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// The net, as a model file, or - for standard input
    net: PathBuf,
    /// The file of readings, or - for standard input
    #[arg(value_name = "CSV")]
    readings: PathBuf,
    /// The numerical place that holds the unit's state
    #[arg(long, value_name = "P")]
    place: String,
    /// The condition on the variables that ends a life, such as 'wear >= 10'
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    limit: String,
    /// Add the probability that the limit is reached within this time
    #[arg(long, value_name = "T", value_parser = duration())]
    within: Option<f64>,
    #[command(flatten)]
    particles: Particles,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: Plot,
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        let inputs = inputs(&self.net, Some(&self.readings))?;
        let net = read_net(&self.net)?;
        let life =
            Life::new(&net, &self.place, &self.limit).map_err(|error| blame("--limit", error))?;
        let life = life
            .within(self.within.unwrap_or(0.0))
            .map_err(|error| blame("--within", error))?;
        let output = self.output.open(&inputs, &[self.plot.path()])?;
        let plot_file = Sink::optional(self.plot.path(), &inputs)?;
        let (files, particles) = ([&*self.net, &self.readings], self.particles.count);
        let fleet = Fleet::read(&net, files, &self.columns, particles, self.seed.seed)?;

        let mut header = Vec::new();
        self.writer(&mut header).finish()?;
        let plot = Mutex::new(LifePlot::default());
        let follow = |unit: &str, monitor: &mut Monitor<'_>, output: &mut dyn Write| {
            let mut table = self.writer(output);
            let mut forecasts = Vec::new();
            let mut all = || -> Result<()> {
                while monitor.advance()? {
                    let time = monitor.run().marking().tick().t;
                    let forecast = monitor
                        .forecast(&life)
                        .with_context(|| format!("the forecast at time {time}"))?;
                    forecasts.extend(
                        self.plot
                            .path()
                            .map(|_| (time, forecast.map(|f| f.quantiles))),
                    );
                    table.line(unit, time, forecast)?;
                }
                Ok(())
            };
            // A unit that breaks off is drawn as far as its table goes.
            let outcome = all();
            if self.plot.path().is_some() {
                locked(&plot).unit(unit, forecasts);
            }
            outcome.and_then(|()| Ok(table.finish()?))
        };
        let svg = || locked(&plot).svg(&self.limit);
        fleet.write(output, &header, follow, plot_file, svg)
    }

    fn writer<W: Write>(&self, output: W) -> LifeWriter<W> {
        match self.within {
            Some(_) => LifeWriter::new(output).with_risks(),
            None => LifeWriter::new(output),
        }
    }
}

fn blame(option: &str, error: Error) -> anyhow::Error {
    match error {
        Error::Build { cause, .. } => anyhow!("{option}: {cause}"),
        unknown => anyhow!("--place: {unknown}"),
    }
}
