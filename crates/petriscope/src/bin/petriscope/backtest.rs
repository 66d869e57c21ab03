use std::io::Write;

use anyhow::{Context, Result, ensure};
use petriscope::list;
use umpl_filter::{Backtest, Score};

use crate::files::Output;
use crate::fit::{summary, tell_left_out};
use crate::history::{History, Source};
use crate::note;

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
    #[arg(long, value_name = "SHARE", default_value_t = 0.5, value_parser = share)]
    train: f64,
    /// Use only each row and the rows before it
    #[arg(long)]
    online: bool,
    /// Print every figure in full, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    output: Output,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text
        .parse()
        .ok()
        .filter(|&share| share > 0.0 && share < 1.0);
    share.ok_or("expected a number between 0 and 1, such as 0.5")
}

/// All that the command prints.
struct Report<'a> {
    learnt: String,
    observed: Vec<&'a str>,
    /// The rows that are fitted on, those that are scored, and the times in those.
    sizes: [usize; 3],
    methods: [(&'a str, Score); 3],
    sensors: Vec<(&'a str, Score)>,
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        self.output.write(&self.source.files(), |output| {
            let history = self.source.read()?;
            let report = self.test(&history).with_context(|| self.source.label())?;
            if self.json {
                report.write_json(output)
            } else {
                report.write_text(output)
            }
        })
    }

    fn test<'a>(&self, history: &'a History) -> Result<Report<'a>> {
        let name = |event: usize| &*history.events[event];
        let mut shown = Vec::new();
        for wanted in self.observe.iter().map(|name| name.trim()) {
            let names = || history.events.iter().map(|name| &**name);
            let exact = names().position(|name| name == wanted);
            let event = exact
                .or_else(|| names().position(|name| name.to_lowercase() == wanted.to_lowercase()));
            let event = event.with_context(|| {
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
        let ((times, rows), (model, outliers)) = (backtest.size(), backtest.model(self.online)?);
        if rows < later.len() {
            let count = later.len() - rows;
            note(format_args!(
                "note: {count} of the later rows are not scored: they lack an observed stamp, or all hidden ones"
            ));
        }
        if outliers > 0 {
            note(format_args!(
                "note: {outliers} of the observed stamps were set aside as outliers"
            ));
        }
        let ranked = (RANKING_BUDGET / history.events.len().pow(2)).max(50);
        if ranked < rows {
            note(format_args!(
                "note: the sensors are ranked on the first {ranked} of the scored rows"
            ));
        }
        let sensors = backtest.shortened(ranked).sensors(self.online)?;
        Ok(Report {
            learnt: summary(&fit),
            observed: shown.into_iter().map(name).collect(),
            sizes: [earlier.len(), rows, times],
            methods: [
                ("model", model),
                ("interpolation", backtest.interpolation()),
                ("forward", backtest.forward()),
            ],
            sensors: sensors
                .into_iter()
                .map(|(event, score)| (name(event), score))
                .collect(),
        })
    }
}

impl Report<'_> {
    fn write_text(&self, output: &mut dyn Write) -> Result<()> {
        let [fitted, rows, times] = self.sizes;
        writeln!(
            output,
            "Fitted on  the first {fitted} rows: {}",
            self.learnt
        )?;
        writeln!(output, "Observed   {}", self.observed.join(", "))?;
        writeln!(
            output,
            "Scored     {times} hidden times in {rows} later rows"
        )?;
        // Three digits of the model's error, and as many decimals for all.
        let rmse = self.methods[0].1.rmse;
        let decimals = (1..12).find(|&count| rmse * 10.0_f64.powi(count) >= 100.0);
        let decimals = usize::try_from(decimals.unwrap_or(1))?;
        let names = self.methods.iter().chain(&self.sensors);
        let width = names
            .map(|(name, _)| name.chars().count())
            .fold(0, usize::max);
        for (title, lines) in [
            ("method", &self.methods[..]),
            ("extra sensor", &self.sensors),
        ] {
            let coverage = if title == "method" {
                "  90% coverage"
            } else {
                ""
            };
            writeln!(
                output,
                "\n{title:width$}  {:>10}  mean error  median error{coverage}",
                "RMSE"
            )?;
            for (
                name,
                Score {
                    rmse,
                    mean,
                    median,
                    coverage,
                    ..
                },
            ) in lines
            {
                write!(
                    output,
                    "{name:width$}  {rmse:10.decimals$}  {mean:10.decimals$}  {median:12.decimals$}"
                )?;
                match coverage {
                    Some(share) => writeln!(output, "  {:11.1}%", 100.0 * share)?,
                    None => writeln!(output)?,
                }
            }
        }
        Ok(())
    }

    fn write_json(&self, output: &mut dyn Write) -> Result<()> {
        let figures = |score: &Score| serde_json::json!({"rmse": score.rmse, "mean_error": score.mean, "median_error": score.median});
        let sensor = |(name, score): &(&str, Score)| {
            let mut figures = figures(score);
            figures["event"] = (*name).into();
            figures
        };
        let mut report = serde_json::json!({
            "fitted_rows": self.sizes[0],
            "scored_rows": self.sizes[1],
            "scored_times": self.sizes[2],
            "observed": self.observed,
            "sensors": self.sensors.iter().map(sensor).collect::<Vec<_>>(),
        });
        for (name, score) in &self.methods {
            report[name] = figures(score);
            report[name]["coverage"] = score.coverage.into();
        }
        Ok(writeln!(output, "{report:#}")?)
    }
}
