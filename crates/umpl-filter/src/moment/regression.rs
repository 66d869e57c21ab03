//! How one quantity follows a change in the law of another.

use super::bound::Bound;
use super::plan::Plan;
use super::shape::Shape;

/// A variance that an update shrinks by this factor is rounding error.
const RESIDUE: f64 = 1e-12;

/// A squared correlation below this is too weak for an update to change a shape.
const WEAK: f64 = 3e-3;

/// The share of a small gain in variance that a skewed passive quantity is denied.
const DOUBT: f64 = 0.2;

/// Moves a quantity along its regression, of this `slope`, on a firing whose law changes.
///
/// For the higher cumulants, the two are taken as sums of independent parts, some of them shared.
#[inline(always)]
pub(super) fn follow(shape: &mut Shape, covariance: f64, slope: f64, before: Shape, after: Shape) {
    let square = slope * slope;
    let variance = remainder(shape.variance, square * (before.variance - after.variance));
    shape.mean += slope * after.mean;
    if slope * covariance < WEAK * shape.variance {
        shape.variance = variance;
        return;
    }
    let (lesser, share) = if shape.variance < before.variance {
        (*shape, covariance / shape.variance)
    } else {
        (before, slope)
    };
    let (share, rest) = (share.at_least(0.0).at_most(1.0), 1.0 - slope);
    let third = shape.third - 3.0 * slope * rest * share * lesser.third
        + square * slope * (after.third - before.third);
    let fourth = shape.fourth
        + (rest.powi(4) - 1.0 - square * square) * share * lesser.fourth
        + square * square * (after.fourth + before.fourth);
    let (cube, quartic) = (8.0 * variance * variance.sqrt(), variance * variance);
    shape.variance = variance;
    shape.third = third.at_least(-cube).at_most(cube);
    shape.fourth = fourth.at_least(-2.0 * quartic).at_most(100.0 * quartic);
}

/// Holds back the revision of a skewed passive quantity. A regression takes its whole tail to be
/// shared with the later firings, and so promises more than their stamps can tell.
#[inline(always)]
pub(super) fn temper(plan: &Plan, column: usize, old: Shape, new: &mut Shape) {
    if plan.lag > 0 && old.is_skewed() && plan.is_passive(column) {
        let lost = (1.0 - new.variance / old.variance).at_least(0.0);
        new.variance *= 1.0 + DOUBT * lost;
    }
}

#[inline]
pub(super) fn remainder(variance: f64, lost: f64) -> f64 {
    let left = variance - lost;
    if left > RESIDUE * variance { left } else { 0.0 }
}
