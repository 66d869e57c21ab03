use std::collections::HashMap;
use std::io::BufRead;

use maxplus_core::{Event, EventGraph};

use super::cell::is_number;
use crate::Error;
use crate::table::unguarded;
use crate::text::list;

/// How far down the header may stand, below titles and notes.
pub(super) const MAX_LINES: u64 = 100;

pub(super) const DELIMITERS: [u8; 4] = [b'|', b'\t', b';', b','];

/// The first line of a log that names an event, and how it is laid out.
pub(super) struct Header {
    pub(super) line: u64,
    pub(super) delimiter: u8,
    pub(super) names: Vec<String>,
    /// By column.
    pub(super) events: Vec<Option<usize>>,
}

impl Header {
    pub(super) fn find<D>(input: &mut impl BufRead, graph: &EventGraph<D>) -> Result<Self, Error> {
        // A name that differs from another only in case has to be matched exactly.
        let mut loose = HashMap::new();
        for (index, event) in graph.events().iter().enumerate() {
            loose
                .entry(fold(event.name()))
                .and_modify(|index| *index = None)
                .or_insert(Some(index));
        }
        let mut first: Option<Self> = None;
        for (line, bytes) in (1..=MAX_LINES).zip(input.split(b'\n')) {
            let text = String::from_utf8(bytes?).map_err(|_| Error::not_utf8(line, None))?;
            let readings = DELIMITERS.map(|delimiter| {
                let names = split(&text, delimiter);
                Self {
                    line,
                    delimiter,
                    events: match_names(&names, graph, &loose),
                    names,
                }
            });
            let matches = |header: &Self| header.events.iter().flatten().count();
            match readings
                .into_iter()
                .max_by_key(|header| (matches(header), header.names.len()))
            {
                // Below the first line, a number shows a row of data that happens to hold a name.
                Some(header)
                    if matches(&header) > 0 && (first.is_none() || !header.has_number()) =>
                {
                    return header.without_repeats(graph);
                }
                header => first = first.or(header.filter(|header| !header.names.is_empty())),
            }
        }
        let wanted = list(graph.events().iter().map(Event::name));
        Err(match first {
            Some(first) => {
                let found = list(first.names.iter().map(String::as_str));
                let cause = format!(
                    "no column names an event: the log has {found}, and the model has {wanted}"
                );
                Error::log(first.line, None, cause)
            }
            None => Error::log(
                1,
                None,
                format!("the log is empty; it needs a header with some of {wanted}"),
            ),
        })
    }

    fn has_number(&self) -> bool {
        let mut columns = self.names.iter().zip(&self.events);
        columns.any(|(name, event)| event.is_none() && is_number(name))
    }

    fn without_repeats<D>(self, graph: &EventGraph<D>) -> Result<Self, Error> {
        let mut seen = vec![None; graph.events().len()];
        for (column, event) in (1..).zip(&self.events) {
            if let Some(event) = *event
                && let Some(earlier) = seen[event].replace(column)
            {
                let cause = format!(
                    "`{}` already has column {earlier}",
                    graph.events()[event].name()
                );
                return Err(Error::log(self.line, Some(column), cause));
            }
        }
        Ok(self)
    }
}

pub(super) fn split(text: &str, delimiter: u8) -> Vec<String> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.delimiter(delimiter).from_reader(text.as_bytes());
    reader
        .headers()
        .into_iter()
        .flatten()
        .map(|name| unguarded(name).into())
        .collect()
}

/// Exact names first; case and spaces are forgiven for the events that these leave out.
fn match_names<D>(
    names: &[String],
    graph: &EventGraph<D>,
    loose: &HashMap<String, Option<usize>>,
) -> Vec<Option<usize>> {
    let exact = |name: &String| graph.index_of(name).or_else(|| graph.index_of(bare(name)));
    let mut taken = vec![false; graph.events().len()];
    for event in names.iter().filter_map(exact) {
        taken[event] = true;
    }
    let forgiven = |name: &String| {
        loose
            .get(&fold(name))
            .copied()
            .flatten()
            .filter(|&event| !taken[event])
    };
    names
        .iter()
        .map(|name| exact(name).or_else(|| forgiven(name)))
        .collect()
}

/// A quote after a space is left in the cell by the CSV rules, and `#` may comment out a header.
fn bare(name: &str) -> &str {
    name.trim_start_matches('#').trim().trim_matches('"')
}

pub(super) fn fold(name: &str) -> String {
    let words: Vec<_> = bare(name)
        .split(|c: char| c.is_whitespace() || c == '_')
        .collect();
    words.join(" ").to_lowercase()
}
