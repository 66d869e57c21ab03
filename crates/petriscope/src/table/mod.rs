//! CSV output, a cell at a time, and the tables of results that are made of it.
//!
//! Every writer has one shape: `new(output, …)`, then `with_…` for each further column, a call for
//! each row or line, and `finish`.

mod diagnosis;
mod estimates;
mod life;
mod trace;

use core::fmt::NumBuffer;
use std::fmt;
use std::io::Write;

pub use self::diagnosis::{IncidentWriter, write_losses};
pub use self::estimates::{EstimateWriter, PlaceWriter};
pub use self::life::LifeWriter;
pub use self::trace::TraceWriter;
use crate::Error;
use crate::time::{Pen, TimeForm};

/// Rows go to the output once they fill this many bytes.
const BATCH: usize = 1 << 16;

/// Whether a spreadsheet could run the text, or would after dropping its apostrophes. A negative
/// number is safe, and an id that is one should stay a number.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    let is_negative = || text.starts_with('-') && text.parse().is_ok_and(f64::is_finite);
    text.starts_with(['\t', '\r'])
        || (text.trim_start().starts_with(['=', '+', '-', '@']) && !is_negative())
}

/// Undoes the apostrophe that [`Table::text`] puts before a formula.
pub(crate) fn unguarded(text: &str) -> &str {
    let formula = text.strip_prefix('\'').filter(|rest| is_formula(rest));
    formula.unwrap_or(text)
}

/// The value to six significant digits.
fn short(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

/// Cells that are spelled once and written many times.
#[derive(Debug, Default)]
struct Spelled(Vec<u8>);

impl Spelled {
    fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut cells = Self::default();
        for text in texts {
            push_text(&mut cells.0, text);
        }
        cells
    }
}

/// The two cells that start each line about a row of a log: its number and its id.
#[derive(Debug, Default)]
struct RowStart {
    row: u64,
    cells: Spelled,
}

impl RowStart {
    fn next(&mut self, id: &str) -> &Spelled {
        self.row += 1;
        self.cells.0.clear();
        push_count(&mut self.cells.0, self.row);
        push_text(&mut self.cells.0, id);
        &self.cells
    }
}

fn push_count(out: &mut Vec<u8>, value: u64) {
    out.extend_from_slice(value.format_into(&mut NumBuffer::new()).as_bytes());
    out.push(b',');
}

fn push_text(out: &mut Vec<u8>, text: &str) {
    let guard = if is_formula(text) { "'" } else { "" };
    if text.contains([',', '"', '\n', '\r']) {
        out.extend(format!("\"{guard}{}\"", text.replace('"', "\"\"")).bytes());
    } else {
        out.extend(guard.bytes());
        out.extend_from_slice(text.as_bytes());
    }
    out.push(b',');
}

/// Turns the last comma of the line that begins at `start` into its end.
#[inline]
fn end_line(out: &mut Vec<u8>, start: usize) {
    if out.len() > start {
        out.pop();
    }
    if out.len() == start {
        // An empty line would be no row.
        out.extend_from_slice(b"\"\"");
    }
    out.push(b'\n');
}

/// Each cell is written with a comma after it, and the last comma of a line becomes its end.
pub(crate) struct Table<W: Write> {
    output: W,
    /// Until it is written, with the first lines.
    header: Option<Vec<String>>,
    buffer: Vec<u8>,
    /// Where the unfinished line starts.
    line: usize,
    pen: Pen,
}

impl<W: Write> Table<W> {
    pub(crate) fn new<'a>(output: W, header: impl IntoIterator<Item = &'a str>) -> Self {
        Self {
            output,
            header: Some(header.into_iter().map(String::from).collect()),
            buffer: Vec::new(),
            line: 0,
            pen: Pen::default(),
        }
    }

    /// Lets `change` alter the header and gives what it returns, unless there are lines below it.
    pub(crate) fn amend<T>(&mut self, change: impl FnOnce(&mut Vec<String>) -> T) -> Option<T> {
        let header = self.header.as_mut().filter(|_| self.buffer.is_empty());
        header.map(change)
    }

    /// Adds a last column unless it is too late, and says whether the table has it now.
    fn add_column(&mut self, name: &str, has_it: bool) -> bool {
        has_it || self.amend(|header| header.push(name.into())).is_some()
    }

    /// Sets the form of the times from here on.
    pub(crate) fn set_form(&mut self, form: TimeForm) {
        self.pen.set_form(form);
    }

    /// Writes a user's text so that it stays text in a spreadsheet.
    pub(crate) fn text(&mut self, text: &str) {
        push_text(&mut self.buffer, text);
    }

    #[inline]
    fn cells(&mut self, cells: &Spelled) {
        self.buffer.extend_from_slice(&cells.0);
    }

    /// Writes a word of our own, which needs no quotes.
    #[inline]
    fn word(&mut self, word: &'static str) {
        self.buffer.extend_from_slice(word.as_bytes());
        self.buffer.push(b',');
    }

    /// Writes the shortest digits that read back as `value`, or a blank.
    #[inline]
    fn number(&mut self, value: Option<f64>) {
        if let Some(value) = value {
            Pen::number(&mut self.buffer, value);
        }
        self.buffer.push(b',');
    }

    #[inline]
    fn count(&mut self, value: u64) {
        // Most places of a wide net hold a token or none, and a copy of varying length is a call.
        match u8::try_from(value) {
            Ok(digit @ ..10) => self.buffer.extend_from_slice(&[b'0' + digit, b',']),
            _ => push_count(&mut self.buffer, value),
        }
    }

    /// Writes a time in the table's form, or a blank.
    #[inline]
    pub(crate) fn time(&mut self, time: Option<f64>) {
        if let Some(time) = time {
            self.pen.time(&mut self.buffer, time);
        }
        self.buffer.push(b',');
    }

    /// Writes a time and its two bounds, which are rounded outward if at all.
    #[inline]
    fn bounded_time(&mut self, time: Option<f64>, bounds: Option<(f64, f64)>) {
        let start = self.buffer.len();
        self.time(time);
        let cell = start..self.buffer.len();
        match bounds {
            Some((lower, upper))
                if time == Some(lower) && lower == upper && self.pen.is_exact(lower) =>
            {
                self.buffer.extend_from_within(cell.clone());
                self.buffer.extend_from_within(cell);
            }
            Some(bounds) => {
                self.pen.interval(&mut self.buffer, bounds);
                self.buffer.push(b',');
            }
            None => self.buffer.extend_from_slice(b",,"),
        }
    }

    #[inline]
    pub(crate) fn end_line(&mut self) -> Result<(), Error> {
        end_line(&mut self.buffer, self.line);
        self.line = self.buffer.len();
        if self.line < BATCH {
            return Ok(());
        }
        self.write_lines()
    }

    pub(crate) fn finish(mut self) -> Result<(), Error> {
        self.write_lines()?;
        Ok(self.output.flush()?)
    }

    fn write_lines(&mut self) -> Result<(), Error> {
        if let Some(names) = self.header.take() {
            let Spelled(mut header) = Spelled::of(names.iter().map(String::as_str));
            end_line(&mut header, 0);
            self.output.write_all(&header)?;
        }
        let lines = self.buffer.drain(..std::mem::take(&mut self.line));
        Ok(self.output.write_all(lines.as_slice())?)
    }
}

/// The lines before an error still reach the output.
impl<W: Write> Drop for Table<W> {
    fn drop(&mut self) {
        let _ = self.write_lines();
    }
}

impl<W: Write> fmt::Debug for Table<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table").finish_non_exhaustive()
    }
}
