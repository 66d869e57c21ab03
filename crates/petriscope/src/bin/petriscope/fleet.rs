//! Work on each unit of a file of readings, on all cores.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use petriscope::{Headings, Monitor, Readings, Unit, list};
use ppn_engine::{Net, Run};
use rayon::prelude::*;

use crate::files::{Output, label, open};
use crate::plot::Plot;
use crate::{Seed, note};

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
        seed: &Seed,
    ) -> Result<Self> {
        ensure!(
            model != "-" || path != "-",
            "the net and the readings cannot both come from standard input"
        );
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
                "note: {} has no column {missing}, which the net reads",
                label(path)
            ));
        }
        if let Some(line) = readings.totals.first() {
            note(format_args!(
                "note: {}: left out the rows of totals, such as line {line}",
                label(path)
            ));
        }
        // A fault that every unit would meet is told once.
        match Run::new(net, particles, &mut seed.rng()) {
            Err(error @ ppn_engine::Error::Particles { .. }) => bail!("--particles: {error}"),
            run => run.context(label(model))?,
        };
        Ok(Self {
            net,
            units: readings.units,
            particles,
            seed: seed.seed,
        })
    }

    pub(crate) fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.units.iter().map(|unit| unit.name.as_str())
    }

    /// Has `work` write a table for each unit, each beginning with `header`, and joins them in order.
    /// Then `svg` gives the plot, if one is wanted.
    ///
    /// A unit that breaks off is an error only at the end, so that the other units' lines are kept.
    pub(crate) fn write(
        &self,
        inputs: [&Path; 2],
        output: &Output,
        header: &[u8],
        work: impl Fn(&str, &mut Monitor<'net>, &mut dyn Write) -> Result<()> + Sync,
        (plot, svg): (&Plot, impl FnOnce() -> String),
    ) -> Result<()> {
        let (mut failed, units) = (0, self.units.len());
        plot.write(output, &inputs, |output| {
            failed = self.join(header, output, work)?;
            // With no result at all, an older file is better left as it is.
            ensure!(failed < units, "no unit could be followed to its end");
            Ok(plot.path().map(|_| svg()))
        })?;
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
        let style =
            ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} units, {eta} left")?;
        let bar = ProgressBar::new(self.units.len() as u64)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        let follow = |unit: &Unit| {
            let (mut table, mut remarks) = (tempfile::spooled_tempfile(IN_MEMORY), Vec::new());
            let monitor = Monitor::new(self.net, unit, self.particles, self.seed);
            let outcome = monitor
                .map_err(anyhow::Error::from)
                .and_then(|mut monitor| {
                    let outcome = work(&unit.name, &mut monitor, &mut table);
                    remarks = monitor.take_remarks();
                    outcome
                });
            bar.inc(1);
            (table, remarks, outcome)
        };

        output.write_all(header)?;
        let mut failed = 0;
        for batch in self.units.chunks(BATCH * rayon::current_num_threads()) {
            let results: Vec<_> = batch.par_iter().with_max_len(1).map(follow).collect();
            for (unit, (mut table, remarks, outcome)) in batch.iter().zip(results) {
                table.seek(SeekFrom::Start(header.len() as u64))?;
                failed += usize::from(outcome.is_err());
                bar.suspend(|| {
                    io::copy(&mut table, output)?;
                    report(unit, &remarks, outcome);
                    io::Result::Ok(())
                })?;
            }
        }
        output.flush()?;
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

fn report(unit: &Unit, remarks: &[String], outcome: Result<()>) {
    let unit = prefix(&unit.name);
    for remark in remarks.iter().take(MAX_REMARKS) {
        note(format_args!("note: {unit}{remark}"));
    }
    if let more @ 1.. = remarks.len().saturating_sub(MAX_REMARKS) {
        note(format_args!(
            "note: {unit}{more} more of its readings were surprising"
        ));
    }
    if let Err(error) = outcome {
        note(format_args!("error: {unit}{error:#}"));
    }
}
