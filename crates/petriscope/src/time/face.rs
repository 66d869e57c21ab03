//! Times as short labels on an axis.

use super::clock::{DAY, Days};
use super::date::spelled;
use super::form::{Kind, TimeForm};

/// A time as a clock and a calendar show it.
pub(crate) struct Face {
    /// Without seconds if they are zero.
    pub(crate) clock: String,
    /// The date, or the number of the day. It is empty if the log has only one.
    pub(crate) day: String,
}

impl TimeForm {
    /// Whether times are clock times or dates, and so count seconds.
    pub(crate) fn has_clock(&self) -> bool {
        matches!(self.kind, Kind::Clock(_) | Kind::Date(_))
    }

    /// What the clock shows at time 0, in seconds. It is not 0 once the offset from UTC has changed.
    pub(crate) fn phase(&self) -> f64 {
        match (self.kind, self.origin) {
            (Kind::Date(calendar), Some(origin)) => {
                (origin + i64::from(calendar.zone.seconds)).rem_euclid(DAY) as f64
            }
            _ => 0.0,
        }
    }

    /// The offset from UTC, as the log writes it.
    pub(crate) fn offset(&self) -> String {
        match self.kind {
            Kind::Date(calendar) => String::from_utf8_lossy(calendar.zone.text()).trim().into(),
            _ => String::new(),
        }
    }

    /// `None` for plain numbers, and for a time that no calendar shows.
    #[expect(clippy::cast_possible_truncation)]
    pub(crate) fn face(&self, time: f64) -> Option<Face> {
        (time.abs() < 1e12).then_some(())?;
        let seconds = time.floor() as i64;
        let day = match self.kind {
            Kind::Unknown | Kind::Number => return None,
            Kind::Clock(days) if days.day == 0 && !days.restarts => String::new(),
            Kind::Clock(_) => format!("day {}", seconds.div_euclid(DAY) + 1),
            Kind::Date(calendar) => {
                let local = seconds + self.origin? + i64::from(calendar.zone.seconds);
                spelled(local.div_euclid(DAY), calendar.pattern)?
            }
        };
        let dial = Self {
            kind: Kind::Clock(Days {
                restarts: !day.is_empty(),
                ..Days::default()
            }),
            twelve_hour: self.twelve_hour,
            ..Self::default()
        };
        let mut clock = dial.format(time + self.phase());
        if (time % 60.0) == 0.0 {
            let seconds = clock.rfind(":00")?;
            clock.replace_range(seconds..seconds + 3, "");
        }
        Some(Face { clock, day })
    }
}
