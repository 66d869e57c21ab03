//! Times petriscope beside other libraries. `cargo xtask peers` runs this on one thread.

mod agreement;
mod child;
mod install;
mod race;
mod rows;

use anyhow::{Context, Result};
use clap::Parser;
use clap::builder::PossibleValuesParser;
use serde::Serialize;

use race::Timing;
use rows::ROWS;

/// Time petriscope beside other libraries
#[derive(Parser)]
#[command(bin_name = "cargo xtask peers")]
struct Args {
    /// The comparison to run; all of them by default
    #[arg(value_parser = PossibleValuesParser::new(ROWS.iter().map(|row| row.0)))]
    name: Option<String>,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Line {
    name: &'static str,
    #[serde(flatten)]
    timing: Timing,
}

fn main() -> Result<()> {
    let args = Args::parse();
    if !args.json {
        print_cells(["name", "size", "peer", "ratio", "ours", "theirs"]);
    }
    let mut lines = Vec::new();
    for &(name, compare) in ROWS {
        if args.name.as_ref().is_some_and(|chosen| chosen != name) {
            continue;
        }
        for timing in compare().context(name)? {
            if !args.json {
                print_cells([
                    name,
                    &timing.size.to_string(),
                    timing.peer,
                    &format!("{:.2}", timing.ratio),
                    &duration(timing.our_seconds),
                    &duration(timing.peer_seconds),
                ]);
            }
            lines.push(Line { name, timing });
        }
    }
    if args.json {
        println!("{}", serde_json::to_string_pretty(&lines)?);
    }
    Ok(())
}

fn print_cells([name, size, peer, ratio, ours, theirs]: [&str; 6]) {
    println!("{name:<18} {size:>8}  {peer:<21} {ratio:>8} {ours:>10} {theirs:>10}");
}

fn duration(seconds: f64) -> String {
    format!("{:.1?}", std::time::Duration::from_secs_f64(seconds))
}
