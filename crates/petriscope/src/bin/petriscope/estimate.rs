use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use petriscope::{EstimateWriter, LogReader};
use umpl_filter::{
    Distribution, Estimate, Estimator, EventGraph, ExpectationFilter, MomentBound, MomentFilter,
};

use crate::files::{Output, label, open, read_graph};
use crate::{note, quoted_names};

const AFTER_HELP: &str = "\
The result is CSV with a line for each row and event: row,id,event,estimate,lower,upper,status.
lower and upper bound 90%; the paper's methods have no interval and leave them blank.

Example:
  petriscope example flow-line > line.json
  petriscope example flow-line-log > log.csv
  petriscope estimate line.json log.csv";

/// Work out when the unseen events of a log happened
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// The model file, or - for standard input
    graph: PathBuf,
    /// CSV with a row per firing and a column per event or input, or - for standard input
    log: PathBuf,
    /// The estimator
    #[arg(long, value_name = "M", default_value = "moment")]
    method: Method,
    /// Use only each row and the rows before it, as all of these methods do
    #[arg(long)]
    online: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    /// Means and covariances: the most accurate, with intervals
    Moment,
    /// The paper's filter of implicit forms (F1)
    Expectation,
    /// The paper's filter of explicit forms (F2)
    ExpectationExplicit,
    /// The paper's filter with a moment bound (F3)
    ExpectationBound,
}

impl Method {
    fn build(self, graph: &EventGraph<Distribution>) -> Result<Box<dyn Estimator>> {
        Ok(match self {
            Self::Moment => Box::new(MomentFilter::new(graph)?),
            Self::Expectation => Box::new(ExpectationFilter::new(graph)?),
            Self::ExpectationExplicit => Box::new(ExpectationFilter::explicit(
                graph,
                &vec![1.0; graph.events().len()],
            )?),
            Self::ExpectationBound => Box::new(ExpectationFilter::with_bound(
                graph,
                MomentBound::default(),
            )?),
        })
    }
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        ensure!(
            self.graph != *"-" || self.log != *"-",
            "only one file can come from standard input"
        );
        let graph = read_graph(&self.graph)?;
        let mut estimator = self
            .method
            .build(&graph)
            .with_context(|| label(&self.graph))?;
        let file = || label(&self.log);
        let mut log = LogReader::new(open(&self.log)?, &graph).with_context(file)?;
        if log.ignored().next().is_some() {
            let names = petriscope::list(log.ignored());
            note(format_args!(
                "note: ignoring the columns {names}, which name no event"
            ));
        }
        let absent: Vec<_> = graph
            .inputs()
            .filter(|&input| log.column_of(input).is_none())
            .collect();
        if !absent.is_empty() {
            let names = quoted_names(&graph, absent);
            note(format_args!(
                "note: the inputs {names} have no column, so they count only where a stamp needs \
                 them"
            ));
        }

        let mut remarks = Remarks {
            untimed: vec![false; graph.events().len()],
            relaxed_rows: 0,
            widest: (0.0, 0),
        };
        self.output.write(&[&self.graph, &self.log], |output| {
            let mut writer = EstimateWriter::new(output, &graph)?;
            while let Some(row) = log.next_row().with_context(file)? {
                let estimate = estimator
                    .step(row.stamps)
                    .with_context(|| format!("{}: line {}", file(), row.line))?;
                remarks.record(row.line, estimate);
                writer.row(row.id, estimate)?;
            }
            Ok(writer.finish()?)
        })?;
        remarks.tell(&graph);
        Ok(())
    }
}

/// What the user should know about a run beyond its table.
struct Remarks {
    untimed: Vec<bool>,
    relaxed_rows: u64,
    /// The greatest relaxation and its line.
    widest: (f64, u64),
}

impl Remarks {
    fn record(&mut self, line: u64, estimate: &Estimate) {
        for (event, untimed) in self.untimed.iter_mut().enumerate() {
            *untimed |= estimate.event(event).is_none();
        }
        self.relaxed_rows += u64::from(estimate.relaxation() > 0.0);
        if estimate.relaxation() > self.widest.0 {
            self.widest = (estimate.relaxation(), line);
        }
    }

    fn tell(&self, graph: &EventGraph<Distribution>) {
        let is_blank = |&event: &usize| self.untimed[event] && !graph.events()[event].is_input();
        let blank: Vec<_> = (0..self.untimed.len()).filter(is_blank).collect();
        if !blank.is_empty() {
            let names = quoted_names(graph, blank);
            note(format_args!(
                "note: estimates of {names} are blank where no stamp or initial time bears on them"
            ));
        }
        if self.relaxed_rows > 0 {
            let (rows, (amount, line)) = (self.relaxed_rows, self.widest);
            note(format_args!(
                "note: in {rows} of the rows no state met every stamp, so the stamps were \
                 relaxed, by at most {amount:.3e} (line {line})"
            ));
        }
    }
}
