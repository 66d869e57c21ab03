use std::fmt;
use std::io::Read;

use maxplus_core::EventGraph;

use super::header::{Top, fold};
use super::layout::{LogLayout, Sieve};
use super::long::Long;
use super::names::Names;
use super::records::Records;
use super::survey;
use super::wide::Wide;
use crate::{Error, TimeForm};

/// An initial time from here on, in 1973, can only be a Unix time.
const UNIX_TIMES: f64 = 1e8;

/// Reads a log one row at a time. A wide log takes constant memory, and a long one is read whole.
///
/// Cells may be separated by commas, semicolons, tabs or bars, and titles may stand above the
/// header. Names match regardless of case and surrounding spaces. A first column that names no
/// event is the row's id, and other such columns are ignored. Times are read as [`TimeForm`] says,
/// and beside clock times a column of dates gives each row's day.
///
/// A line holds at most 16 MiB and 2²⁰ cells, and a long log 16 million stamps and 4 million ids.
pub struct LogReader<'a> {
    rows: Rows<'a>,
    outline: Outline,
}

enum Rows<'a> {
    Wide(Box<Wide<'a>>),
    Long(Box<Long>),
}

/// What is known about a log before its first row.
pub(super) struct Outline {
    pub(super) events: Vec<String>,
    /// By event, from 0.
    pub(super) columns: Vec<Option<usize>>,
    pub(super) id_name: Option<String>,
    pub(super) ignored: Vec<String>,
}

/// One firing of every event: one train, one part.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row<'a> {
    /// The line of the file, from 1. In a long log it is that of the row's earliest stamp.
    pub line: u64,
    /// The row's id; empty if the log has no such column.
    pub id: &'a str,
    /// A cell for each event and input, by its number in the graph.
    pub stamps: &'a [Option<f64>],
    /// The cell under [`LogLayout::class`], unless it is blank.
    pub class: Option<&'a str>,
    /// How to write times that belong to this row. An offset from UTC can change within a log.
    pub form: &'a TimeForm,
}

impl fmt::Debug for LogReader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LogReader")
            .field("events", &self.events())
            .field("form", &self.form())
            .finish_non_exhaustive()
    }
}

impl<'a> LogReader<'a> {
    /// Reads a wide log up to its first stamp, and matches its columns to the graph's events and
    /// inputs.
    ///
    /// # Errors
    /// No column names an event, or two name the same one.
    pub fn new<D>(input: impl Read + 'a, graph: &EventGraph<D>) -> Result<Self, Error> {
        Self::with_layout(input, graph, &LogLayout::default())
    }

    /// As [`new`](Self::new), for a log that is long, filtered or otherwise named.
    ///
    /// # Errors
    /// A column of the layout is missing, or nothing names an event. In a long log, any fault.
    pub fn with_layout<D>(
        input: impl Read + 'a,
        graph: &EventGraph<D>,
        layout: &LogLayout,
    ) -> Result<Self, Error> {
        let events = graph.events();
        let names: Vec<_> = events.iter().map(|event| event.name().into()).collect();
        let is_unix = events
            .iter()
            .any(|event| event.initial().get() >= UNIX_TIMES);
        let names = Names::new(&names, layout);
        Self::open(Top::new(input), Some(&names), layout, is_unix.then_some(0))
    }

    /// Reads a log with no model, and finds its [`events`](Self::events).
    ///
    /// In a wide log they are the columns of times, in their order. Ids, text and the class are
    /// left out, and so are durations, timetables and times of another form than the rest. In a
    /// long log they are all that it names, in their usual order in time.
    ///
    /// # Errors
    /// No column holds times, or a long log is not declared as one. In a long log, any fault.
    pub fn discover(input: impl Read + 'a, layout: &LogLayout) -> Result<Self, Error> {
        Self::open(Top::new(input), None, layout, None)
    }

    fn open(
        mut top: Top<'a>,
        names: Option<&Names>,
        layout: &LogLayout,
        origin: Option<i64>,
    ) -> Result<Self, Error> {
        let mut form = layout.after.unwrap_or_default();
        form.order = layout.dates.or(form.order);
        form.origin = form.origin.or(origin);
        let found = match (&layout.long, names) {
            (Some(long), _) => {
                let parts = long
                    .0
                    .iter()
                    .flat_map(|name| name.split('+').chain([&**name]));
                let wanted: Vec<_> = parts.map(fold).collect();
                top.find(|line| {
                    line.iter()
                        .map(|name| wanted.contains(&fold(name)))
                        .collect()
                })?
            }
            (None, Some(names)) => {
                top.find(|line| names.of_columns(line).iter().map(Option::is_some).collect())?
            }
            (None, None) => None,
        };
        let is_found = found.is_some();
        let Some(header) = found.map_or_else(|| top.guess(), |header| Ok(Some(header)))? else {
            let wanted = names.map(|names| format!(" with some of {}", names.list()));
            let cause = format!(
                "the log is empty; it needs a header{}",
                wanted.unwrap_or_default()
            );
            return Err(Error::log(1, None, cause));
        };
        let mut records = Records::new(top, header);
        if let Some(columns) = &layout.long {
            let (long, outline) = Long::read(records, columns, names, layout, form)?;
            let rows = Rows::Long(Box::new(long));
            return Ok(Self { rows, outline });
        }
        if let Some(names) = names.filter(|_| !is_found) {
            return Err(survey::no_match(&mut records, names));
        }
        let mut sieve = Sieve::new(&records.header, layout)?;
        let (events, by_column) = match names {
            Some(names) => (names.events.into(), names.of_columns(&records.header.names)),
            None => survey::events(&mut records, layout, &mut sieve)?,
        };
        let (wide, outline) = Wide::new(records, events, &by_column, layout, sieve, form)?;
        let rows = Rows::Wide(Box::new(wide));
        Ok(Self { rows, outline })
    }

    /// The names of the events and inputs, in the order of each row's stamps.
    pub fn events(&self) -> &[String] {
        &self.outline.events
    }

    /// The column of an event or input, counted from 1. In a long log it is the column of times.
    pub fn column_of(&self, event: usize) -> Option<usize> {
        Some((*self.outline.columns.get(event)?)? + 1)
    }

    /// The name of the id column, if there is one.
    pub fn id_name(&self) -> Option<&str> {
        self.outline.id_name.as_deref()
    }

    /// The names of the ignored columns of a wide log.
    pub fn ignored(&self) -> impl Iterator<Item = &str> {
        self.outline.ignored.iter().map(String::as_str)
    }

    /// The form of the last row's times, or before any row, that of the first stamp.
    pub fn form(&self) -> TimeForm {
        match &self.rows {
            Rows::Wide(wide) => wide.form(),
            Rows::Long(long) => long.form(),
        }
    }

    /// Sentences that count what was left out of the rows so far, or was otherwise unusual.
    pub fn notes(&self) -> Vec<String> {
        match &self.rows {
            Rows::Wide(wide) => wide.notes(),
            Rows::Long(long) => long.notes.clone(),
        }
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
        match &mut self.rows {
            Rows::Wide(wide) => wide.next_row(),
            Rows::Long(long) => Ok(long.next_row()),
        }
    }
}
