use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use maxplus_core::SteadyState;
use petriscope::GraphReport;

use crate::files::{Output, label, read_steady_graph};
use crate::note;

const AFTER_HELP: &str = "\
Example:
  petriscope example flow-line | petriscope analyze -";

/// Find an event graph's cycle time, its bottleneck and the slack of each place
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// The model file, or - for standard input
    model: PathBuf,
    /// Print every figure in full, as JSON
    #[arg(long)]
    json: bool,
    /// Leave out the slacks, which take long on a large, tangled graph
    #[arg(long)]
    no_slack: bool,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        let (graph, steady) = read_steady_graph(&self.model, "analyze")?;
        self.output.write(&[&self.model], |output| {
            let mut report = GraphReport::new(&graph, &steady);
            if !self.json {
                // The answer need not wait for the slacks.
                report.write_summary(&mut *output)?;
            }
            if !self.no_slack {
                report.set_slacks(&slacks(&steady).with_context(|| label(&self.model))?);
            }
            if self.json {
                Ok(report.write_json(output)?)
            } else {
                Ok(report.write_slacks(output)?)
            }
        })
    }
}

/// Says how far a long search has come.
fn slacks(steady: &SteadyState) -> Result<Vec<f64>, maxplus_core::Error> {
    let mut next_note = Instant::now() + Duration::from_secs(3);
    steady.slacks_with_progress(|done, total| {
        if Instant::now() >= next_note {
            let percent = 100.0 * done as f64 / total as f64;
            note(format_args!(
                "note: {percent:.1}% of the slacks are found; --no-slack leaves them out"
            ));
            next_note = Instant::now() + Duration::from_secs(10);
        }
    })
}
