use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use petriscope::Diagram;

use crate::files::{Output, label, read_mean_graph};

const AFTER_HELP: &str = "\
Example:
  petriscope example three-events | petriscope draw - > graph.svg";

/// Draw an event graph as SVG, with its bottleneck marked
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// The model file, or - for standard input
    model: PathBuf,
    /// Write Graphviz's DOT language instead, which has no limit of size
    #[arg(long)]
    dot: bool,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        let (graph, model) = (read_mean_graph(&self.model, "draw")?, label(&self.model));
        let steady = graph.steady_state().context(model.clone())?;
        let diagram = Diagram::of_event_graph(&graph, &steady);
        self.output.write(&[&self.model], |output| {
            if self.dot {
                return Ok(diagram.write_dot(output)?);
            }
            let way_out = |error| anyhow!("{model}: {error}; use --dot and Graphviz");
            Ok(output.write_all(diagram.svg().map_err(way_out)?.as_bytes())?)
        })
    }
}
