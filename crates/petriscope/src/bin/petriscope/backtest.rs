use anyhow::{Context, Result, ensure};
use petriscope::list;
use umpl_filter::Backtest;

use crate::fit::{summary, tell_left_out};
use crate::flags::{Online, number};
use crate::history::{History, Source};
use crate::note;
use crate::output::Output;
use crate::report::{BacktestReport, Errors, Format};

/// About the most hidden times that are estimated to rank the sensors, over all of them.
const RANKING_BUDGET: usize = 500_000;

const AFTER_HELP: &str = "\
The model is what `fit` learns from the earlier rows, and its estimates are what `estimate` gives
for the later ones. Forward prediction adds mean run times to the last event seen, and interpolation
shares the time between two by them.

Example:
  petriscope example flow-line > line.json
  petriscope simulate line.json --rows 2000 > log.csv
  petriscope backtest log.csv --structure line.json --observe m1,m12";

/// Fit on the earlier rows of a log, hide most events in the later ones, and score the estimates
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    #[command(flatten)]
    source: Source,
    /// The events that stay visible in the later rows
    #[arg(long, value_name = "A,C", value_delimiter = ',', required = true)]
    observe: Vec<String>,
    /// The share of the rows to fit on
    #[arg(long, value_name = "SHARE", default_value_t = 0.5)]
    #[arg(value_parser = number(|share| share > 0.0 && share < 1.0, "a number between 0 and 1"))]
    train: f64,
    #[command(flatten)]
    rows: Online,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        self.output.write(&self.source.files()?, |output| {
            let history = self.source.read()?;
            let report = self.test(&history).with_context(|| self.source.label())?;
            self.format.write(&report, output)
        })
    }

    fn test<'a>(&self, history: &'a History) -> Result<BacktestReport<'a>> {
        let name = |event: usize| &*history.events[event];
        let mut shown = Vec::new();
        for wanted in self.observe.iter().map(|name| name.trim()) {
            let names = || history.events.iter().map(|name| &**name);
            let event = crate::position(&names(), wanted).with_context(|| {
                format!(
                    "--observe: `{wanted}` is none of the events {}",
                    list(names())
                )
            })?;
            shown.extend((!shown.contains(&event)).then_some(event));
        }
        ensure!(
            shown.len() < history.events.len(),
            "--observe names every event, so there is nothing to score"
        );
        #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss)]
        let (earlier, later) = history
            .rows
            .split_at((self.train * history.rows.len() as f64) as usize);
        let fit = history.fit(earlier.len()).context("in the earlier rows")?;
        tell_left_out(fit.left_out);

        let backtest = Backtest::new(&fit.graph, earlier, later, &shown)?;
        let (times, rows) = (backtest.scored_times(), backtest.scored_rows());
        let (model, outliers) = backtest.model(self.rows.online)?;
        if rows < later.len() {
            let count = later.len() - rows;
            note(format_args!(
                "{count} of the later rows are not scored: they lack an observed stamp, or all hidden ones"
            ));
        }
        if outliers > 0 {
            note(format_args!(
                "{outliers} of the observed stamps were set aside as outliers"
            ));
        }
        let ranked = (RANKING_BUDGET / history.events.len().pow(2)).max(50);
        if ranked < rows {
            note(format_args!(
                "the sensors are ranked on the first {ranked} of the scored rows"
            ));
        }
        let sensors = backtest.shortened(ranked).sensors(self.rows.online)?;
        let sensor = |(event, score)| Errors::new(score, Some(name(event)));
        Ok(BacktestReport {
            learnt: summary(&fit),
            fitted_rows: earlier.len(),
            scored_rows: rows,
            scored_times: times,
            observed: shown.into_iter().map(name).collect(),
            model: Errors::new(model, None),
            interpolation: Errors::new(backtest.interpolation(), None),
            forward: Errors::new(backtest.forward(), None),
            sensors: sensors.into_iter().map(sensor).collect(),
        })
    }
}
