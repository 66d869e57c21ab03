//! The star of an interval matrix in which a circuit has come out positive.

use maxplus_core::{Error, MaxPlus, Semiring};

use super::{IntervalMatrix, MaxPlusInterval, scalar};
use crate::rounding::Round::Up;

/// The positive circuit of the upper bounds or, if outward rounding made it so, the star.
///
/// The arcs are shifted by a potential, after which only rounding leaves any above 0 (Johnson's
/// reweighting). Those are cut to 0, so no circuit can diverge. A path enters each node once at
/// most, so it has lost no more than the sum of the greatest cut into each node.
pub(super) fn past_rounding(matrix: &IntervalMatrix) -> Result<IntervalMatrix, Error> {
    let order = matrix.shape().0;
    let uppers = matrix.map(MaxPlusInterval::upper);
    uppers.star()?;
    let finite = uppers.map(|arc| {
        if arc.is_finite() {
            arc
        } else {
            MaxPlus::EPSILON
        }
    });
    let potential = finite.least_solution(&vec![MaxPlus::UNIT; order])?;
    let gap = |from: usize, to: usize| {
        MaxPlusInterval::from(potential[from]) * scalar(-potential[to].get()).into()
    };

    let mut cuts = vec![0.0_f64; order];
    let shifted = IntervalMatrix::from_fn(order, order, |i, j| {
        let arc = matrix[(i, j)] * gap(j, i);
        if uppers[(i, j)] == MaxPlus::TOP {
            return arc;
        }
        cuts[i] = cuts[i].max(arc.upper.get());
        MaxPlusInterval {
            lower: arc.lower.min(MaxPlus::UNIT),
            upper: arc.upper.min(MaxPlus::UNIT),
        }
    });
    let lost = MaxPlusInterval {
        lower: MaxPlus::UNIT,
        upper: scalar(cuts.into_iter().fold(0.0, |sum, cut| Up.add(sum, cut))),
    };
    let star = shifted.star()?;
    Ok(IntervalMatrix::from_fn(order, order, |i, j| {
        if i == j {
            MaxPlusInterval::UNIT
        } else {
            star[(i, j)] * lost * gap(i, j)
        }
    }))
}
