//! CSV output, a cell at a time.

use std::io::{self, Write};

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

pub(crate) struct Table<W: Write> {
    csv: csv::Writer<W>,
}

impl<W: Write> Table<W> {
    pub(crate) fn new(
        output: W,
        header: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> io::Result<Self> {
        let mut builder = csv::WriterBuilder::new();
        let csv = builder.buffer_capacity(1 << 16).from_writer(output);
        let mut table = Self { csv };
        for name in header {
            table.text(name.as_ref())?;
        }
        table.end_row()?;
        Ok(table)
    }

    /// Writes a user's text so that it stays text in a spreadsheet.
    pub(crate) fn text(&mut self, text: &str) -> io::Result<()> {
        if is_formula(text) {
            self.cell(&format!("'{text}"))
        } else {
            self.cell(text)
        }
    }

    /// Writes the shortest digits that read back as `value`, or a blank.
    pub(crate) fn number(&mut self, value: Option<f64>) -> io::Result<()> {
        let mut buffer = zmij::Buffer::new();
        let digits = value.map_or("", |value| buffer.format(value));
        self.cell(digits.strip_suffix(".0").unwrap_or(digits))
    }

    pub(crate) fn count(&mut self, value: u64) -> io::Result<()> {
        self.cell(itoa::Buffer::new().format(value))
    }

    pub(crate) fn end_row(&mut self) -> io::Result<()> {
        self.csv.write_record(None::<&[u8]>).map_err(into_io)
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.csv.flush()
    }

    fn cell(&mut self, text: &str) -> io::Result<()> {
        self.csv.write_field(text).map_err(into_io)
    }
}

/// Keeps the kind of an I/O error, which `csv`'s own conversion hides.
fn into_io(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
