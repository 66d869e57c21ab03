use std::ops::Add;

use crate::Distribution;
use crate::history::EPSILON;

/// The mean and variance of a time or a delay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Moments {
    pub(crate) mean: f64,
    pub(crate) variance: f64,
}

impl Moments {
    pub(crate) const EPSILON: Self = Self::exact(EPSILON);

    pub(crate) const fn exact(mean: f64) -> Self {
        Self {
            mean,
            variance: 0.0,
        }
    }

    pub(crate) fn of(delay: &Distribution) -> Self {
        Self {
            mean: delay.mean(),
            variance: delay.variance(),
        }
    }

    /// The mean plus this many standard deviations.
    pub(crate) fn at(self, deviations: f64) -> f64 {
        self.mean + deviations * self.variance.max(0.0).sqrt()
    }
}

/// The sum of independent variables.
impl Add for Moments {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            mean: self.mean + other.mean,
            variance: self.variance + other.variance,
        }
    }
}
