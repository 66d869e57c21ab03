//! How far rounding may have moved a stamp.

use crate::state::{Persist, Tape};

/// The coarsest power of ten of which every stamp so far is a multiple.
///
/// Two rounded stamps differ from the true gap by less than that, so within it they still meet a
/// constant delay.
#[derive(Clone, Debug)]
pub(super) struct Resolution {
    grid: f64,
    /// A typical deviation of a delay.
    scale: f64,
}

impl Resolution {
    pub(super) fn new(scale: f64) -> Self {
        Self {
            grid: 10_f64.powf(scale.log10().ceil()),
            scale,
        }
    }

    pub(super) fn note(&mut self, stamp: f64) {
        while self.grid > 1e-9 * self.scale
            && ((stamp / self.grid).round() * self.grid - stamp).abs() > self.noise(stamp)
        {
            self.grid /= 10.0;
        }
    }

    /// It is capped, since a few round stamps do not prove that a log is rounded.
    pub(super) fn tolerance(&self, stamp: f64) -> f64 {
        (0.999 * self.grid)
            .min(0.25 * self.scale)
            .max(self.noise(stamp))
    }

    /// What floating-point arithmetic alone may have lost.
    fn noise(&self, stamp: f64) -> f64 {
        1e-9 * self.scale + 16.0 * f64::EPSILON * stamp.abs()
    }
}

impl Persist for Resolution {
    fn persist(&mut self, tape: &mut Tape) {
        tape.float(&mut self.grid);
        self.grid = self.grid.min(10.0 * self.scale);
    }
}
