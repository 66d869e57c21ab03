//! A column of dates beside the clock times of a wide log, which gives each row's day.

use super::cell::is_blank;
use super::header::words_but;
use super::layout::LogLayout;
use super::limits::LOOK_AHEAD;
use super::records::{Records, trimmed};
use crate::text::list;
use crate::time::{date_part, readings};
use crate::{Error, TimeForm};

/// The heading of such a column has one of these words.
const DATE: &str = "date day datum tag fecha data dia día jour";

/// It may have these as well.
const OWN: &str = "service operating production shift run trip calendar start of";

/// Words that head a date which is not the row's own.
const FOREIGN: &str = "due planned target expected order ordered export exported delivery";

pub(super) struct Dates {
    pub(super) column: usize,
    /// Whether it is known to hold the rows' own days. Otherwise it only gets a note.
    pub(super) is_used: bool,
    heading: String,
    /// The last date, as it was written.
    text: String,
    /// Its number, or why it has none. That matters only once another date comes.
    day: Result<Option<i32>, Error>,
}

impl Dates {
    /// Looks among the columns that are no events, and lets `form` learn the order of day and month.
    pub(super) fn find(
        records: &mut Records,
        by_column: &[Option<usize>],
        layout: &LogLayout,
        form: &mut TimeForm,
    ) -> Result<Option<Self>, Error> {
        let spare = (0..by_column.len()).filter(|&column| by_column[column].is_none());
        let mut candidates = Vec::new();
        for column in spare {
            let heading = layout.translate(&records.header.names[column]);
            let words = words_but(heading, OWN).join(" ");
            let is_named = !words.is_empty() && words_but(&words, DATE).is_empty();
            let is_foreign = words_but(heading, FOREIGN) != words_but(heading, "");
            if is_named {
                peek_until(records, column, |cell| !is_blank(cell))?;
            }
            let mut cells = records.peeked().map(|record| trimmed(record, column));
            let first = cells.find(|cell| !is_blank(cell));
            if first.is_some_and(|cell| is_date(cell, is_named)) {
                candidates.push((!is_named, !is_named && (column > 0 || is_foreign), column));
            }
        }
        let Some((_, is_unused, column)) = candidates.into_iter().min() else {
            return Ok(None);
        };
        if !is_unused && form.order.is_none() {
            learn_order(records, column, form)?;
        }
        Ok(Some(Self {
            column,
            is_used: !is_unused,
            heading: records.header.names[column].trim().into(),
            text: String::new(),
            day: Ok(None),
        }))
    }

    /// The date of the record in hand, in days from 1970. A blank repeats the date above it.
    pub(super) fn read(
        &mut self,
        records: &Records,
        form: &mut TimeForm,
    ) -> Result<Option<i32>, Error> {
        let cell = records.cell(self.column);
        let date = date_part(cell);
        if self.is_used && date != self.text && !is_blank(cell) {
            let fault = |cause| records.spot(self.column).fault(cell, cause);
            let day = form.day(date).map(Some).map_err(fault);
            if !self.text.is_empty() {
                self.day.clone().and(day.clone())?;
            }
            (self.text, self.day) = (date.into(), day);
        }
        Ok(self.day.as_ref().ok().copied().flatten())
    }

    pub(super) fn note(&self) -> Option<String> {
        (!self.is_used).then(|| {
            format!(
                "the dates under {} are not used; if they are the days of the clock times, say \
                 --rename '{}=date'",
                list([&*self.heading]),
                self.heading
            )
        })
    }
}

/// Digits alone are as likely to be an id, unless both the heading and the century say otherwise.
fn is_date(cell: &str, is_named: bool) -> bool {
    let is_recent = cell.len() == 8 && (cell.starts_with("19") || cell.starts_with("20"));
    let is_digits = cell.bytes().all(|byte| byte.is_ascii_digit());
    readings(date_part(cell)).next().is_some() && (!is_digits || is_named && is_recent)
}

/// Reads ahead to the first date that can be read in only one way.
fn learn_order(records: &mut Records, column: usize, form: &mut TimeForm) -> Result<(), Error> {
    let mut last = String::new();
    peek_until(records, column, |cell| {
        let date = date_part(cell);
        let is_new = date != last;
        date.clone_into(&mut last);
        is_new && readings(date).count() == 1 && form.day(date).is_ok()
    })
}

fn peek_until(
    records: &mut Records,
    column: usize,
    mut is_enough: impl FnMut(&str) -> bool,
) -> Result<(), Error> {
    for index in 0..LOOK_AHEAD {
        let record = records.peek(index)?;
        if record.is_none_or(|record| is_enough(trimmed(record, column))) {
            break;
        }
    }
    Ok(())
}
