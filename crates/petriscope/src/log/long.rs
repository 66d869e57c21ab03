//! Logs with a line per stamp, gathered into rows.

use std::ops::Range;

use indexmap::IndexSet;

use super::arrange::{self, Repeats};
use super::cell::is_blank;
use super::header::{bare, fold};
use super::layout::{Joined, LogLayout, LongColumns, Sieve};
use super::limits::MAX_STAMPS;
use super::midnight::{kept_date, place_long};
use super::names::Names;
use super::reader::{Outline, Row};
use super::records::Records;
use super::texts::Texts;
use super::times::Times;
use crate::table::unguarded;
use crate::text::{counted, list, over_limit};
use crate::time::{Calendar, DAY, Kind, shifted};
use crate::{Error, TimeForm};

/// With no model, the most cells that the rows may have for each stamp.
const MAX_SPARSITY: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct Stamp {
    pub(super) time: f64,
    pub(super) line: u64,
    pub(super) id: usize,
    pub(super) event: usize,
    class: Option<u32>,
    form: u32,
}

#[derive(Default)]
pub(super) struct Long {
    /// Each row's are together, in order of time.
    stamps: Vec<Stamp>,
    rows: std::vec::IntoIter<Range<usize>>,
    ids: Texts,
    classes: Texts,
    /// The spellings of the stamps' dates.
    forms: IndexSet<Calendar>,
    /// By id, for clock times.
    days: Vec<i32>,
    form: TimeForm,
    cells: Vec<Option<f64>>,
    pub(super) notes: Vec<String>,
}

impl Long {
    pub(super) fn read(
        mut records: Records,
        columns: &LongColumns,
        names: Option<&Names>,
        layout: &LogLayout,
        form: TimeForm,
    ) -> Result<(Self, Outline), Error> {
        let [id, label, time] = columns
            .0
            .each_ref()
            .map(|name| Joined::find(&records.header, name));
        let joined = [id?, label?, time?];
        let mut log = Self {
            form,
            ..Self::default()
        };
        let labels = log.gather(&mut records, &joined, layout)?;
        let fault = |cause| Error::log(records.header.line, None, cause);
        let mut events = log.name_events(&labels, names, layout).map_err(fault)?;
        if form.origin.is_none() {
            log.count_from_first_midnight();
        }
        log.stamps.sort_by_key(|stamp| stamp.id);
        log.check_dates(&joined[2], events.len())?;
        let mut rows = log.split_into_rows(events.len());
        if names.is_none()
            && rows.len().saturating_mul(events.len()) > MAX_SPARSITY * log.stamps.len()
        {
            let (rows, events) = (rows.len(), events.len());
            return Err(fault(format!(
                "{rows} rows have hardly any of {events} events in common; --long takes the id, the \
                 event and the time, in that order"
            )));
        }
        arrange::check_direction(&log.stamps, &rows, events.len()).map_err(fault)?;
        let mut order = arrange::usual_order(&log.stamps, &rows, events.len());
        if names.is_none() {
            order.retain(|&(_, count)| count > 0);
            let mut numbers = vec![0; events.len()];
            for (number, (event, _)) in order.iter().enumerate() {
                numbers[*event] = number;
            }
            log.stamps
                .iter_mut()
                .for_each(|stamp| stamp.event = numbers[stamp.event]);
            events = order
                .iter()
                .map(|&(event, _)| events[event].clone())
                .collect();
            for (event, _) in &mut order {
                *event = numbers[*event];
            }
        }
        arrange::sort_rows(&log.stamps, &mut rows, &order);
        let mut columns_of = vec![None; events.len()];
        for &(event, count) in &order {
            columns_of[event] = joined[2].0.last().copied().filter(|_| count > 0);
        }
        log.remark_on(&rows, columns_of.iter().flatten().count(), events.len());
        log.cells = vec![None; events.len()];
        log.rows = rows.into_iter();
        let outline = Outline {
            events,
            columns: columns_of,
            id_name: Some(columns.0[0].clone()),
            ignored: Vec::new(),
        };
        Ok((log, outline))
    }

    /// Reads every line, and returns the labels by which the stamps number their events for now.
    fn gather(
        &mut self,
        records: &mut Records,
        columns: &[Joined; 3],
        layout: &LogLayout,
    ) -> Result<Texts, Error> {
        let mut sieve = Sieve::new(&records.header, layout)?;
        let class = layout
            .class
            .as_ref()
            .map(|name| records.header.column(name))
            .transpose()?;
        let mut times = Times::new(self.form, records, &columns[2..], &sieve)?;
        let (mut labels, mut blanks, mut form) = (Texts::default(), [(0, 0); 3], 0);
        while records.advance()? {
            let fault = |cause| Error::log(records.line, None, cause);
            self.check_size(&labels).map_err(fault)?;
            if records.is_empty() {
                continue;
            }
            records.check_length()?;
            if !sieve.keeps(&records.record) {
                continue;
            }
            let [id, label, cell] = columns
                .each_ref()
                .map(|joined| joined.cell(&records.record));
            let spot = records.spot(columns[2].0[0]);
            // An id or a station may well be called NA.
            let time = match [&id, &label].iter().position(|text| text.is_empty()) {
                Some(missing) => Err(missing),
                None => times.read(&cell, spot)?.ok_or(2),
            };
            let time = match time {
                Ok(time) => time,
                Err(missing) => {
                    let (count, first) = blanks[missing];
                    blanks[missing] = (count + 1, if count == 0 { records.line } else { first });
                    if missing == 2 {
                        self.ids.number(unguarded(&id));
                    }
                    continue;
                }
            };
            if let Kind::Date(calendar) = times.form.kind
                && self.forms.get_index(form) != Some(&calendar)
            {
                form = self.forms.insert_full(calendar).0;
            }
            let class = class
                .map(|column| records.cell(column))
                .filter(|class| !is_blank(class));
            self.stamps.push(Stamp {
                time,
                line: records.line,
                id: self.ids.number(unguarded(&id)),
                event: labels.number(unguarded(&label)),
                class: class
                    .and_then(|class| self.classes.number(unguarded(class)).try_into().ok()),
                form: form.try_into().unwrap_or(0),
            });
        }
        sieve.finish(&records.header)?;
        times.finish()?;
        self.form = times.form;
        self.leave_out(sieve.dropped, "line", "that --where does not keep");
        for ((count, line), what) in blanks.into_iter().zip(["id", "event", "time"]) {
            if count > 0 && self.stamps.is_empty() {
                let cause = format!(
                    "this line has no {what}, and none has all of an id, an event and a time"
                );
                return Err(Error::log(line, None, cause));
            }
            self.leave_out(
                count,
                "line",
                &format!("with no {what}, such as line {line}"),
            );
        }
        Ok(labels)
    }

    /// Whether there is room for another line.
    fn check_size(&self, labels: &Texts) -> Result<(), String> {
        if self.stamps.len() == MAX_STAMPS {
            return Err(over_limit(
                MAX_STAMPS,
                "stamps in a long log; keep fewer with --where",
            ));
        }
        self.ids.check("ids")?;
        self.classes.check("classes")?;
        labels.check("events")
    }

    fn leave_out(&mut self, count: u64, things: &str, why: &str) {
        if count > 0 {
            self.notes
                .push(format!("left out {} {why}", counted(count, things)));
        }
    }

    /// Numbers the stamps by their events, drops those of none, and returns the events' names.
    fn name_events(
        &mut self,
        labels: &Texts,
        names: Option<&Names>,
        layout: &LogLayout,
    ) -> Result<Vec<String>, String> {
        let labels: Vec<_> = labels.set.iter().map(String::as_str).collect();
        let (events, by_label) = if let Some(names) = names {
            (names.events.into(), names.of_labels(&labels))
        } else {
            let (mut folded, mut events) = (Texts::default(), Vec::new());
            let number = |label: &&str| {
                let name = bare(layout.translate(label));
                let event = folded.number(&fold(name));
                events.extend((event == events.len()).then(|| name.to_owned()));
                Some(event)
            };
            let by_label = labels.iter().map(number).collect();
            (events, by_label)
        };
        let unknown = labels
            .iter()
            .zip(&by_label)
            .filter(|(_, event)| event.is_none());
        let unknown = list(unknown.map(|(label, _)| *label));
        let before = self.stamps.len();
        self.stamps.retain_mut(|stamp| {
            by_label[stamp.event]
                .map(|event| stamp.event = event)
                .is_some()
        });
        if let Some(names) = names.filter(|_| before > 0 && self.stamps.is_empty()) {
            return Err(format!(
                "no line names an event: the log has {unknown}, and the model has {}; match them \
                 with --strip-prefix or --rename",
                names.list()
            ));
        }
        let why = format!("of {unknown}, which the model does not have");
        self.leave_out((before - self.stamps.len()) as u64, "line", &why);
        Ok(events)
    }

    /// Moves the origin of dates from the day of the first line to that of the earliest.
    fn count_from_first_midnight(&mut self) {
        let earliest = self.stamps.iter().map(|stamp| stamp.time).reduce(f64::min);
        if let Some((origin, earliest)) = self.form.origin.as_mut().zip(earliest) {
            #[expect(clippy::cast_possible_truncation)]
            let shift = (earliest.floor() as i64).div_euclid(DAY) * DAY;
            *origin += shift;
            for stamp in &mut self.stamps {
                stamp.time = shifted(stamp.time, self.form.decimals, -shift);
            }
        }
    }

    /// Refuses days of service that were joined to the clock times as if they were the calendar's.
    fn check_dates(&self, times: &Joined, events: usize) -> Result<(), Error> {
        let is_joined = times.0.len() > 1 && matches!(self.form.kind, Kind::Date(_));
        let Some(line) = is_joined.then(|| kept_date(&self.stamps, events)).flatten() else {
            return Ok(());
        };
        let cause = "this id has stamps over 18 hours apart on one date; if that is a day of service, \
                     join it to the id alone, as in --long DATE+ID,EVENT,CLOCK";
        Err(Error::log(line, Some(times.0[0] + 1), cause))
    }

    /// Takes stamps that are sorted by id.
    fn split_into_rows(&mut self, events: usize) -> Vec<Range<usize>> {
        let mut ids: Vec<_> = self.stamps.chunk_by_mut(|a, b| a.id == b.id).collect();
        let (days, note) = place_long(&mut self.form, &mut ids);
        self.days = vec![0; self.ids.set.len()];
        for (stamps, day) in ids.iter().zip(days) {
            self.days[stamps[0].id] = day;
        }
        for stamps in &mut ids {
            stamps.sort_by(|a, b| a.time.total_cmp(&b.time));
        }
        let stamped = ids.len();
        self.leave_out(
            (self.ids.set.len() - stamped) as u64,
            "id",
            "with no stamp of an event",
        );
        let (rows, Repeats { same, later, line }) = arrange::rows(&mut self.stamps, events);
        self.leave_out(same, "duplicate", "with the same id, event and time");
        let why = format!("with a later time for the same id and event, such as line {line}");
        self.leave_out(later, "duplicate", &why);
        if rows.len() > stamped {
            let more = counted((rows.len() - stamped) as u64, "more row");
            self.notes.push(format!(
                "ids that come again after their run has ended make {more}"
            ));
        }
        self.notes.extend(note);
        rows
    }

    fn remark_on(&mut self, rows: &[Range<usize>], stamped: usize, events: usize) {
        let partial = rows.iter().filter(|row| row.len() < stamped).count();
        let (stamps, all) = (self.stamps.len() as u64, rows.len() as u64);
        let mut summary = format!(
            "read {} into {}",
            counted(stamps, "stamp"),
            counted(all, "row")
        );
        if partial > 0 {
            summary = format!("{summary}, {partial} of them partial");
        }
        self.notes.insert(0, summary);
        if let (count, Some(first)) = arrange::overtaking(&self.stamps, rows, events) {
            self.notes.push(format!(
                "{} of {all} overtook the row before, such as {} on line {}; each keeps its own stamps",
                counted(count, "row"),
                list([&*self.ids.set[first.id]]),
                first.line
            ));
        }
    }

    pub(super) fn form(&self) -> TimeForm {
        self.form
    }

    pub(super) fn next_row(&mut self) -> Option<Row<'_>> {
        let stamps = &self.stamps[self.rows.next()?];
        self.cells.fill(None);
        for stamp in stamps {
            self.cells[stamp.event] = Some(stamp.time);
        }
        let first = stamps[0];
        match &mut self.form.kind {
            Kind::Clock(days) => (days.day, days.start) = (self.days[first.id], Some(first.time)),
            Kind::Date(calendar) => *calendar = self.forms[stamps[stamps.len() - 1].form as usize],
            Kind::Unknown | Kind::Number => {}
        }
        let class = stamps.iter().find_map(|stamp| stamp.class);
        Some(Row {
            line: first.line,
            id: &self.ids.set[first.id],
            stamps: &self.cells,
            class: class.map(|class| &*self.classes.set[class as usize]),
            form: &self.form,
        })
    }
}
