use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use petriscope::{Diagram, Model};

use crate::files::{label, read_model};
use crate::output::Output;
use crate::pace::steady_state;

const AFTER_HELP: &str = "\
Example:
  petriscope example three-events | petriscope draw - > graph.svg";

/// Draw a net, or an event graph with its bottleneck marked, as SVG
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// The event graph or net, as a model file or PNML, or - for standard input
    model: PathBuf,
    /// Write Graphviz's DOT language instead, as for an output named .dot or .gv
    #[arg(long)]
    dot: bool,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        let dot = match self.output.extension().as_deref() {
            Some("dot" | "gv") => true,
            Some("svg") if self.dot => bail!("--dot writes DOT, not SVG; name the file .dot"),
            Some(
                kind @ ("png" | "pdf" | "jpg" | "jpeg" | "gif" | "webp" | "bmp" | "tif" | "tiff"
                | "eps" | "ps"),
            ) => bail!(
                "`draw` writes SVG or DOT, not .{kind}; name the file .svg or .dot, and convert it"
            ),
            _ => self.dot,
        };
        let model = label(&self.model);
        let diagram = match read_model(&self.model)? {
            Model::Graph(graph) => {
                Diagram::of_event_graph(&graph, &steady_state(&graph, &self.model)?)
            }
            Model::Net(net) => Diagram::of_net(&net),
        };
        let output = self.output.open(&[&self.model], &[])?;
        if dot {
            return output.finish_with(diagram.dot());
        }
        let way_out = |error| anyhow!("{model}: {error}; use --dot and Graphviz");
        output.finish_with(diagram.svg().map_err(way_out)?)
    }
}
