//! The rows below a header, each with its line.

use std::collections::VecDeque;
use std::io::{Read, Take};

use csv::StringRecord;

use super::cell::{Spot, is_blank};
use super::header::{Header, Top};
use super::limits::{LOOK_AHEAD_BYTES, MAX_LINE_BYTES, long_line};
use crate::{Error, TimeForm};

const BUFFER_BYTES: usize = 1 << 16;

pub(super) struct Records<'a> {
    csv: csv::Reader<Take<Box<dyn Read + 'a>>>,
    pub(super) header: Header,
    /// The columns that are known to hold times or numbers.
    pub(super) timed: Vec<usize>,
    /// The record in hand, and the line on which it starts.
    pub(super) record: StringRecord,
    pub(super) line: u64,
    /// What was looked at beyond it.
    ahead: VecDeque<(u64, StringRecord)>,
    ahead_bytes: usize,
}

impl<'a> Records<'a> {
    pub(super) fn new(top: Top<'a>, header: Header) -> Self {
        // Lines are counted back from the end of a record, so the last needs an ending too.
        let rest: Box<dyn Read> = Box::new(top.below(&header).chain(&b"\n"[..]));
        let mut builder = csv::ReaderBuilder::new();
        builder
            .delimiter(header.delimiter)
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(BUFFER_BYTES);
        Self {
            csv: builder.from_reader(rest.take(0)),
            timed: (0..header.names.len()).collect(),
            record: StringRecord::new(),
            line: header.line,
            ahead: VecDeque::new(),
            ahead_bytes: 0,
            header,
        }
    }

    /// Takes the next record in hand, if there is one.
    pub(super) fn advance(&mut self) -> Result<bool, Error> {
        if let Some(next) = self.ahead.pop_front() {
            self.ahead_bytes -= footprint(&next.1);
            (self.line, self.record) = next;
            return Ok(true);
        }
        let line = read(&mut self.csv, &self.header, &self.timed, &mut self.record)?;
        self.line = line.unwrap_or(self.line);
        Ok(line.is_some())
    }

    /// A record after the one in hand; 0 is the next. There is none too far ahead.
    pub(super) fn peek(&mut self, index: usize) -> Result<Option<&StringRecord>, Error> {
        while self.ahead.len() <= index && self.ahead_bytes < LOOK_AHEAD_BYTES {
            let mut record = StringRecord::new();
            let Some(line) = read(&mut self.csv, &self.header, &self.timed, &mut record)? else {
                break;
            };
            self.ahead_bytes += footprint(&record);
            self.ahead.push_back((line, record));
        }
        Ok(self.ahead.get(index).map(|(_, record)| record))
    }

    /// The records that have been peeked at.
    pub(super) fn peeked(&self) -> impl Iterator<Item = &StringRecord> {
        self.ahead.iter().map(|(_, record)| record)
    }

    /// Drops one of them.
    pub(super) fn forget(&mut self, index: usize) {
        if let Some((_, record)) = self.ahead.remove(index) {
            self.ahead_bytes -= footprint(&record);
        }
    }

    /// Gives the header a last, empty cell if the first rows all end in a separator that it lacks.
    pub(super) fn allow_last_separator(&mut self) -> Result<(), Error> {
        const ROWS: usize = 3;
        let length = self.header.names.len();
        // Otherwise a comma within a number could have pushed a blank cell over the end.
        if self.header.delimiter == b',' && !self.timed.contains(&(length - 1)) {
            return Ok(());
        }
        for index in 0..ROWS {
            let has_it =
                |row: &StringRecord| row.len() == length + 1 && trimmed(row, length).is_empty();
            if !self.peek(index)?.is_some_and(has_it) {
                return Ok(());
            }
        }
        self.header.names.push(String::new());
        Ok(())
    }

    /// A cell of the record in hand, without the spaces around it.
    #[inline]
    pub(super) fn cell(&self, column: usize) -> &str {
        trimmed(&self.record, column)
    }

    pub(super) fn spot(&self, column: usize) -> Spot<'_> {
        Spot {
            line: self.line,
            column: column + 1,
            heading: &self.header.names[column],
        }
    }

    /// Whether the record in hand starts with an empty cell and holds only blanks.
    pub(super) fn is_empty(&self) -> bool {
        self.cell(0).is_empty() && self.record.iter().all(is_blank)
    }

    /// Refuses a record with more cells than the header, or without one that the header names.
    pub(super) fn check_length(&self) -> Result<(), Error> {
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
        Ok(())
    }
}

/// About the memory that a record takes.
fn footprint(record: &StringRecord) -> usize {
    record.as_slice().len() + size_of::<usize>() * (record.len() + 16)
}

/// A cell without the spaces around it. One beyond the record's end is empty.
#[inline]
pub(super) fn trimmed(record: &StringRecord, column: usize) -> &str {
    let cell = record.get(column).unwrap_or_default();
    match cell.as_bytes() {
        [] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        _ => cell.trim(),
    }
}

/// Reads the next record that is not the header again, and returns the line on which it starts.
fn read(
    csv: &mut csv::Reader<Take<impl Read>>,
    header: &Header,
    timed: &[usize],
    record: &mut StringRecord,
) -> Result<Option<u64>, Error> {
    csv.get_mut()
        .set_limit((MAX_LINE_BYTES + BUFFER_BYTES) as u64);
    loop {
        let line = read_any(csv, header, timed, record)?;
        if line.is_none() || !header.is_repeated_by(record) {
            return Ok(line);
        }
    }
}

fn read_any(
    csv: &mut csv::Reader<Take<impl Read>>,
    header: &Header,
    timed: &[usize],
    record: &mut StringRecord,
) -> Result<Option<u64>, Error> {
    let first_line = csv.position().line();
    let outcome = csv.read_record(record);
    if csv.get_ref().limit() == 0 {
        return Err(long_line(header.line + first_line));
    }
    let lines_read = csv.position().line() - first_line;
    let last_line = header.line + csv.position().line() - 1;
    let more = outcome.map_err(|error| match error.kind() {
        csv::ErrorKind::Utf8 { err, .. } => Error::not_utf8(last_line, Some(err.field() + 1)),
        csv::ErrorKind::Io(cause) => cause.into(),
        _ => Error::log(last_line, None, error),
    })?;
    if !more {
        return Ok(None);
    }
    let text = record.as_slice();
    // A quote that is never closed takes in the record's own ending.
    let inner = || {
        text.strip_suffix('\n')
            .unwrap_or(text)
            .matches('\n')
            .count() as u64
    };
    let breaks = if lines_read > 1 { inner() } else { 0 };
    let line = last_line - breaks;
    let is_row = |line: &str| {
        let cells: Vec<_> = line.split(char::from(header.delimiter)).collect();
        cells.len() >= header.names.len() && timed.iter().any(|&at| TimeForm::is_time(cells[at]))
    };
    if breaks > 0
        && let Some(column) = record
            .iter()
            .position(|cell| cell.lines().skip(1).any(is_row))
    {
        let cause = "a quote opens here and takes in the rows below; close it or remove it";
        return Err(Error::log(line, Some(column + 1), cause));
    }
    Ok(Some(line))
}
