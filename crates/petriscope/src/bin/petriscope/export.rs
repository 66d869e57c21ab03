use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use petriscope::{Error, write_pnml};

use crate::files::{label, read_net};
use crate::output::Output;

const AFTER_HELP: &str = "\
Example:
  petriscope example repairable-system | petriscope export - --output net.pnml";

/// Write a symbolic net as PNML, for other tools
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// The net, as a model file or PNML, or - for standard input
    net: PathBuf,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        if let Some(kind @ ("json" | "svg" | "dot" | "csv")) = self.output.extension().as_deref() {
            bail!("`export` writes PNML, not .{kind}; name the file .pnml");
        }
        let net = read_net(&self.net)?;
        self.output
            .write(&[&self.net], |output| match write_pnml(&net, output) {
                Err(error @ Error::Io { .. }) => Err(error.into()),
                written => written.with_context(|| label(&self.net)),
            })
    }
}
