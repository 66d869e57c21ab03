//! Telling from the first rows of a log what its columns hold.

use std::collections::HashSet;

use super::cell::{is_blank, number};
use super::header::bare;
use super::layout::{LogLayout, Sieve};
use super::names::Names;
use super::records::{Records, trimmed};
use crate::time::Written;
use crate::{Error, TimeForm};

/// How many rows are looked at.
const SAMPLE: usize = 2000;

/// Among how many columns the ids and labels of a long log are looked for.
const LONG_WIDTH: usize = 50;

/// Words that head a first column of ids, even if these are numbers.
const IDS: &str = "no nr number index row k train trip vehicle part item job order case serial";

/// What a column mostly holds, from the least like a stamp to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    Nothing,
    Text,
    Numbers,
    /// Clock times or dates.
    Times,
}

struct Column {
    heading: String,
    cells: Vec<String>,
    content: Content,
    distinct: usize,
}

impl Column {
    fn new(heading: &str, cells: Vec<String>) -> Self {
        let filled: Vec<_> = cells.iter().filter(|cell| !is_blank(cell)).collect();
        // A few bad cells leave it a column of times, so that they are reported when it is read.
        let mostly = |test: fn(&str) -> bool| {
            let spread = filled.iter().step_by(1 + filled.len() / 100);
            2 * spread.clone().filter(|cell| test(cell)).count() > spread.count()
        };
        let content = if filled.is_empty() {
            Content::Nothing
        } else if mostly(|cell| number(cell).is_some()) {
            Content::Numbers
        } else if mostly(|cell| Written::read(cell).is_some()) {
            Content::Times
        } else {
            Content::Text
        };
        Self {
            heading: bare(heading).into(),
            distinct: filled.into_iter().collect::<HashSet<_>>().len(),
            content,
            cells,
        }
    }

    fn numbers(&self) -> Vec<f64> {
        self.cells
            .iter()
            .filter_map(|cell| Some(number(cell)?.0))
            .collect()
    }

    fn is_named_as_id(&self, is_first: bool) -> bool {
        let heading = self.heading.to_lowercase();
        let mut words = heading
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty());
        let is_first_id = words
            .clone()
            .all(|word| IDS.split(' ').any(|id| id == word))
            || ["Id", "ID"].iter().any(|end| self.heading.ends_with(end));
        words.next_back() == Some("id") || (is_first && is_first_id)
    }

    /// Whether it numbers the rows, perhaps with some missing.
    fn counts(&self) -> bool {
        let numbers = self.numbers();
        let ones = numbers
            .windows(2)
            .filter(|pair| pair[1] - pair[0] == 1.0)
            .count();
        2 * ones >= numbers.len() && numbers.iter().all(|number| number.fract() == 0.0)
    }

    fn repeats(&self) -> bool {
        self.distinct >= 2 && 3 * self.distinct <= 2 * self.cells.len()
    }
}

fn sample(records: &mut Records, sieve: Option<&Sieve>) -> Result<Vec<Column>, Error> {
    let mut columns = vec![Vec::new(); records.header.names.len()];
    let mut index = 0;
    while columns[0].len() < SAMPLE
        && let Some(record) = records.peek(index)?
    {
        index += 1;
        if sieve.is_none_or(|sieve| sieve.allows(record)) && !record.iter().all(is_blank) {
            for (column, cells) in columns.iter_mut().enumerate() {
                cells.push(trimmed(record, column).to_owned());
            }
        }
    }
    let named = records.header.names.iter().zip(columns);
    Ok(named
        .map(|(heading, cells)| Column::new(heading, cells))
        .collect())
}

/// The events of a wide log with no model, and the event of each column.
pub(super) fn events(
    records: &mut Records,
    layout: &LogLayout,
) -> Result<(Vec<String>, Vec<Option<usize>>), Error> {
    let sieve = Sieve::new(&records.header, layout)?;
    let columns = sample(records, Some(&sieve))?;
    let header = &records.header;
    let fault = |cause: String| Error::log(header.line, None, cause);
    if layout.id.is_none()
        && let Some(advice) = long_advice(&columns, |column| column.content == Content::Text)
    {
        return Err(fault(format!(
            "{advice}. If it has a line per row, name its ids with --id"
        )));
    }
    let named = [&layout.id, &layout.class].into_iter().flatten();
    let others: Vec<_> = named
        .filter_map(|name| header.position(name))
        .chain(sieve.columns())
        .collect();
    let is_event = |index: usize, content| {
        let column: &Column = &columns[index];
        let is_first = index == 0 && layout.id.is_none();
        let is_id = || column.is_named_as_id(is_first) || is_first && column.counts();
        // A column of dates alone says on which day a row ran.
        let is_day =
            || column.repeats() && !column.cells.iter().any(|cell| cell.contains([':', 'T']));
        column.content == content
            && !others.contains(&index)
            && !column.heading.is_empty()
            && if content == Content::Times {
                !is_day()
            } else {
                !is_id()
            }
    };
    let chosen = [Content::Times, Content::Numbers].map(|content| {
        (0..columns.len())
            .filter(|&index| is_event(index, content))
            .collect::<Vec<_>>()
    });
    // One column of dates beside several of numbers says when the log was taken.
    let chosen = &chosen[usize::from(chosen[0].len() < chosen[1].len().min(2))];
    if chosen.is_empty() {
        let firsts = columns
            .iter()
            .rev()
            .filter_map(|column| column.cells.first());
        let mut near_misses = firsts.filter(|cell| cell.starts_with(|c: char| c.is_ascii_digit()));
        let why = match near_misses.find_map(|cell| TimeForm::default().parse(cell).err()) {
            Some(error) => format!(": {error}"),
            None if !columns[0].cells.is_empty() => String::new(),
            None if layout.filters.is_empty() => ": the log has no rows".into(),
            None => ": --where keeps no row".into(),
        };
        let names = header.list();
        return Err(fault(format!(
            "none of the columns {names} holds times{why}"
        )));
    }
    let mut by_column = vec![None; columns.len()];
    for (event, &column) in chosen.iter().enumerate() {
        by_column[column] = Some(event);
    }
    let name = |&column: &usize| layout.translate(&columns[column].heading).to_owned();
    Ok((chosen.iter().map(name).collect(), by_column))
}

/// The error for a header that names no event.
pub(super) fn no_match(records: &mut Records, names: &Names) -> Error {
    let columns = sample(records, None).unwrap_or_default();
    let names_events = |column: &Column| {
        let labels: HashSet<_> = column
            .cells
            .iter()
            .map(String::as_str)
            .filter(|cell| !cell.is_empty())
            .collect();
        names
            .of_labels(&Vec::from_iter(labels))
            .iter()
            .any(Option::is_some)
    };
    let advice = long_advice(&columns, names_events)
        .or_else(|| long_advice(&columns, |column| column.content == Content::Text))
        .unwrap_or_else(|| {
            "match them with --rename or --strip-prefix, or if the log has a line per stamp, name \
             its columns with --long ID,EVENT,TIME"
                .into()
        });
    let header = &records.header;
    let cause = format!(
        "no column names an event: the log has {}, and the model has {}; {advice}",
        header.list(),
        names.list()
    );
    Error::log(header.line, None, cause)
}

/// The options for a log that has a line per stamp: one whose ids and labels both repeat, though
/// hardly ever together.
fn long_advice(columns: &[Column], could_label: impl Fn(&Column) -> bool) -> Option<String> {
    let repeating = || {
        columns
            .iter()
            .take(LONG_WIDTH)
            .filter(|column| column.repeats() && column.content != Content::Times)
    };
    let pairs = repeating()
        .filter(|label| could_label(label))
        .flat_map(|label| repeating().map(move |id| (id, label)));
    let is_key = |(id, label): &(&Column, &Column)| {
        let (lines, table) = (id.cells.len(), id.distinct * label.distinct);
        let pairs = || id.cells.iter().zip(&label.cells).collect::<HashSet<_>>();
        // Unrelated columns fill only a small part of their table.
        table <= 4 * lines && 10 * pairs().len() >= 9 * lines
    };
    let (id, label) = pairs
        .filter(is_key)
        .min_by_key(|(id, label)| (!id.is_named_as_id(true), label.distinct))?;
    let is_other = |column: &&Column| !std::ptr::eq(*column, id) && !std::ptr::eq(*column, label);
    let best = columns
        .iter()
        .filter(is_other)
        .map(|column| column.content)
        .max()?;
    let is_time =
        |column: &&Column| column.content == best && 2 * column.distinct > column.cells.len();
    let times: Vec<_> = columns
        .iter()
        .filter(is_other)
        .filter(is_time)
        .map(|column| &*column.heading)
        .collect();
    let choice = match times[..] {
        _ if best < Content::Numbers => return None,
        [only] => only.into(),
        [] => "TIME".into(),
        _ => format!("TIME, where TIME is one of {}", crate::list(times)),
    };
    Some(format!(
        "the log seems to have a line per stamp, so read it with --long {},{},{choice}, and keep \
         one line or direction with --where COLUMN=VALUE",
        id.heading, label.heading
    ))
}
