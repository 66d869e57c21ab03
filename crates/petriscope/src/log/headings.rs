use std::io::{BufRead, BufReader, Read};

use super::header::{DELIMITERS, MAX_LINES, split};
use super::lines::UnixLines;
use crate::{Error, text};

/// The names of a log's columns, for when there is no model yet to look for.
///
/// The header is the first line with two or more names and as many cells as the next line.
///
/// # Errors
/// There is no such line among the first 100.
pub fn headings(input: impl Read) -> Result<Vec<String>, Error> {
    let lines = BufReader::new(UnixLines::new(text::decoded(input))).split(b'\n');
    let mut last: Option<(u8, Vec<String>)> = None;
    for (line, bytes) in (1..=MAX_LINES + 1).zip(lines) {
        let text = String::from_utf8(bytes?).map_err(|_| Error::not_utf8(line, None))?;
        if text.trim().is_empty() {
            continue;
        }
        let fits =
            |(delimiter, names): &(u8, Vec<_>)| split(&text, *delimiter).len() == names.len();
        if let Some((_, names)) = last.filter(fits) {
            return Ok(names.iter().map(|name| name.trim().into()).collect());
        }
        let named = |names: &[String]| names.iter().filter(|name| !name.trim().is_empty()).count();
        let readings = DELIMITERS.map(|delimiter| (delimiter, split(&text, delimiter)));
        let best = readings.into_iter().max_by_key(|(_, names)| named(names));
        last = best.filter(|(_, names)| named(names) >= 2);
    }
    let cause = "a log needs a header with two or more columns, and rows below it";
    Err(Error::log(1, None, cause))
}
