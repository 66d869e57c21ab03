//! The product of interval matrices, as two products of their bounds on the vector kernel.

use maxplus_core::{Matrix, MaxPlus};

use super::{IntervalMatrix, MaxPlusInterval, scalar};
use crate::rounding::Round::{self, Down, Up};
use crate::rounding::decompose;

/// The least side of a product for which taking the bounds apart pays.
const SEPARATED: usize = 6;

/// The product, unless it is too small to gain or overflows, which a term at a time rounds outward.
pub(super) fn by_bounds(a: &IntervalMatrix, b: &IntervalMatrix) -> Option<IntervalMatrix> {
    let ((rows, inner), columns) = (a.shape(), b.shape().1);
    if rows.min(inner).min(columns) < SEPARATED {
        return None;
    }
    let lowers = bounds(Down, MaxPlusInterval::lower, a, b)?;
    let uppers = bounds(Up, MaxPlusInterval::upper, a, b)?;
    let pairs = lowers.entries().iter().zip(uppers.entries());
    let entries = pairs.map(|(&lower, &upper)| MaxPlusInterval { lower, upper });
    Matrix::new(rows, columns, entries).ok()
}

/// One bound of each entry. Rounding keeps order, so the greatest of the rounded sums is the
/// greatest sum rounded, and the next float is past it.
#[inline(always)]
fn bounds(
    round: Round,
    bound: impl Fn(MaxPlusInterval) -> MaxPlus,
    a: &IntervalMatrix,
    b: &IntervalMatrix,
) -> Option<Matrix> {
    let (a, b) = (a.map(&bound), b.map(&bound));
    let mut c = a.product(&b).ok()?;

    let (inner, columns) = b.shape();
    let mut by_column = vec![i32::MAX; columns];
    for row in b.entries().chunks_exact(columns) {
        for (least, &entry) in by_column.iter_mut().zip(row) {
            *least = last_bit(entry).min(*least);
        }
    }
    for (i, row) in a.entries().chunks_exact(inner).enumerate() {
        let by_row = row.iter().copied().map(last_bit).fold(i32::MAX, i32::min);
        for (j, &by_column) in by_column.iter().enumerate() {
            let c = &mut c[(i, j)];
            // A sum is exact if neither term has a bit below the last place of the result.
            if c.is_finite() && c.get() != 0.0 && decompose(c.get()).1 > by_row.min(by_column) {
                *c = scalar(round.step(c.get()));
            }
        }
    }
    Some(c)
}

/// The power of two of the last bit that is set.
#[inline]
fn last_bit(entry: MaxPlus) -> i32 {
    let (digits, power) = decompose(entry.get());
    if digits == 0 || !entry.is_finite() {
        i32::MAX
    } else {
        power + digits.trailing_zeros().cast_signed()
    }
}
