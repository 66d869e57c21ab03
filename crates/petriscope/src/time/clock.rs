//! Times of day, and the days to which a clock with no date belongs.

use serde::{Deserialize, Serialize};

pub(crate) const DAY: i64 = 86_400;
const NANOS: i64 = 1_000_000_000;

/// How far a row may start before the one above it, and still be of the same day.
pub(crate) const ROW_SLACK: f64 = 3.0 * 3600.0;
const HALF_DAY: f64 = 12.0 * 3600.0;

/// A time of day as it was written. The hours can pass 24.
#[derive(Clone, Copy, Default)]
pub(crate) struct Clock {
    pub(super) seconds: i64,
    pub(super) nanos: i64,
    pub(super) decimals: u8,
    pub(super) twelve_hour: bool,
}

impl Clock {
    /// Reads `H:MM`, `H:MM:SS` or `H:MM:SS.fff`, perhaps with AM or PM, and returns what follows.
    pub(super) fn read(text: &str) -> Option<(Self, &str)> {
        let (hours, rest) = digits(text, 1, 7)?;
        let (minutes, rest) = digits(rest.strip_prefix(':')?, 2, 2)?;
        let (mut clock, mut rest) = match rest.strip_prefix(':') {
            Some(rest) => {
                let (seconds, rest) = digits(rest, 2, 2)?;
                Self::new(hours, minutes, seconds)?.with_fraction(rest)?
            }
            None => (Self::new(hours, minutes, 0)?, rest),
        };
        if let Some((half, after)) = rest.trim_start().split_at_checked(2)
            && let Some(half) = (0..2).find(|&i| half.eq_ignore_ascii_case(["am", "pm"][i]))
        {
            if !(1..=12).contains(&hours) {
                return None;
            }
            clock.seconds = clock.seconds % (DAY / 2) + [0, DAY / 2][half];
            (clock.twelve_hour, rest) = (true, after);
        }
        Some((clock, rest))
    }

    /// Reads the `HHMMSS` of ISO 8601's basic format.
    pub(super) fn read_basic(text: &str) -> Option<(Self, &str)> {
        let (all, rest) = digits(text, 6, 6)?;
        Self::new(all / 10_000, all / 100 % 100, all % 100)?.with_fraction(rest)
    }

    fn new(hours: i64, minutes: i64, seconds: i64) -> Option<Self> {
        (minutes < 60 && seconds <= 60).then(|| Self {
            seconds: 3600 * hours + 60 * minutes + seconds,
            ..Self::default()
        })
    }

    fn with_fraction(mut self, text: &str) -> Option<(Self, &str)> {
        let Some(fraction) = text.strip_prefix(['.', ',']) else {
            return Some((self, text));
        };
        let (value, rest) = digits(fraction, 1, 9)?;
        self.decimals = u8::try_from(fraction.len() - rest.len()).ok()?;
        self.nanos = value * tick(self.decimals);
        Some((self, rest.trim_start_matches(|c: char| c.is_ascii_digit())))
    }

    pub(super) fn negated(self) -> Self {
        Self {
            seconds: -self.seconds,
            nanos: -self.nanos,
            ..self
        }
    }

    /// In seconds, on a day that starts at `midnight`.
    pub(super) fn after(self, midnight: i64) -> f64 {
        joined(midnight + self.seconds, self.nanos)
    }
}

/// The number in the first `least` to `most` digits, and the rest.
fn digits(text: &str, least: usize, most: usize) -> Option<(i64, &str)> {
    let (mut value, mut count) = (0, 0);
    for digit in text.bytes().take(most).take_while(u8::is_ascii_digit) {
        (value, count) = (10 * value + i64::from(digit - b'0'), count + 1);
    }
    (count >= least).then(|| (value, &text[count..]))
}

/// The nanoseconds in a unit of the last of so many decimals.
pub(super) fn tick(decimals: u8) -> i64 {
    const TICKS: [i64; 10] = [
        NANOS,
        100_000_000,
        10_000_000,
        1_000_000,
        100_000,
        10_000,
        1000,
        100,
        10,
        1,
    ];
    TICKS[usize::from(decimals.min(9))]
}

/// The float nearest to this time, which is what its decimal digits would be read as.
pub(super) fn joined(seconds: i64, nanos: i64) -> f64 {
    // Below the bound the numerator is exact. Above it, the fraction's error is too small to count.
    if seconds.abs() < 9_000_000 {
        (seconds * NANOS + nanos) as f64 / 1e9
    } else {
        seconds as f64 + nanos as f64 / 1e9
    }
}

/// Whole seconds, and the nanoseconds up to and with a whole second, nearest at so many decimals.
#[expect(clippy::cast_possible_truncation)]
pub(super) fn split(time: f64, decimals: u8) -> (i64, i64) {
    let seconds = time as i64 - i64::from((time as i64) as f64 > time);
    let ticks = (time - seconds as f64) * tick(9 - decimals.min(9)) as f64;
    (seconds, (ticks + 0.5) as i64 * tick(decimals))
}

/// A time of so many decimals, moved by whole seconds with no error of rounding.
pub(crate) fn shifted(time: f64, decimals: u8, by: i64) -> f64 {
    let (seconds, nanos) = split(time, decimals);
    joined(seconds + by, nanos)
}

/// What a log of clock times has shown about its days.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Days {
    /// The day from whose midnight the last row's hours count. The first is 0.
    pub(crate) day: i32,
    /// Whether the clock has started again from 0:00.
    pub(crate) restarts: bool,
    /// Whether it has shown 24 hours or more.
    pub(crate) runs_on: bool,
    /// The first stamp of the last row.
    pub(crate) start: Option<f64>,
    /// The last date beside the clock times, in days from 1970, and the day on which it began.
    pub(crate) date: Option<(i32, i32)>,
}

impl Days {
    /// The day of a clock time that follows `before`, or precedes it by at most `slack`.
    pub(crate) fn day_of(self, written: f64, before: f64, slack: f64) -> i32 {
        let day = DAY as f64;
        let step = written + f64::from(self.day) * day - before;
        // Hours past 24 say for themselves which day it is.
        let is_plain = (0.0..day).contains(&written);
        if is_plain && step < -slack {
            self.day.saturating_add(1)
        } else if step > day - ROW_SLACK && (self.day > 0 || (is_plain && !self.runs_on)) {
            self.day.saturating_sub(1)
        } else {
            self.day
        }
    }

    /// The day of a clock time that belongs to the same row as `other`.
    pub(crate) fn day_beside(self, written: f64, other: f64) -> i32 {
        self.day_of(written, other, HALF_DAY)
    }

    /// Starts a row with a clock time. `above` is the last time in the same column.
    pub(crate) fn start_row(&mut self, written: f64, above: Option<f64>) {
        if let Some(start) = self.start {
            let before = above.filter(|&above| above > start - HALF_DAY);
            let day = self.day_of(written, before.unwrap_or(start), ROW_SLACK);
            self.move_to(self.date.map_or(day, |(_, first)| day.max(first)));
        }
        self.start = Some(written + f64::from(self.day) * DAY as f64);
    }

    /// Starts a row on its date, if that is a new one. Otherwise the clock has to tell, since a day
    /// of service or a night shift keeps its date past midnight.
    pub(crate) fn start_date(&mut self, date: i32, written: f64) -> bool {
        match self.date {
            Some((last, _)) if last == date => return false,
            Some((last, day)) => {
                self.move_to(day.saturating_add(date.saturating_sub(last)));
                self.start = None;
            }
            None => {}
        }
        self.start_row(written, None);
        self.date = Some((date, self.day));
        true
    }

    fn move_to(&mut self, day: i32) {
        self.restarts |= day != self.day;
        self.day = day;
    }
}
