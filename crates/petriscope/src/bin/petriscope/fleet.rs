//! Work on each unit of a file of readings, on all cores.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use petriscope::{Headings, Monitor, Readings, Unit, list, rounded};
use ppn_engine::{Net, Run, Sensor, Surprise};
use rayon::prelude::*;

use crate::files::{label, open};
use crate::output::Sink;
use crate::run::blame;
use crate::{note, progress, tell};

/// The units for each thread whose results are held at a time.
const BATCH: usize = 16;
/// The bytes of a unit's result that are kept in memory. More go to a temporary file.
const IN_MEMORY: usize = 1 << 20;
/// The most notes on one unit.
const MAX_REMARKS: usize = 5;

/// The columns of a file of readings.
#[derive(clap::Args)]
pub(crate) struct Columns {
    /// The column of the readings that names the unit
    #[arg(long, value_name = "NAME", default_value = "unit")]
    unit_column: String,
    /// The column of the readings that gives the time
    #[arg(long, value_name = "NAME", default_value = "time")]
    time_column: String,
}

/// A net, and the readings of the units that follow it.
pub(crate) struct Fleet<'net> {
    net: &'net Net,
    units: Vec<Unit>,
    particles: usize,
    seed: u64,
}

impl<'net> Fleet<'net> {
    pub(crate) fn read(
        net: &'net Net,
        [model, path]: [&Path; 2],
        columns: &Columns,
        particles: usize,
        seed: u64,
    ) -> Result<Self> {
        let headings = Headings {
            unit: &columns.unit_column,
            time: &columns.time_column,
        };
        let readings = match Readings::read(open(path)?, net, headings) {
            Err(error @ petriscope::Error::Model { .. }) => Err(error).context(label(model)),
            readings => readings.context(label(path)),
        }?;
        if !readings.missing.is_empty() {
            let missing = list(readings.missing.iter().map(String::as_str));
            note(format_args!(
                "{} has no column {missing}, which the net reads",
                label(path)
            ));
        }
        if let Some(names) = &readings.namesakes {
            note(format_args!(
                "{}: {} are taken as two units; if they are one, spell them alike",
                label(path),
                list(names.iter().map(String::as_str))
            ));
        }
        if let Some(line) = readings.totals.first() {
            note(format_args!(
                "{}: left out the rows of totals, such as line {line}",
                label(path)
            ));
        }
        // A fault that every unit would meet is told once.
        let trial = Run::new(net, particles, &mut particle_density::rng(seed));
        trial.map_err(|error| blame(error, label(model)))?;
        Ok(Self {
            net,
            units: readings.units,
            particles,
            seed,
        })
    }

    pub(crate) fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.units.iter().map(|unit| unit.name.as_str())
    }

    /// Has `work` write a table for each unit, each beginning with `header`, and joins them in order.
    /// Then `svg` gives the `plot`, if one is wanted.
    ///
    /// A unit that breaks off is an error only at the end, so that the other units' lines are kept.
    pub(crate) fn write(
        &self,
        mut output: Sink,
        header: &[u8],
        work: impl Fn(&str, &mut Monitor<'net>, &mut dyn Write) -> Result<()> + Sync,
        plot: Option<Sink>,
        svg: impl FnOnce() -> String,
    ) -> Result<()> {
        let (failed, units) = (self.join(header, &mut output, work)?, self.units.len());
        // With no result at all, an older file is better left as it is.
        ensure!(failed < units, "no unit could be followed to its end");
        if let Some(plot) = plot {
            plot.finish_with(svg())?;
        }
        output.finish()?;
        ensure!(
            failed == 0,
            "{failed} of {units} units broke off early; the others are complete"
        );
        Ok(())
    }

    /// Gives the number of units that broke off.
    fn join(
        &self,
        header: &[u8],
        output: &mut dyn Write,
        work: impl Fn(&str, &mut Monitor<'net>, &mut dyn Write) -> Result<()> + Sync,
    ) -> Result<usize> {
        let bar = progress::bar(self.units.len() as u64, "units")?;
        let follow = |unit: &Unit| {
            let (mut table, mut surprises) = (tempfile::spooled_tempfile(IN_MEMORY), Vec::new());
            let mut run = || {
                let mut monitor = Monitor::new(self.net, unit, self.particles, self.seed)?;
                let outcome = work(&unit.name, &mut monitor, &mut table);
                surprises = monitor.take_surprises();
                outcome
            };
            let outcome = run();
            bar.inc(1);
            (table, surprises, outcome)
        };

        output.write_all(header)?;
        let mut failed = 0;
        for batch in self.units.chunks(BATCH * rayon::current_num_threads()) {
            let results: Vec<_> = batch.par_iter().with_max_len(1).map(follow).collect();
            for (unit, (mut table, surprises, outcome)) in batch.iter().zip(results) {
                table.seek(SeekFrom::Start(header.len() as u64))?;
                failed += usize::from(outcome.is_err());
                bar.suspend(|| {
                    io::copy(&mut table, output)?;
                    report(self.net, unit, &surprises, outcome);
                    io::Result::Ok(())
                })?;
            }
        }
        Ok(failed)
    }
}

/// What the units' threads share. A panic in one of them ends the tool anyway.
pub(crate) fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a message about a unit begins with.
pub(crate) fn prefix(unit: &str) -> String {
    match unit {
        "" => String::new(),
        name => format!("unit {}: ", list([name])),
    }
}

fn report(net: &Net, unit: &Unit, surprises: &[Surprise], outcome: Result<()>) {
    let unit = prefix(&unit.name);
    for surprise in surprises.iter().take(MAX_REMARKS) {
        let sensor = net.transitions()[surprise.transition].sensor();
        let column = list(sensor.map(Sensor::column));
        let [time, value, expected, sd] = [
            surprise.time,
            surprise.value,
            surprise.expected,
            surprise.sd,
        ]
        .map(|x| rounded(x, 3));
        let fate = match (surprise.is_wild, surprise.is_approximated) {
            (true, false) => "it is wild but is applied, so check it and the unit",
            (true, true) => {
                "it is wild but is applied, by a linear approximation, so check it and the unit"
            }
            _ => "the particles hardly reach it, so it is applied by a linear approximation",
        };
        note(format_args!(
            "{unit}at time {time}, {column} reads {value} where {expected} ± {sd} was expected; \
             {fate}"
        ));
    }
    if let more @ 1.. = surprises.len().saturating_sub(MAX_REMARKS) {
        note(format_args!(
            "{unit}{more} more of its readings were surprising"
        ));
    }
    if let Err(error) = outcome {
        tell("error", format_args!("{unit}{error:#}"));
    }
}
