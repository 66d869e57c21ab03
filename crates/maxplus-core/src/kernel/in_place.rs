//! Products that are too small or too flat to gain from packing.

use fearless_simd::prelude::*;

use super::Float;
use super::lanes::Lanes;
use super::tile::{Spot, Strips, TILE_ROWS, strips};
use crate::Tropical;
use crate::product::Shape;

/// Rows of `b` that are streamed side by side.
pub(super) const STREAMS: usize = 16;

impl<S: Simd, F: Float, V: SimdFloat<S, Element = F>, const TOP: bool> Lanes<S, V, TOP> {
    /// Reads `b` where it lies.
    #[inline(always)]
    pub(super) fn in_place<D>(
        self,
        c: &mut [Tropical<F, D>],
        a: &[Tropical<F, D>],
        b: &[Tropical<F, D>],
        shape: Shape,
    ) -> bool {
        // Setting up the loops would take as long as a single tile does.
        if shape.rows <= TILE_ROWS && shape.columns <= 2 * V::LEN {
            let total = self.panel_in_place(c, strips(a, shape, 0, 0, shape.inner), b, 0, shape);
            return total.is_finite().all_true();
        }
        let mut total = self.splat(F::ZERO);
        for k in (0..shape.inner.div_ceil(STREAMS)).map(|block| block * STREAMS) {
            let depth = STREAMS.min(shape.inner - k);
            let (b, keep) = (&b[k * shape.columns..], shape.keep || k > 0);
            for tile in 0..shape.rows.div_ceil(TILE_ROWS) {
                let a = strips(a, shape, tile, k, depth);
                for panel in 0..shape.columns.div_ceil(2 * V::LEN) {
                    total += self.panel_in_place(c, a, b, panel, Shape { keep, ..shape });
                }
            }
        }
        total.is_finite().all_true()
    }

    #[inline(always)]
    fn panel_in_place<D>(
        self,
        c: &mut [Tropical<F, D>],
        (a, rows): Strips<Tropical<F, D>>,
        b: &[Tropical<F, D>],
        panel: usize,
        Shape {
            columns: stride,
            keep,
            ..
        }: Shape,
    ) -> V {
        match Self::panel(panel, stride) {
            [left, right] if left == right => self.tile_in_place(
                c,
                Spot {
                    rows,
                    columns: [left],
                    keep,
                },
                a,
                b,
                stride,
            ),
            columns => self.tile_in_place(
                c,
                Spot {
                    rows,
                    columns,
                    keep,
                },
                a,
                b,
                stride,
            ),
        }
    }

    #[inline(always)]
    fn tile_in_place<D, const N: usize>(
        self,
        c: &mut [Tropical<F, D>],
        spot: Spot<N>,
        [a0, a1, a2, a3]: [&[Tropical<F, D>]; TILE_ROWS],
        mut b: &[Tropical<F, D>],
        stride: usize,
    ) -> V {
        let mut tile = self.open(c, spot);
        for p in 0..a0.len() {
            let row;
            (row, b) = b.split_at(stride);
            let b = [
                self.load(row, spot.columns[0]),
                self.load(row, spot.columns[N - 1]),
            ];
            self.outer(&mut tile, [&a0[p], &a1[p], &a2[p], &a3[p]], b);
        }
        self.close(c, spot, tile)
    }
}
