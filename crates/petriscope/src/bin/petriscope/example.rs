use anyhow::{Context, Result};
use petriscope::Example;

use crate::output::Output;

/// List the bundled models and logs, or print one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  petriscope example flow-line > line.json")]
pub(crate) struct Args {
    /// The example to print
    name: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        let names = || Example::ALL.iter().map(Example::name);
        self.output.write(&[], |output| {
            if let Some(name) = &self.name {
                let example = Example::named(name).with_context(|| {
                    let known = names().collect::<Vec<_>>().join(", ");
                    format!("there is no example `{name}`; choose from {known}")
                })?;
                return Ok(output.write_all(example.text.as_bytes())?);
            }
            let width = names().map(str::len).max().unwrap_or(0);
            for example in Example::ALL {
                writeln!(output, "{:width$}  {}", example.name(), example.summary)?;
            }
            Ok(())
        })
    }
}
