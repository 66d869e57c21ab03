//! What a user says about a log that its header cannot.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::str::FromStr;

use csv::StringRecord;

use super::cell::number;
use super::header::{Header, bare, fold};
use super::records::trimmed;
use crate::text::list;
use crate::{DateOrder, Error, TimeForm};

/// How to read a log. The default is a wide log, whole, whose columns are named as the events are.
///
/// ```
/// use petriscope::{LogLayout, LogReader};
///
/// let file = "trip,way,stop,time\n7,up,B,08:02\n9,down,B,08:03\n7,up,A,08:00\n";
/// let mut layout = LogLayout::default();
/// layout.long = Some("trip,stop,time".parse()?);
/// layout.filters.push("way=up".parse()?);
///
/// let mut log = LogReader::discover(file.as_bytes(), &layout)?;
/// assert_eq!(log.events(), ["A", "B"]);
/// assert_eq!(log.next_row()?.unwrap().stamps, [Some(28_800.0), Some(28_920.0)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LogLayout {
    /// The columns of a log with a line per stamp.
    pub long: Option<LongColumns>,
    /// The column of ids in a wide log, if it is not the first.
    pub id: Option<String>,
    /// A column to hand out as text with each row, such as the kind of train.
    pub class: Option<String>,
    /// Which lines to keep.
    pub filters: Vec<RowFilter>,
    /// Names in the log, each with the name of the event that it stands for.
    pub renames: Vec<(String, String)>,
    /// What to remove from the start of the log's other names.
    pub prefix: Option<String>,
    /// The order of day and month, where the dates do not show it.
    pub dates: Option<DateOrder>,
    /// The last form of an earlier log that this one continues.
    pub after: Option<TimeForm>,
}

impl LogLayout {
    /// The event that a name in the log stands for.
    pub(super) fn translate<'a>(&'a self, name: &'a str) -> &'a str {
        let folded = LazyCell::new(|| fold(name));
        let renamed = self.renames.iter().find(|(from, _)| fold(from) == *folded);
        let stripped = || {
            let prefix = self.prefix.as_deref()?;
            let (start, rest) = bare(name).split_at_checked(prefix.len())?;
            start.eq_ignore_ascii_case(prefix).then_some(rest)
        };
        renamed
            .map(|(_, to)| &**to)
            .or_else(stripped)
            .unwrap_or(name)
    }
}

/// The columns of a long log, parsed from `ID,EVENT,TIME`. Each can join several columns with `+`,
/// as in `date+trip,stop,date+clock`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LongColumns(pub(super) [String; 3]);

impl FromStr for LongColumns {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let names: Vec<_> = text.split(',').map(|name| name.trim().to_owned()).collect();
        let three = names.try_into().ok();
        three
            .filter(|names: &[String; 3]| names.iter().all(|name| !name.is_empty()))
            .map(Self)
            .ok_or_else(|| Error::Syntax {
                expected: "the columns of the id, the event and the time, such as trip,stop,time",
                found: text.into(),
            })
    }
}

/// One or more columns, read as one with spaces between them.
pub(super) struct Joined(pub(super) Vec<usize>);

impl Joined {
    pub(super) fn find(header: &Header, name: &str) -> Result<Self, Error> {
        let columns = match header.position(name) {
            Some(column) => Ok(vec![column]),
            None => name.split('+').map(|part| header.column(part)).collect(),
        };
        columns.map(Self)
    }

    /// It is empty if the last of several cells is, as a date with no clock time is no stamp.
    #[inline]
    pub(super) fn cell<'r>(&self, record: &'r StringRecord) -> Cow<'r, str> {
        let last = trimmed(record, self.0[self.0.len() - 1]);
        if self.0.len() == 1 || super::cell::is_blank(last) {
            return last.into();
        }
        let cells: Vec<_> = self
            .0
            .iter()
            .map(|&column| trimmed(record, column))
            .collect();
        cells.join(" ").into()
    }
}

/// A test of a line, parsed from `COLUMN=VALUE` or `COLUMN!=VALUE`.
///
/// A line is kept if it meets every `!=`, and one `=` for each column that has any. Values match
/// regardless of case, and numbers by their value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowFilter {
    column: String,
    value: String,
    is_equal: bool,
}

impl FromStr for RowFilter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parts = text.split_once('=');
        let (column, value) = parts.ok_or_else(|| Error::Syntax {
            expected: "a column and a value, such as direction=1",
            found: text.into(),
        })?;
        let negated = column.strip_suffix('!');
        Ok(Self {
            column: negated.unwrap_or(column).trim().into(),
            value: value.trim().into(),
            is_equal: negated.is_none(),
        })
    }
}

impl RowFilter {
    fn matches(&self, cell: &str) -> bool {
        // Long codes differ in digits that a float does not hold.
        let value = |text| {
            number(text)
                .map(|(value, _)| value)
                .filter(|value| value.abs() < 1e15)
        };
        cell.eq_ignore_ascii_case(&self.value)
            || value(&self.value).is_some_and(|wanted| value(cell) == Some(wanted))
    }
}

/// The filters of a layout at work on one file.
#[derive(Default)]
pub(super) struct Sieve {
    filters: Vec<(usize, RowFilter)>,
    has_kept: bool,
    pub(super) dropped: u64,
    /// Some of the cells that were turned down before any line was kept.
    seen: Vec<String>,
}

impl Sieve {
    pub(super) fn new(header: &Header, layout: &LogLayout) -> Result<Self, Error> {
        let place = |filter: &RowFilter| Ok((header.column(&filter.column)?, filter.clone()));
        Ok(Self {
            filters: layout
                .filters
                .iter()
                .map(place)
                .collect::<Result<_, Error>>()?,
            ..Self::default()
        })
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = usize> {
        self.filters.iter().map(|(column, _)| *column)
    }

    pub(super) fn allows(&self, record: &StringRecord) -> bool {
        self.filters.iter().all(|(column, filter)| {
            let cell = trimmed(record, *column);
            let mut others = self.filters.iter();
            if filter.is_equal {
                others.any(|(at, other)| at == column && other.is_equal && other.matches(cell))
            } else {
                !filter.matches(cell)
            }
        })
    }

    /// As [`allows`](Self::allows), and counts.
    pub(super) fn keeps(&mut self, record: &StringRecord) -> bool {
        let is_kept = self.allows(record);
        self.has_kept |= is_kept;
        self.dropped += u64::from(!is_kept);
        if !self.has_kept && self.seen.len() < 10 {
            for (column, filter) in &self.filters {
                let cell = format!("{}={}", filter.column, trimmed(record, *column));
                if !self.seen.contains(&cell) {
                    self.seen.push(cell);
                }
            }
        }
        is_kept
    }

    /// Refuses filters that left nothing.
    pub(super) fn finish(&self, header: &Header) -> Result<(), Error> {
        if self.has_kept || self.dropped == 0 {
            return Ok(());
        }
        let seen = list(self.seen.iter().map(String::as_str));
        let cause = format!(
            "--where keeps none of the {} lines, which have {seen}",
            self.dropped
        );
        Err(Error::log(header.line, None, cause))
    }
}
