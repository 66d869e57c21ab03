use std::io::{self, Write};

use maxplus_core::EventGraph;
use umpl_filter::{Estimate, Status};

use crate::table::Table;

/// Writes estimates as CSV: `row,id,event,estimate,lower,upper,status`, with a line for each row
/// and event. Inputs have no line, and what an estimator does not know is blank.
pub struct EstimateWriter<W: Write> {
    table: Table<W>,
    events: Vec<(usize, String)>,
    row: u64,
}

impl<W: Write> EstimateWriter<W> {
    /// Writes the header.
    ///
    /// # Errors
    /// If `output` cannot be written.
    pub fn new<D>(output: W, graph: &EventGraph<D>) -> io::Result<Self> {
        let events = graph
            .events()
            .iter()
            .enumerate()
            .filter(|(_, event)| !event.is_input());
        Ok(Self {
            table: Table::new(
                output,
                ["row", "id", "event", "estimate", "lower", "upper", "status"],
            )?,
            events: events
                .map(|(index, event)| (index, event.name().into()))
                .collect(),
            row: 0,
        })
    }

    /// Writes the next row's estimate.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn row(&mut self, id: &str, estimate: &Estimate) -> io::Result<()> {
        self.row += 1;
        for (event, name) in &self.events {
            let known = estimate.event(*event);
            let (lower, upper) = known.and_then(|known| known.interval).unzip();
            self.table.count(self.row)?;
            self.table.text(id)?;
            self.table.text(name)?;
            for number in [known.map(|known| known.time), lower, upper] {
                self.table.number(number)?;
            }
            self.table
                .text(known.map_or(Status::Estimated, |known| known.status).name())?;
            self.table.end_row()?;
        }
        Ok(())
    }

    /// Flushes the output.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn finish(self) -> io::Result<()> {
        self.table.finish()
    }
}
