//! Finding the header of a table, and what separates its cells.

use std::cmp::Reverse;
use std::io::{BufRead, BufReader, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use unicode_normalization::UnicodeNormalization;

use super::limits::{MAX_COLUMNS, MAX_LINE_BYTES, long_line};
use super::lines::UnixLines;
use crate::table::unguarded;
use crate::text::{list, over_limit};
use crate::{Error, TimeForm};

/// How far down the header may stand, below titles and notes.
const MAX_LINES: usize = 100;

/// How many lines the wrapped headings of one header may take.
const MAX_BREAKS: usize = 1000;

/// How much of a file is searched for it, beyond the first three lines.
const TOP_BYTES: usize = 1 << 20;

/// In rising order of preference.
const DELIMITERS: [u8; 4] = *b"|\t;,";

pub(super) struct Header {
    /// The last, if a quoted name takes several.
    pub(super) line: u64,
    pub(super) delimiter: u8,
    pub(super) names: Vec<String>,
}

impl Header {
    /// The column with this name, from 0. Case and spaces are forgiven.
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        let exact = self.names.iter().position(|other| bare(other) == name);
        let folded = fold(name);
        exact.or_else(|| self.names.iter().position(|other| fold(other) == folded))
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
        let is_same = |(name, cell): (&String, &str)| {
            cell.trim_start_matches('\u{feff}') == name
                || cell.contains('\n') && on_one_line(cell) == *name
        };
        record.len() == self.names.len()
            && record.len() > 1
            && self.names.iter().zip(record).all(is_same)
            && self.words().next().is_some()
    }

    /// The cells that are neither empty nor times.
    fn words(&self) -> impl Iterator<Item = &String> {
        let is_word = |name: &&String| !name.trim().is_empty() && !TimeForm::is_time(name);
        self.names.iter().filter(is_word)
    }
}

/// What a line looks like when it is split by one delimiter.
#[derive(Clone, Copy)]
struct Shape {
    length: usize,
    words: usize,
    has_time: bool,
    ends_in_separator: bool,
}

impl Shape {
    fn of(line: &Header) -> Self {
        let is_empty = |name: &String| name.trim().is_empty();
        let words = line.words().count();
        Self {
            length: line.names.len(),
            words,
            has_time: line.names.iter().filter(|name| !is_empty(name)).count() > words,
            ends_in_separator: line.names.last().is_some_and(is_empty),
        }
    }
}

/// The top of a file, read no further than needed.
pub(super) struct Top<'a> {
    input: Box<dyn BufRead + 'a>,
    /// With their endings.
    lines: Vec<Vec<u8>>,
    /// Their length in all.
    bytes: usize,
}

impl<'a> Top<'a> {
    pub(super) fn new(input: impl Read + 'a) -> Self {
        let mut decoder = DecodeReaderBytesBuilder::new();
        let text = decoder.utf8_passthru(true).strip_bom(true).build(input);
        Self {
            input: Box::new(BufReader::new(UnixLines::new(text))),
            lines: Vec::new(),
            bytes: 0,
        }
    }

    /// The first line with a wanted name. `wanted` says which of a line's names are.
    pub(super) fn find(
        &mut self,
        wanted: impl Fn(&[String]) -> Vec<bool>,
    ) -> Result<Option<Header>, Error> {
        let (mut is_first, mut lines_taken) = (true, 0);
        for index in 0..MAX_LINES {
            // The later lines of a wrapped title are no header.
            if (index as u64) < lines_taken {
                continue;
            }
            let Some(readings) = self.readings(index)? else {
                break;
            };
            lines_taken = readings.iter().map(|one| one.line).fold(u64::MAX, u64::min);
            let marked = readings.map(|header| (wanted(&header.names), header));
            let best = marked.into_iter().max_by_key(|(marks, header)| {
                (marks.iter().filter(|&&is| is).count(), header.names.len())
            });
            let Some((marks, header)) = best.filter(|(marks, _)| !marks.is_empty()) else {
                continue;
            };
            // Below the first line, a time shows a row of data that happens to hold a name.
            let mut cells = header.names.iter().zip(&marks);
            let mut is_data =
                || !is_first && cells.any(|(name, is)| !is && TimeForm::is_time(name));
            if marks.contains(&true) && !is_data() {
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
            lines.push(readings.each_ref().map(Shape::of));
        }
        let mut best = None;
        for delimiter in 0..DELIMITERS.len() {
            let mut lengths_below = Vec::new();
            for (line, shapes) in lines.iter().enumerate().rev() {
                let shape @ Shape { length, words, .. } = shapes[delimiter];
                let heads_rows = lengths_below.contains(&length);
                let score = (heads_rows, words, Reverse(line), length, delimiter);
                best = best.max((length > 0).then_some(score));
                if shape.has_time {
                    lengths_below.extend([length, length - usize::from(shape.ends_in_separator)]);
                }
            }
        }
        let Some((_, _, Reverse(line), _, delimiter)) = best else {
            return Ok(None);
        };
        Ok(self.readings(line)?.into_iter().flatten().nth(delimiter))
    }

    /// Everything below the header.
    pub(super) fn below(self, header: &Header) -> impl Read + use<'a> {
        let read = (1..)
            .zip(self.lines)
            .filter(|(line, _)| *line > header.line);
        let read: Vec<_> = read.map(|(_, bytes)| bytes).collect();
        Cursor::new(read.concat()).chain(self.input)
    }

    /// Whether there is such a line, from 0. There is none once those above are too long to be titles.
    fn has_line(&mut self, index: usize) -> Result<bool, Error> {
        if index == self.lines.len() {
            let mut bytes = Vec::new();
            let mut input = self.input.by_ref().take(MAX_LINE_BYTES as u64 + 1);
            if index > 2 && self.bytes > TOP_BYTES || input.read_until(b'\n', &mut bytes)? == 0 {
                return Ok(false);
            }
            if bytes.len() > MAX_LINE_BYTES {
                return Err(long_line(index as u64 + 1));
            }
            self.bytes += bytes.len();
            self.lines.push(bytes);
        }
        Ok(true)
    }

    /// The lines from this one to that which pairs off its quotes, if that is a later one.
    fn quoted_from(&mut self, first: usize) -> Result<Option<String>, Error> {
        let (mut is_open, mut end) = (false, first);
        while (is_open || end == first) && end < first + MAX_BREAKS && self.has_line(end)? {
            is_open = (self.lines[end].iter()).fold(is_open, |open, &byte| open ^ (byte == b'"'));
            end += 1;
        }
        let lines = Some(&self.lines[first..end]).filter(|lines| !is_open && lines.len() > 1);
        Ok(lines.and_then(|lines| String::from_utf8(lines.concat()).ok()))
    }

    /// The header that would begin on a line, from 0, as split by each delimiter.
    fn readings(&mut self, index: usize) -> Result<Option<[Header; 4]>, Error> {
        if !self.has_line(index)? {
            return Ok(None);
        }
        let (line, quoted) = (index as u64 + 1, self.quoted_from(index)?);
        let text = str::from_utf8(&self.lines[index]).map_err(|_| Error::not_utf8(line, None))?;
        let readings = DELIMITERS.map(|delimiter| {
            let whole = quoted.as_deref().map(|text| split(text, delimiter));
            let names = whole.filter(|names| !holds_rows(names, delimiter));
            let names = names.unwrap_or_else(|| split(text, delimiter));
            let breaks = names.iter().map(|name| name.matches('\n').count() as u64);
            Header {
                line: line + breaks.sum::<u64>(),
                delimiter,
                names: names.iter().map(|name| on_one_line(name)).collect(),
            }
        });
        if readings
            .iter()
            .any(|header| header.names.len() > MAX_COLUMNS)
        {
            return Err(Error::log(line, None, over_limit(MAX_COLUMNS, "columns")));
        }
        Ok(Some(readings))
    }
}

/// The cells of the first record, up to the first that is past the limit.
fn split(text: &str, delimiter: u8) -> Vec<String> {
    let text = text.trim_end_matches('\n');
    let names = |cells: &mut dyn Iterator<Item = &str>| {
        let cells = cells.take(MAX_COLUMNS + 1);
        cells.map(|name| unguarded(name).into()).collect()
    };
    // A CSV reader takes far longer to set up than a line does to split.
    if !text.is_empty() && !text.contains(['"', '\u{feff}']) {
        return names(&mut text.split(char::from(delimiter)));
    }
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.delimiter(delimiter).from_reader(text.as_bytes());
    names(&mut reader.headers().into_iter().flatten())
}

/// Whether a stray quote has taken rows of times into a name.
fn holds_rows(names: &[String], delimiter: u8) -> bool {
    let below = names.iter().flat_map(|name| name.lines().skip(1));
    let mut rows = below.map(|line| line.split(char::from(delimiter)));
    rows.any(|mut cells| {
        cells.clone().count() >= names.len().max(2) && cells.any(TimeForm::is_time)
    })
}

/// A heading that was wrapped in its cell, with a space for each break.
fn on_one_line(name: &str) -> String {
    if !name.contains('\n') {
        return name.into();
    }
    name.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A quote after a space is left in the cell by the CSV rules, and `#` may comment out a header.
pub(super) fn bare(name: &str) -> &str {
    name.trim_start_matches('#').trim().trim_matches('"')
}

/// A name without what is forgiven in matching it.
pub fn fold(name: &str) -> String {
    let is_gap = |c: char| c.is_whitespace() || c == '_';
    let lower = bare(name).replace(is_gap, " ").to_lowercase();
    lower.nfc().collect()
}

/// The words of a heading, in lower case, that are not in this list.
pub(super) fn words_but(heading: &str, list: &str) -> Vec<String> {
    let words = heading.split(|c: char| !c.is_alphanumeric());
    let is_kept = |word: &String| !word.is_empty() && !list.split(' ').any(|its| its == word);
    words.map(str::to_lowercase).filter(is_kept).collect()
}
