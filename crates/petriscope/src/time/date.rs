//! The date and the offset from UTC on either side of a time of day.

use jiff::civil::{Date, date};
use jiff::fmt::temporal::DateTimeParser;
use serde::{Deserialize, Serialize};

use super::clock::{Clock, DAY};

const EPOCH: Date = date(1970, 1, 1);

/// Longer than any spelling of a date.
const MAX_DATE_BYTES: usize = 64;

/// Which number of a date such as 01/02/2024 comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DateOrder {
    /// It is the first of February.
    DayFirst,
    /// It is the second of January.
    MonthFirst,
}

/// The spellings of a date, each with the order that it presumes.
const PATTERNS: [(&str, Option<DateOrder>); 16] = [
    ("%Y-%m-%d", None),
    ("%Y/%m/%d", None),
    ("%Y.%m.%d", None),
    ("%Y%m%d", None),
    ("%G-W%V-%u", None),
    ("%d.%m.%Y", None),
    ("%d/%m/%Y", Some(DateOrder::DayFirst)),
    ("%m/%d/%Y", Some(DateOrder::MonthFirst)),
    ("%d-%m-%Y", Some(DateOrder::DayFirst)),
    ("%m-%d-%Y", Some(DateOrder::MonthFirst)),
    ("%d %b %Y", None),
    ("%d %B %Y", None),
    ("%d-%b-%Y", None),
    ("%b %d %Y", None),
    ("%b %d, %Y", None),
    ("%B %d, %Y", None),
];

/// One way to read a date.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    pub(super) pattern: usize,
    pub(super) order: Option<DateOrder>,
    /// The Unix time of its midnight in UTC.
    pub(super) midnight: i64,
}

pub(crate) fn readings(text: &str) -> impl Iterator<Item = Reading> {
    // Most texts that are asked about are names, and a pattern is slow to fail.
    let is_likely =
        text.len() <= MAX_DATE_BYTES && text.bytes().filter(u8::is_ascii_digit).count() > 4;
    let patterns = PATTERNS.iter().enumerate().filter(move |_| is_likely);
    patterns.filter_map(move |(pattern, &(spelling, order))| {
        let date = Date::strptime(spelling, text).ok()?;
        // A year of two digits could be the day as well.
        (date.year() >= 1000).then(|| Reading {
            pattern,
            order,
            midnight: date.duration_since(EPOCH).as_secs(),
        })
    })
}

/// A cell without the time of day that may follow its date.
pub(crate) fn date_part(cell: &str) -> &str {
    Dated::split(cell).map_or(cell, |dated| dated.date)
}

/// The date so many days after 1970-01-01, if its year has four digits.
pub(super) fn spelled(day: i64, pattern: usize) -> Option<String> {
    let since = jiff::SignedDuration::from_secs(day.checked_mul(DAY)?);
    let date = EPOCH.checked_add(since).ok()?;
    (date.year() >= 1000).then_some(date.strftime(PATTERNS.get(pattern)?.0).to_string())
}

/// A date with its time of day, in pieces.
#[derive(Clone, Copy)]
pub(crate) struct Dated<'a> {
    pub(super) date: &'a str,
    pub(super) style: Style,
    pub(super) clock: Clock,
    pub(super) zone: &'a str,
}

/// What stands between a date and its time, and between the hours and the minutes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Style {
    Extended,
    Basic,
    Spaced,
}

impl<'a> Dated<'a> {
    pub(super) fn split(text: &'a str) -> Option<Self> {
        let is_digit = |c: char| c.is_ascii_digit();
        let (date, style, (clock, zone)) = if text.as_bytes().get(8) == Some(&b'T')
            && let Some(time) = Clock::read_basic(&text[9..])
        {
            (&text[..8], Style::Basic, time)
        } else if let Some(colon) = text.bytes().position(|byte| byte == b':') {
            let before = text[..colon].trim_end_matches(is_digit);
            let time = Clock::read(&text[before.len()..])?;
            if let Some(date) = before.strip_suffix(['T', 't']) {
                (date, Style::Extended, time)
            } else {
                let date = before.strip_suffix(' ')?.trim_end_matches([' ', ',']);
                (date, Style::Spaced, time)
            }
        } else if text.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        } else {
            (text, Style::Spaced, (Clock::default(), ""))
        };
        // A name in brackets only says where the offset before it comes from.
        let offset = zone.split('[').next().filter(|offset| !offset.is_empty());
        // A day of service runs past 24:00, but not for days.
        (clock.seconds < 2 * DAY).then_some(Self {
            date,
            style,
            clock,
            zone: offset.unwrap_or(zone),
        })
    }
}

/// An offset from UTC, or the lack of one, as it was written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Zone {
    /// Padded with zeros.
    text: [u8; 12],
    pub(super) seconds: i32,
}

impl Zone {
    pub(super) fn read(text: &str) -> Option<Self> {
        let mut zone = Self::default();
        let padded = zone.text.get_mut(..text.len())?;
        padded.copy_from_slice(text.as_bytes());
        let offset = text.trim_start();
        let mut names = ["UTC", "GMT", "Z", "z"].iter();
        let offset = names
            .find_map(|name| offset.strip_prefix(name))
            .unwrap_or(offset);
        if !offset.is_empty() {
            let parsed = DateTimeParser::new().parse_time_zone(offset).ok()?;
            zone.seconds = parsed.to_fixed_offset().ok()?.seconds();
        }
        Some(zone)
    }

    pub(super) fn text(&self) -> &[u8] {
        let end = self.text.iter().position(|&byte| byte == 0);
        &self.text[..end.unwrap_or(self.text.len())]
    }
}
