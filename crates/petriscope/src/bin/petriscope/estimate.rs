use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use petriscope::{EstimateWriter, LogReader};
use umpl_filter::{
    Distribution, Estimator, EventGraph, ExpectationFilter, MomentBound, MomentFilter,
};

use crate::files::{Output, label, open, read_graph};
use crate::remarks::{self, Remarks};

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
        remarks::on_columns(&log, &graph);

        let mut remarks = Remarks::new(&graph);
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
        remarks.tell();
        Ok(())
    }
}
