use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use petriscope::Diagram;

use crate::files::{Output, label, read_steady_graph};

const AFTER_HELP: &str = "\
Example:
  petriscope example three-events | petriscope draw - > graph.svg";

/// Draw an event graph as SVG, with its bottleneck marked
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// The model file, or - for standard input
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
        let (graph, steady) = read_steady_graph(&self.model, "draw")?;
        let model = label(&self.model);
        let diagram = Diagram::of_event_graph(&graph, &steady);
        self.output.write(&[&self.model], |output| {
            if dot {
                return Ok(diagram.write_dot(output)?);
            }
            let way_out = |error| anyhow!("{model}: {error}; use --dot and Graphviz");
            Ok(output.write_all(diagram.svg().map_err(way_out)?.as_bytes())?)
        })
    }
}
