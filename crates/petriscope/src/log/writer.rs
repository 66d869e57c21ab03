use std::io::{self, Write};

use maxplus_core::EventGraph;

use crate::TimeForm;
use crate::table::Table;

/// Writes a log that [`LogReader`](crate::LogReader) reads back exactly: the id if there is one,
/// the inputs, then the events.
pub struct LogWriter<W: Write> {
    table: Table<W>,
    has_id: bool,
    columns: Vec<usize>,
}

impl<W: Write> LogWriter<W> {
    /// Writes the header.
    ///
    /// # Errors
    /// If `output` cannot be written.
    pub fn new<D>(output: W, graph: &EventGraph<D>, id_name: Option<&str>) -> io::Result<Self> {
        let events = graph.events();
        let mut columns: Vec<_> = (0..events.len()).collect();
        columns.sort_by_key(|&event| !events[event].is_input());
        let names = columns.iter().map(|&event| events[event].name());
        Ok(Self {
            table: Table::new(output, id_name.into_iter().chain(names))?,
            has_id: id_name.is_some(),
            columns,
        })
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
    pub fn row(&mut self, id: &str, times: &[Option<f64>]) -> io::Result<()> {
        if self.has_id {
            self.table.text(id)?;
        }
        for &event in &self.columns {
            self.table.time(times.get(event).copied().flatten());
        }
        self.table.end_row()
    }

    /// Flushes the output.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn finish(self) -> io::Result<()> {
        self.table.finish()
    }
}
