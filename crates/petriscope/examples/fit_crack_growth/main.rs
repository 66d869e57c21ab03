//! Prints the `crack-growth` net with the constants of a fleet.
//!
//! ```text
//! cargo run --release --example fit_crack_growth -- FLEET.csv [TIME_COLUMN] > net.json
//! ```
//!
//! The file has the columns `unit`, `time` and `crack_mm`.

mod fit;
mod paris;
mod scatter;

use std::fs::File;

use anyhow::{Context, Result, bail};
use petriscope::{Example, Headings, Readings};

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (path, time) = match &arguments[..] {
        [path] => (path, "time"),
        [path, time] => (path, time.as_str()),
        _ => bail!("usage: fit_crack_growth FLEET.csv [TIME_COLUMN]"),
    };
    let net = Example::model("crack-growth")?.into_net()?;
    let file = File::open(path).with_context(|| path.clone())?;
    let readings = Readings::read(file, &net, Headings { unit: "unit", time });
    print!(
        "{}",
        fit::net(&readings.with_context(|| path.clone())?.units)?
    );
    Ok(())
}
