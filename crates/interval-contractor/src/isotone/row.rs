//! The contraction of a box by one row.

use std::ops::Range;

use super::search::{Bracket, Probe};
use super::{Corners, checked, evaluate};
use crate::{Error, Interval};

/// The most variables that are tried one by one, with no test of them all together.
const SHORT_RUN: usize = 8;

/// Contracts the box to the hull of the row's solutions, unless it has none. Gives the most that a
/// side has lost, as a share of the width that is left.
pub(super) fn contract_row(
    function: &mut impl FnMut(usize, &[f64]) -> f64,
    row: usize,
    target: Interval,
    corners: &mut Corners,
    tolerance: f64,
) -> Result<Option<f64>, Error> {
    let Some([short, over]) = corner_misses(function, row, target, corners)? else {
        return Ok(None);
    };
    let value = |point: &[f64]| match function(row, point) {
        // ∞ − ∞ refutes nothing, and no more does the NaN of its miss.
        value if value.is_nan() && has_both_infinities(point) => Ok(value),
        value => checked(value, row, point),
    };
    let all = 0..corners.lower.len();
    let mut row = Row {
        value,
        target,
        short,
        over,
        tolerance,
    };
    row.contract(corners, all).map(Some)
}

/// The misses at the greatest and at the least corner, unless one of them refutes the box.
pub(super) fn corner_misses(
    function: &mut impl FnMut(usize, &[f64]) -> f64,
    row: usize,
    target: Interval,
    corners: &Corners,
) -> Result<Option<[f64; 2]>, Error> {
    let short = miss(target.lower(), evaluate(function, row, &corners.upper)?);
    let over = miss(evaluate(function, row, &corners.lower)?, target.upper());
    Ok((short <= 0.0 && over <= 0.0).then_some([short, over]))
}

struct Row<V> {
    value: V,
    target: Interval,
    /// The misses at the greatest and at the least corner.
    short: f64,
    over: f64,
    tolerance: f64,
}

impl<V: FnMut(&[f64]) -> Result<f64, Error>> Row<V> {
    fn contract(&mut self, corners: &mut Corners, run: Range<usize>) -> Result<f64, Error> {
        let mut loss = 0.0_f64;
        if run.len() <= SHORT_RUN {
            for j in run {
                loss = loss.max(self.contract_side(corners, j)?);
            }
            return Ok(loss);
        }
        let middle = run.start.midpoint(run.end);
        for half in [run.start..middle, middle..run.end] {
            if !self.is_free(corners, &half)? {
                loss = loss.max(self.contract(corners, half)?);
            }
        }
        Ok(loss)
    }

    /// Whether nothing is refuted with all of these variables at their other ends. Then nothing is
    /// with any one of them there.
    fn is_free(&mut self, corners: &mut Corners, run: &Range<usize>) -> Result<bool, Error> {
        let Corners { lower, upper } = corners;
        lower[run.clone()].swap_with_slice(&mut upper[run.clone()]);
        let is_free = (self.value)(upper)? >= self.target.lower()
            && (self.value)(lower)? <= self.target.upper();
        lower[run.clone()].swap_with_slice(&mut upper[run.clone()]);
        Ok(is_free)
    }

    fn contract_side(&mut self, corners: &mut Corners, j: usize) -> Result<f64, Error> {
        let Corners { lower, upper } = corners;
        let below = |point: &[f64]| Ok(miss(self.target.lower(), (self.value)(point)?));
        let rise = tighten(&mut lower[j], (upper, self.short), j, self.tolerance, below)?;
        let above = |point: &[f64]| Ok(miss((self.value)(point)?, self.target.upper()));
        let fall = tighten(&mut upper[j], (lower, self.over), j, self.tolerance, above)?;
        // No move is too small to count, even beside an unbounded width.
        Ok(if rise + fall > 0.0 {
            ((rise + fall) / (upper[j] - lower[j]).min(f64::MAX)).max(f64::MIN_POSITIVE)
        } else {
            0.0
        })
    }
}

fn has_both_infinities(point: &[f64]) -> bool {
    point.contains(&f64::INFINITY) && point.contains(&f64::NEG_INFINITY)
}

/// How far `low` is above `high`, also for like infinities.
fn miss(low: f64, high: f64) -> f64 {
    if low == high { 0.0 } else { low - high }
}

/// Moves a bound of variable `j` past the values that are refuted with every other variable at
/// the opposite corner, and returns how far it moved. The miss at that corner only guides the search.
fn tighten(
    bound: &mut f64,
    (opposite, miss): (&mut [f64], f64),
    j: usize,
    tolerance: f64,
    mut miss_of: impl FnMut(&[f64]) -> Result<f64, Error>,
) -> Result<f64, Error> {
    let (at, kept) = (
        *bound,
        Probe {
            at: opposite[j],
            miss,
        },
    );
    let mut miss_at = |value| {
        opposite[j] = value;
        miss_of(opposite)
    };
    let refuted = Probe {
        at,
        miss: miss_at(at)?,
    };
    if refuted.miss > 0.0 {
        *bound = Bracket { refuted, kept }
            .narrow(tolerance, miss_at)?
            .refuted
            .at;
    }
    opposite[j] = kept.at;
    Ok(if *bound == at {
        0.0
    } else {
        (*bound - at).abs()
    })
}
