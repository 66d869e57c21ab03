//! Logs with a line per row and a column per event.

use super::cell::{is_blank, is_summary};
use super::dates::Dates;
use super::layout::{Joined, LogLayout, Sieve};
use super::midnight::Midnights;
use super::reader::{Outline, Row};
use super::records::Records;
use super::times::Times;
use crate::table::unguarded;
use crate::text::counted;
use crate::time::Kind;
use crate::{Error, TimeForm};

pub(super) struct Wide<'a> {
    records: Records<'a>,
    /// Each column of times, with its event.
    columns: Vec<(usize, usize)>,
    id: Option<usize>,
    class: Option<usize>,
    sieve: Sieve,
    times: Times,
    dates: Option<Dates>,
    midnights: Midnights,
    /// How many rows were summaries, and the line of the last.
    summaries: (u64, u64),
    /// Whether the record in hand has yet to be handed out.
    is_waiting: bool,
    /// The line of the last row handed out.
    line: u64,
    stamps: Vec<Option<f64>>,
}

impl<'a> Wide<'a> {
    pub(super) fn new(
        mut records: Records<'a>,
        events: Vec<String>,
        by_column: &[Option<usize>],
        layout: &LogLayout,
        sieve: Sieve,
        form: TimeForm,
    ) -> Result<(Self, Outline), Error> {
        let header = &records.header;
        let columns = by_column.iter().enumerate();
        let columns: Vec<_> = columns
            .filter_map(|(at, event)| Some((at, (*event)?)))
            .collect();
        let by_event = header.columns_of(&events, by_column)?;
        let named =
            |name: &Option<String>| name.as_ref().map(|name| header.column(name)).transpose();
        let id = named(&layout.id)?.or(by_column[0].is_none().then_some(0));
        let class = named(&layout.class)?;
        let timed: Vec<_> = columns
            .iter()
            .map(|&(column, _)| Joined(vec![column]))
            .collect();
        let mut times = Times::new(form, &mut records, &timed, &sieve)?;
        let dates = match times.form.kind {
            Kind::Clock(_) => Dates::find(&mut records, by_column, layout, &mut times.form)?,
            _ => None,
        };
        let days = dates
            .iter()
            .filter(|dates| dates.is_used)
            .map(|dates| dates.column);
        let used: Vec<_> = sieve.columns().chain(id).chain(class).chain(days).collect();
        let name = |column: usize| records.header.names[column].trim().to_owned();
        let ignored =
            (0..by_column.len()).filter(|at| by_column[*at].is_none() && !used.contains(at));
        let outline = Outline {
            columns: by_event,
            id_name: id.map(name),
            ignored: ignored.map(name).filter(|name| !name.is_empty()).collect(),
            events,
        };
        let wide = Self {
            times,
            dates,
            midnights: Midnights::new(outline.events.len()),
            summaries: (0, 0),
            is_waiting: false,
            line: records.header.line,
            stamps: vec![None; outline.events.len()],
            records,
            columns,
            id,
            class,
            sieve,
        };
        Ok((wide, outline))
    }

    pub(super) fn form(&self) -> TimeForm {
        self.times.form
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let dropped = (self.sieve.dropped > 0).then(|| {
            format!(
                "left out {} that --where does not keep",
                counted(self.sieve.dropped, "row")
            )
        });
        let (count, line) = self.summaries;
        let summaries = (count > 0).then(|| {
            format!(
                "left out {} of totals, such as line {line}",
                counted(count, "row")
            )
        });
        dropped
            .into_iter()
            .chain(summaries)
            .chain(self.midnights.note())
            .chain(self.dates.as_ref().and_then(Dates::note))
            .collect()
    }

    pub(super) fn next_row(&mut self) -> Result<Option<Row<'_>>, Error> {
        let records = &mut self.records;
        let has_one_column = records.header.names.len() == 1;
        while !self.is_waiting {
            if !records.advance()? {
                self.sieve.finish(&records.header)?;
                return self.times.finish().map(|()| None);
            }
            let is_gap = self.id.is_some() || (records.record.len() == 1 && !has_one_column);
            let id = self.id.map_or("", |column| records.cell(column));
            if is_summary(id) {
                self.summaries = (self.summaries.0 + 1, records.line);
            } else if !(is_gap && records.is_empty()) {
                records.check_length()?;
                self.is_waiting = self.sieve.keeps(&records.record);
                self.line += u64::from(!self.is_waiting);
            }
        }
        self.line += 1;
        self.stamps.fill(None);
        if records.line <= self.line || !has_one_column {
            (self.line, self.is_waiting) = (records.line, false);
            for &(column, event) in &self.columns {
                self.stamps[event] = self
                    .times
                    .read(records.cell(column), records.spot(column))?;
            }
            let form = &mut self.times.form;
            let date = self.dates.as_mut().map(|dates| dates.read(records, form));
            let date = date.transpose()?.flatten();
            let events = self.columns.iter().map(|&(_, event)| event);
            self.midnights
                .place(form, events, &mut self.stamps, date, self.line);
        }
        let cell = |column| unguarded(self.records.cell(column));
        Ok(Some(Row {
            line: self.line,
            id: self.id.map_or("", cell),
            stamps: &self.stamps,
            class: self.class.map(cell).filter(|class| !is_blank(class)),
            form: &self.times.form,
        }))
    }
}
