use serde::{Deserialize, Deserializer, Serialize, de};

use super::clock::{Clock, DAY, Days};
use super::date::{DateOrder, Dated, Reading, Style, Zone, readings};
use super::pen::Pen;
use crate::Error;
use crate::log::cell::number;

/// How a log writes its times, and so how to write others like them.
///
/// Plain numbers are taken as they are. Clock times and dates become seconds since the midnight
/// before the log's first stamp. The default form is plain numbers. A form can be stored with
/// `serde`, for a later log to go on from it through [`LogLayout::after`](crate::LogLayout::after).
///
/// ```
/// use petriscope::{LogLayout, LogReader};
///
/// let file = "train,A,B\n1A01,2024-03-01T23:59:00+01:00,2024-03-02T00:01:30+01:00\n";
/// let mut log = LogReader::discover(file.as_bytes(), &LogLayout::default())?;
/// let row = log.next_row()?.unwrap();
/// assert_eq!(row.stamps, [Some(86_340.0), Some(86_490.0)]);
/// assert_eq!(row.form.format(86_400.25), "2024-03-02T00:00:00.25+01:00");
/// # Ok::<(), petriscope::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TimeForm {
    pub(crate) kind: Kind,
    /// The most decimals of a second so far.
    pub(crate) decimals: u8,
    pub(super) twelve_hour: bool,
    pub(crate) order: Option<DateOrder>,
    /// The Unix time from which dates are counted.
    #[serde(deserialize_with = "origin")]
    pub(crate) origin: Option<i64>,
}

/// Refuses an origin so far off that sums with it could overflow.
fn origin<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<i64>, D::Error> {
    match Option::<i64>::deserialize(deserializer)? {
        Some(origin) if origin.unsigned_abs() >= 1 << 40 => Err(de::Error::custom(
            "the origin of the times is on no calendar",
        )),
        origin => Ok(origin),
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// No stamp has been read.
    #[default]
    Unknown,
    Number,
    Clock(Days),
    Date(Calendar),
}

/// The spelling of the last date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Calendar {
    pub(super) pattern: usize,
    pub(super) style: Style,
    pub(super) zone: Zone,
}

/// A cell that has the shape of a clock time or a date.
#[derive(Clone, Copy)]
pub(crate) enum Written<'a> {
    Clock(Clock),
    Date(Dated<'a>),
}

impl<'a> Written<'a> {
    /// Leaves the date unchecked.
    pub(crate) fn split(text: &'a str) -> Option<Self> {
        let unsigned = text.strip_prefix('-');
        match Clock::read(unsigned.unwrap_or(text)) {
            Some((clock, "")) if unsigned.is_some() => Some(Self::Clock(clock.negated())),
            Some((clock, "")) => Some(Self::Clock(clock)),
            _ => Dated::split(text).map(Self::Date),
        }
    }

    /// The clock time or the date, if it is one in some order of day and month.
    pub(crate) fn read(text: &'a str) -> Option<Self> {
        Self::split(text).filter(|written| match written {
            Self::Clock(_) => true,
            Self::Date(dated) => {
                readings(dated.date).next().is_some() && Zone::read(dated.zone).is_some()
            }
        })
    }

    /// The orders of day and month in which it can be read, if that matters to its spelling.
    pub(crate) fn orders(self) -> Vec<DateOrder> {
        match self {
            Self::Clock(_) => Vec::new(),
            Self::Date(dated) => readings(dated.date).filter_map(|date| date.order).collect(),
        }
    }
}

/// The last date that was read, since most cells repeat it.
#[derive(Default)]
pub(crate) struct LastDate(Option<(String, Reading)>);

const NO_TIME: &str = "is not a time; write a blank, a number with no unit or thousands separator, \
                       a clock time such as 25:10:30, or a date such as 2024-03-01T08:15:30";

impl TimeForm {
    /// Writes a time in this form, to the microsecond or to the log's own decimals if it has more.
    pub fn format(&self, time: f64) -> String {
        let mut text = Vec::new();
        Pen::new(*self).time(&mut text, time);
        String::from_utf8_lossy(&text).trim_matches('"').into()
    }

    /// Reads a time in this form, such as a deadline. A date with no offset gets the log's, and a
    /// clock time is taken to be within hours of the last row.
    ///
    /// # Errors
    /// The text is no time, or is of another form.
    pub fn parse(&self, text: &str) -> Result<f64, Error> {
        let text = text.trim();
        let fault = |cause| Error::Time {
            text: text.into(),
            cause,
        };
        if let (Kind::Unknown | Kind::Number, Some((time, _))) = (self.kind, number(text)) {
            return Ok(time);
        }
        let mut whole = text.to_owned();
        if let (Kind::Date(log), Some(Written::Date(dated))) = (self.kind, Written::read(text))
            && dated.zone.is_empty()
        {
            whole += if text.contains([':', 'T']) {
                ""
            } else {
                " 00:00"
            };
            whole += &String::from_utf8_lossy(log.zone.text());
        }
        let mut form = *self;
        let time = form.read(&whole, &mut LastDate::default()).map_err(fault)?;
        Ok(match form.kind {
            Kind::Clock(
                days @ Days {
                    start: Some(start), ..
                },
            ) => form.on_day(time, days.day_beside(time, start)),
            _ => time,
        })
    }

    /// Whether the text is a time in any form.
    pub fn is_time(text: &str) -> bool {
        number(text.trim()).is_some() || Written::read(text.trim()).is_some()
    }

    /// The form of a log of plain numbers. Unlike the default, it cannot go on in another form.
    pub fn numbers() -> Self {
        Self {
            kind: Kind::Number,
            ..Self::default()
        }
    }

    /// A date with no time of day, in days from 1970. The form learns its order.
    pub(crate) fn day(&mut self, date: &str) -> Result<i32, &'static str> {
        const NO_DATE: &str = "is not a date, as the cells above it are";
        readings(date).next().ok_or(NO_DATE)?;
        (self.date(date)?.midnight / DAY)
            .try_into()
            .or(Err(NO_DATE))
    }

    /// A clock time as [`read`](Self::read) gave it, moved to its day.
    pub(crate) fn on_day(&self, written: f64, day: i32) -> f64 {
        super::shifted(written, self.decimals, i64::from(day) * DAY)
    }

    /// Reads a clock time, with no regard to its day, or a date. The form follows what it reads.
    /// An error is the rest of a sentence about the text.
    pub(crate) fn read(&mut self, text: &str, last: &mut LastDate) -> Result<f64, String> {
        let (clock, midnight) = match (Written::split(text), &mut self.kind) {
            (Some(Written::Clock(clock)), kind @ (Kind::Unknown | Kind::Clock(_))) => {
                let mut days = match kind {
                    Kind::Clock(days) => *days,
                    _ => Days::default(),
                };
                days.runs_on |= clock.seconds > DAY;
                *kind = Kind::Clock(days);
                (clock, 0)
            }
            (Some(Written::Date(dated)), Kind::Unknown | Kind::Date(_)) => {
                (dated.clock, self.midnight(dated, last)?)
            }
            _ => return Err(self.mismatch(text)),
        };
        self.decimals = self.decimals.max(clock.decimals);
        self.twelve_hour = clock.twelve_hour;
        Ok(clock.after(midnight))
    }

    /// The start of a stamp's day, from the origin.
    fn midnight(&mut self, dated: Dated, last: &mut LastDate) -> Result<i64, String> {
        let date = match &last.0 {
            Some((text, date)) if text == dated.date => *date,
            _ => last.0.insert((dated.date.into(), self.date(dated.date)?)).1,
        };
        let zone = match self.kind {
            Kind::Date(log) if log.zone.text() == dated.zone.as_bytes() => log.zone,
            Kind::Date(log) if log.zone.text().is_empty() || dated.zone.is_empty() => {
                Zone::read(dated.zone).ok_or(NO_TIME)?;
                let has = if dated.zone.is_empty() { "no" } else { "an" };
                return Err(format!(
                    "has {has} offset from UTC, unlike the times before it, so the time between \
                     them is unknown; give an offset to all or to none"
                ));
            }
            _ => Zone::read(dated.zone).ok_or(
                "has a time zone that is no offset from UTC; write one such as +01:00 or Z",
            )?,
        };
        self.kind = Kind::Date(Calendar {
            pattern: date.pattern,
            style: dated.style,
            zone,
        });
        let midnight = date.midnight - i64::from(zone.seconds);
        Ok(midnight - *self.origin.get_or_insert(midnight))
    }

    fn date(&mut self, text: &str) -> Result<Reading, &'static str> {
        let order = self.order;
        let fits = |date: &Reading| order.is_none() || date.order.is_none() || date.order == order;
        let mut dates = readings(text).filter(fits);
        match (dates.next(), dates.next()) {
            (Some(one), Some(other)) if one.midnight != other.midnight => Err(
                "could have the day or the month first, and no other date shows which; say \
                 --dates day-first or --dates month-first",
            ),
            (Some(date), None) => {
                self.order = order.or(date.order);
                Ok(date)
            }
            (Some(date), Some(_)) => Ok(date),
            (None, _) if readings(text).next().is_some() => {
                Err("has its day and month the other way round than the log's other dates")
            }
            (None, _) => Err(
                match text
                    .split(['/', '.', '-'])
                    .map(str::len)
                    .collect::<Vec<_>>()[..]
                {
                    [1..=2, 1..=2, 2] => {
                        "has a year of two digits, so its order is unclear; write the year in full"
                    }
                    [4, 1..=2, 1..=2] | [1..=2, 1..=2, 4] => "is not a date of the calendar",
                    _ => NO_TIME,
                },
            ),
        }
    }

    /// Why a text cannot be read in this form.
    fn mismatch(&self, text: &str) -> String {
        let found = match Written::read(text) {
            Some(Written::Clock(_)) => "a clock time",
            Some(Written::Date(_)) => "a date",
            None if number(text).is_some() => "a plain number",
            None => return NO_TIME.into(),
        };
        let wanted = match self.kind {
            Kind::Unknown | Kind::Number => "plain numbers",
            Kind::Clock(_) => "clock times",
            Kind::Date(_) => "dates",
        };
        format!("is {found}, but the times so far are {wanted}; write them all in one form")
    }
}
