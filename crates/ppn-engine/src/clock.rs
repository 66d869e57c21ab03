//! The stepped clock.

use crate::expression::Input;

/// The relative error that a duration may have gathered from rounding.
const ROUNDING: f64 = 1e-13;

/// The step in progress, which expressions see as `k`, `t` and `dt`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tick {
    /// The number of the marking that the step starts from.
    pub k: u64,
    /// The time of that marking, k · dt.
    pub t: f64,
    /// The length of the step.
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

    pub(crate) fn tick(self, k: u64) -> Tick {
        Tick {
            k,
            t: k as f64 * self.units / self.scale,
            dt: self.dt(),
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
