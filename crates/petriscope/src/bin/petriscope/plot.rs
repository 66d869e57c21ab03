//! The option `--plot`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use same_file::Handle;

use crate::files::{Output, write_file};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Plot {
    /// Also draw the result, in a file that ends in .svg
    #[arg(long, value_name = "FILE", value_parser = svg)]
    plot: Option<PathBuf>,
}

fn svg(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_svg = path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("svg"));
    is_svg
        .then_some(path)
        .ok_or("plots are SVG, so expected a name such as plot.svg")
}

impl Plot {
    pub(crate) fn path(&self) -> Option<&Path> {
        self.plot.as_deref()
    }

    /// As [`Output::write`], where `produce` also gives the plot if one is wanted. A file that
    /// cannot be written is refused before the work begins.
    pub(crate) fn write(
        &self,
        output: &Output,
        inputs: &[&Path],
        produce: impl FnOnce(&mut dyn Write) -> Result<Option<String>>,
    ) -> Result<()> {
        let Some(path) = self.path() else {
            return output.write(inputs, |table| produce(table).map(drop));
        };
        output.check_apart(&[Some(path)])?;
        let is_output = |output| Handle::from_path(path).is_ok_and(|file| file == output);
        ensure!(
            !(path.is_file() && Handle::stdout().is_ok_and(is_output)),
            "standard output goes to {} as well; choose another file for the plot",
            path.display()
        );
        write_file(path, inputs, |file| {
            output.write(inputs, |table| {
                let svg = produce(table)?.unwrap_or_default();
                Ok(file.write_all(svg.as_bytes())?)
            })
        })
    }
}
