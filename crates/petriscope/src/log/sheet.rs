//! Any table with named columns, read by the rules of a log.

use std::io::Read;

use maxplus_core::EventGraph;

use super::LogReader;
use super::cell::{Place, is_blank, is_number};
use crate::Error;
use crate::text::list;

/// The rows below the first line that has one of some wanted names.
pub(crate) struct Sheet<'a> {
    log: LogReader<'a>,
    /// The column of each wanted name, from 0.
    pub(crate) columns: Vec<Option<usize>>,
    /// The line of the row in hand, or at first that of the header.
    pub(crate) line: u64,
}

impl<'a> Sheet<'a> {
    /// The `wanted` names must differ.
    pub(crate) fn open(input: impl Read + 'a, wanted: &[&str]) -> Result<Self, Error> {
        let graph = wanted
            .iter()
            .fold(EventGraph::<f64>::builder(), |graph, &name| {
                graph.event(name)
            });
        let graph = graph.build().map_err(|cause| Error::log(1, None, cause))?;
        let log = LogReader::new(input, &graph)?;
        let column = |name: &&str| Some(log.column_of(graph.index_of(name)?)? - 1);
        Ok(Self {
            columns: wanted.iter().map(column).collect(),
            line: log.header.line,
            log,
        })
    }

    pub(crate) fn headings(&self) -> &[String] {
        &self.log.header.names
    }

    /// Takes the next row that is not blank in hand, if there is one.
    pub(crate) fn advance(&mut self) -> Result<bool, Error> {
        while let Some(line) = self.log.read_record()? {
            self.line = line;
            if self.log.record.iter().all(is_blank) {
                continue;
            }
            let (names, found) = (self.headings(), self.log.record.len());
            if found > names.len() || names[found..].iter().any(|name| !name.trim().is_empty()) {
                let cause = format!(
                    "expected {} cells, as in the header, but found {found}",
                    names.len()
                );
                return Err(Error::log(line, None, cause));
            }
            return Ok(true);
        }
        Ok(false)
    }

    pub(crate) fn text(&self, column: usize) -> &str {
        self.log.record[column].trim()
    }

    /// The number in a cell, unless it is blank.
    pub(crate) fn number(&mut self, column: usize) -> Result<Option<f64>, Error> {
        let cell = self.log.record[column].trim();
        if !is_number(cell) && !is_blank(cell) {
            return Err(self.fault(column, "is not a plain number or a blank"));
        }
        let place = Place {
            line: self.line,
            column: column + 1,
            heading: &self.log.header.names[column],
        };
        self.log.cells.time(cell, place)
    }

    pub(crate) fn fault(&self, column: usize, cause: &str) -> Error {
        let [heading, cell] =
            [&self.headings()[column], self.text(column)].map(|text| list([text]));
        Error::log(
            self.line,
            Some(column + 1),
            format!("under {heading}, {cell} {cause}"),
        )
    }
}
