//! The `petriscope` command-line tool.

mod analyze;
mod answers;
mod backtest;
mod columns;
mod draw;
mod estimate;
mod example;
mod export;
mod files;
mod fit;
mod fleet;
mod history;
mod life;
mod log_options;
mod method;
mod plot;
mod remarks;
mod run;
mod schema;
mod simulate;
mod study;
mod units;

use std::io::{self, Write};
use std::process::ExitCode;
use std::str::FromStr;

use clap::Parser;
use maxplus_core::EventGraph;

const HELP: &str = "\
Examples:
  petriscope example flow-line > line.json
  petriscope example flow-line-log | petriscope estimate line.json -
  petriscope example expert-system | petriscope run - --steps 25
  petriscope estimate --help";

/// Estimation and reasoning for discrete event systems under uncertainty.
#[derive(Parser)]
#[command(name = "petriscope", version, after_help = HELP)]
enum Command {
    Example(example::Args),
    Run(run::Args),
    Life(life::Args),
    Simulate(simulate::Args),
    Estimate(estimate::Args),
    Fit(fit::Args),
    Backtest(backtest::Args),
    Analyze(analyze::Args),
    Draw(draw::Args),
    Export(export::Args),
    Schema(schema::Args),
}

/// The seed of every command that draws random numbers.
#[derive(clap::Args)]
struct Seed {
    /// Seed of the random numbers; the same seed gives the same result
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Seed {
    fn rng(&self) -> rand_pcg::Pcg64Dxsm {
        rand::SeedableRng::seed_from_u64(self.seed)
    }
}

/// Reads `1e6` as well as `1000000`.
fn count<T: FromStr>(text: &str) -> Result<T, &'static str> {
    let digits = text.parse().map(|number: f64| number.to_string());
    let count = digits.ok().and_then(|digits| digits.parse().ok());
    count.ok_or("expected a count, such as 10000 or 1e6")
}

/// Tells the user something on standard error, which may have been closed.
fn note(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

fn quoted_names<D>(graph: &EventGraph<D>, events: impl IntoIterator<Item = usize>) -> String {
    petriscope::list(events.into_iter().map(|event| graph.events()[event].name()))
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Example(args) => args.execute(),
        Command::Run(args) => args.execute(),
        Command::Life(args) => args.execute(),
        Command::Simulate(args) => args.execute(),
        Command::Estimate(args) => args.execute(),
        Command::Fit(args) => args.execute(),
        Command::Backtest(args) => args.execute(),
        Command::Analyze(args) => args.execute(),
        Command::Draw(args) => args.execute(),
        Command::Export(args) => args.execute(),
        Command::Schema(args) => args.execute(),
    };
    match outcome {
        Err(error) if !is_closed_pipe(&error) => {
            note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
