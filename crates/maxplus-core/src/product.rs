//! The dense product: how each type of weight reaches the vector kernel, and how overflow is caught.

use crate::kernel::{self, Float};
use crate::{Direction, Error, MaxPlus, Semiring, Tropical, Weight};

/// The least side of a product for which turning integers into floats pays.
const CONVERTED: usize = 6;

/// The greatest spread of integers whose sums an `f64` holds exactly.
const EXACT: u64 = 1 << 52;

/// The sizes of `a ⊗ b`, none of them 0: `a` is rows × inner and `b` is inner × columns.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The rows of `a`.
    pub rows: usize,
    /// The columns of `a` and the rows of `b`.
    pub inner: usize,
    /// The columns of `b`.
    pub columns: usize,
    /// Whether the product is joined to `c`, instead of overwriting it.
    pub keep: bool,
}

/// Seals [`Weight`], and gives each its [`Semiring::multiply`].
pub trait Multiply: Sized {
    /// `c ← a ⊗ b` or `c ← c ⊕ a ⊗ b`.
    fn multiply<D: Direction>(
        c: &mut [Tropical<Self, D>],
        a: &[Tropical<Self, D>],
        b: &[Tropical<Self, D>],
        shape: Shape,
    ) -> Result<(), Error>;
}

/// `c ← a ⊗ b` or `c ← c ⊕ a ⊗ b` over any semiring, a term at a time.
pub(crate) fn plain<S: Semiring>(c: &mut [S], a: &[S], b: &[S], shape: Shape) -> Result<(), Error> {
    if !shape.keep {
        c.fill(S::EPSILON);
    }
    for (c_row, a_row) in c
        .chunks_exact_mut(shape.columns)
        .zip(a.chunks_exact(shape.inner))
    {
        if let [c] = c_row {
            let add = |sum, (&a, &b): (&S, &S)| a.checked_product(b).map(|term| sum + term);
            *c = a_row.iter().zip(b).try_fold(*c, add)?;
            continue;
        }
        for (&a, b_row) in a_row.iter().zip(b.chunks_exact(shape.columns)) {
            if a != S::EPSILON {
                for (c, &b) in c_row.iter_mut().zip(b_row) {
                    *c = *c + a.checked_product(b)?;
                }
            }
        }
    }
    Ok(())
}

macro_rules! multiply_floats {
    ($($float:ty),*) => {$(
        impl Multiply for $float {
            #[inline]
            fn multiply<D: Direction>(
                c: &mut [Tropical<Self, D>],
                a: &[Tropical<Self, D>],
                b: &[Tropical<Self, D>],
                shape: Shape,
            ) -> Result<(), Error> {
                if on_all_cores(c, a, b, shape) || !is_huge(a, Self::MAX) && !is_huge(b, Self::MAX) {
                    Ok(())
                } else {
                    plain(c, a, b, shape)
                }
            }
        }
    )*};
}

multiply_floats!(f64, f32);

/// Whether some finite entry is above half of `greatest` in magnitude, as one term of an
/// overflowing sum must be.
#[expect(
    clippy::needless_bitwise_bool,
    reason = "an early exit would not vectorise"
)]
fn is_huge<F: Float, D>(entries: &[Tropical<F, D>], greatest: F) -> bool {
    let half = greatest / F::from(2_u8);
    entries
        .iter()
        .fold(false, |found, &Tropical { level, .. }| {
            found | (level.is_finite() & ((level > half) | (level < -half)))
        })
}

/// [`kernel::multiply`], with the rows of a large product shared among threads.
#[inline]
fn on_all_cores<F: Float, D: Direction>(
    c: &mut [Tropical<F, D>],
    a: &[Tropical<F, D>],
    b: &[Tropical<F, D>],
    shape: Shape,
) -> bool {
    #[cfg(feature = "rayon")]
    {
        use rayon::prelude::*;

        /// The fewest terms that are worth waking a thread for.
        const TERMS: usize = 1 << 20;

        let shares = shape.rows.saturating_mul(b.len()) / TERMS;
        if shares > 1 && rayon::current_num_threads() > 1 {
            let rows = shape
                .rows
                .div_ceil(shares.min(rayon::current_num_threads()));
            let share = |(c, a): (&mut [_], &[_])| {
                let rows = a.len() / shape.inner;
                kernel::multiply(c, a, b, Shape { rows, ..shape })
            };
            let shares = c.par_chunks_mut(rows * shape.columns);
            let finite = shares.zip(a.par_chunks(rows * shape.inner)).map(share);
            return finite.reduce(|| true, |left, right| left && right);
        }
    }
    kernel::multiply(c, a, b, shape)
}

impl Multiply for i64 {
    /// Integers that lie close enough together are multiplied as floats, which is exact and uses
    /// the vector path, on which AVX2 has no maximum of integers.
    fn multiply<D: Direction>(
        c: &mut [Tropical<Self, D>],
        a: &[Tropical<Self, D>],
        b: &[Tropical<Self, D>],
        shape: Shape,
    ) -> Result<(), Error> {
        if shape.rows.min(shape.inner).min(shape.columns) >= CONVERTED
            && let Some((a_range, b_range)) = narrow_range(a).zip(narrow_range(b))
            && let Some(least) = a_range.0.checked_sum(b_range.0)
            && a_range.1.checked_sum(b_range.1).is_some()
        {
            let mut above = vec![MaxPlus::EPSILON; c.len()];
            let keep = false;
            on_all_cores(
                &mut above,
                &floats(a, a_range.0),
                &floats(b, b_range.0),
                Shape { keep, ..shape },
            );
            for (c, above) in c.iter_mut().zip(above) {
                #[expect(clippy::cast_possible_truncation, reason = "whole, or an infinity")]
                let whole = above.level as Self;
                let sum = Tropical::from_level(if whole.is_finite() {
                    least + whole
                } else {
                    whole
                });
                *c = if shape.keep { *c + sum } else { sum };
            }
            return Ok(());
        }
        plain(c, a, b, shape)
    }
}

/// The least and greatest finite levels, if they are within [`EXACT`] of each other.
fn narrow_range<D>(entries: &[Tropical<i64, D>]) -> Option<(i64, i64)> {
    let levels = entries.iter().map(|entry| entry.level);
    let mut finite = levels.filter(|level| level.is_finite());
    let first = finite.next().unwrap_or(0);
    let widen = |(least, greatest): (i64, i64), level| (least.min(level), greatest.max(level));
    let (least, greatest) = finite.fold((first, first), widen);
    (greatest.abs_diff(least) <= EXACT).then_some((least, greatest))
}

/// How far each entry lies above `least`.
fn floats<D>(entries: &[Tropical<i64, D>], least: i64) -> Vec<MaxPlus> {
    let above = |level: i64| {
        if level.is_finite() {
            level - least
        } else {
            level
        }
    };
    let float = |entry: &Tropical<i64, D>| MaxPlus::from_level(above(entry.level).to_f64());
    entries.iter().map(float).collect()
}
