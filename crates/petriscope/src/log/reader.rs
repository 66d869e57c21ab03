use std::io::{BufReader, Read};

use csv::StringRecord;
use maxplus_core::EventGraph;

use super::cell::{Cells, is_blank};
use super::header::Header;
use super::lines::UnixLines;
use crate::{Error, text};

/// Appended to the file. It is a record of its own unless a quote was left open, which `csv` would
/// pass over in silence together with every row after it.
const END_MARK: &str = "\n\u{3}\n";

/// Reads a log one row at a time, in constant memory.
///
/// Cells may be separated by commas, semicolons, tabs or bars, and titles may stand above the
/// header. Names match regardless of case and surrounding spaces. A first column that names no
/// event is the row's id, and other such columns are ignored.
pub struct LogReader<'a> {
    csv: csv::Reader<Box<dyn Read + 'a>>,
    header: Header,
    cells: Cells,
    record: StringRecord,
    /// The line on which `record` starts, while it has not been handed out.
    waiting: Option<u64>,
    /// The line of the last row handed out.
    line: u64,
    stamps: Vec<Option<f64>>,
}

/// One firing of every event: one train, one part.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row<'a> {
    /// The line of the file, from 1.
    pub line: u64,
    /// The row's id; empty if the log has no such column.
    pub id: &'a str,
    /// A cell for each event and input, by its number in the graph.
    pub stamps: &'a [Option<f64>],
}

impl<'a> LogReader<'a> {
    /// Reads up to the header, and matches its columns to the graph's events and inputs.
    ///
    /// # Errors
    /// No column names an event, or two name the same one.
    pub fn new<D>(input: impl Read + 'a, graph: &EventGraph<D>) -> Result<Self, Error> {
        let mut lines = BufReader::new(UnixLines::new(text::decoded(input)));
        let header = Header::find(&mut lines, graph)?;
        let rest: Box<dyn Read> = Box::new(lines.chain(END_MARK.as_bytes()));
        let mut builder = csv::ReaderBuilder::new();
        builder
            .delimiter(header.delimiter)
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(1 << 16);
        Ok(Self {
            csv: builder.from_reader(rest),
            cells: Cells::new(header.delimiter),
            record: StringRecord::new(),
            waiting: None,
            line: header.line,
            stamps: vec![None; graph.events().len()],
            header,
        })
    }

    /// The column of an event or input, counted from 1.
    pub fn column_of(&self, event: usize) -> Option<usize> {
        self.header
            .events
            .iter()
            .position(|&other| other == Some(event))
            .map(|column| column + 1)
    }

    /// The name of the id column, if there is one.
    pub fn id_name(&self) -> Option<&str> {
        self.header.events[0]
            .is_none()
            .then(|| self.header.names[0].trim())
    }

    /// The names of the ignored columns.
    pub fn ignored(&self) -> impl Iterator<Item = &str> {
        let columns = self.header.names.iter().zip(&self.header.events).skip(1);
        let ignored = columns.filter(|(_, event)| event.is_none());
        ignored
            .map(|(name, _)| name.trim())
            .filter(|name| !name.is_empty())
    }

    /// The next row, or `None` at the end.
    ///
    /// An empty line is no row, except between the rows of a log with one column. Nor is a line of
    /// blanks in a log with ids; without ids it is a row in which nothing was seen.
    ///
    /// # Errors
    /// A cell that is no time, a row of the wrong length or a quote left open, with its line and
    /// column.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, Error> {
        while self.waiting.is_none() {
            let Some(line) = self.read_record()? else {
                return Ok(None);
            };
            let is_gap =
                self.id_name().is_some() || (self.record.len() == 1 && self.header.names.len() > 1);
            if !(is_gap && self.record[0].trim().is_empty() && self.record.iter().all(is_blank)) {
                self.waiting = Some(line);
            }
        }
        self.line += 1;
        self.stamps.fill(None);
        if let Some(line) = self
            .waiting
            .take_if(|line| *line <= self.line || self.header.names.len() > 1)
        {
            self.line = line;
            self.read_stamps()?;
        }
        let id = self.id_name().map_or("", |_| self.record[0].trim());
        Ok(Some(Row {
            line: self.line,
            id,
            stamps: &self.stamps,
        }))
    }

    /// Returns the line on which the record starts.
    fn read_record(&mut self) -> Result<Option<u64>, Error> {
        let first_line = self.csv.position().line();
        let outcome = self.csv.read_record(&mut self.record);
        let lines_read = self.csv.position().line() - first_line;
        let last_line = self.header.line + self.csv.position().line() - 1;
        let more = outcome.map_err(|error| match error.kind() {
            csv::ErrorKind::Utf8 { err, .. } => Error::not_utf8(last_line, Some(err.field() + 1)),
            _ => Error::Io(error.into()),
        })?;
        let text = self.record.as_slice();
        if !more || text == END_MARK.trim_matches('\n') {
            return Ok(None);
        }
        let breaks = if lines_read > 1 {
            text.matches('\n').count() as u64
        } else {
            0
        };
        if text.ends_with(END_MARK) {
            let cause = "a quote opens here and is never closed";
            return Err(Error::log(
                last_line + 1 - breaks,
                Some(self.record.len()),
                cause,
            ));
        }
        Ok(Some(last_line - breaks))
    }

    fn read_stamps(&mut self) -> Result<(), Error> {
        let (names, found) = (&self.header.names, self.record.len());
        // Some programs end each line with a separator, so empty cells may stick out.
        let filled = |cell: &str| !cell.trim().is_empty();
        if self.record.iter().skip(names.len()).any(filled)
            || names.iter().skip(found).any(|name| filled(name))
        {
            let cause = format!(
                "the header has {} cells, but this row has {found}",
                names.len()
            );
            return Err(Error::log(
                self.line,
                Some(found.min(names.len()) + 1),
                cause,
            ));
        }
        for (column, (cell, event)) in self.record.iter().zip(&self.header.events).enumerate() {
            if let Some(event) = *event {
                self.stamps[event] = self.cells.time(cell).map_err(|cause| {
                    Error::log(
                        self.line,
                        Some(column + 1),
                        format!("under `{}`, {cause}", names[column].trim()),
                    )
                })?;
            }
        }
        Ok(())
    }
}
