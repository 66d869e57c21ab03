//! From values to positions, and the round values that label an axis.

use crate::TimeForm;
use crate::text::exact;

/// Differences of values within this bound cannot overflow.
const HUGE: f64 = 1e300;

/// The steps, in seconds, that are round on a clock.
const CLOCK_STEPS: [u32; 18] = [
    1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400,
];

/// The least and the greatest of some finite values.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) least: f64,
    pub(super) most: f64,
}

impl Default for Span {
    fn default() -> Self {
        Self {
            least: f64::INFINITY,
            most: f64::NEG_INFINITY,
        }
    }
}

impl Span {
    pub(super) fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut span = Self::default();
        values.into_iter().for_each(|value| span.add(value));
        span
    }

    #[inline]
    pub(super) fn add(&mut self, value: f64) {
        if value.is_finite() {
            self.join(Self {
                least: value,
                most: value,
            });
        }
    }

    #[inline]
    pub(super) fn join(&mut self, other: Self) {
        self.least = self.least.min(other.least);
        self.most = self.most.max(other.most);
    }

    pub(super) fn is_empty(self) -> bool {
        self.least > self.most
    }

    pub(super) fn length(self) -> f64 {
        (self.most - self.least).max(0.0)
    }

    /// With this share of its length added at each end, and long enough to be an axis.
    pub(super) fn padded(self, share: f64) -> Self {
        if self.is_empty() {
            return Self::of([0.0, 1.0]);
        }
        let [least, most] = [self.least, self.most].map(|end| end.clamp(-HUGE, HUGE));
        let size = least.abs().max(most.abs());
        let pad = if most - least > (size * 1e-13).max(1.0 / HUGE) {
            (most - least) * share
        } else if size > 1.0 / HUGE {
            size.min(1.0).max(size * 1e-9)
        } else {
            1.0
        };
        Self::of([least - pad, most + pad])
    }
}

/// A value on an axis.
pub(super) struct Tick {
    pub(super) at: f64,
    pub(super) label: String,
    /// A second line, which is shown where it changes.
    pub(super) below: String,
}

/// A linear map from a span that has a length to the page.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub(super) span: Span,
    pub(super) from: f64,
    pub(super) to: f64,
}

impl Scale {
    pub(super) fn new(span: Span, from: f64, to: f64) -> Self {
        Self { span, from, to }
    }

    /// A value outside the span lies at its end.
    pub(super) fn at(&self, value: f64) -> f64 {
        let value = value.max(self.span.least).min(self.span.most);
        self.from + (self.to - self.from) * ((value - self.span.least) / self.span.length())
    }

    /// The least step between ticks that are `room` apart, but fine enough that there is one.
    fn least_step(&self, room: f64) -> f64 {
        self.span.length() * (room / (self.to - self.from).abs()).min(0.4)
    }

    /// The multiples of `step` that lie in the span once `phase` is taken off.
    #[expect(clippy::cast_possible_truncation)]
    fn multiples(&self, step: f64, phase: f64) -> impl Iterator<Item = i64> + use<> {
        let [first, last] = [self.span.least, self.span.most].map(|end| (end + phase) / step);
        (first - 1e-9).ceil() as i64..=(last + 1e-9).floor() as i64
    }

    /// Multiples of 1, 2 or 5 times a power of ten, at least `room` and `finest` apart.
    pub(super) fn round_values(&self, room: f64, finest: f64) -> Vec<f64> {
        let (digit, power) = round_step(self.least_step(room).max(finest));
        let multiples = self.multiples(decimal(digit, power), 0.0);
        multiples.map(|k| decimal(k * digit, power)).collect()
    }

    pub(super) fn number_ticks(&self, room: f64) -> Vec<Tick> {
        let tick = |value| Tick {
            at: self.at(value),
            label: exact(value),
            below: String::new(),
        };
        self.round_values(room, 0.0).into_iter().map(tick).collect()
    }

    /// Round times, in the form of a log.
    pub(super) fn time_ticks(&self, form: &TimeForm) -> Vec<Tick> {
        let longest = |ticks: &[Tick]| ticks.iter().map(|tick| tick.label.len()).max();
        let letters = longest(&self.number_ticks(60.0)).unwrap_or(0);
        let numbers = || self.number_ticks(f64::max(60.0, 7.0 * letters as f64 + 26.0));
        let least = self.least_step(76.0);
        let step = CLOCK_STEPS.map(f64::from).into_iter().find(|&s| s >= least);
        let step = step.unwrap_or_else(|| {
            let (digit, power) = round_step(least / 86_400.0);
            decimal(digit, power) * 86_400.0
        });
        let times = if least < 0.5 {
            self.round_values(96.0, 1e-6)
        } else {
            let multiples = self.multiples(step, form.phase());
            multiples.map(|k| k as f64 * step - form.phase()).collect()
        };
        let tick = |time| {
            form.face(time).map(|face| Tick {
                at: self.at(time),
                label: face.clock,
                below: face.day,
            })
        };
        let ticks: Option<Vec<_>> = times.into_iter().map(tick).collect();
        ticks.filter(|all| !all.is_empty()).unwrap_or_else(numbers)
    }
}

/// The digit and the power of ten of the first round number from `least` on.
#[expect(clippy::cast_possible_truncation)]
pub(super) fn round_step(least: f64) -> (i64, i32) {
    let power = least.log10().floor() as i32;
    let digit = [1, 2, 5].into_iter().find(|&d| decimal(d, power) >= least);
    digit.map_or((1, power + 1), |digit| (digit, power))
}

/// The float nearest to `digits` × 10^`power`, which a product would miss.
pub(super) fn decimal(digits: i64, power: i32) -> f64 {
    format!("{digits}e{power}").parse().unwrap_or(0.0)
}
