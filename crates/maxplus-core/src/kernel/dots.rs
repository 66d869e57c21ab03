//! Products with a vector, or with a few.

use std::cell::Cell;

use fearless_simd::prelude::*;

use super::Float;
use super::lanes::Lanes;
use super::tile::{Strip, TILE_ROWS};
use crate::product::Shape;
use crate::{Direction, Tropical};

/// A product with one vector, a term at a time.
#[inline]
pub(super) fn tiny<F: Float, D: Direction>(
    c: &mut [Tropical<F, D>],
    mut a: &[Tropical<F, D>],
    b: &[Tropical<F, D>],
    keep: bool,
) -> bool {
    let mut finite = true;
    for c in c {
        let row;
        (row, a) = a.split_at(b.len());
        // The NaN of ε ⊗ ⊤ loses the comparison in ⊕.
        let terms = row.iter().zip(b).map(|(a, b)| a.level + b.level);
        let start = if keep { *c } else { Tropical::EPSILON };
        *c = terms.fold(start, |sum, term| sum + Tropical::from_level(term));
        finite &= c.is_finite();
    }
    finite
}

impl<S: Simd, F: Float, V: SimdFloat<S, Element = F>, const TOP: bool> Lanes<S, V, TOP> {
    /// For a `b` narrower than a vector: the lanes run along the rows of `a`.
    #[inline(always)]
    pub(super) fn by_dots<D: Direction>(
        self,
        c: &[Cell<Tropical<F, D>>],
        a: &[Tropical<F, D>],
        b: &[Tropical<F, D>],
        shape: Shape,
    ) -> bool {
        let transposed: Vec<_>;
        let b = if shape.columns == 1 {
            b
        } else {
            let column = |j| b[j..].iter().step_by(shape.columns).copied();
            transposed = (0..shape.columns).flat_map(column).collect();
            &transposed
        };
        let mut finite = true;
        for strip in 0..shape.rows.div_ceil(TILE_ROWS) {
            let strip = Strip::new(c, a, shape, strip, &(0..shape.inner));
            for j in 0..shape.columns {
                let sums = self.dots(strip.a, &b[j * shape.inner..][..shape.inner]);
                for (sum, row) in sums.into_iter().zip(strip.c) {
                    row[j].update(|entry| if strip.keep { entry + sum } else { sum });
                    finite &= row[j].get().is_finite();
                }
            }
        }
        finite
    }

    #[inline(always)]
    fn dots<D: Direction>(
        self,
        a: [&[Tropical<F, D>]; TILE_ROWS],
        b: &[Tropical<F, D>],
    ) -> [Tropical<F, D>; TILE_ROWS] {
        let mut sums = [Tropical::EPSILON; TILE_ROWS];
        let Some(last) = b.len().checked_sub(V::LEN) else {
            for (p, &b) in b.iter().enumerate() {
                for i in 0..TILE_ROWS {
                    sums[i] += a[i][p] * b;
                }
            }
            return sums;
        };
        let mut best = [self.splat(F::LEAST); TILE_ROWS];
        for p in 0..b.len().div_ceil(V::LEN) {
            let at = last.min(p * V::LEN);
            for i in 0..TILE_ROWS {
                best[i] = self.step(best[i], self.load(a[i], at), self.load(b, at));
            }
        }
        for i in 0..TILE_ROWS {
            sums[i].level = best[i].reduce_max();
        }
        sums
    }
}
