//! The rhythm of an input, learnt from its stamps.

use crate::moments::Moments;
use crate::state::{Persist, Tape};

/// About how many gaps are remembered, so that a change of rhythm is followed.
const MEMORY: f64 = 256.0;

/// After this many gaps, one that is far out counts as a pause or a glitch.
const SETTLED: f64 = 8.0;

/// A source's stamps as a random walk with drift.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pace {
    /// The row of the last stamp, from 1, or 0 if there was none.
    row: u64,
    stamp: f64,
    gaps: f64,
    rows: f64,
    drift: f64,
    variance: f64,
    third: f64,
}

impl Pace {
    /// Welford's update, with each gap weighted by the rows that it spans.
    #[inline(always)]
    pub(crate) fn record(&mut self, row: u64, stamp: f64) {
        if self.is_seen() {
            let rows = row.saturating_sub(self.row).max(1) as f64;
            let mut surprise = (stamp - self.stamp) / rows - self.drift;
            if self.is_settled() {
                let limit = 8.0 * self.variance.sqrt() + self.drift.abs();
                if limit > 0.0 {
                    surprise = surprise.clamp(-limit, limit);
                }
            }
            if self.gaps >= MEMORY {
                self.rows *= 1.0 - 1.0 / MEMORY;
            } else {
                self.gaps += 1.0;
            }
            self.rows += rows;
            let share = rows / self.rows;
            self.drift += surprise * share;
            let square = rows * surprise * surprise * (1.0 - share);
            let rate = (self.gaps - 1.0).max(1.0).recip();
            self.variance += rate * (square - self.variance);
            self.third += rate * (square * rows * surprise * (1.0 - share) - self.third);
        }
        (self.row, self.stamp) = (row, stamp);
    }

    /// Follows a step of the clock.
    pub(crate) fn shift(&mut self, step: f64) {
        self.stamp += step;
    }

    pub(crate) fn is_seen(&self) -> bool {
        self.row > 0
    }

    /// Whether two gaps have given a variance.
    pub(crate) fn is_known(&self) -> bool {
        self.gaps >= 2.0
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.gaps >= SETTLED
    }

    /// The gap before this row, with its share of the doubt about the drift, and its third cumulant.
    #[inline]
    pub(crate) fn gap(&self, row: u64) -> (Moments, f64) {
        let rows = row.saturating_sub(self.row).max(1) as f64;
        let gap = Moments {
            mean: self.drift,
            variance: self.variance * (1.0 + (2.0 * rows - 1.0) / self.rows),
        };
        (gap, self.third)
    }

    /// ε until the pace is known.
    pub(crate) fn forecast(&self, row: u64) -> Moments {
        if !self.is_known() {
            return Moments::EPSILON;
        }
        let rows = row.saturating_sub(self.row) as f64;
        Moments {
            mean: self.stamp + rows * self.drift,
            variance: self.variance * rows * (1.0 + rows / self.rows),
        }
    }
}

impl Persist for Pace {
    fn persist(&mut self, tape: &mut Tape) {
        tape.word(&mut self.row);
        for value in [
            &mut self.stamp,
            &mut self.gaps,
            &mut self.rows,
            &mut self.drift,
            &mut self.variance,
            &mut self.third,
        ] {
            tape.float(value);
        }
    }
}
