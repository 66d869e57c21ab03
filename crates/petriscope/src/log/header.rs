//! Finding the header of a table, and what separates its cells.

use std::io::{BufRead, BufReader, Cursor, Read};

use super::lines::UnixLines;
use crate::table::unguarded;
use crate::text::{self, list};
use crate::{Error, TimeForm};

/// How far down the header may stand, below titles and notes.
const MAX_LINES: usize = 100;

/// In rising order of preference.
const DELIMITERS: [u8; 4] = [b'|', b'\t', b';', b','];

pub(super) struct Header {
    pub(super) line: u64,
    pub(super) delimiter: u8,
    pub(super) names: Vec<String>,
}

impl Header {
    /// The column with this name, from 0. Case and spaces are forgiven.
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        let exact = self.names.iter().position(|other| bare(other) == name);
        exact.or_else(|| {
            self.names
                .iter()
                .position(|other| fold(other) == fold(name))
        })
    }

    /// The column with this name, which must be there.
    pub(super) fn column(&self, name: &str) -> Result<usize, Error> {
        self.position(name).ok_or_else(|| {
            let cause = format!(
                "there is no column {}: the log has {}",
                list([name]),
                self.list()
            );
            Error::log(self.line, None, cause)
        })
    }

    /// The column of each of `names`, given the name of each column. No name may have two.
    pub(super) fn columns_of(
        &self,
        names: &[String],
        by_column: &[Option<usize>],
    ) -> Result<Vec<Option<usize>>, Error> {
        let mut columns = vec![None; names.len()];
        for (column, &name) in by_column.iter().enumerate() {
            if let Some(name) = name
                && let Some(earlier) = columns[name].replace(column)
            {
                let cause = format!("`{}` already has column {}", names[name], earlier + 1);
                return Err(Error::log(self.line, Some(column + 1), cause));
            }
        }
        Ok(columns)
    }

    pub(super) fn list(&self) -> String {
        list(self.names.iter().map(String::as_str))
    }

    /// Whether a row only repeats it, as where exports were joined end to end.
    #[inline]
    pub(super) fn is_repeated_by(&self, record: &csv::StringRecord) -> bool {
        // A byte order mark may come again too.
        let is_same = |(name, cell): (&String, &str)| cell.trim_start_matches('\u{feff}') == name;
        record.len() == self.names.len()
            && record.len() > 1
            && self.names.iter().zip(record).all(is_same)
            && self.words() > 0
    }

    /// How many cells are neither empty nor times.
    fn words(&self) -> usize {
        let is_word = |name: &&String| !name.trim().is_empty() && !TimeForm::is_time(name);
        self.names.iter().filter(is_word).count()
    }
}

/// The top of a file, read no further than needed.
pub(super) struct Top<'a> {
    input: Box<dyn BufRead + 'a>,
    /// With their endings.
    lines: Vec<Vec<u8>>,
}

impl<'a> Top<'a> {
    pub(super) fn new(input: impl Read + 'a) -> Self {
        Self {
            input: Box::new(BufReader::new(UnixLines::new(text::decoded(input)))),
            lines: Vec::new(),
        }
    }

    /// The first line with a wanted name. `wanted` says which of a line's names are.
    pub(super) fn find(
        &mut self,
        wanted: impl Fn(&[String]) -> Vec<bool>,
    ) -> Result<Option<Header>, Error> {
        let mut is_first = true;
        for index in 0..MAX_LINES {
            let Some(readings) = self.readings(index)? else {
                break;
            };
            let count = |header: &Header| wanted(&header.names).iter().filter(|&&is| is).count();
            let best = readings
                .into_iter()
                .max_by_key(|header| (count(header), header.names.len()));
            let Some(header) = best.filter(|header| !header.names.is_empty()) else {
                continue;
            };
            // Below the first line, a time shows a row of data that happens to hold a name.
            let mut cells = header.names.iter().zip(wanted(&header.names));
            let is_data = !is_first && cells.any(|(name, is)| !is && TimeForm::is_time(name));
            if count(&header) > 0 && !is_data {
                return Ok(Some(header));
            }
            is_first = false;
        }
        Ok(None)
    }

    /// The likeliest header, with no name to go by: of the lines above a row of their own length
    /// with a time in it, the first with the most words. It is `None` for an empty file.
    pub(super) fn guess(&mut self) -> Result<Option<Header>, Error> {
        let mut lines = Vec::new();
        while lines.len() <= MAX_LINES
            && let Some(readings) = self.readings(lines.len())?
        {
            lines.push(readings);
        }
        let has_time = |row: &Header| row.names.iter().any(|cell| TimeForm::is_time(cell));
        let mut best = None;
        for delimiter in 0..DELIMITERS.len() {
            let mut lengths_below = Vec::new();
            for (line, readings) in lines.iter().enumerate().rev() {
                let header = &readings[delimiter];
                let (length, words) = (header.names.len(), header.words());
                let heads_rows = lengths_below.contains(&length);
                let score = (
                    heads_rows,
                    words,
                    std::cmp::Reverse(line),
                    length,
                    delimiter,
                );
                best = best.max((length > 0).then_some(score));
                if has_time(header) {
                    let ends_in_separator = header.names[length - 1].trim().is_empty();
                    lengths_below.extend([length, length - usize::from(ends_in_separator)]);
                }
            }
        }
        Ok(best.and_then(|(_, _, line, _, delimiter)| {
            lines.swap_remove(line.0).into_iter().nth(delimiter)
        }))
    }

    /// Everything below the header.
    pub(super) fn below(self, header: &Header) -> impl Read + use<'a> {
        let read = (1..)
            .zip(self.lines)
            .filter(|(line, _)| *line > header.line);
        let read: Vec<_> = read.flat_map(|(_, bytes)| bytes).collect();
        Cursor::new(read).chain(self.input)
    }

    /// A line, from 0, as split by each delimiter.
    fn readings(&mut self, index: usize) -> Result<Option<[Header; 4]>, Error> {
        if index == self.lines.len() {
            let mut bytes = Vec::new();
            if self.input.read_until(b'\n', &mut bytes)? == 0 {
                return Ok(None);
            }
            self.lines.push(bytes);
        }
        let line = index as u64 + 1;
        let text = str::from_utf8(&self.lines[index]).map_err(|_| Error::not_utf8(line, None))?;
        Ok(Some(DELIMITERS.map(|delimiter| Header {
            line,
            delimiter,
            names: split(text.trim_end_matches('\n'), delimiter),
        })))
    }
}

fn split(text: &str, delimiter: u8) -> Vec<String> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.delimiter(delimiter).from_reader(text.as_bytes());
    reader
        .headers()
        .into_iter()
        .flatten()
        .map(|name| unguarded(name).into())
        .collect()
}

/// A quote after a space is left in the cell by the CSV rules, and `#` may comment out a header.
pub(super) fn bare(name: &str) -> &str {
    name.trim_start_matches('#').trim().trim_matches('"')
}

/// A name without what is forgiven in matching it.
pub(super) fn fold(name: &str) -> String {
    let words: Vec<_> = bare(name)
        .split(|c: char| c.is_whitespace() || c == '_')
        .collect();
    words.join(" ").to_lowercase()
}
