//! The part of the result that is held in registers.

use fearless_simd::prelude::*;

use super::Float;
use super::lanes::Lanes;
use crate::Tropical;
use crate::product::Shape;

/// Rows of the result that stay in registers, at two vectors a row.
pub(super) const TILE_ROWS: usize = 4;

/// Where a tile lies in `c`.
#[derive(Clone, Copy)]
pub(super) struct Spot<const N: usize> {
    /// The index at which each row starts.
    pub(super) rows: [usize; TILE_ROWS],
    /// The column at which each vector starts.
    pub(super) columns: [usize; N],
    /// Whether `c` holds entries to build on.
    pub(super) keep: bool,
}

/// For each row of a tile, its entries of `a`, and the index at which it starts in `c`.
pub(super) type Strips<'a, T> = ([&'a [T]; TILE_ROWS], [usize; TILE_ROWS]);

/// The strips of `depth` entries from column `k` on.
#[inline(always)]
pub(super) fn strips<T>(
    a: &[T],
    shape: Shape,
    tile: usize,
    k: usize,
    depth: usize,
) -> Strips<'_, T> {
    let row = |i: usize| (tile * TILE_ROWS + i).min(shape.rows - 1);
    let strip = |i| &a[row(i) * shape.inner + k..][..depth];
    let start = |i| row(i) * shape.columns;
    (
        [strip(0), strip(1), strip(2), strip(3)],
        [start(0), start(1), start(2), start(3)],
    )
}

impl<S: Simd, F: Float, V: SimdFloat<S, Element = F>, const TOP: bool> Lanes<S, V, TOP> {
    /// The columns at which the two vectors of a panel start.
    #[inline(always)]
    pub(super) fn panel(panel: usize, columns: usize) -> [usize; 2] {
        let (column, last) = (panel * 2 * V::LEN, columns - V::LEN);
        [column.min(last), last.min(column + V::LEN)]
    }

    #[inline(always)]
    pub(super) fn outer<D, const N: usize>(
        self,
        tile: &mut [[V; N]; TILE_ROWS],
        a: [&Tropical<F, D>; TILE_ROWS],
        b: [V; 2],
    ) {
        for (row, a) in tile.iter_mut().zip(a) {
            for (best, b) in row.iter_mut().zip(b) {
                *best = self.step(*best, self.splat(a.level), b);
            }
        }
    }

    #[inline(always)]
    pub(super) fn open<D, const N: usize>(
        self,
        c: &[Tropical<F, D>],
        spot: Spot<N>,
    ) -> [[V; N]; TILE_ROWS] {
        let mut tile = [[self.splat(F::LEAST); N]; TILE_ROWS];
        if spot.keep {
            for (row, start) in tile.iter_mut().zip(spot.rows) {
                for (best, column) in row.iter_mut().zip(spot.columns) {
                    *best = self.load(c, start + column);
                }
            }
        }
        tile
    }

    /// Stores a tile, and returns the ordinary sum of its vectors.
    #[inline(always)]
    pub(super) fn close<D, const N: usize>(
        self,
        c: &mut [Tropical<F, D>],
        spot: Spot<N>,
        tile: [[V; N]; TILE_ROWS],
    ) -> V {
        let mut sums = [self.splat(F::ZERO); N];
        for (row, start) in tile.iter().zip(spot.rows) {
            for j in 0..N {
                let at = start + spot.columns[j];
                for (entry, &level) in c[at..at + V::LEN].iter_mut().zip(row[j].as_slice()) {
                    entry.level = level;
                }
                sums[j] += row[j];
            }
        }
        sums[0] + sums[N - 1]
    }
}
