//! Ticks, and the arithmetic of the stepped clock.

use crate::expression::Input;

/// The relative error that a duration may have gathered from rounding.
const ROUNDING: f64 = 1e-13;

/// The step in progress, which expressions see as `k`, `t` and `dt`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tick {
    /// The number of the marking that the step starts from.
    pub k: u64,
    /// The time of that marking.
    pub t: f64,
    /// The length of the step, or 0 on the continuous clock.
    pub dt: f64,
}

impl Tick {
    /// The value of `k`, `t` or `dt`, and NaN for any other input.
    pub(crate) fn read(self, input: &Input) -> f64 {
        match input {
            Input::Step => self.k as f64,
            Input::Time => self.t,
            Input::StepLength => self.dt,
            _ => f64::NAN,
        }
    }
}

/// A clock whose step is `units / scale` long.
///
/// A decimal step is kept as a fraction, so that three steps of 0.3 end at 0.9 and not just
/// before it, and a guard `t >= 0.9` is not a step late.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    units: f64,
    scale: f64,
}

impl Clock {
    pub(crate) fn new(dt: f64) -> Self {
        std::iter::successors(Some(1.0), |scale| Some(scale * 10.0))
            .take(16)
            .map(|scale| Self {
                units: (dt * scale).round(),
                scale,
            })
            .find(|clock| clock.dt() == dt)
            .unwrap_or(Self {
                units: dt,
                scale: 1.0,
            })
    }

    pub(crate) fn dt(self) -> f64 {
        self.units / self.scale
    }

    /// The coarsest decimal clock on whose ticks the sums of `durations` lie. Those with more than
    /// nine decimals do not count.
    pub(crate) fn dividing(durations: impl Iterator<Item = f64>) -> Self {
        let scales = durations.map(|duration| Self::new(duration).scale);
        Self {
            units: 1.0,
            scale: scales.filter(|&scale| scale <= 1e9).fold(1.0, f64::max),
        }
    }

    /// The tick that comes `steps` whole steps after the last at or before `tick`.
    pub(crate) fn after(self, tick: Tick, steps: u64) -> Tick {
        Tick {
            k: tick.k.saturating_add(steps),
            t: self.time(self.steps(tick.t).floor() + steps as f64),
            dt: self.dt(),
        }
    }

    /// The length of a step between two times: exactly the clock's own, if both are ticks.
    pub(crate) fn span(self, from: f64, to: f64) -> f64 {
        if self.is_tick(from) && self.is_tick(to) {
            self.dt()
        } else {
            to - from
        }
    }

    pub(crate) fn is_tick(self, time: f64) -> bool {
        self.steps(time).fract() == 0.0
    }

    /// `time`, or the tick that it counts as.
    pub(crate) fn rounded(self, time: f64) -> f64 {
        if self.is_tick(time) {
            self.time(self.steps(time))
        } else {
            time
        }
    }

    /// The time of a whole number of steps.
    pub(crate) fn time(self, steps: f64) -> f64 {
        steps * self.units / self.scale
    }

    /// `time`, or that of a tick if only the rounding of one sum parts them.
    pub(crate) fn snap(self, time: f64) -> f64 {
        let tick = self.time((time * self.scale / self.units).round());
        if (tick - time).abs() <= 2.0 * f64::EPSILON * time {
            tick
        } else {
            time
        }
    }

    /// `duration` in steps, made whole if only rounding kept it from being so.
    pub(crate) fn steps(self, duration: f64) -> f64 {
        let steps = duration / self.dt();
        let whole = steps.round();
        if (steps - whole).abs() <= ROUNDING * whole {
            whole
        } else {
            steps
        }
    }
}

/// The whole part of `steps`, held to the range of the type.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the cast saturates"
)]
pub(crate) fn count(steps: f64) -> u64 {
    steps as u64
}
