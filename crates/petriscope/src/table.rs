//! CSV output, a cell at a time.

use std::io::{self, Write};

use crate::time::{Pen, TimeForm};

/// Rows go to the output once they fill this many bytes.
const BATCH: usize = 1 << 16;

/// A spreadsheet runs a cell that begins with one of these as a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

fn is_formula(text: &str) -> bool {
    text.starts_with(FORMULA_STARTS) && !text.parse().is_ok_and(f64::is_finite)
}

/// Undoes the apostrophe that [`Table::text`] puts before a formula.
pub(crate) fn unguarded(text: &str) -> &str {
    let formula = text.strip_prefix('\'').filter(|rest| is_formula(rest));
    formula.unwrap_or(text)
}

/// Cells that are spelled once and written many times.
#[derive(Default)]
pub(crate) struct Spelled(Vec<u8>);

impl Spelled {
    pub(crate) fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut cells = Self::default();
        for text in texts {
            push_text(&mut cells.0, text);
        }
        cells
    }

    /// Becomes the two cells that start each line about a row of a log.
    pub(crate) fn set_row(&mut self, row: u64, id: &str) {
        self.0.clear();
        push_count(&mut self.0, row);
        push_text(&mut self.0, id);
    }
}

fn push_count(out: &mut Vec<u8>, value: u64) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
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

/// Each cell is written with a comma after it, and the last comma of a row becomes its end.
pub(crate) struct Table<W: Write> {
    output: W,
    buffer: Vec<u8>,
    /// Where the unfinished row starts.
    row: usize,
    pen: Pen,
}

impl<W: Write> Table<W> {
    pub(crate) fn new(
        output: W,
        header: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> io::Result<Self> {
        let mut table = Self {
            output,
            buffer: Vec::with_capacity(2 * BATCH),
            row: 0,
            pen: Pen::default(),
        };
        for name in header {
            table.text(name.as_ref())?;
        }
        table.end_row()?;
        Ok(table)
    }

    /// Sets the form of the times from here on.
    pub(crate) fn set_form(&mut self, form: TimeForm) {
        self.pen.set_form(form);
    }

    /// Writes a user's text so that it stays text in a spreadsheet.
    pub(crate) fn text(&mut self, text: &str) -> io::Result<()> {
        push_text(&mut self.buffer, text);
        self.spill()
    }

    #[inline]
    pub(crate) fn cells(&mut self, cells: &Spelled) {
        self.buffer.extend_from_slice(&cells.0);
    }

    /// Writes a word of our own, which needs no quotes.
    #[inline]
    pub(crate) fn word(&mut self, word: &'static str) {
        self.buffer.extend_from_slice(word.as_bytes());
        self.buffer.push(b',');
    }

    /// Writes the shortest digits that read back as `value`, or a blank.
    #[inline]
    pub(crate) fn number(&mut self, value: Option<f64>) -> io::Result<()> {
        if let Some(value) = value {
            Pen::number(&mut self.buffer, value);
        }
        self.buffer.push(b',');
        self.spill()
    }

    pub(crate) fn count(&mut self, value: u64) -> io::Result<()> {
        push_count(&mut self.buffer, value);
        self.spill()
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
    pub(crate) fn bounded_time(&mut self, time: Option<f64>, bounds: Option<(f64, f64)>) {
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
    pub(crate) fn end_row(&mut self) -> io::Result<()> {
        if self.buffer.len() > self.row {
            self.buffer.pop();
        }
        if self.buffer.len() == self.row {
            // An empty line would be no row.
            self.buffer.extend_from_slice(b"\"\"");
        }
        self.buffer.push(b'\n');
        self.row = self.buffer.len();
        self.spill()
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.write_rows()?;
        self.output.flush()
    }

    #[inline]
    fn spill(&mut self) -> io::Result<()> {
        if self.row < BATCH {
            return Ok(());
        }
        self.write_rows()
    }

    fn write_rows(&mut self) -> io::Result<()> {
        let rows = self.buffer.drain(..std::mem::take(&mut self.row));
        self.output.write_all(rows.as_slice())
    }
}

/// The rows before an error still reach the output.
impl<W: Write> Drop for Table<W> {
    fn drop(&mut self) {
        let _ = self.write_rows();
    }
}
