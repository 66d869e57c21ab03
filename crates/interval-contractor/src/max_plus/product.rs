//! The product of interval matrices, as two products of their bounds on the vector kernel.

use maxplus_core::{Error, MaxPlus, Semiring, Shape, plain_product};

use super::{MaxPlusInterval, scalar};
use crate::rounding::Round::{self, Down, Up};
use crate::rounding::decompose;

/// The least side of a product for which taking the bounds apart pays.
const SEPARATED: usize = 6;

pub(super) fn multiply(
    c: &mut [MaxPlusInterval],
    a: &[MaxPlusInterval],
    b: &[MaxPlusInterval],
    shape: Shape,
) -> Result<(), Error> {
    // The kernel refuses an overflow, which a term at a time rounds outward.
    if shape.rows.min(shape.inner).min(shape.columns) >= SEPARATED
        && let Ok(lowers) = bounds(Down, MaxPlusInterval::lower, a, b, shape)
        && let Ok(uppers) = bounds(Up, MaxPlusInterval::upper, a, b, shape)
    {
        for (c, (lower, upper)) in c.iter_mut().zip(lowers.into_iter().zip(uppers)) {
            let product = MaxPlusInterval { lower, upper };
            *c = if shape.keep { *c + product } else { product };
        }
        return Ok(());
    }
    plain_product(c, a, b, shape)
}

/// One bound of each entry. Rounding keeps order, so the greatest of the rounded sums is the
/// greatest sum rounded, and the next float is past it.
#[inline(always)]
fn bounds(
    round: Round,
    bound: impl Fn(MaxPlusInterval) -> MaxPlus,
    a: &[MaxPlusInterval],
    b: &[MaxPlusInterval],
    shape: Shape,
) -> Result<Vec<MaxPlus>, Error> {
    let [a, b] = [a, b].map(|entries| entries.iter().copied().map(&bound).collect::<Vec<_>>());
    let mut c = vec![MaxPlus::EPSILON; shape.rows * shape.columns];
    MaxPlus::multiply(
        &mut c,
        &a,
        &b,
        Shape {
            keep: false,
            ..shape
        },
    )?;

    let mut by_column = vec![i32::MAX; shape.columns];
    for row in b.chunks_exact(shape.columns) {
        for (least, &entry) in by_column.iter_mut().zip(row) {
            *least = last_bit(entry).min(*least);
        }
    }
    for (c, a) in c
        .chunks_exact_mut(shape.columns)
        .zip(a.chunks_exact(shape.inner))
    {
        let by_row = a.iter().copied().map(last_bit).fold(i32::MAX, i32::min);
        for (c, &by_column) in c.iter_mut().zip(&by_column) {
            // A sum is exact if neither term has a bit below the last place of the result.
            if c.is_finite() && c.get() != 0.0 && decompose(c.get()).1 > by_row.min(by_column) {
                *c = scalar(round.step(c.get()));
            }
        }
    }
    Ok(c)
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
