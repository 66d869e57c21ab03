//! The part of the result that is held in registers: four rows by one or two vectors.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::Float;
use super::lanes::Lanes;
use crate::product::Shape;
use crate::{Direction, Tropical};

pub(super) const TILE_ROWS: usize = 4;

/// Four rows of `c`, and the same rows of some columns of `a`. Rows past the end repeat the last
/// one, which is why `c` is shared.
pub(super) struct Strip<'a, T> {
    pub(super) a: [&'a [T]; TILE_ROWS],
    pub(super) c: [&'a [Cell<T>]; TILE_ROWS],
    /// Whether `c` holds entries to build on.
    pub(super) keep: bool,
}

impl<'a, T> Strip<'a, T> {
    #[inline(always)]
    pub(super) fn new(
        c: &'a [Cell<T>],
        a: &'a [T],
        shape: Shape,
        strip: usize,
        depth: &Range<usize>,
    ) -> Self {
        let row = |i: usize| (strip * TILE_ROWS + i).min(shape.rows - 1);
        let of_a = |i| &a[row(i) * shape.inner + depth.start..][..depth.end - depth.start];
        let of_c = |i| &c[row(i) * shape.columns..][..shape.columns];
        Self {
            a: [of_a(0), of_a(1), of_a(2), of_a(3)],
            c: [of_c(0), of_c(1), of_c(2), of_c(3)],
            keep: shape.keep || depth.start > 0,
        }
    }

    /// Column `p` of its part of `a`.
    #[inline(always)]
    pub(super) fn column(&self, p: usize) -> [&T; TILE_ROWS] {
        [&self.a[0][p], &self.a[1][p], &self.a[2][p], &self.a[3][p]]
    }
}

/// `0..count` in pieces of this size. Unlike `step_by`, it does not divide.
#[inline(always)]
pub(super) fn pieces(count: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    let piece = move |start| start..count.min(start + size);
    std::iter::successors(Some(piece(0)), move |last| {
        (last.end < count).then(|| piece(last.end))
    })
}

impl<S: Simd, F: Float, V: SimdFloat<S, Element = F>, const TOP: bool> Lanes<S, V, TOP> {
    /// The columns at which the two vectors of a panel start. They coincide if one is enough.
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
    pub(super) fn open<D: Direction, const N: usize>(
        self,
        strip: &Strip<Tropical<F, D>>,
        columns: [usize; N],
    ) -> [[V; N]; TILE_ROWS] {
        let mut tile = [[self.splat(F::LEAST); N]; TILE_ROWS];
        if strip.keep {
            for (row, c) in tile.iter_mut().zip(strip.c) {
                for (best, at) in row.iter_mut().zip(columns) {
                    let c = &c[at..at + V::LEN];
                    *best = V::from_fn(self.simd, |lane| c[lane].get().level);
                }
            }
        }
        tile
    }

    /// Stores a tile, and returns an ordinary sum of its vectors.
    #[inline(always)]
    pub(super) fn close<D: Direction, const N: usize>(
        strip: &Strip<Tropical<F, D>>,
        columns: [usize; N],
        tile: [[V; N]; TILE_ROWS],
    ) -> V {
        for (row, c) in tile.iter().zip(strip.c) {
            for (best, at) in row.iter().zip(columns) {
                for (entry, &level) in c[at..at + V::LEN].iter().zip(best.as_slice()) {
                    entry.set(Tropical::from_level(level));
                }
            }
        }
        let sum = |j: usize| tile[0][j] + tile[1][j] + (tile[2][j] + tile[3][j]);
        sum(0) + sum(N - 1)
    }
}
