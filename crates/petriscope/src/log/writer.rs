use std::io::Write;

use maxplus_core::EventGraph;

use crate::table::Table;
use crate::{Error, TimeForm};

/// Writes a log that [`LogReader`](crate::LogReader) reads back exactly: the id if there is one,
/// the inputs, then the events.
#[derive(Debug)]
pub struct LogWriter<W: Write> {
    table: Table<W>,
    has_ids: bool,
    columns: Vec<usize>,
}

impl<W: Write> LogWriter<W> {
    /// For rows of `graph`.
    pub fn new<D>(output: W, graph: &EventGraph<D>) -> Self {
        let events = graph.events();
        let mut columns: Vec<_> = (0..events.len()).collect();
        columns.sort_by_key(|&event| !events[event].is_input());
        let names = columns.iter().map(|&event| events[event].name());
        Self {
            table: Table::new(output, names),
            has_ids: false,
            columns,
        }
    }

    /// With a first column of ids under this heading, if it has no row yet.
    #[must_use]
    pub fn with_ids(mut self, heading: &str) -> Self {
        let former = ..usize::from(self.has_ids);
        let put = |header: &mut Vec<_>| drop(header.splice(former, [heading.into()]));
        self.has_ids |= self.table.amend(put).is_some();
        self
    }

    /// Writes the times of the rows from here on in the form of another log, not as plain numbers.
    /// Clock times and dates are rounded as by [`TimeForm::format`].
    pub fn set_form(&mut self, form: TimeForm) {
        self.table.set_form(form);
    }

    /// Writes a row from a cell for each event and input, by its number in the graph.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn row(&mut self, id: &str, times: &[Option<f64>]) -> Result<(), Error> {
        if self.has_ids {
            self.table.text(id);
        }
        for &event in &self.columns {
            self.table.time(times.get(event).copied().flatten());
        }
        self.table.end_line()
    }

    /// Flushes the output.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn finish(self) -> Result<(), Error> {
        self.table.finish()
    }
}
