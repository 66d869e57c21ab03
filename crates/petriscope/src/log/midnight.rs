//! Putting clock times on their days, so that time runs on past midnight.

use super::long::Stamp;
use crate::TimeForm;
use crate::text::counted;
use crate::time::{DAY, Days, Kind, ROW_SLACK};

/// Follows the days of a wide log.
pub(super) struct Midnights {
    /// The last time of each event.
    above: Vec<Option<f64>>,
    /// How many rows started a later day than any before, and the line of the first.
    passed: Option<(u64, u64)>,
    last_day: Option<i32>,
}

impl Midnights {
    pub(super) fn new(events: usize) -> Self {
        Self {
            above: vec![None; events],
            passed: None,
            last_day: None,
        }
    }

    /// Moves the stamps of a row, if they are clock times. `events` is the order of the columns,
    /// and `date` is the row's, in days.
    #[inline]
    pub(super) fn place(
        &mut self,
        form: &mut TimeForm,
        events: impl Iterator<Item = usize>,
        stamps: &mut [Option<f64>],
        date: Option<i32>,
        line: u64,
    ) {
        let Kind::Clock(mut days) = form.kind else {
            return;
        };
        // A log that goes on from another starts on that one's day.
        self.last_day = self.last_day.or(days.start.map(|_| days.day));
        let mut before = None;
        for event in events {
            let Some(written) = stamps[event] else {
                continue;
            };
            let day = if let Some(before) = before {
                days.day_beside(written, before)
            } else {
                if date.is_some_and(|date| days.start_date(date, written)) {
                    self.above.fill(None);
                    self.last_day = Some(days.day);
                } else {
                    days.start_row(written, self.above[event]);
                }
                days.day
            };
            days.restarts |= day != days.day;
            // A row's own date accounts for a midnight within it.
            let shown = if date.is_some() { days.day } else { day };
            if shown > *self.last_day.get_or_insert(shown) {
                self.last_day = Some(shown);
                self.passed.get_or_insert((0, line)).0 += 1;
            }
            before = Some(form.on_day(written, day));
            (stamps[event], self.above[event]) = (before, before);
        }
        form.kind = Kind::Clock(days);
    }

    pub(super) fn note(&self) -> Option<String> {
        let (count, line) = self.passed?;
        let times = counted(count, "time");
        Some(format!(
            "the clock goes back {times}, first on line {line}, which is taken as a new day"
        ))
    }
}

/// Moves the clock times of a long log, given each id's stamps in the order of the file. Returns
/// the day from which each id's hours count, and a note if the clock started again.
///
/// Ids that come in order of time can span days, as the rows of a wide log do. Otherwise nothing
/// tells one day from another, so they make one day, which starts after their longest pause.
pub(super) fn place_long(
    form: &mut TimeForm,
    ids: &mut [&mut [Stamp]],
) -> (Vec<i32>, Option<String>) {
    let Kind::Clock(mut days) = form.kind else {
        return (Vec::new(), None);
    };
    let day = DAY as f64;
    let mut starts = Vec::new();
    for stamps in ids.iter_mut() {
        let first = stamps[0].time;
        let (mut before, mut shift) = (first, 0);
        for stamp in stamps.iter_mut() {
            shift = Days { day: shift, ..days }.day_beside(stamp.time, before);
            days.restarts |= shift != 0;
            before = form.on_day(stamp.time, shift);
            stamp.time = before;
        }
        let start = stamps
            .iter()
            .fold(first, |least, stamp| least.min(stamp.time));
        if start < 0.0 && first >= 0.0 {
            stamps
                .iter_mut()
                .for_each(|stamp| stamp.time = form.on_day(stamp.time, 1));
        }
        starts.push(if start < 0.0 && first >= 0.0 {
            start + day
        } else {
            start
        });
    }
    let mut shifts = in_file_order(days, &starts).unwrap_or_else(|| in_one_day(days, &starts));
    if days.start.is_none() {
        let least = shifts.iter().copied().min().unwrap_or(0);
        for shift in &mut shifts {
            *shift -= least;
        }
    }
    for (stamps, &shift) in ids.iter_mut().zip(&shifts) {
        days.restarts |= shift != shifts[0];
        stamps
            .iter_mut()
            .for_each(|stamp| stamp.time = form.on_day(stamp.time, shift));
    }
    form.kind = Kind::Clock(days);
    let span = shifts
        .iter()
        .max()
        .zip(shifts.iter().min())
        .map_or(0, |(most, least)| most - least);
    let note = days.restarts.then(|| {
        format!(
            "the clock times have no date, and {} taken to lie between the first row's start \
             and the last's; a column of calendar dates would settle it, as in --long ID,EVENT,DATE+CLOCK",
            match span {
                1 => "1 midnight is".into(),
                _ => format!("{span} midnights are"),
            }
        )
    });
    (shifts, note)
}

/// The line of a stamp that keeps its date although its id has passed midnight, unless the date of
/// some id does change then. Each id's stamps are together, in the order of the file.
pub(super) fn kept_date(stamps: &[Stamp], events: usize) -> Option<u64> {
    /// The longest time between two stamps of a row that is looked for around midnight.
    const NIGHT: f64 = 6.0 * 3600.0;
    let (day, mut kept) = (DAY as f64, None);
    for own in stamps.chunk_by(|a, b| a.id == b.id) {
        for [a, b] in own.array_windows().filter(|[a, b]| a.event != b.event) {
            let (fall, is_one_run) = (a.time - b.time, own.len() <= events);
            if a.time.div_euclid(day) != b.time.div_euclid(day) {
                if fall.abs() < NIGHT {
                    return None;
                }
            } else if fall > day - ROW_SLACK || is_one_run && fall.abs() > day - NIGHT {
                kept.get_or_insert(b.line);
            }
        }
    }
    kept
}

/// The day of each start, if they are in order of time.
fn in_file_order(mut days: Days, starts: &[f64]) -> Option<Vec<i32>> {
    /// How far back a start can lie through overtaking or a missed stamp.
    const DISORDER: f64 = ROW_SLACK / 3.0;
    /// Shuffled ids would seem to start a new day every second or third time.
    const LEAST_PER_DAY: usize = 5;
    let mut shifts = Vec::new();
    for &start in starts {
        let before = days.start;
        days.start_row(start, None);
        if days.start < before.map(|before| before - DISORDER) {
            return None;
        }
        shifts.push(days.day);
    }
    let passed = usize::try_from(shifts.last()? - shifts[0]).ok()?;
    (passed * LEAST_PER_DAY <= starts.len()).then_some(shifts)
}

fn in_one_day(mut days: Days, starts: &[f64]) -> Vec<i32> {
    let mut sorted = starts.to_vec();
    sorted.sort_by(f64::total_cmp);
    let Some((&first, &last)) = sorted.first().zip(sorted.last()) else {
        return Vec::new();
    };
    let pauses = sorted.windows(2).map(|pair| (pair[1] - pair[0], pair[1]));
    let longest = pauses.max_by(|a, b| a.0.total_cmp(&b.0));
    let is_night = |&(pause, _): &(f64, f64)| !days.runs_on && pause > first + DAY as f64 - last;
    let dawn = longest.filter(is_night).map_or(first, |(_, start)| start);
    days.start_row(dawn, None);
    starts
        .iter()
        .map(|&start| days.day + i32::from(start < dawn))
        .collect()
}
