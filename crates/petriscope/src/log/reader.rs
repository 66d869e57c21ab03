use std::io::{BufReader, Read};

use csv::StringRecord;
use maxplus_core::EventGraph;

use super::cell::{Cells, Place, is_blank, is_number};
use super::header::Header;
use super::lines::UnixLines;
use crate::{Error, text};

/// Reads a log one row at a time, in constant memory.
///
/// Cells may be separated by commas, semicolons, tabs or bars, and titles may stand above the
/// header. Names match regardless of case and surrounding spaces. A first column that names no
/// event is the row's id, and other such columns are ignored.
pub struct LogReader<'a> {
    csv: csv::Reader<Box<dyn Read + 'a>>,
    pub(super) header: Header,
    pub(super) cells: Cells,
    pub(super) record: StringRecord,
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
        // Lines are counted back from the end of a record, so the last needs an ending too.
        let rest: Box<dyn Read> = Box::new(lines.chain(&b"\n"[..]));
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
    /// A cell that is no time, a row of the wrong length or a stray quote, with its line and
    /// column. At the end, times that never showed whether their mark is for decimals or thousands.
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
    pub(super) fn read_record(&mut self) -> Result<Option<u64>, Error> {
        let first_line = self.csv.position().line();
        let outcome = self.csv.read_record(&mut self.record);
        let lines_read = self.csv.position().line() - first_line;
        let last_line = self.header.line + self.csv.position().line() - 1;
        let more = outcome.map_err(|error| match error.kind() {
            csv::ErrorKind::Utf8 { err, .. } => Error::not_utf8(last_line, Some(err.field() + 1)),
            _ => Error::Io(error.into()),
        })?;
        if !more {
            return self.cells.finish().map(|()| None);
        }
        let text = self.record.as_slice();
        // A quote that is never closed takes in the record's own ending.
        let inner = || {
            text.strip_suffix('\n')
                .unwrap_or(text)
                .matches('\n')
                .count() as u64
        };
        let breaks = if lines_read > 1 { inner() } else { 0 };
        let line = last_line - breaks;
        if breaks > 0
            && let Some(column) = self.record.iter().position(|cell| self.holds_a_row(cell))
        {
            let cause = "a quote opens here and takes in the rows below; close it or remove it";
            return Err(Error::log(line, Some(column + 1), cause));
        }
        Ok(Some(line))
    }

    /// Whether a later line of a quoted cell has the shape of a row.
    fn holds_a_row(&self, cell: &str) -> bool {
        cell.lines().skip(1).any(|line| {
            let cells = line.split(char::from(self.header.delimiter));
            let is_stamp =
                |(cell, event): (&str, &Option<usize>)| event.is_some() && is_number(cell);
            cells.clone().count() >= self.header.names.len()
                && cells.zip(&self.header.events).any(is_stamp)
        })
    }

    fn read_stamps(&mut self) -> Result<(), Error> {
        let (names, found) = (&self.header.names, self.record.len());
        if found > names.len() || names[found..].iter().any(|name| !name.trim().is_empty()) {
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
                let place = Place {
                    line: self.line,
                    column: column + 1,
                    heading: &names[column],
                };
                self.stamps[event] = self.cells.time(cell, place)?;
            }
        }
        Ok(())
    }
}
