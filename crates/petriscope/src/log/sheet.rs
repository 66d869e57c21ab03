//! Any table with named columns, read by the rules of a log.

use std::io::Read;

use super::cell::{Cells, is_blank};
use super::header::Top;
use super::layout::LogLayout;
use super::names::Names;
use super::records::Records;
use crate::Error;

/// The rows below the first line that has one of some wanted names.
pub(crate) struct Sheet<'a> {
    records: Records<'a>,
    cells: Cells,
    /// The column of each wanted name, from 0.
    pub(crate) columns: Vec<Option<usize>>,
}

impl<'a> Sheet<'a> {
    /// The `wanted` names must differ.
    pub(crate) fn open(input: impl Read + 'a, wanted: &[&str]) -> Result<Self, Error> {
        let wanted: Vec<_> = wanted.iter().copied().map(String::from).collect();
        let (mut top, layout) = (Top::new(input), LogLayout::default());
        let names = Names::new(&wanted, &layout);
        let is_wanted =
            |line: &[String]| names.of_columns(line).iter().map(Option::is_some).collect();
        let Some(header) = top
            .find(is_wanted)?
            .map_or_else(|| top.guess(), |found| Ok(Some(found)))?
        else {
            let cause = format!("the file is empty; it needs a header with {}", names.list());
            return Err(Error::log(1, None, cause));
        };
        let columns = header.columns_of(&wanted, &names.of_columns(&header.names))?;
        let mut records = Records::new(top, header);
        records.timed = columns.iter().flatten().copied().collect();
        records.allow_last_separator()?;
        Ok(Self {
            cells: Cells::new(records.header.delimiter),
            records,
            columns,
        })
    }

    pub(crate) fn headings(&self) -> &[String] {
        &self.records.header.names
    }

    /// The line of the row in hand, or at first that of the header.
    pub(crate) fn line(&self) -> u64 {
        self.records.line
    }

    /// Takes the next row that is not blank in hand, if there is one.
    pub(crate) fn advance(&mut self) -> Result<bool, Error> {
        while self.records.advance()? {
            if !self.records.record.iter().all(is_blank) {
                return self.records.check_length().map(|()| true);
            }
        }
        self.cells.finish().map(|()| false)
    }

    pub(crate) fn text(&self, column: usize) -> &str {
        self.records.cell(column)
    }

    /// The number in a cell, unless it is blank.
    pub(crate) fn number(&mut self, column: usize) -> Result<Option<f64>, Error> {
        let cell = self.records.cell(column);
        match self.cells.number(cell, self.records.spot(column))? {
            None if !is_blank(cell) => Err(self.fault(column, "is not a plain number or a blank")),
            number => Ok(number),
        }
    }

    pub(crate) fn fault(&self, column: usize, cause: &str) -> Error {
        self.records.spot(column).fault(self.text(column), cause)
    }
}
