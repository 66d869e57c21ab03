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
mod flags;
mod fleet;
mod history;
mod life;
mod log_options;
mod method;
mod output;
mod pace;
mod progress;
mod remarks;
mod report;
mod run;
mod saved;
mod schema;
mod simulate;
mod study;
mod trace;
mod workload;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use maxplus_core::EventGraph;
use petriscope::{fold, printable};

const HELP: &str = "\
Examples:
  petriscope example flow-line > line.json
  petriscope example flow-line-log | petriscope estimate line.json -
  petriscope example expert-system | petriscope run - --steps 25
  petriscope estimate --help";

/// Estimation and reasoning for discrete event systems under uncertainty.
#[derive(Parser)]
#[command(name = "petriscope", version, after_help = HELP)]
// So that a flag says what it takes, where `-1` would be called an unknown flag.
#[command(mut_subcommands(|command| command.allow_negative_numbers(true)))]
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

/// Writes to standard error, which may have been closed. A name in the message stays text.
fn tell(kind: &str, message: impl Display) {
    let lines: Vec<_> = message.to_string().lines().map(printable).collect();
    let _ = writeln!(io::stderr(), "{kind}: {}", lines.join("\n"));
}

fn note(message: impl Display) {
    tell("note", message);
}

fn quoted_names<D>(graph: &EventGraph<D>, events: impl IntoIterator<Item = usize>) -> String {
    petriscope::list(events.into_iter().map(|event| graph.events()[event].name()))
}

/// Which of the names a flag means. As in a log, case and spaces are forgiven.
fn position<'a>(names: &(impl Iterator<Item = &'a str> + Clone), wanted: &str) -> Option<usize> {
    let (exact, folded) = (names.clone().position(|name| name == wanted), fold(wanted));
    exact.or_else(|| names.clone().position(|name| fold(name) == folded))
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let kind = match error.downcast_ref() {
        Some(petriscope::Error::Io { kind, .. }) => Some(*kind),
        _ => error.downcast_ref().map(io::Error::kind),
    };
    kind == Some(io::ErrorKind::BrokenPipe)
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
            tell("error", format_args!("{error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
