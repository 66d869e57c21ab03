//! The time intervals of TINA and TAPAAL, which become uniform delays.

use particle_density::Distribution;

use super::element::Element;
use super::values::Values;
use crate::Error;

/// A bounded interval. Whether it holds its ends is of no account to a uniform delay.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    earliest: f64,
    pub(super) latest: f64,
}

impl Interval {
    /// TAPAAL's `[1,3)`.
    pub(super) fn of_text(
        at: Element<'_>,
        text: &str,
        values: &Values<'_>,
    ) -> Result<Option<Self>, Error> {
        let ends = text.trim_matches(['[', ']', '(', ')']).split_once(',');
        let ends = ends.ok_or_else(|| at.misread("interval", "like `[1,3]`", text))?;
        Self::between(at, ends.0, ends.1.trim(), values)
    }

    /// TINA's `<delay>`, which holds a MathML interval.
    pub(super) fn of_delay(delay: Element<'_>, values: &Values<'_>) -> Result<Option<Self>, Error> {
        let interval = delay.child("interval");
        let ends: Vec<_> = interval.into_iter().flat_map(Element::children).collect();
        let [from, to] = ends[..] else {
            return Err(delay.refusal("a <delay> that is not an <interval> with two ends"));
        };
        let to = if to.tag() == "infinity" {
            "inf"
        } else {
            to.text()
        };
        Self::between(delay, from.text(), to, values)
    }

    /// Nothing for [0, ∞), which is no constraint.
    fn between(
        at: Element<'_>,
        from: &str,
        to: &str,
        values: &Values<'_>,
    ) -> Result<Option<Self>, Error> {
        let earliest = values.real(at, "earliest time", from)?;
        if !["inf", "infty", "infinity", "w", "∞"].contains(&to) {
            let latest = values.real(at, "latest time", to)?;
            Ok(Some(Self { earliest, latest }))
        } else if earliest == 0.0 {
            Ok(None)
        } else {
            let what = format!("the interval [{earliest}, ∞), which has no uniform delay,");
            Err(at.refusal(what))
        }
    }

    pub(super) fn delay(self, at: Element<'_>) -> Result<Distribution, Error> {
        Distribution::uniform(self.earliest, self.latest).map_err(|error| at.fault(error))
    }
}
