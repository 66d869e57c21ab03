use anyhow::Result;
use petriscope::Model;

use crate::output::Output;

/// Print the JSON Schema of model files, with which an editor completes and checks their keys
#[derive(clap::Args)]
#[command(after_help = "Example:\n  petriscope schema > model.schema.json")]
pub(crate) struct Args {
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        let schema = Model::schema();
        self.output
            .write(&[], |output| Ok(output.write_all(schema.as_bytes())?))
    }
}
