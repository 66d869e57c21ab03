//! The report on a model's errors beside those of the baselines.

use std::io::{self, Write};

use serde::Serialize;
use umpl_filter::Score;

use super::Align::{Left, Right};
use super::{Report, joined, table};

#[derive(Serialize)]
pub(crate) struct BacktestReport<'a> {
    #[serde(skip)]
    pub(crate) learnt: String,
    pub(crate) fitted_rows: usize,
    pub(crate) scored_rows: usize,
    pub(crate) scored_times: usize,
    pub(crate) observed: Vec<&'a str>,
    pub(crate) model: Errors<'a>,
    pub(crate) interpolation: Errors<'a>,
    pub(crate) forward: Errors<'a>,
    pub(crate) sensors: Vec<Errors<'a>>,
}

#[derive(Serialize)]
pub(crate) struct Errors<'a> {
    #[serde(flatten)]
    of: Subject<'a>,
    rmse: f64,
    mean_error: f64,
    median_error: f64,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Subject<'a> {
    Method { coverage: Option<f64> },
    Sensor { event: &'a str },
}

impl<'a> Errors<'a> {
    /// Of a method, or of the model with this extra sensor.
    pub(crate) fn new(score: Score, sensor: Option<&'a str>) -> Self {
        let coverage = score.coverage;
        Self {
            of: sensor.map_or(Subject::Method { coverage }, |event| Subject::Sensor {
                event,
            }),
            rmse: score.rmse,
            mean_error: score.mean,
            median_error: score.median,
        }
    }
}

impl Report for BacktestReport<'_> {
    fn write_text(&self, text: &mut dyn Write) -> io::Result<()> {
        writeln!(
            text,
            "Fitted on  the first {} rows: {}\nObserved   {}\nScored     {} hidden times in {} later rows",
            self.fitted_rows,
            self.learnt,
            joined(&self.observed, ", ").unwrap_or_default(),
            self.scored_times,
            self.scored_rows
        )?;
        // Three digits of the model's error, and as many decimals for all.
        let has_three = |&count: &u8| self.model.rmse * 10.0_f64.powi(count.into()) >= 100.0;
        let decimals = usize::from((1..12).find(has_three).unwrap_or(1));
        let line = |method: &str, errors: &Errors| {
            let (name, coverage) = match errors.of {
                Subject::Method { coverage } => (method, coverage),
                Subject::Sensor { event } => (event, None),
            };
            let coverage = coverage.map(|share| format!("{:.1}%", 100.0 * share));
            let [rmse, mean, median] = [errors.rmse, errors.mean_error, errors.median_error]
                .map(|error| format!("{error:10.decimals$}"));
            // As wide as the longest method, so that the two tables line up.
            [
                format!("{name:13}"),
                rmse,
                mean,
                median,
                coverage.unwrap_or_default(),
            ]
        };
        let columns = |first, last| {
            let [a, b, c, d] =
                ["RMSE", "mean error", "median error", last].map(|name| (name, Right));
            [(first, Left), a, b, c, d]
        };
        let methods = [
            line("model", &self.model),
            line("interpolation", &self.interpolation),
            line("forward", &self.forward),
        ];
        table(text, columns("method", "90% coverage"), methods)?;
        let sensors = self.sensors.iter().map(|errors| line("", errors));
        table(text, columns("extra sensor", ""), sensors)
    }
}
