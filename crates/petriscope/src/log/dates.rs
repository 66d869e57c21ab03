//! A column of dates beside the clock times of a wide log, which gives each row's day.

use super::cell::is_blank;
use super::header::words_but;
use super::layout::LogLayout;
use super::limits::LOOK_AHEAD;
use super::records::{Records, trimmed};
use crate::text::list;
use crate::time::{date_part, readings};
use crate::{Error, TimeForm};

/// The words in the heading of such a column.
const OWN: &str = "date day datum tag fecha data dia día jour service operating production shift \
                   run trip calendar start of";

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
        let candidates = spare.filter_map(|column| {
            let heading = layout.translate(&records.header.names[column]);
            let mut cells = records.peeked().map(|record| trimmed(record, column));
            let (words, cell) = (words_but(heading, ""), cells.find(|cell| !is_blank(cell))?);
            let is_named = !words.is_empty() && words_but(heading, OWN).is_empty();
            // Eight digits are as likely to be an id.
            let is_date = readings(date_part(cell)).next().is_some()
                && (is_named || !cell.bytes().all(|byte| byte.is_ascii_digit()));
            let is_used = is_named || (column == 0 && words_but(heading, FOREIGN) == words);
            is_date.then_some((!is_named, !is_used, column))
        });
        let Some((_, is_unused, column)) = candidates.min() else {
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

/// Reads ahead to the first date that can be read in only one way.
fn learn_order(records: &mut Records, column: usize, form: &mut TimeForm) -> Result<(), Error> {
    let mut last = String::new();
    for index in 0..LOOK_AHEAD {
        let Some(record) = records.peek(index)? else {
            break;
        };
        let date = date_part(trimmed(record, column));
        if date != last {
            if readings(date).count() == 1 && form.day(date).is_ok() {
                break;
            }
            date.clone_into(&mut last);
        }
    }
    Ok(())
}
