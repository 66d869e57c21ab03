//! Writing times as cells of CSV.

use core::fmt::NumBuffer;

use super::clock::{DAY, joined, split, tick};
use super::date::{Style, spelled};
use super::form::{Kind, TimeForm};

/// Estimates are written to the microsecond, unless the log itself is finer.
const DECIMALS: u8 = 6;

/// Past this many seconds a time has no date, and a float has no fraction to speak of.
const RANGE: f64 = 1e12;

/// Writes times in one form.
#[derive(Default)]
pub(crate) struct Pen {
    form: TimeForm,
    /// The last day written, with its pattern, and its text.
    date: Option<((i64, usize), String)>,
}

impl Pen {
    pub(crate) fn new(form: TimeForm) -> Self {
        Self { form, date: None }
    }

    pub(crate) fn set_form(&mut self, form: TimeForm) {
        self.form = form;
    }

    /// Writes the shortest digits that read back as `value`.
    #[inline]
    pub(crate) fn number(out: &mut Vec<u8>, value: f64) {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format(value).as_bytes();
        out.extend_from_slice(digits.strip_suffix(b".0").unwrap_or(digits));
    }

    #[inline]
    pub(crate) fn time(&mut self, out: &mut Vec<u8>, time: f64) {
        self.rounded(out, time, 0, true);
    }

    /// Whether the time reads back as it is.
    #[inline]
    pub(crate) fn is_exact(&self, time: f64) -> bool {
        matches!(self.form.kind, Kind::Unknown | Kind::Number)
            || time.abs() < RANGE && {
                let (seconds, nanos) = split(time, self.form.decimals.max(DECIMALS));
                joined(seconds, nanos) == time
            }
    }

    /// Writes two cells that read back as an interval no narrower than this one.
    #[inline]
    pub(crate) fn interval(&mut self, out: &mut Vec<u8>, (lower, upper): (f64, f64)) {
        // A clock that starts again at midnight would hide the days between far bounds.
        let may_restart = upper - lower < (DAY / 2) as f64;
        self.rounded(out, lower, -1, may_restart);
        out.push(b',');
        self.rounded(out, upper, 1, may_restart);
    }

    /// Rounds down, to the nearest or up, by the sign of `direction`.
    #[inline]
    fn rounded(&mut self, out: &mut Vec<u8>, time: f64, direction: i64, may_restart: bool) {
        let is_number = matches!(self.form.kind, Kind::Unknown | Kind::Number);
        if is_number || self.spell(out, time, direction, may_restart).is_none() {
            Self::number(out, time);
        }
    }

    /// Writes nothing for a time that no clock or calendar shows.
    fn spell(
        &mut self,
        out: &mut Vec<u8>,
        time: f64,
        direction: i64,
        may_restart: bool,
    ) -> Option<()> {
        (time.abs() < RANGE).then_some(())?;
        let form = self.form;
        let decimals = form.decimals.max(DECIMALS);
        let (mut seconds, mut nanos) = split(time, decimals);
        if direction != 0 && (joined(seconds, nanos) - time) * (direction as f64) < 0.0 {
            nanos += direction * tick(decimals);
        }
        (seconds, nanos) = (
            seconds + nanos.div_euclid(tick(0)),
            nanos.rem_euclid(tick(0)),
        );
        match form.kind {
            Kind::Clock(days) => {
                seconds -= i64::from(days.day) * DAY;
                let restarts = may_restart && (form.twelve_hour || days.restarts && !days.runs_on);
                if restarts {
                    seconds = seconds.rem_euclid(DAY);
                } else if seconds < 0 {
                    out.push(b'-');
                    (seconds, nanos) = (
                        -seconds - i64::from(nanos > 0),
                        (-nanos).rem_euclid(tick(0)),
                    );
                }
                clock(
                    out,
                    (seconds, nanos),
                    form.decimals,
                    true,
                    restarts && form.twelve_hour,
                );
            }
            Kind::Date(calendar) => {
                seconds += form.origin? + i64::from(calendar.zone.seconds);
                let key = (seconds.div_euclid(DAY), calendar.pattern);
                let date = match &mut self.date {
                    Some((last, date)) if *last == key => date,
                    other => &mut other.insert((key, spelled(key.0, key.1)?)).1,
                };
                let quote = date.as_bytes().contains(&b',').then_some(b'"');
                out.extend(quote);
                out.extend_from_slice(date.as_bytes());
                out.push(if calendar.style == Style::Spaced {
                    b' '
                } else {
                    b'T'
                });
                let time = (seconds.rem_euclid(DAY), nanos);
                let colons = calendar.style != Style::Basic;
                clock(out, time, form.decimals, colons, form.twelve_hour);
                out.extend_from_slice(calendar.zone.text());
                out.extend(quote);
            }
            Kind::Unknown | Kind::Number => return None,
        }
        Some(())
    }
}

/// Writes a time of day with at least so many decimals.
fn clock(
    out: &mut Vec<u8>,
    (seconds, nanos): (i64, i64),
    decimals: u8,
    colons: bool,
    twelve_hour: bool,
) {
    let pair = |value: i64| [value / 10, value % 10].map(|digit| b'0' + digit.to_le_bytes()[0]);
    let hours = seconds / 3600;
    match if twelve_hour {
        (hours + 11) % 12 + 1
    } else {
        hours
    } {
        shown @ ..100 => out.extend_from_slice(&pair(shown)),
        shown => out.extend_from_slice(shown.format_into(&mut NumBuffer::new()).as_bytes()),
    }
    for part in [seconds / 60 % 60, seconds % 60] {
        out.extend(colons.then_some(b':'));
        out.extend_from_slice(&pair(part));
    }
    if nanos > 0 || decimals > 0 {
        let mut buffer = NumBuffer::new();
        let digits = &(tick(0) + nanos).format_into(&mut buffer).as_bytes()[1..];
        let needed = digits.iter().rposition(|&digit| digit != b'0');
        out.push(b'.');
        out.extend_from_slice(
            &digits[..needed
                .map_or(0, |last| last + 1)
                .max(decimals.min(9).into())],
        );
    }
    if twelve_hour {
        out.extend_from_slice(if hours < 12 { b" AM" } else { b" PM" });
    }
}
