//! Products that are too small or too flat to gain from packing.

use std::cell::Cell;

use fearless_simd::prelude::*;

use super::Float;
use super::lanes::Lanes;
use super::tile::{Strip, TILE_ROWS, pieces};
use crate::product::Shape;
use crate::{Direction, Tropical};

/// Rows of `b` that are streamed side by side.
pub(super) const STREAMS: usize = 16;

impl<S: Simd, F: Float, V: SimdFloat<S, Element = F>, const TOP: bool> Lanes<S, V, TOP> {
    /// Reads `b` where it lies.
    #[inline(always)]
    pub(super) fn in_place<D: Direction>(
        self,
        c: &[Cell<Tropical<F, D>>],
        a: &[Tropical<F, D>],
        b: &[Tropical<F, D>],
        shape: Shape,
    ) -> bool {
        // Setting up the loops would take as long as a single tile does.
        if shape.rows <= TILE_ROWS && shape.columns <= 2 * V::LEN {
            let strip = Strip::new(c, a, shape, 0, &(0..shape.inner));
            return self.panel_in_place(&strip, b, 0).is_finite().all_true();
        }
        let mut total = self.splat(F::ZERO);
        for depth in pieces(shape.inner, STREAMS) {
            let b = &b[depth.start * shape.columns..];
            for strip in 0..shape.rows.div_ceil(TILE_ROWS) {
                let strip = Strip::new(c, a, shape, strip, &depth);
                for panel in 0..shape.columns.div_ceil(2 * V::LEN) {
                    total += self.panel_in_place(&strip, b, panel);
                }
            }
        }
        total.is_finite().all_true()
    }

    #[inline(always)]
    fn panel_in_place<D: Direction>(
        self,
        strip: &Strip<Tropical<F, D>>,
        b: &[Tropical<F, D>],
        panel: usize,
    ) -> V {
        match Self::panel(panel, strip.c[0].len()) {
            [left, right] if left == right => self.tile_in_place(strip, [left], b),
            columns => self.tile_in_place(strip, columns, b),
        }
    }

    #[inline(always)]
    fn tile_in_place<D: Direction, const N: usize>(
        self,
        strip: &Strip<Tropical<F, D>>,
        columns: [usize; N],
        mut b: &[Tropical<F, D>],
    ) -> V {
        let mut tile = self.open(strip, columns);
        for p in 0..strip.a[0].len() {
            let row;
            (row, b) = b.split_at(strip.c[0].len());
            let b = [self.load(row, columns[0]), self.load(row, columns[N - 1])];
            self.outer(&mut tile, strip.column(p), b);
        }
        Self::close(strip, columns, tile)
    }
}
