//! Telling from the first rows of a log what its columns hold.

use std::collections::HashSet;

use csv::StringRecord;

use super::arrange::median;
use super::cell::is_blank;
use super::column::{Column, Content};
use super::layout::{LogLayout, Sieve};
use super::names::Names;
use super::records::{Records, trimmed};
use crate::{Error, TimeForm};

/// How many rows are looked at.
const SAMPLE: usize = 2000;

/// How many filled cells are enough, shared out among the columns of a very wide log.
const SAMPLE_CELLS: usize = 500_000;

/// Among how many columns the ids and labels of a long log are looked for.
const LONG_WIDTH: usize = 50;

/// Words that tell a timetable's column from that of the stamps, and the other way round.
const PLANNED: &str = "sched schedule scheduled plan planned timetable target due expected";
const ACTUAL: &str = "act actual real";

/// A column of short clock times that varies this many times less than most holds durations.
const STEADY: f64 = 20.0;

const HOUR: f64 = 3600.0;

/// Reads ahead as far as a sample needs. Rows that the sieve turns down are not held on to.
fn look_ahead(records: &mut Records, sieve: &mut Sieve) -> Result<(), Error> {
    let width = records.header.names.len();
    let mut wanted = vec![quota(width); width];
    let (mut index, mut rows) = (0, 0);
    while rows < SAMPLE
        && wanted.iter().any(|&cells| cells > 0)
        && let Some(record) = records.peek(index)?
    {
        if is_sampled(record, sieve) {
            rows += 1;
            for (cells, cell) in wanted.iter_mut().zip(record) {
                *cells -= usize::from(*cells > 0 && !is_blank(cell));
            }
        } else if record.len() == width && width > 1 && !is_gap(record) && !sieve.keeps(record) {
            records.forget(index);
            continue;
        }
        index += 1;
    }
    Ok(())
}

/// The filled cells that each column should have in the sample.
fn quota(width: usize) -> usize {
    (SAMPLE_CELLS / width).clamp(100, SAMPLE)
}

fn is_gap(record: &StringRecord) -> bool {
    record.iter().all(is_blank)
}

fn is_sampled(record: &StringRecord, sieve: &Sieve) -> bool {
    sieve.allows(record) && !is_gap(record)
}

fn sample<'a>(records: &'a Records, sieve: &Sieve) -> Vec<Column<'a>> {
    let headings = &records.header.names;
    let (mut columns, quota) = (vec![Vec::new(); headings.len()], quota(headings.len()));
    for record in records.peeked().filter(|record| is_sampled(record, sieve)) {
        for (column, cells) in columns.iter_mut().enumerate() {
            let cell = || trimmed(record, column);
            // The first columns are compared row by row, so they keep their blanks.
            if column < LONG_WIDTH || (cells.len() < quota && !is_blank(cell())) {
                cells.push(cell());
            }
        }
    }
    let named = headings.iter().zip(columns);
    named
        .map(|(heading, cells)| Column::new(heading, cells))
        .collect()
}

/// The events of a wide log with no model, and the event of each column.
pub(super) fn events(
    records: &mut Records,
    layout: &LogLayout,
    sieve: &mut Sieve,
) -> Result<(Vec<String>, Vec<Option<usize>>), Error> {
    look_ahead(records, sieve)?;
    let columns = sample(records, sieve);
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
        column.content == content
            && !others.contains(&index)
            && !column.heading.is_empty()
            && (content != Content::Numbers || !is_id())
    };
    let [days, clocks, dates, numbers] = [
        Content::Days,
        Content::Clocks,
        Content::Dates,
        Content::Numbers,
    ]
    .map(|content| {
        (0..columns.len())
            .filter(|&index| is_event(index, content))
            .collect::<Vec<_>>()
    });
    let timed = if clocks.len() > dates.len() {
        without_durations(&clocks, &columns)
    } else {
        dates
    };
    // One column of dates beside several of another form says when the log was taken.
    let forms = [numbers, days, timed].into_iter();
    let chosen = forms.max_by_key(|form| form.len().min(2));
    let chosen = without_timetable(chosen.unwrap_or_default(), &columns);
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
    let each = || chosen.iter().map(|&index| &columns[index]);
    if each().all(|column| TimeForm::is_time(column.heading)) && !columns[0].is_named_as_id(true) {
        return Err(fault(
            "this line holds times, and no header with as many cells stands above it; add one that \
             names the columns, or if these are their names, give them with --events".into(),
        ));
    }
    let bare_clocks: Vec<_> = each().filter(|column| column.lacks_colons()).collect();
    if bare_clocks.len() >= 2 {
        return Err(fault(format!(
            "{} seem to hold clock times with no colons, as no number ends in 60 to 99; write them \
             as 08:15:30, or if they are plain numbers, name the columns with --events",
            crate::list(bare_clocks.iter().map(|column| column.heading))
        )));
    }
    let mut by_column = vec![None; columns.len()];
    for (event, &column) in chosen.iter().enumerate() {
        by_column[column] = Some(event);
    }
    let name = |&column: &usize| layout.translate(columns[column].heading).to_owned();
    Ok((chosen.iter().map(name).collect(), by_column))
}

/// Leaves out durations such as `0:07:12`, which would pass for times after midnight.
fn without_durations(clocks: &[usize], columns: &[Column]) -> Vec<usize> {
    let figures = clocks.iter().map(|&at| columns[at].height_and_spread());
    let figures: Vec<_> = figures.collect();
    let mut spreads: Vec<_> = figures.iter().map(|&(_, spread)| spread).collect();
    let least = median(&mut spreads) / STEADY;
    let is_stamp = |(at, (height, spread)): &(usize, (f64, f64))| {
        // The first may be the zero from which each row's times count.
        let is_origin = *at == clocks[0] && *height == 0.0;
        *height >= 3.0 * HOUR || *spread >= least || is_origin
    };
    let stamps = clocks.iter().copied().zip(figures).filter(is_stamp);
    stamps.map(|(at, _)| at).collect()
}

/// Leaves out a column such as `planned_exit` beside `exit` or `actual_exit`.
fn without_timetable(mut chosen: Vec<usize>, columns: &[Column]) -> Vec<usize> {
    let actual: HashSet<_> = chosen
        .iter()
        .map(|&at| columns[at].words_but(ACTUAL))
        .collect();
    chosen.retain(|&at| {
        let rest = columns[at].words_but(PLANNED);
        rest.is_empty() || rest == columns[at].words_but("") || !actual.contains(&rest)
    });
    chosen
}

/// The error for a header that names no event.
pub(super) fn no_match(records: &mut Records, names: &Names) -> Error {
    let mut sieve = Sieve::default();
    // The rows above a broken one are enough for advice.
    let _ = look_ahead(records, &mut sieve);
    let columns = sample(records, &sieve);
    let names_events = |column: &Column| {
        let labels: HashSet<_> = column
            .cells
            .iter()
            .copied()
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
            .filter(|column| column.repeats() && column.content <= Content::Numbers)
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
        .map(|column| column.heading)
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
