//! Project tasks: reproduce the papers, run CI, check outside data, time the peers.

mod ci;
mod conformance;
mod manual;
mod markdown;
mod models;
mod package;
mod peers;
mod process;
mod reproduce;
mod statistics;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;

/// Project tasks of petriscope.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Redo the tables and figures of both papers, and check their claims
    Reproduce {
        /// Write to docs/reproduction/ instead of target/reproduce/
        #[arg(long)]
        docs: bool,
    },
    /// Run rustfmt, clippy, rustdoc and the tests, then `reproduce`, `manual` and `package`
    Ci,
    /// Run the commands in the docs and in the tool's help, and follow the docs' links
    Manual {
        /// Only the pages whose path holds this text
        #[arg(default_value = "", hide_default_value = true)]
        page: String,
        /// Rewrite what the commands print, instead of comparing it
        #[arg(long)]
        refresh: bool,
    },
    /// Check each feature, and try each crate's package from outside the checkout
    Package,
    /// Check results on other people's data
    Conformance {
        /// The folder of data sets that docs/conformance.md describes
        dir: PathBuf,
    },
    /// Install other libraries, and time them and us side by side on one thread
    Peers {
        /// The comparison to run, as docs/performance.md names it; all of them by default
        name: Option<String>,
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
}

fn workspace() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Reproduce { docs: true } => reproduce::run("docs/reproduction"),
        Task::Reproduce { docs: false } => reproduce::run("target/reproduce"),
        Task::Ci => ci::run(),
        Task::Manual { page, refresh } => manual::run(&page, refresh),
        Task::Package => package::run(),
        Task::Conformance { dir } => conformance::run(&dir),
        Task::Peers { name, json } => peers::run(name.as_deref(), json),
    }
}
