//! The whole of `petriscope estimate --online`, beside polars, which only reads and writes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use petriscope::{LogWriter, write_graph};
use rand::SeedableRng;
use rand_pcg::Pcg64Dxsm;
use umpl_filter::{Distribution, EventGraph, Simulator};

use crate::agreement::agree;
use crate::child::Child;
use crate::install;
use crate::race::{Contender, Timing, race};

const ROWS: usize = 1_000_000;
const EVENTS: usize = 10;
/// The events that the log has stamps of, besides the input.
const SENSORS: [&str; 3] = ["e4", "e7", "e10"];

pub fn compare() -> Result<Vec<Timing>> {
    let folder = install::target("estimate-csv");
    fs::create_dir_all(&folder)?;
    let [model, log, ours, theirs] =
        ["line.json", "log.csv", "ours.csv", "theirs.csv"].map(|name| folder.join(name));
    let line = line()?;
    write_graph(&line, File::create(&model)?)?;
    write_log(&line, &log)?;

    let mut tool = Tool(Command::new(built_tool()?), ours.clone());
    tool.0.args(["estimate", "--online"]).args([&model, &log]);
    tool.0.arg("--output").arg(&ours);
    // The peer writes the table that this first run makes.
    tool.time(1)?;

    let mut polars = install::python("estimate_csv.py", &["polars==2.2.0", "numpy==2.4.6"])?;
    polars.env("POLARS_MAX_THREADS", "1");
    let table = folder.join("table.csv");
    fs::rename(&ours, &table)?;
    polars.args([&log, &table, &theirs]);
    let mut peer = Child::start(polars, &[])?;

    let timing = race(ROWS, &mut tool, [("polars", &mut peer)])?;
    let [answer] = peer.answer()?;
    agree(&[ROWS as f64, 1.0, 1.0], &answer, 0.0)?;
    fs::remove_dir_all(folder)?;
    Ok(vec![timing])
}

/// A command of the tool, and the file that it writes.
struct Tool(Command, PathBuf);

impl Contender for Tool {
    fn time(&mut self, calls: u64) -> Result<f64> {
        let mut seconds = 0.0;
        for _ in 0..calls {
            let _ = fs::remove_file(&self.1);
            let start = Instant::now();
            install::run(&mut self.0)?;
            seconds += start.elapsed().as_secs_f64();
        }
        Ok(seconds)
    }
}

fn built_tool() -> Result<PathBuf> {
    install::run(
        Command::new(env!("CARGO"))
            .args(["build", "--quiet", "--release", "--package", "petriscope"])
            .args(["--target-dir", "target"])
            .current_dir(install::source("../..")),
    )?;
    Ok(install::source("../../target/release/petriscope"))
}

/// Machines in a row, each of which waits for the part and for its own last one.
fn line() -> Result<EventGraph<Distribution>> {
    let mut builder = EventGraph::builder().input("e0");
    for event in 1..=EVENTS {
        let (from, to) = (format!("e{}", event - 1), format!("e{event}"));
        builder = builder
            .place(&from, &to, 0, Distribution::gamma(9.0, 5.0)?)
            .place(&to, &to, 1, Distribution::constant(30.0)?);
    }
    Ok(builder.build()?)
}

/// Stamps to the millisecond, with a blank cell for each event that has no sensor.
fn write_log(line: &EventGraph<Distribution>, path: &Path) -> Result<()> {
    let (mut simulator, mut rng) = (Simulator::new(line)?, Pcg64Dxsm::seed_from_u64(0));
    let mut log = LogWriter::new(File::create(path)?, line).with_ids("part");
    let mut release = 0.0;
    for (row, gap) in super::uniform(ROWS, 30.0..120.0, 1).iter().enumerate() {
        release += gap;
        let times = simulator.step(&[release], &mut rng)?;
        let stamp = |(time, event): (&Option<f64>, &maxplus_core::Event)| {
            let is_seen = event.is_input() || SENSORS.contains(&event.name());
            time.filter(|_| is_seen)
                .map(|time| (time * 1e3).round() / 1e3)
        };
        let stamps: Vec<_> = times.iter().zip(line.events()).map(stamp).collect();
        log.row(&format!("P{row}"), &stamps)?;
    }
    Ok(log.finish()?)
}
